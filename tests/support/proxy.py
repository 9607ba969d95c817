"""A loopback HTTP proxy that injects faults, for either direction between Label Studio and the backend.

A fault is a function of the request and of `forward`, which sends it on. It returns the reply, or None
to hang up without one.
"""

import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from examples.server.processes import LOOPBACK

ANY = ""
WRITES = r"(POST|PATCH|PUT|DELETE) /api/(?!token)"
BULK_IMPORT = r"POST /api/projects/\d+/import/predictions"
TASK_WRITES = rf"{BULK_IMPORT}|(POST|PATCH|DELETE) /api/(tasks|predictions|dm/actions)"
WEBHOOKS = "POST /webhook"

_PER_CONNECTION = {"connection", "content-encoding", "content-length", "host", "transfer-encoding"}


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: httpx.Headers = field(repr=False)
    body: bytes = field(repr=False)

    def matches(self, pattern):
        return re.match(pattern, f"{self.method} {self.path}") is not None


@dataclass
class Rule:
    fault: Callable
    pattern: str
    times: float
    lasting: bool = False
    hits: int = 0


class Proxy:
    def __init__(self, target):
        assert httpx.URL(target).host == LOOPBACK
        self.target = target
        self.requests = []
        self._rules = []
        self._lock = threading.Lock()
        limits = httpx.Limits(max_keepalive_connections=0)
        # Plain HTTP on loopback: loading the certificates would only take time.
        self._client = httpx.Client(timeout=300, limits=limits, trust_env=False, verify=False)
        self._server = None
        self._port = 0

    @property
    def url(self):
        return f"http://{LOOPBACK}:{self._port}"

    def start(self):
        """Listen, on the same port as before if there was one."""
        if self._server:
            return self
        self._server = ThreadingHTTPServer((LOOPBACK, self._port), _Handler)
        self._server.proxy = self
        self._port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def stop(self):
        """Refuse connections, as a server that is down does."""
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.stop()

    def inject(self, fault, pattern=ANY, times=float("inf"), lasting=False):
        """Apply `fault` to requests whose "METHOD /path?query" starts with the regular expression.

        A lasting one is not healed: it ends only once it has been applied so many times.
        """
        rule = Rule(fault, pattern, times, lasting)
        with self._lock:
            self._rules.append(rule)
        return rule

    def heal(self):
        with self._lock:
            self._rules = [rule for rule in self._rules if rule.lasting]

    def seen(self, pattern=ANY):
        return [request for request in self.requests if request.matches(pattern)]

    def forward(self, request):
        headers = _end_to_end(request.headers)
        try:
            return self._client.request(
                request.method, self.target + request.path, headers=headers, content=request.body
            )
        except httpx.TransportError:
            return None

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            live = (rule for rule in self._rules if rule.hits < rule.times and request.matches(rule.pattern))
            if rule := next(live, None):
                rule.hits += 1
        return rule.fault(request, self.forward) if rule else self.forward(request)


class _Handler(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.proxy.answer(
            Request(self.command, self.path, httpx.Headers(self.headers.items()), body)
        )
        if reply is None:
            return
        # The caller may have timed out, or been killed on purpose.
        with suppress(ConnectionError):
            self.send_response_only(reply.status_code)
            for name, value in [*_end_to_end(reply.headers), ("Content-Length", len(reply.content))]:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.content)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = relay


def _end_to_end(headers):
    return [(name, value) for name, value in headers.multi_items() if name not in _PER_CONNECTION]


def status(code):
    headers = {"Retry-After": "1"} if code == httpx.codes.TOO_MANY_REQUESTS else {}
    return lambda request, forward: httpx.Response(code, headers=headers, json={"detail": "injected fault"})


def slow(seconds):
    def fault(request, forward):
        time.sleep(seconds)
        return forward(request)

    return fault


def drop(request, forward):
    return None


def lose_reply(request, forward):
    forward(request)


def gateway_timeout(request, forward):
    """The request succeeds, but a gateway in between has given up on it. Clients retry on this status."""
    forward(request)
    return httpx.Response(504, text="<html>Gateway Time-out</html>")


def repeat(request, forward):
    forward(request)
    forward(request)
    return forward(request)


def then(action):
    """Let the request through, and run `action` before the caller hears the reply."""

    def fault(request, forward):
        reply = forward(request)
        action()
        return reply

    return fault


class Hold:
    """Acknowledges requests and keeps them, to deliver them later with the newest first."""

    def __init__(self):
        self.kept = []

    def __call__(self, request, forward):
        self.kept.append(lambda: forward(request))
        return httpx.Response(200, json={})

    def release_reversed(self):
        while self.kept:
            self.kept.pop()()


def expire_access_tokens(proxy):
    """Refuse every access token used so far, as the server does after five minutes. New ones work."""
    used = {request.headers.get("Authorization", "") for request in proxy.requests}
    expired = {header for header in used if header.startswith("Bearer ")}

    def fault(request, forward):
        stale = request.headers.get("Authorization") in expired
        return status(401)(request, forward) if stale else forward(request)

    proxy.inject(fault, r"\w+ /api/(?!token)")
    return expired
