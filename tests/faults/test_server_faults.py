"""Label Studio misbehaves, or the network between it and the backend does."""

import re
from threading import Event
from urllib.parse import unquote_plus

import httpx
import pytest
from playwright.sync_api import expect

from examples.server import launcher
from tests.support import proxy
from tests.support.browser import chromium, needs_browser, visit
from tests.support.proxy import ANY, BULK_IMPORT, WEBHOOKS, WRITES
from tests.support.rig import Rig
from tests.support.server import Admin, need_own_server, wait_until


def test_error_statuses_are_reported_and_outlasted(rig, project):
    for code, pattern in [(401, ANY), (429, ANY), (500, ANY), (500, WRITES)]:
        rig.to_server.inject(proxy.status(code), pattern)
        project.add_tasks(1, answers=2)
        wait_until(lambda: rig.metric("failing", project) == 1, f"{code} to show in /metrics")
        assert rig.metric("last_error_timestamp_seconds", project)

        rig.heal()
        rig.converges(project)
        wait_until(lambda: rig.metric("failing", project) == 0, f"{code} to clear from /metrics")
    rig.recovers(project)


def test_a_long_rate_limit_is_shown_and_holds_up_no_shutdown(rig, project):
    rule = rig.to_server.inject(lambda *_: httpx.Response(429, headers={"Retry-After": "100"}))
    wait_until(lambda: "limiting our requests" in rig.get("/projects/").text, "the limit to show")

    assert rig.backend.stop(grace=7) is not None
    assert "The worker has stopped." in rig.backend.output() and rule.hits <= 2


def test_a_slow_server_only_delays(rig, project):
    rule = rig.to_server.inject(proxy.slow(3), times=2)
    project.churn()

    assert rig.get("/health").is_success
    wait_until(lambda: rule.hits == 2, "two slow requests")
    rig.recovers(project)


@pytest.mark.server
def test_label_studio_goes_down_and_restarts(tmp_path, running):
    need_own_server()
    server = running(launcher.label_studio(tmp_path / "label-studio"))
    admin = Admin(server.url)
    with Rig(admin, admin.token, tmp_path) as rig:
        rig.serve()
        project = rig.project()
        # It dies as it answers our first bulk write.
        rule = rig.to_server.inject(proxy.then(rig.once_connected(server.kill)), BULK_IMPORT, times=1)
        rig.connect(project)
        wait_until(lambda: rule.hits and rig.metric("failing", project), "the failure to show")
        rig.to_server.stop()
        rig.backend.stop()
        rig.backend.start()  # a backend that starts while the server is down

        server.start()
        rig.to_server.start()
        project.churn()
        rig.recovers(project)


@needs_browser
def test_an_open_page_on_a_phone_shows_an_outage_and_its_end(rig, project):
    phone = {"viewport": {"width": 390, "height": 700}}
    with chromium() as browser, visit(browser, rig.backend.url, **phone) as seen:
        page, thaw = seen.page, Event()
        page.goto(f"{rig.backend.url}/projects/")
        alert = page.locator("[data-refresh] .alert", has_text=project.live.settings()["title"])
        expect(page.locator("tbody a")).to_be_visible()

        rig.to_server.inject(lambda request, forward: thaw.wait(120) and forward(request))  # frozen
        expect(alert).to_contain_text(re.compile(r"No answer from Label Studio for \d\d s"))
        assert rig.metric("lag_seconds", project) > 10
        rig.heal()
        thaw.set()
        expect(alert).to_be_hidden()

        rig.to_server.stop()
        expect(alert).to_contain_text("LABEL_STUDIO_URL")
        expect(alert).to_be_in_viewport(ratio=1)
        expect(page.get_by_text("since recovered")).to_be_hidden()
        rig.to_server.start()
        expect(page.get_by_text("since recovered")).to_be_visible()
        assert seen.errors == []


def test_an_access_token_expires(rig, project):
    assert proxy.expire_access_tokens(rig.to_server)
    refreshes = len(rig.to_server.seen("POST /api/token/refresh"))
    project.churn()

    rig.converges(project)
    assert len(rig.to_server.seen("POST /api/token/refresh")) > refreshes
    rig.recovers(project)


def test_writes_succeed_and_their_replies_are_lost(rig):
    rig.serve()
    project = rig.project()
    rules = [
        rig.to_server.inject(proxy.lose_reply, BULK_IMPORT, times=1),
        rig.to_server.inject(proxy.gateway_timeout, BULK_IMPORT, times=1),
        rig.to_server.inject(proxy.lose_reply, "POST /api/dm/actions", times=2),
        rig.to_server.inject(proxy.lose_reply, "PATCH /api/predictions", times=1),
        rig.to_server.inject(proxy.lose_reply, "PATCH /api/tasks", times=1),
    ]
    rig.connect(project)
    rig.converges(project)
    project.churn()
    project.add_tasks(3, answers=2)

    wait_until(lambda: all(rule.hits == rule.times for rule in rules), "each kind of write")
    rig.recovers(project)


def test_webhooks_are_dropped_switched_off_repeated_and_reordered(rig, project):
    dropped = rig.to_backend.inject(proxy.drop, WEBHOOKS)
    project.churn()
    project.add_tasks(2, answers=3)
    project.delete_task(max(project.data))
    rig.converges(project)

    # A release after 1.23.2 switches a webhook off once it has failed fifty times.
    (hook,) = (hook for hook in project.live.webhooks() if hook["is_active"])
    rig.admin.call("PATCH", f"/api/webhooks/{hook['id']}/", {"is_active": False})
    wait_until(lambda: "webhook was switched off" in rig.backend.output(), "the warning")
    assert [each["id"] for each in project.live.webhooks() if each["is_active"]] == [hook["id"]]

    rig.heal()
    repeated = rig.to_backend.inject(proxy.repeat, WEBHOOKS)
    project.churn()
    rig.converges(project)

    rig.heal()
    held = rig.to_backend.inject(hold := proxy.Hold(), WEBHOOKS)
    annotation = project.submit(max(project.data))
    project.edit(annotation, "An answer that is taken back before its webhook arrives.")
    project.retract(annotation)
    project.submit(max(project.data))
    hold.release_reversed()

    assert min(dropped.hits, repeated.hits, held.hits) >= 3
    rig.recovers(project)


def test_a_failing_project_or_task_holds_up_no_other(rig, project):
    other = rig.connect(rig.project(size=3))
    rig.converges(other)
    stuck = list(project.data)[1]

    def fail_on_one_task(request, forward):
        # A bare number would also match another task's data.
        naming = rf'(/api/tasks/|"task":\s*|"included":\s*\[[^]]*)\b{stuck}\b'
        named = re.search(naming, unquote_plus(request.path) + request.body.decode())
        return httpx.Response(500) if named else forward(request)

    rig.to_server.inject(proxy.status(500), rf".*(projects/|project=){other.id}\b")
    rig.to_server.inject(fail_on_one_task, r"GET /api/tasks/.*selectedItems|" + WRITES)
    other.churn()
    project.churn()

    wait_until(lambda: project.assert_converged(but=[stuck]), "the other tasks to converge")
    for held_up in (project, other):
        with pytest.raises(AssertionError, match="but should show"):
            held_up.assert_converged()
    rig.recovers(project)
    rig.converges(other)
