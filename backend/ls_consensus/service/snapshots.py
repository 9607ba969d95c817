"""Each project's pages, built in the background so that readers never hold up a webhook."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ls_consensus.errors import ConsensusError

if TYPE_CHECKING:
    from ls_consensus.analysis.result import Result
    from ls_consensus.report.html import Pages

log = logging.getLogger(__name__)

# A waiting request holds one of the server's threads, so few may wait, and not for long.
MOST_WAITING = 2
FIRST_WAIT_SECONDS, REFRESH_WAIT_SECONDS = 20, 5
# A snapshot holds a whole project in memory.
_PROJECTS_KEPT, KEPT_SECONDS = 2, 900


@dataclass(frozen=True, slots=True)
class Snapshot:
    revision: object
    built: float  # when the project was read, in seconds since the epoch
    pages: "Pages | None"  # None before the first sync, or if no build has succeeded
    failure: str | None = None  # why the pages are not of this revision


class Snapshots:
    def __init__(self, result_of: Callable[[int], "Result | None"]) -> None:
        self._result_of = result_of
        self._kept: OrderedDict[int, Snapshot] = OrderedDict()
        self._building: dict[int, Future[None]] = {}
        self._lock, self._one_build = threading.Lock(), threading.Lock()
        self._expiry: threading.Timer | None = None
        self._waiting = threading.Semaphore(MOST_WAITING)

    def kept(self, project_id: int) -> Snapshot | None:
        return self._kept.get(project_id)

    def current(self, project_id: int, revision: object) -> Snapshot | None:
        """The snapshot of this revision if it comes in time, or else the last one, if any."""
        kept = self.kept(project_id)
        if kept is not None and kept.revision == revision and kept.pages is not None and not kept.failure:
            return kept
        asked, build = time.time(), self._start(project_id, revision)
        if not self._waiting.acquire(blocking=False):
            return kept
        try:
            patience = REFRESH_WAIT_SECONDS if kept and kept.pages else FIRST_WAIT_SECONDS
            finished = wait([build], patience).done
            # A build that was already under way may have read the project before its last change.
            if (
                finished
                and (kept := self.kept(project_id))
                and kept.revision != revision
                and kept.built < asked
            ):
                wait([self._start(project_id, revision)], max(asked + patience - time.time(), 0))
        finally:
            self._waiting.release()
        return self.kept(project_id)

    def _start(self, project_id: int, revision: object) -> Future[None]:
        with self._lock:
            if project_id not in self._building:
                self._building[project_id] = Future()
                # A daemon, so that shutdown does not wait for a page.
                threading.Thread(target=self._run, args=(project_id, revision), daemon=True).start()
            return self._building[project_id]

    def _run(self, project_id: int, revision: object) -> None:
        with self._one_build:
            snapshot = self._build(project_id, revision)
        with self._lock:
            self._kept[project_id] = snapshot
            self._kept.move_to_end(project_id)
            while len(self._kept) > _PROJECTS_KEPT:
                self._kept.popitem(last=False)
            self._building.pop(project_id).set_result(None)
            if self._expiry:
                self._expiry.cancel()
            self._expiry = threading.Timer(KEPT_SECONDS, self._forget)
            self._expiry.daemon = True
            self._expiry.start()

    def _forget(self) -> None:
        with self._lock:
            self._kept.clear()

    def _build(self, project_id: int, revision: object) -> Snapshot:
        started = time.time()
        try:
            from ls_consensus.report.html import Pages

            result = self._result_of(project_id)
            return Snapshot(revision, started, None if result is None else Pages(result))
        except ConsensusError as error:
            failure = str(error)
        except Exception:
            log.exception("project %s: the dashboard could not be built", project_id)
            failure = "An internal error occurred. The service's log has the details."
        last = self.kept(project_id)
        return Snapshot(revision, last.built if last else started, last.pages if last else None, failure)
