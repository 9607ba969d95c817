"""Serving the app: in one process under waitress, which runs everywhere, or in several under gunicorn."""

import json
import logging
import signal
import socket
import sys
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, cast

from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask

from ls_consensus.errors import InputError
from ls_consensus.service.settings import SWITCH_SECONDS, Settings

if TYPE_CHECKING:
    from flask import Flask

log = logging.getLogger(__name__)

_THREADS = 12
_MOST_CONNECTIONS = 400  # select() on Windows takes 512 sockets


def serve(settings: Settings) -> None:
    """Until a signal ends the process."""
    listener = _listen(settings)
    if settings.consensus_workers == 1:
        _run_waitress(settings, listener)
    elif find_spec("gunicorn") and find_spec("fcntl"):
        _run_gunicorn(settings, listener)
    else:
        log.warning("Several web processes need gunicorn, which does not run here. Using one.")
        _run_waitress(settings, listener)


def _listen(settings: Settings) -> socket.socket:
    """Bound here, since the servers explain a taken port badly, and gunicorn retries it for seconds."""
    host, port = settings.consensus_host.strip("[]"), settings.port
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    shown = f"[{host}]" if ":" in host else host
    log.info("Listening on http://%s:%d, with the dashboard at /projects/.", shown, port)
    return listener


def _load_app(settings: Settings) -> "Flask":
    from ls_consensus.service.app import create_app

    sys.setswitchinterval(SWITCH_SECONDS)
    return create_app(settings)


def _run_waitress(settings: Settings, listener: socket.socket) -> None:
    class JsonErrorTask(ErrorTask):
        """What waitress refuses by itself is answered as the app would answer it."""

        def execute(self) -> None:
            error = cast(Any, self.request).error
            message = settings.too_large if error.code == 413 else f"{error.reason}: {error.body}"
            body = json.dumps({"error": message}).encode()
            error.to_response = lambda *_: (
                f"{error.code} {error.reason}",
                [("Content-Type", "application/json")],
                body,
            )
            super().execute()

    class Channel(HTTPChannel):
        error_task_class = JsonErrorTask

    for name in ("SIGINT", "SIGTERM", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: sys.exit(0))
    logging.getLogger("waitress").handlers = logging.getLogger("ls_consensus").handlers
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of every short wait
    server: Any = create_server(
        _load_app(settings),
        sockets=[listener],
        threads=_THREADS,
        connection_limit=_MOST_CONNECTIONS,
        max_request_body_size=settings.max_body_bytes + 1,
        recv_bytes=1 << 16,
        # A reply waits for a slow reader in memory, since the disk may be full.
        outbuf_overflow=sys.maxsize,
        outbuf_high_watermark=1 << 21,
        # The dashboard compares a request's origin with X-Forwarded-Host.
        clear_untrusted_proxy_headers=False,
        log_socket_errors=False,
    )
    server.channel_class = Channel
    server.run()


def _run_gunicorn(settings: Settings, listener: socket.socket) -> None:
    from gunicorn.app.base import BaseApplication

    config = {
        "bind": f"fd://{listener.detach()}",
        "workers": settings.consensus_workers,
        "worker_class": "gthread",
        "threads": _THREADS,
        "timeout": 120,
        "graceful_timeout": 12,
        "loglevel": "warning",
        "control_socket_disable": True,  # newer versions would open one in the home folder
    }

    class Application(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in config.items():
                if name in self.cfg.settings:
                    self.cfg.set(name, value)

        def load(self) -> "Flask":
            return _load_app(settings)

    Application().run()
