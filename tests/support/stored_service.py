"""A project in the service's store, with a page builder at work on it and no server."""

import json
import sqlite3
import threading
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from ls_consensus import Options
from ls_consensus.labelstudio.mirror import ProjectInfo
from ls_consensus.service.app import create_app
from ls_consensus.service.dashboard import data as dashboard_data
from ls_consensus.service.settings import load_settings
from ls_consensus.service.status import Status
from ls_consensus.service.store import Store
from ls_consensus.service.worker import page_builder
from tests.support.build import TEXT_CONFIG, transcribed

OURS = {"X-Requested-With": "ls-consensus"}
TOKEN = "token-123456789"


class Service:
    """Project 3 in a store, with a page builder at work on it and no server."""

    def __init__(self):
        self.settings = load_settings(label_studio_url="http://127.0.0.1:9", label_studio_api_key=TOKEN)
        self.store = Store(self.settings.folder)
        self.status = Status(
            "Birds <b>",
            options=Options().to_json(),
            warnings=["The budget is used up"],
            waiting=12,
            waiting_since=time.time() - 420,
            last_sync=time.time() - 300,
            last_error="401 <i>from the server",
            last_error_at=time.time() - 400,
        )
        self.builds, self.failure, self.fit = 0, None, None
        self.ready, self.stop = threading.Event(), threading.Event()
        self.ready.set()
        self.store.begin(3, "a project")
        self.change("a b")

    def change(self, text, config=TEXT_CONFIG, **status):
        self.store.save_tasks(
            3, [(5, zlib.compress(json.dumps(transcribed(5, text, text, predictions=[])).encode()))]
        )
        self.status = replace(self.status, **{"revision": time.time_ns(), **status})
        self.store.save_status(3, self.status, ProjectInfo(3, self.status.title, config, self.settings.url))

    def client(self):
        """Each is a web process of its own."""
        return create_app(self.settings, with_worker=False).test_client()

    def dispatch(self, to):
        while not self.stop.wait(0.01):
            for work in self.store.take():
                to.ask(work.project)

    def stored_task_pages(self):
        with closing(sqlite3.connect(self.settings.folder / "store.sqlite3")) as db:
            return db.execute("SELECT count(*) FROM task_pages").fetchone()[0]


@pytest.fixture
def service(monkeypatch):
    service, build = Service(), page_builder.build_pages

    def controlled(*arguments):
        service.builds += 1
        assert service.ready.wait(60)
        if service.failure:
            raise service.failure
        return build(*arguments)

    monkeypatch.setattr(page_builder, "build_pages", controlled)
    for name in ("FIRST_WAIT_SECONDS", "REFRESH_WAIT_SECONDS"):
        monkeypatch.setattr(dashboard_data, name, 60)
    worker = page_builder.PageBuilder(service.settings, lambda project: service.fit)
    with ThreadPoolExecutor(2) as pool:
        jobs = pool.submit(worker.run, service.stop), pool.submit(service.dispatch, worker)
        yield service
        service.stop.set()
        service.ready.set()
    for job in jobs:
        job.result()


@pytest.fixture
def client(service):
    return service.client()
