"""A large project's dashboard shows changed tasks at once, while its pages wait for the next build."""

from contextlib import contextmanager
from dataclasses import replace
from threading import Thread
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from ls_consensus import Options
from ls_consensus.labelstudio.mirror import Mirror
from ls_consensus.labelstudio.sync_options import SyncOptions
from ls_consensus.labelstudio.writeback.planner import fit_project
from ls_consensus.service import snapshots
from ls_consensus.service.app import create_app
from ls_consensus.service.worker.page_updater import PageUpdater
from tests.support.browser import chromium, needs_browser, visit
from tests.support.build import transcribed
from tests.support.server import wait_until

TEXTS = {1: ("a red fox", "a red box"), 2: ("one two", "one too", "one two"), 3: ("the end",)}


class SlowProject:
    """Plays a project's worker. After the first, a build ends only once `service.ready` is set."""

    def __init__(self, service):
        self.service, self.mirror, info = service, Mirror(), service.store.info(3)
        self.planner = planner = SimpleNamespace(fit=None)
        parts = {"mirror": self.mirror, "planner": planner, "puller": SimpleNamespace(info=lambda _: info)}
        self.snapshots = snapshots.Snapshots(service.settings.folder)
        self.updater = PageUpdater(service.store, self.snapshots, SimpleNamespace(state=None, **parts))
        service.store.save_tasks(3, [(5, None)])
        self.change(TEXTS)
        fit = fit_project(info, SyncOptions(Options()), self.mirror.cached, self.mirror.revision)
        planner.fit = service.fit = replace(fit, seconds=10)
        self.updater.step()
        self.await_build()
        service.ready.clear()

    def change(self, texts):
        for id, answers in texts.items():
            if answers is None:
                self.mirror.drop(id)
                continue
            task = transcribed(id, *answers, predictions=[], meta={}, overlap=2, is_labeled=False)
            for annotation in task["annotations"]:
                annotation["was_cancelled"] = False
            self.mirror.put({**task, "updated_at": "", "total_predictions": 0})
        service, cached = self.service, self.mirror.cached
        service.store.save_tasks(3, ((id, cached[id].packed if id in cached else None) for id in texts))
        service.status = replace(service.status, revision=service.status.revision + 1)
        service.store.save_status(3, service.status)
        self.updater.step()

    def await_build(self):
        wait_until(lambda: self.snapshots.latest(3).shows(self.service.status.revision), "the pages")


@pytest.fixture
def slow(service, monkeypatch):
    monkeypatch.setattr(snapshots, "_QUICK_BUILD_SECONDS", 1e-9)
    return SlowProject(service)


def everything(client):
    """What each route says of the tasks."""
    pages = {id: client.get(f"/projects/3/tasks/{id}").json for id in (1, 2, 3, 4)}
    results = client.get("/api/projects/3/tasks").json
    more = client.get("/api/projects/3/tasks?decision=more&page_size=1").json
    queues = [client.get(f"/projects/3/disputes?{query}").json for query in ("", "task=3", "task=1")]
    return pages, results["tasks"], results["total"], more["tasks"], more["total"], queues


CHANGES = {1: None, 3: ("the end", "the and", "the end", "the end"), 4: ("brand new", "bran new")}


def test_every_route_shows_what_the_next_build_will(client, service, slow):
    assert service.builds == 1  # nobody had to ask
    before = everything(client)
    slow.change(CHANGES)

    assert "Newer ones are on their way" in client.get("/projects/3").text
    assert client.get("/api/projects/3/tasks").json["current"] is False
    updated = everything(client)
    assert [task["id"] for task in updated[1]] == [2, 3, 4]
    assert {dispute["task"] for dispute in updated[-1][0]["disputes"]} == {2, 3, 4}
    assert updated != before

    service.ready.set()
    slow.await_build()
    assert everything(client) == updated


def test_a_change_in_mid_build_outlasts_that_build(client, service, slow):
    slow.change({3: ("the end", "the end")})
    client.get("/projects/3")
    wait_until(lambda: service.builds == 2, "the build to start")
    slow.change({3: ("the end", "the end", "the end")})
    service.ready.set()
    wait_until(lambda: slow.snapshots.latest(3).revision == service.status.revision - 1, "that build")
    assert len(client.get("/projects/3/tasks/3").json["answers"]) == 3


def test_a_change_before_a_restarted_worker_has_its_fit_is_shown_after_it(client, slow):
    fit, slow.planner.fit = slow.planner.fit, None
    slow.updater.start()
    slow.change({3: ("the end", "the end")})
    slow.planner.fit = fit
    slow.updater.step()
    assert len(client.get("/projects/3/tasks/3").json["answers"]) == 2


def test_updates_that_a_build_has_replaced_are_deleted(client, service, slow, monkeypatch):
    monkeypatch.setattr(snapshots, "_UPDATES_KEPT_SECONDS", 0)
    slow.change(CHANGES)
    assert [entry["id"] for entry in client.get("/projects/3/updates?since=nan").json["tasks"]] == list("134")
    service.ready.set()
    client.get("/projects/3")
    wait_until(lambda: not client.get("/projects/3/updates").json["tasks"], "the updates to go")
    wait_until(lambda: service.stored_task_pages() == 3, "their pages to go")


@contextmanager
def serving(service):
    server = make_server("127.0.0.1", 0, create_app(service.settings, with_worker=False), threaded=True)
    Thread(target=server.serve_forever).start()
    try:
        yield f"http://127.0.0.1:{server.port}/projects/3"
    finally:
        server.shutdown()


@needs_browser
def test_an_open_page_follows_without_a_reload(service, slow):
    with serving(service) as url, chromium() as browser, visit(browser, url) as seen:
        page = seen.page
        page.goto(f"{url}#/tasks?sort=id")
        rows = page.locator("#task-table tbody th")
        expect(rows).to_have_text(["#1", "#2", "#3"])
        rows.nth(1).locator("a").focus()
        slow.change(CHANGES)
        expect(rows).to_have_text(["#2", "#3", "#4"])
        expect(rows.nth(0).locator("a")).to_be_focused()
        expect(page.locator("#changed")).to_contain_text("for 3 tasks")
        page.locator("#search").fill("brand")
        rows.locator("a").click()
        expect(page.locator(".answers tbody tr")).to_have_count(2)

        slow.change({4: ("brand new", "bran new", "brand new")})
        page.get_by_role("button", name="Show it as it is now").click()
        expect(page.locator(".answers tbody tr")).to_have_count(3)
        page.reload()
        expect(page.locator(".gold-text")).to_have_text("brand new")
        assert (seen.errors, seen.outside) == ([], [])
