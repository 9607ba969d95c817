"""The one writer: a process of its own, so that analysis never slows a webhook.

It finds the connected projects and gives each a thread, so that one failing holds up no other.
"""

import json
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import count

from ls_consensus.errors import ConsensusError
from ls_consensus.labelstudio.client import RefusedError, Server
from ls_consensus.labelstudio.state import ProjectGoneError, read_backends, read_state
from ls_consensus.service.attachment import Attachment, NotConnectedError
from ls_consensus.service.database import StoreError
from ls_consensus.service.keeper import Keeper
from ls_consensus.service.lock import still_held
from ls_consensus.service.logs import describe, start_logging
from ls_consensus.service.settings import Settings, load_settings
from ls_consensus.service.store import Store, Work

log = logging.getLogger("ls_consensus.service.worker")

_POLL_SECONDS = 0.05
_SHUTDOWN_SECONDS = 8.0
# The server calls /setup before it has saved a new backend, so a named project is looked at again.
_LOOKS_AFTER = (0.0, 1.0, 3.0)
_MOST_LOOKS_AT_ONCE = 8
_PASSES_PER_DISCOVERY = 15


class Worker:
    def __init__(self, settings: Settings) -> None:
        self.stop = threading.Event()
        self._settings = settings
        self._store = Store(settings.folder)
        self._threads: dict[int, threading.Thread] = {}
        self._keepers: dict[int, Keeper] = {}
        self._named: dict[int, None] = {}  # projects to look at, in order
        self._lock = threading.Lock()

    def run(self, parent: int, lock: int) -> None:
        threading.Thread(target=self._discover, daemon=True).start()
        while not self.stop.wait(_POLL_SECONDS) and os.getppid() == parent:
            if not still_held(lock, self._settings.folder):
                log.warning("The store's folder was replaced, so the worker starts again.")
                break
            with suppress(StoreError):  # each project's catch-up goes on without it
                for work in self._store.take():
                    self._hand_over(work)
            self._start_looks()
        self.stop.set()
        deadline = time.monotonic() + (_SHUTDOWN_SECONDS if os.getppid() == parent else 0)
        for thread in list(self._threads.values()):
            thread.join(max(0.0, deadline - time.monotonic()))

    def _hand_over(self, work: Work) -> None:
        with self._lock:
            if keeper := self._keepers.get(work.project):
                keeper.inbox.put(work)
            else:
                self._named[work.project] = None

    def _start_looks(self) -> None:
        self._threads = {id: thread for id, thread in self._threads.items() if thread.is_alive()}
        with self._lock:
            for project in list(self._named):
                if project in self._keepers:
                    # It was named while its keeper was starting, whose first scan sees to the tasks.
                    self._keepers[project].inbox.put(Work(project, "settings", since=time.time()))
                    del self._named[project]
                elif (
                    project not in self._threads
                    and len(self._threads) - len(self._keepers) < _MOST_LOOKS_AT_ONCE
                ):
                    del self._named[project]
                    self._threads[project] = threading.Thread(
                        target=self._serve, args=(project,), daemon=True
                    )
                    self._threads[project].start()

    def _serve(self, project: int) -> None:
        with closing(self._server()) as server:
            if keeper := self._look(server, project):
                log.info("project %d: connected", project)
                with self._lock:
                    self._keepers[project] = keeper
                try:
                    keeper.run(self.stop)
                finally:
                    with self._lock:
                        del self._keepers[project]

    def _look(self, server: Server, project: int) -> Keeper | None:
        attachment = Attachment(server, self._settings.instance)
        for pause in _LOOKS_AFTER:
            if self.stop.wait(pause):
                return None
            try:
                state = read_state(server, project)
                attachment.check(state.backends)
                return Keeper(server, state, attachment, self._store, self._settings)
            except ProjectGoneError as error:
                failure: Exception = error
                break
            except Exception as error:
                failure = error
        log.info("project %d: left alone: %s", project, describe(failure, self._settings))
        if isinstance(failure, ProjectGoneError | NotConnectedError):
            with suppress(StoreError):
                self._store.forget(project)
        else:
            self._note_failure(project, failure)
            if not self.stop.wait(self._settings.consensus_max_backoff_seconds):
                self._hand_over(Work(project, "settings"))
        return None

    def _note_failure(self, project: int, failure: Exception) -> None:
        with suppress(StoreError):
            if status := self._store.statuses().get(project):
                self._store.save_status(project, status.with_error(describe(failure, self._settings)))

    def _discover(self) -> None:
        """Find connected projects that no request names, as after the store was deleted."""
        with suppress(StoreError):
            for project in self._store.statuses():
                self._hand_over(Work(project, "settings"))
        settings, failures = self._settings, 0
        with closing(self._server()) as server:
            while True:
                try:
                    for project in self._candidates(server):
                        self._hand_over(Work(project, "settings", since=time.time()))
                    pause, failures = _PASSES_PER_DISCOVERY * settings.consensus_catch_up_seconds, 0
                except Exception as error:
                    if not failures:
                        log.error("Cannot list the projects: %s", describe(error, settings))
                    pause, failures = (
                        min(2.0**failures, settings.consensus_max_backoff_seconds),
                        min(failures + 1, 16),
                    )
                if self.stop.wait(pause):
                    return

    def _candidates(self, server: Server) -> Iterator[int]:
        for page in count(1):
            reply = server.get("api/projects/", include="id", ordering="-id", page=page, page_size=100)
            for project in (row["id"] for row in reply["results"]):
                with suppress(RefusedError):
                    if project not in self._keepers and any(
                        b.looks_ours for b in read_backends(server, project)
                    ):
                        yield project
            if not reply.get("next"):
                return

    def _server(self) -> Server:
        return Server(self._settings.url, self._settings.api_key)


def main() -> None:
    """Started by the supervisor, which passes the settings on standard input and the lock as a descriptor."""
    orders = json.load(sys.stdin)
    settings = load_settings(**orders["settings"])
    start_logging(settings)
    worker = Worker(settings)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: worker.stop.set())
    log.info("The worker (process %d) follows %s.", os.getpid(), settings.shown_url)
    try:
        worker.run(orders["parent"], orders["lock"])
    except ConsensusError as error:
        log.error("%s", error)
        sys.exit(2)
    log.info("The worker has stopped.")


if __name__ == "__main__":
    main()
