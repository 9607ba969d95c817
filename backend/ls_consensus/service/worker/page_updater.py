"""Keeping one project's dashboard close to its mirror, without anybody asking."""

import logging
import time

from ls_consensus.labelstudio.writeback.planner import ProjectFit
from ls_consensus.labelstudio.writeback.reconciler import Reconciler
from ls_consensus.records import Json
from ls_consensus.report.task_update import entries_and_pages
from ls_consensus.service.snapshots import Snapshots
from ls_consensus.service.store import Job, Store
from ls_consensus.service.worker.result_rows import page_row, result_tables

log = logging.getLogger(__name__)

# More changed tasks than this wait for a build.
_MOST_UPDATES = 50
# A build takes about two fits' time, so those that nobody asked for take about a twentieth of all time.
_REST_PER_FIT_SECOND = 40


class PageUpdater:
    """Call `step` once the store has the mirror's tasks, so that no build can hold newer ones."""

    def __init__(self, store: Store, snapshots: Snapshots, reconciler: Reconciler) -> None:
        self._store, self._snapshots, self._reconciler = store, snapshots, reconciler
        self._digests: dict[int, bytes] | None = None
        self._revision = -1
        self._built_for, self._next_build = -1, 0.0

    def start(self) -> None:
        """With the mirror as an earlier run left it, which is what that run's pages show."""
        self._digests = self._current_digests() or None

    def step(self) -> None:
        if fit := self._reconciler.planner.fit:
            try:
                self._update_changed(fit)
                self._ask_for_build(fit)
            except Exception:  # a build shows the tasks all the same, or reports the fault
                log.debug("project %d: no update for the dashboard", fit.info.id, exc_info=True)

    def _update_changed(self, fit: ProjectFit) -> None:
        mirror = self._reconciler.mirror
        if mirror.revision == self._revision:
            return
        old, new = self._digests, self._current_digests()
        self._revision, self._digests = mirror.revision, new
        changed = set() if old is None else {id for id, _ in old.items() ^ new.items()}
        if not 0 < len(changed) <= _MOST_UPDATES:
            return
        info = self._reconciler.puller.info(self._reconciler.state)
        result = fit.model.analyze(
            info.project(mirror.cached[id].task for id in sorted(changed & new.keys()))
        )
        shown = list(entries_and_pages(result))
        listed: dict[int, Json] = {id: {"id": str(id), "row": None, "names": []} for id in changed}
        listed |= {int(entry["id"]): entry for entry, _ in shown}
        tables = {"task_pages": (page_row(result, page) for _, page in shown), **result_tables(result)}
        self._snapshots.update(info.id, listed, tables)

    def _current_digests(self) -> dict[int, bytes]:
        return {id: entry.digest for id, entry in self._reconciler.mirror.cached.items()}

    def _ask_for_build(self, fit: ProjectFit) -> None:
        """A small project's pages are built while the reader waits. A large one's must be there before."""
        now = time.monotonic()
        if not fit.is_quick and fit.revision != self._built_for and now >= self._next_build:
            self._store.enqueue(Job(fit.info.id, "pages"))
            self._built_for, self._next_build = fit.revision, now + _REST_PER_FIT_SECOND * fit.seconds
