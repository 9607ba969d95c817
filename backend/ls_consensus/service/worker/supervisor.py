"""Each web process stands by to run the worker. The worker that gets the lock stays."""

import atexit
import json
import logging
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import ls_consensus
from ls_consensus.service.settings import Settings
from ls_consensus.service.worker.lock import WriterLock

log = logging.getLogger(__name__)

_STANDBY_SECONDS = 1.0
_SHUTDOWN_SECONDS = 10.0


class Supervisor:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._stopping = threading.Event()
        self._child: subprocess.Popen[bytes] | None = None
        self._pid = os.getpid()

    def start(self) -> None:
        threading.Thread(target=self._stand_by, name="supervisor", daemon=True).start()
        atexit.register(self.stop)

    def stop(self) -> None:
        self._stopping.set()
        # A process forked from this one, as by gunicorn --preload, does not own the worker.
        if (child := self._child) and os.getpid() == self._pid:
            _tell(child, "stop")  # Windows has no signal that a process can answer
            try:
                child.wait(_SHUTDOWN_SECONDS)
            except subprocess.TimeoutExpired:
                child.kill()

    def _stand_by(self) -> None:
        while not self._stopping.is_set():
            try:
                if WriterLock(self._settings.folder).is_free():
                    self._run()
            except OSError as error:
                log.error("The worker cannot start: %s. Can MODEL_DIR be written?", error)
                self._stopping.wait(self._settings.consensus_max_backoff_seconds)
            self._stopping.wait(_STANDBY_SECONDS)

    def _run(self) -> None:
        settings = self._settings
        values = settings.model_dump(mode="json", exclude={"basic_auth_user", "basic_auth_pass"})
        values |= {"label_studio_url": settings.url, "label_studio_api_key": settings.api_key}
        values["model_dir"] = str(settings.folder)
        command = [sys.executable, "-P", "-m", "ls_consensus.service.worker"]
        with subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, env=child_environment()) as child:
            _tell(child, json.dumps(values))
            self._child = child
            child.wait()
        if child.returncode and not self._stopping.wait(0.5):
            log.error("The worker ended with status %d, and is started again.", child.returncode)


def _tell(child: subprocess.Popen[bytes], line: str) -> None:
    with suppress(OSError, ValueError):  # it has ended already
        if child.stdin:
            child.stdin.write(f"{line}\n".encode())


def child_environment() -> dict[str, str]:
    """Ours, with this very package on the path: it may be a checkout that is not installed."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("BASIC_AUTH_")}
    # Without these, glibc keeps the memory of each refit's arrays.
    environment = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_THRESHOLD_": "262144", **environment}
    home = Path(ls_consensus.__file__).parents[1]
    if home.name not in ("site-packages", "dist-packages"):
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(home), environment.get("PYTHONPATH")]))
    return environment
