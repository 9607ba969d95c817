"""Keeping the store in step with one project's mirror. The work goes on when the store fails."""

import logging
import time
from dataclasses import replace

from ls_consensus.labelstudio.mirror import ProjectInfo
from ls_consensus.labelstudio.writeback.reconciler import Reconciler
from ls_consensus.service.database import StoreError
from ls_consensus.service.status import Status
from ls_consensus.service.store import Store

log = logging.getLogger(__name__)

_RETRY_SECONDS = 2.0


class MirrorSaver:
    def __init__(self, store: Store, reconciler: Reconciler) -> None:
        self.error: str | None = None
        self._store, self._reconciler = store, reconciler
        self._project = reconciler.state.id
        self._identity = f"{reconciler.puller.client.url} {reconciler.state.settings['created_at']}"
        self._saved: tuple[Status, ProjectInfo] | None = None
        self._basis: object = None
        self._revision = 0
        self._looked_at = 0.0

    def restore(self) -> None:
        """Start from the tasks that an earlier run saved, so that only those that differ need reading."""
        puller = self._reconciler.puller
        try:
            if self._store.holds(self._project, self._identity):
                for task in self._store.tasks(self._project):
                    puller.mirror.put(task)
        except StoreError as error:
            log.warning("project %d: %s", self._project, error)
        puller.unverified.update(puller.mirror.cached)
        puller.mirror.unsaved.clear()

    def save(self, status: Status, complete: bool) -> None:
        """`complete` says that the mirror has had every task, so that the dashboard may show it."""
        mirror, now = self._reconciler.mirror, time.monotonic()
        info = self._reconciler.puller.info(self._reconciler.state)
        fit = self._reconciler.planner.fit
        basis = mirror.revision, fit and fit.revision, info, status.options
        if complete and basis != self._basis:
            self._basis, self._revision = basis, time.time_ns()
        status = replace(status, revision=self._revision)
        unchanged = (status, info) == self._saved and not mirror.unsaved
        if (unchanged or self.error) and now - self._looked_at < _RETRY_SECONDS:
            return
        self._looked_at = now
        try:
            self._write(status, info)
        except StoreError as error:
            if self.error is None:
                log.warning("project %d: %s Carrying on from memory.", self._project, error)
            self.error = str(error)
        else:
            self.error = None

    def forget(self) -> None:
        try:
            self._store.forget(self._project)
        except StoreError as error:
            log.warning("project %d: %s", self._project, error)

    def _write(self, status: Status, info: ProjectInfo) -> None:
        store, mirror = self._store, self._reconciler.mirror
        if not store.holds(self._project, self._identity):
            store.begin(self._project, self._identity)
            mirror.unsaved.update(mirror.cached)
            self._saved = self._basis = None  # a new revision follows, for pages built from the empty store
        cached = ((id, mirror.cached.get(id)) for id in sorted(mirror.unsaved))
        store.save_tasks(self._project, ((id, entry.packed if entry else None) for id, entry in cached))
        mirror.unsaved.clear()
        if (status, info) != self._saved:
            known = self._saved is not None and self._saved[1] == info
            store.save_status(self._project, status, None if known else info)
            self._saved = status, info
