"""Handing queued work to a thread for each connected project, so that one failing holds up no other."""

import logging
import threading
import time
from contextlib import closing, suppress
from typing import NamedTuple

from ls_consensus.labelstudio.client import Client, UnavailableError
from ls_consensus.labelstudio.state import ProjectGoneError, read_state
from ls_consensus.service.database import StoreError
from ls_consensus.service.logs import describe
from ls_consensus.service.settings import Settings
from ls_consensus.service.store import Job, Store
from ls_consensus.service.worker.connection_check import ConnectionCheck, NotConnectedError
from ls_consensus.service.worker.discovery import discover
from ls_consensus.service.worker.lock import WriterLock
from ls_consensus.service.worker.page_builder import PageBuilder
from ls_consensus.service.worker.project_worker import ProjectWorker

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.02
_SHUTDOWN_SECONDS = 8.0
_MOST_CHECKS_AT_ONCE = 8
# The server calls /setup before it has saved a new backend, so "not connected" is not final at once.
_CHECKS_BEFORE_GIVING_UP = 3


class _PendingCheck(NamedTuple):
    """A project that has no worker, and is to be checked for a connection."""

    at: float = 0.0
    failures: int = 0
    backoff: float = 0.0


class Dispatcher:
    def __init__(self, settings: Settings) -> None:
        self.stop = threading.Event()
        self._settings = settings
        self._store = Store(settings.folder)
        self._page_builder = PageBuilder(settings, lambda id: w.fit if (w := self._workers.get(id)) else None)
        self._threads: dict[int, threading.Thread] = {}
        self._workers: dict[int, ProjectWorker] = {}
        self._checks: dict[int, _PendingCheck] = {}
        self._lock = threading.Lock()

    def run(self, lock: WriterLock) -> None:
        """Until stopped, or the lock is lost."""
        with suppress(StoreError):
            for project in self._store.statuses():
                self._found(project)
        search = (self._settings, self._workers, self._found, self.stop)
        threading.Thread(target=discover, args=search, daemon=True).start()
        threading.Thread(target=self._page_builder.run, args=(self.stop,), daemon=True).start()
        while not self.stop.wait(_POLL_SECONDS):
            if not lock.still_held():
                log.warning("The store's folder was deleted, so the worker starts again.")
                break
            with suppress(StoreError):  # each project's catch-up goes on without it
                for job in self._store.take():
                    self._route(job)
            self._start_checks()
        self.stop.set()
        deadline = time.monotonic() + _SHUTDOWN_SECONDS
        for thread in self._threads.values():
            thread.join(max(0.0, deadline - time.monotonic()))

    def _found(self, project: int) -> None:
        with self._lock:
            self._checks.setdefault(project, _PendingCheck())

    def _route(self, job: Job) -> None:
        with self._lock:
            if job.kind == "pages":
                self._page_builder.ask(job.project)
            elif worker := self._workers.get(job.project):
                worker.inbox.put(job)
            else:
                self._checks[job.project] = _PendingCheck()

    def _start_checks(self) -> None:
        self._threads = {id: thread for id, thread in self._threads.items() if thread.is_alive()}
        now = time.monotonic()
        with self._lock:
            for project, check in list(self._checks.items()):
                room = len(self._threads) - len(self._workers) < _MOST_CHECKS_AT_ONCE
                if worker := self._workers.get(project):
                    # It was named while its worker was starting.
                    worker.inbox.put(Job(project, "changes", since=time.time()))
                    del self._checks[project]
                elif room and check.at <= now and project not in self._threads:
                    self._threads[project] = threading.Thread(
                        target=self._serve, args=(project, check), daemon=True
                    )
                    self._threads[project].start()
                    del self._checks[project]

    def _serve(self, project: int, check: _PendingCheck) -> None:
        with closing(Client(self._settings.url, self._settings.api_key)) as client:
            try:
                state, connection = (
                    read_state(client, project),
                    ConnectionCheck(client, self._settings.instance),
                )
                connection.check(state.backends)
                worker = ProjectWorker(client, state, connection, self._store, self._settings)
            except Exception as error:
                self._not_started(project, check, error)
                return
            log.info("project %d: connected", project)
            with self._lock:
                self._workers[project] = worker
            try:
                worker.run(self.stop)
            finally:
                with self._lock:
                    del self._workers[project]

    def _not_started(self, project: int, check: _PendingCheck, error: Exception) -> None:
        message, failures = describe(error, self._settings), check.failures + 1
        absent = isinstance(error, NotConnectedError)
        final = isinstance(error, ProjectGoneError) or (absent and failures >= _CHECKS_BEFORE_GIVING_UP)
        with suppress(StoreError):
            if final:
                self._store.forget(project)
            elif not absent and (status := self._store.statuses().get(project)):
                self._store.save_status(
                    project, status.with_error(message, isinstance(error, UnavailableError))
                )
        if final:
            log.info("project %d: left alone: %s", project, message)
            return
        if failures == _CHECKS_BEFORE_GIVING_UP:
            log.error("project %d: %s", project, message)
        backoff = float(failures) if absent else self._settings.longer(check.backoff)
        with self._lock:
            self._checks.setdefault(project, _PendingCheck(time.monotonic() + backoff, failures, backoff))
