"""No Community server limits requests, so these replies follow the hosted edition's published limits."""

from contextlib import suppress
from types import SimpleNamespace

import httpx
import pytest

from ls_consensus.labelstudio.client import UnavailableError
from ls_consensus.labelstudio.pacing import pacer_for
from ls_consensus.labelstudio.tasks import patch_task


def limited(**headers):
    return lambda *_: httpx.Response(429, headers={k.replace("_", "-"): v for k, v in headers.items()})


def seconds_for(clock, action, times=1):
    started = clock.now
    for _ in range(times):
        action()
    return clock.now - started


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry_After": "45"}, 45),
        # The server's clock is years from ours.
        ({"Retry_After": "Wed, 21 Oct 2015 07:28:50 GMT", "Date": "Wed, 21 Oct 2015 07:28:00 GMT"}, 50),
        ({"Retry_After": "Wed Oct 21 07:28:50 2015", "Date": "Wed, 21 Oct 2015 07:28:00 GMT"}, 50),
        ({"Retry_After": "0"}, 1),
        ({"Retry_After": "soon"}, 1),
    ],
)
def test_retry_after_is_honoured(stub, client, clock, headers, seconds):
    stub.inject(limited(**headers), times=1)
    assert seconds_for(clock, lambda: client.call("users.whoami")) == seconds


def test_a_create_outlasts_a_minute_of_refusals_and_is_made_once(stub, client, clock):
    until, waits = clock.now + 61, []
    stub.inject(lambda request, forward: limited()() if clock.now < until else forward(request))
    client.wait = lambda reason, seconds: (waits.append(seconds), clock.sleep(seconds))

    assert client.call("predictions.create", task=1, result=[]) == stub.reply
    assert waits == [1, 2, 4, 8, 15, 15, 15, 15] and len(stub.requests) == len(waits) + 1


def test_a_wait_that_is_too_long_is_told_at_once_and_kept_by_later_calls(stub, client, clock):
    stub.inject(limited(Retry_After="900"), times=1)
    for _ in range(2):
        with pytest.raises(UnavailableError, match="Try again in 900 s"):
            client.call("users.whoami")
    assert len(stub.requests) == 1

    clock.sleep(900)
    assert client.call("users.whoami") == stub.reply


def test_a_server_is_paced_only_while_it_has_lately_limited_us(stub, client, clock):
    def read():
        client.call("users.whoami")

    assert seconds_for(clock, read, 9) == 0
    stub.inject(limited(), times=1)
    read()
    assert seconds_for(clock, read, 8) == 1
    clock.sleep(601)
    assert seconds_for(clock, read, 9) == 0


def test_the_pace_falls_to_a_stricter_limit(stub, client, clock):
    passed = []

    def two_a_second(request, forward):
        if sum(clock.now - at < 1 for at in passed) >= 2:
            return limited()()
        passed.append(clock.now)
        return forward(request)

    stub.inject(two_a_second)
    assert seconds_for(clock, lambda: client.call("users.whoami"), 60) < 50
    assert len(stub.requests) <= 65


@pytest.mark.parametrize(
    ("path", "most_a_second"),
    [("/api/tasks/", 500 / 60), ("/api/tasks/1/annotations/", 5), ("/api/projects/1/import/predictions", 1)],
)
def test_the_hosted_edition_is_paced_from_the_start(clock, path, most_a_second):
    pacer = pacer_for.__wrapped__("https://app.humansignal.com")  # only its name is read
    rate = 20 / seconds_for(clock, lambda: pacer.take_turn(path), 21)
    assert 0.75 * most_a_second < rate < most_a_second


@pytest.mark.parametrize(("text_now", "patches"), [("as read", 2), ("edited meanwhile", 1)])
def test_a_patch_that_was_held_up_overwrites_no_edit(stub, client, text_now, patches):
    task = {"id": 5, "data": {"text": "as read"}, "meta": {}, "annotations": []}
    stub.reply = {"tasks": [{**task, "data": {"text": text_now}}], "total": 1}
    stub.inject(limited(Retry_After="30"), "PATCH", times=1)

    with suppress(UnavailableError):
        patch_task(client, SimpleNamespace(id=7), task, {"data": {**task["data"], "ours": 1}})
    assert len(stub.seen("PATCH")) == patches
