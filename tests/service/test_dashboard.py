"""The dashboard over a stand-in source, which can be slow or fail on demand."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from flask import Flask

from ls_consensus import InputError, ServerError, analyze
from ls_consensus.service import snapshots
from ls_consensus.service.dashboard import ProjectStatus, blueprint
from tests.support.build import project, transcribed
from tests.support.server import wait_until

OURS = {"X-Requested-With": "ls-consensus"}


class Source:
    def __init__(self):
        self.status = ProjectStatus(3, "Birds <b>", 1, 12, 4.2, time.time() - 300, "401 <i>from the server")
        self.status = replace(self.status, warnings=["The budget is used up"])
        self.text, self.builds, self.resolved, self.failure = "a b", 0, [], None
        self.ready = threading.Event()
        self.ready.set()

    def statuses(self):
        return [self.status]

    def result(self, project_id):
        self.builds += 1
        text = self.text
        assert self.ready.wait(30)
        if self.failure:
            raise self.failure
        return text and analyze(project(transcribed(5, text, text)))

    def resolve(self, *ids):
        if self.failure:
            raise self.failure
        self.resolved.append(ids)

    def change(self, text):
        self.text, self.status = text, replace(self.status, revision=self.status.revision + 1)


def worker(source):
    app = Flask(__name__)
    app.register_blueprint(blueprint(source))
    return app


@pytest.fixture
def source():
    return Source()


@pytest.fixture
def client(source):
    return worker(source).test_client()


def text_of(response):
    return response.get_data(as_text=True)


@pytest.mark.parametrize("path", ["/projects/", "/projects/3", "/projects/3/"])
def test_pages_show_queue_lag_sync_and_error(client, path):
    response = client.get(path)
    for shown in ("12 tasks", "4.2 s", "5 min ago", "The budget is used up", "401 &lt;i&gt;from the server"):
        assert shown in text_of(response)
    assert response.headers["Content-Security-Policy"] == "frame-ancestors 'none'"


def test_what_does_not_exist_is_a_404(client):
    for path in ("/projects/4", "/projects/4/tasks/5", "/projects/3/tasks/6"):
        assert client.get(path).status_code == 404


def test_pages_are_rebuilt_only_for_a_new_revision(client, source):
    client.get("/projects/3")
    client.get("/projects/3")
    source.change("x y")
    assert client.get("/projects/3/tasks/5?built=0").json["answers"][0][3] == "a b"
    assert source.builds == 1
    client.get("/projects/3")
    assert client.get("/projects/3/tasks/5?built=0").json["answers"][0][3] == "x y"


def test_pages_are_not_held_in_memory_for_ever(source, monkeypatch):
    monkeypatch.setattr(snapshots, "KEPT_SECONDS", 0.2)
    kept = snapshots.Snapshots(source.result)
    kept.current(3, 1)
    assert source.builds == 1
    wait_until(lambda: kept.kept(3) is None, "the snapshot to go")


def test_a_worker_catches_up_with_a_page_that_another_served(client, source):
    client.get("/projects/3")
    source.change("x y")
    page = text_of(worker(source).test_client().get("/projects/3"))
    built = page.partition('data-built="')[2].partition('"')[0]
    assert client.get(f"/projects/3/tasks/5?built={built}").json["answers"][0][3] == "x y"


def test_readers_of_a_slow_project_cannot_take_every_thread(source):
    app = worker(source)
    source.ready.clear()
    with ThreadPoolExecutor(6) as pool:
        requests = [pool.submit(app.test_client().get, "/projects/3") for _ in range(6)]
        wait_until(lambda: sum(r.done() for r in requests) == 6 - snapshots.MOST_WAITING, "the refusals")
        source.ready.set()
    assert sorted(request.result().status_code for request in requests) == [200, 200, 503, 503, 503, 503]
    assert source.builds == 1


def test_the_last_pages_are_served_while_new_ones_are_slow_or_fail(client, source, monkeypatch):
    client.get("/projects/3")
    source.change("x y")
    source.ready.clear()
    with monkeypatch.context() as patch:
        patch.setattr(snapshots, "REFRESH_WAIT_SECONDS", 0.01)
        assert "Newer ones are on their way" in text_of(client.get("/projects/3"))
    source.failure = RuntimeError("token-123")
    source.ready.set()
    page = text_of(client.get("/projects/3"))
    assert "could not be brought up to date" in page
    assert "Word agreement" in page
    assert "token-123" not in page
    source.failure = None
    assert "could not be brought up to date" not in text_of(client.get("/projects/3"))


def test_a_project_with_nothing_to_show_says_why(client, source):
    source.text = None
    assert "Waiting for the first sync" in text_of(client.get("/projects/3"))
    source.failure = InputError("No control that we support was found")
    assert "No control that we support was found" in text_of(client.get("/projects/3"))


def resolve(client, headers, body=None):
    return client.post("/projects/3/tasks/5/resolve", json=body or {"annotation": 8}, headers=headers)


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Sec-Fetch-Site": "same-origin"},
        OURS | {"Sec-Fetch-Site": "cross-site"},
        OURS | {"Sec-Fetch-Site": "same-site"},
        OURS | {"Origin": "http://localhost:8080"},
        OURS | {"Origin": "null"},
    ],
)
def test_another_site_cannot_resolve(client, source, headers):
    assert resolve(client, headers).status_code == 403
    assert source.resolved == []


def test_neither_a_link_nor_a_preflight_gets_anywhere(client):
    assert client.get("/projects/3/tasks/5/resolve").status_code == 405
    preflight = client.options("/projects/3/tasks/5/resolve", headers={"Origin": "http://other.example"})
    assert "Access-Control-Allow-Origin" not in preflight.headers


def test_resolving_and_its_errors(client, source):
    assert resolve(client, OURS | {"Origin": "http://localhost"}).status_code == 200
    for body in ([8], {"annotation": "8"}, {"annotation": True}):
        assert resolve(client, OURS, body).status_code == 400
    assert source.resolved == [(3, 5, 8)]
    source.failure = ServerError("Label Studio is down")
    response = resolve(client, OURS)
    assert (response.status_code, response.json) == (502, {"error": "Label Studio is down"})
