"""Serving the app under gunicorn."""

import logging
import socket
import sys
from typing import Any

from gunicorn.app.base import BaseApplication

from ls_consensus.errors import InputError
from ls_consensus.service.settings import SWITCH_SECONDS, Settings

log = logging.getLogger(__name__)

_THREADS = 12


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings, listener: int) -> None:
        self._settings, self._listener = settings, listener
        super().__init__()

    def load_config(self) -> None:
        config = {
            "bind": f"fd://{self._listener}",
            "workers": self._settings.consensus_workers,
            "worker_class": "gthread",
            "threads": _THREADS,
            "timeout": 120,
            "graceful_timeout": 12,
            "loglevel": "warning",
            "control_socket_disable": True,  # newer versions would open one in the home folder
        }
        for name, value in config.items():
            if name in self.cfg.settings:
                self.cfg.set(name, value)

    def load(self) -> Any:
        from ls_consensus.service.app import create_app

        sys.setswitchinterval(SWITCH_SECONDS)
        return create_app(self._settings)


def serve(settings: Settings) -> None:
    """Until a signal ends the process."""
    host, port = settings.consensus_host.strip("[]"), settings.port
    try:
        # Bound here, since gunicorn would retry a taken port for seconds and explain little.
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    shown = f"[{host}]" if ":" in host else host
    log.info("Listening on http://%s:%d, with the dashboard at /projects/.", shown, port)
    _Gunicorn(settings, listener.detach()).run()
