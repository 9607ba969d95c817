"""Child processes that serve HTTP on loopback. Standard library only: `make` runs this before pip."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Self, TypeVar

ROOT = Path(__file__).resolve().parents[2]
LOOPBACK = "127.0.0.1"

T = TypeVar("T")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])


def end_cleanly_on_signals() -> None:
    """Our servers are in process groups of their own, so every way out must unwind and stop them."""
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)


def wait_until(
    condition: Callable[[], T | None], what: str = "", timeout: float = 90, every: float = 0.3
) -> T:
    """The first true value of `condition`. A failed `assert` inside it means "not yet"."""
    deadline = time.monotonic() + timeout
    while True:
        failure, started = None, time.monotonic()
        try:
            if value := condition():
                return value
        except AssertionError as error:
            failure = error
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what or 'a condition'}") from failure
        # A condition that is slow to check would otherwise take the processor from what it waits for.
        time.sleep(max(every, min(2 * (time.monotonic() - started), 2)))


class ServerProcess:
    """A command that answers `/health`, in a process group of its own so that its workers end with it."""

    def __init__(
        self, command: Sequence[str], env: Mapping[str, str], port: int, log: Path, cwd: Path = ROOT
    ) -> None:
        self.command = list(command)
        self.env = dict(env)
        self.port = port
        self.url = f"http://{LOOPBACK}:{port}"
        self.log = log
        self.cwd = cwd
        self.process: subprocess.Popen[bytes] | None = None

    def start(self, timeout: float = 300) -> Self:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command,
                env=self.env,
                cwd=self.cwd,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        try:
            wait_until(self._is_up, f"{self.url} to start; see {self.log}", timeout)
        except BaseException:
            self.kill()
            raise
        return self

    def stop(self, grace: float = 20) -> int | None:
        """Ask it to end, and kill it after `grace` seconds. Gives its exit status."""
        if self.process is not None:
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(grace)
        return self.kill()

    def kill(self) -> int | None:
        process, self.process = self.process, None
        if process is None:
            return None
        # macOS answers with PermissionError once only zombies are left in the group.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        return process.wait()

    def pids(self) -> list[int]:
        """The process and all that it has started. Linux only."""
        found = []
        for entry in Path("/proc").glob("[0-9]*"):
            with suppress(ProcessLookupError):
                if self.process and os.getpgid(int(entry.name)) == self.process.pid:
                    found.append(int(entry.name))
        return found

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def _is_up(self) -> bool:
        if self.process is None or self.process.poll() is not None:
            raise RuntimeError(f"the server for {self.url} ended as it started:\n{self.output()[-3000:]}")
        try:
            with closing(HTTPConnection(LOOPBACK, self.port, timeout=5)) as connection:
                connection.request("GET", "/health")
                return connection.getresponse().status == HTTPStatus.OK
        except (OSError, HTTPException):
            return False
