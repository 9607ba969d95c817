"""The dashboard and the page builder over one store, with builds that can be slow or fail on demand."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest

from ls_consensus import Options, ServerError
from ls_consensus.labelstudio import resolve as resolving
from ls_consensus.labelstudio.sync_options import SyncOptions
from ls_consensus.labelstudio.writeback.planner import fit_project
from ls_consensus.service import snapshots
from ls_consensus.service.app import create_app
from ls_consensus.service.dashboard import data as dashboard_data
from ls_consensus.service.dashboard.review import Review
from ls_consensus.service.database import StoreError
from ls_consensus.service.store import Store
from ls_consensus.service.worker import page_builder
from tests.support.server import wait_until
from tests.support.stored_service import OURS, TOKEN


def text_of(response):
    return response.get_data(as_text=True)


def first_answer(client):
    return client.get("/projects/3/tasks/5").json["answers"][0][3]


@pytest.mark.parametrize("path", ["/projects/", "/projects/3", "/projects/3/"])
def test_pages_show_queue_lag_sync_and_error(client, path):
    response = client.get(path)
    for shown in ("12 tasks", "7 min", "5 min ago", "The budget is used up", "401 &lt;i&gt;from the server"):
        assert shown in text_of(response)
    assert "Birds &lt;b&gt;" in text_of(response)
    assert response.headers["Content-Security-Policy"] == "frame-ancestors 'none'"


@pytest.mark.parametrize("path", ["/projects/", "/projects/3", "/projects/3/health"])
def test_a_server_that_is_stopped_or_frozen_shows_with_its_age(client, service, path):
    def shown(**status):
        service.change("a b", **status)
        metrics = dict(
            re.findall(r'^ls_consensus_(\w+){project="3"} (.*)', text_of(client.get("/metrics")), re.M)
        )
        return text_of(client.get(path)), round(float(metrics["lag_seconds"]), -1), float(metrics["failing"])

    now = time.time()
    page, *figures = shown(checked_at=now, waiting_since=None)
    assert ("No answer" in page, "since recovered" in page, figures) == (False, True, [0, 0])
    page, *figures = shown(checked_at=now - 180)
    assert ("Label Studio for 3 min" in page, "since recovered" in page, figures) == (True, False, [180, 1])
    service.status = service.status.with_error("Connection refused", unreachable=True)
    page, *figures = shown(checked_at=now - 20)
    assert ("Label Studio for 2" in page, "Connection refused" in page, figures) == (True, True, [20, 1])
    page, *figures = shown(checked_at=time.time(), failing=False, last_error_at=now - 700)
    assert ("No answer" in page, "Connection refused" in page, figures) == (False, False, [0, 0])


def test_commands_in_messages_are_shown_as_code(client, service):
    service.change("a b", warnings=["Run `connect <b>`."], last_error="Try `sync`.", failing=True)
    for path in ("/projects/", "/projects/3"):
        page = re.sub(r"(?s)<script.*?</script>", "", text_of(client.get(path)))
        assert "Run <code>connect &lt;b&gt;</code>." in page
        assert "`" not in page


def test_what_does_not_exist_is_a_404(client):
    for path in (
        "/projects/4",
        "/projects/4/health",
        "/projects/4/tasks/5",
        "/projects/3/tasks/6",
        f"/projects/3/tasks/{10**30}",
    ):
        assert client.get(path).status_code == 404


def test_pages_are_built_once_a_revision_for_all_web_processes(client, service):
    other = service.client()
    client.get("/projects/3")
    other.get("/projects/3")
    service.change("x y")
    assert (first_answer(other), service.builds) == ("a b", 1)
    client.get("/projects/3")
    assert (first_answer(other), service.builds) == ("x y", 2)
    wait_until(lambda: service.stored_task_pages() == 1, "the old pages to go")


def test_pages_use_the_workers_fit_unless_it_has_other_options(client, service, monkeypatch):
    fits, fit = [], page_builder.fit_around_faults
    monkeypatch.setattr(page_builder, "fit_around_faults", lambda *given: fits.append(given) or fit(*given))
    service.fit = fit_project(service.store.info(3), SyncOptions(Options()), {}, 0)
    service.change("x y")
    client.get("/projects/3")
    assert (first_answer(client), len(fits)) == ("x y", 0)
    service.change("x z", options=Options(cost=0.5).to_json())
    client.get("/projects/3")
    assert (first_answer(client), len(fits)) == ("x z", 1)


def test_pages_of_another_version_are_built_again(client, service, monkeypatch):
    client.get("/projects/3")
    monkeypatch.setattr(snapshots, "__version__", "999")
    assert (client.get("/projects/3").status_code, service.builds) == (200, 2)


def test_a_project_that_is_disconnected_in_mid_build_leaves_no_pages(client, service, monkeypatch):
    client.get("/projects/3")
    service.change("x y")
    service.ready.clear()
    monkeypatch.setattr(dashboard_data, "REFRESH_WAIT_SECONDS", 0)
    client.get("/projects/3")
    wait_until(lambda: service.builds == 2, "the build to start")
    saved, save = threading.Event(), snapshots.Snapshots.save
    monkeypatch.setattr(snapshots.Snapshots, "save", lambda *arguments: (save(*arguments), saved.set()))
    service.store.forget(3)
    service.ready.set()
    assert saved.wait(60)
    assert service.stored_task_pages() == 0
    assert snapshots.Snapshots(service.settings.folder).pages(3) is None


def test_readers_of_a_slow_project_cannot_take_every_thread(service):
    app = create_app(service.settings, with_worker=False)
    service.ready.clear()
    with ThreadPoolExecutor(6) as pool:
        requests = [pool.submit(app.test_client().get, "/projects/3") for _ in range(6)]
        wait_until(lambda: sum(r.done() for r in requests) == 6 - dashboard_data.MOST_WAITING, "the refusals")
        service.ready.set()
    assert sorted(request.result().status_code for request in requests) == [200, 200, 503, 503, 503, 503]
    assert service.builds == 1


def test_the_last_pages_are_served_while_new_ones_are_slow_or_fail(client, service, monkeypatch):
    client.get("/projects/3")
    service.change("x y")
    service.ready.clear()
    with monkeypatch.context() as patch:
        patch.setattr(dashboard_data, "REFRESH_WAIT_SECONDS", 0)
        assert "Newer ones are on their way" in text_of(client.get("/projects/3"))
    service.failure = RuntimeError(TOKEN)
    service.ready.set()
    page = text_of(client.get("/projects/3"))
    assert "could not be brought up to date" in page
    assert "Word agreement" in page
    assert first_answer(client) == "a b"
    assert TOKEN not in page
    assert TOKEN.encode() not in (service.settings.folder / "store.sqlite3").read_bytes()
    service.failure = None
    assert "could not be brought up to date" not in text_of(client.get("/projects/3"))


def test_the_last_pages_are_served_from_a_store_that_takes_no_more(client, service, monkeypatch):
    def full(*_):
        raise StoreError("The disk is full.")

    client.get("/projects/3")
    service.change("x y")
    monkeypatch.setattr(Store, "enqueue", full)
    page = text_of(client.get("/projects/3"))
    assert "Word agreement" in page
    assert "The disk is full." in page


def test_a_project_with_nothing_to_show_says_why(client, service):
    service.change("a b", revision=0)
    assert "Waiting for the first sync" in text_of(client.get("/projects/3"))
    service.change("a b", config='<View><Text name="item" value="$text"/></View>')
    assert "No control that we support was found" in text_of(client.get("/projects/3"))


@pytest.fixture
def resolved(monkeypatch):
    """What the server would have been asked to do."""
    calls = []
    monkeypatch.setattr(Review, "_writing", lambda self, project: nullcontext(project))
    monkeypatch.setattr(Review, "_await_mirror", lambda *_: None)
    monkeypatch.setattr(resolving, "resolve", lambda client, *ids: calls.append(ids))
    return calls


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
def test_another_site_cannot_resolve(client, resolved, headers):
    assert resolve(client, headers).status_code == 403
    assert resolved == []


def test_neither_a_link_nor_a_preflight_gets_anywhere(client):
    assert client.get("/projects/3/tasks/5/resolve").status_code == 405
    preflight = client.options("/projects/3/tasks/5/resolve", headers={"Origin": "http://other.example"})
    assert "Access-Control-Allow-Origin" not in preflight.headers


def test_resolving_and_its_errors(client, resolved, monkeypatch):
    assert resolve(client, OURS | {"Origin": "http://localhost"}).status_code == 200
    for body in ([8], {"annotation": "8"}, {"annotation": True}):
        assert resolve(client, OURS, body).status_code == 400
    assert resolved == [(3, 5, 8)]

    def down(*_):
        raise ServerError("Label Studio is down")

    monkeypatch.setattr(resolving, "resolve", down)
    response = resolve(client, OURS)
    assert (response.status_code, response.json) == (502, {"error": "Label Studio is down"})
