"""Spacing requests to a server that limits them. A Community server has no limit, and is not slowed."""

import math
import re
import threading
import time
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import cache
from urllib.parse import urlsplit

import httpx

# The hosted edition has published 15 a second, and before that 500 a minute. This is under both.
_GAP, _WIDEST_GAP = 1 / 8, 2.0
_ROUTE_GAPS = {r"/api/projects/\d+/import": 1.1, r"/api/tasks/\d+/annotations": 0.25}
_HOSTED = (".humansignal.com", ".heartex.com")
_NARROWING = 0.98  # of the gap, at each request that gets through
_PACED_SECONDS = 600  # after the last 429
_LONGEST_GUESS, _LONGEST_HOLD = 15, 3600


class Pacer:
    """When the next request to one server may go. A limit counts a user's requests, from every thread."""

    def __init__(self, always: bool) -> None:
        self._paced_until = math.inf if always else -math.inf
        self._held_until = -math.inf
        self._gap = _GAP
        self._refusals = 0  # in a row
        self._free_at: dict[str, float] = {}  # by route; "" stands for all
        self._lock = threading.Lock()

    @property
    def hold(self) -> float:
        """How many seconds longer the server wants no request at all."""
        return max(0.0, self._held_until - time.monotonic())

    def take_turn(self, path: str) -> None:
        now = time.monotonic()
        if now >= self._paced_until:
            return
        with self._lock:
            gaps = {"": self._gap} | {
                route: gap for route, gap in _ROUTE_GAPS.items() if re.search(route, path)
            }
            turn = max(now, *(self._free_at.get(route, now) for route in gaps))
            self._free_at.update({route: turn + gap for route, gap in gaps.items()})
        time.sleep(turn - now)

    def note(self, reply: httpx.Response) -> None:
        now = time.monotonic()
        with self._lock:
            if reply.status_code != httpx.codes.TOO_MANY_REQUESTS:
                self._refusals, self._gap = 0, max(_GAP, self._gap * _NARROWING)
                return
            if not self._refusals:
                self._gap = min(2 * self._gap, _WIDEST_GAP) if now < self._paced_until else _GAP
            asked = _retry_after(reply.headers)
            seconds = min(2**self._refusals, _LONGEST_GUESS) if asked is None else min(asked, _LONGEST_HOLD)
            self._refusals += 1
            self._held_until = max(self._held_until, now + max(seconds, 1))
            self._paced_until = max(self._paced_until, self._held_until + _PACED_SECONDS)


@cache
def pacer_for(url: str) -> Pacer:
    return Pacer(always=(urlsplit(url).hostname or "").endswith(_HOSTED))


def server_time(headers: httpx.Headers) -> float:
    return _moment(headers.get("Date", "")) or time.time()


def _retry_after(headers: httpx.Headers) -> float | None:
    """The header is a number of seconds, or a date by the server's own clock."""
    text = headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        return float(text)
    moment = _moment(text)
    return None if moment is None else moment - server_time(headers)


def _moment(text: str) -> float | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
