"""What one project's worker has to tell: log lines, and the status for /metrics and the dashboard."""

import logging
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ls_consensus.errors import ConsensusError, InputError
from ls_consensus.labelstudio.client import UnavailableError
from ls_consensus.labelstudio.writeback.reconciler import Reconciler
from ls_consensus.service.logs import describe
from ls_consensus.service.settings import Settings
from ls_consensus.service.status import Status
from ls_consensus.service.store import Job

log = logging.getLogger(__name__)

_TASKS_NAMED = 5


class StatusLog:
    def __init__(self, reconciler: Reconciler, settings: Settings) -> None:
        self._reconciler, self._settings = reconciler, settings
        self._project = reconciler.state.id
        self._status = Status()
        self._reported: Counter[str] = Counter()
        self._warned: list[str] = []
        self._failed_steps: set[str] = set()

    def waiting(self, work: Sequence[Job]) -> None:
        if work and self._status.waiting_since is None:
            self._status = replace(
                self._status, waiting_since=min(item.since or time.time() for item in work)
            )

    def failed(self, error: Exception) -> None:
        self._error(describe(error, self._settings), error)

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        """Work that is not tried again at once. Its failure lasts until the same step succeeds."""
        try:
            yield
        except Exception:
            self._failed_steps.add(name)
            raise
        self._failed_steps.discard(name)

    def report_writes(self, tasks: Collection[int] = ()) -> None:
        written = self._reconciler.sender.written
        if new := written - self._reported:
            self._reported = written.copy()
            where = f" task {', '.join(map(str, sorted(tasks)))}:" if 0 < len(tasks) <= _TASKS_NAMED else ""
            what = ", ".join(f"{name}: {number}" for name, number in new.items())
            log.info("project %d:%s %s", self._project, where, what)

    def caught_up(self) -> None:
        """Nothing is left that can be done now."""
        reconciler, status = self._reconciler, self._status
        if status.waiting_since is None and (status.last_sync or 0) >= reconciler.checked_at:
            return
        self._status = replace(status, waiting_since=None)
        if failures := reconciler.failures:
            task, reason = min(failures.items())
            others = f" {len(failures) - 1} other tasks are failing too." if len(failures) > 1 else ""
            self._error(f"Task {task}: {reason}{others}", repeat=False)
        elif reconciler.planner.fit is None or self._failed_steps:
            return
        elif status.failing:
            log.info("project %d: working again", self._project)
        self._status = replace(self._status, last_sync=time.time(), failing=bool(failures))

    def status(self, work: Sequence[Job]) -> Status:
        reconciler, state, settings = self._reconciler, self._reconciler.state, self._settings
        warnings = reconciler.warnings
        for warning in warnings:
            if warning not in self._warned:
                log.warning("project %d: %s", self._project, warning)
        self._warned = warnings
        try:
            options = reconciler.sync_options.options.to_json()
        except InputError:
            options = None
        waiting = len(work) + reconciler.puller.unseen + len(reconciler.puller.stale | reconciler.mirror.due)
        if waiting and self._status.waiting_since is None:
            self._status = replace(self._status, waiting_since=time.time())
        return replace(
            self._status,
            title=state.settings["title"] or "",
            options=options,
            prefill_off=not state.prefill,
            leaking=state.leaks,
            warnings=self._warned,
            checked_at=reconciler.checked_at,
            check_seconds=max(settings.consensus_catch_up_seconds, settings.consensus_max_backoff_seconds),
            tasks=len(reconciler.mirror.cached),
            waiting=waiting,
            written=dict(reconciler.sender.written),
        )

    def _error(self, message: str, cause: Exception | None = None, repeat: bool = True) -> None:
        """An error that goes on is logged once."""
        known = self._status.failing and self._status.last_error == message
        if not known:
            unforeseen = not isinstance(cause, ConsensusError) and log.isEnabledFor(logging.DEBUG)
            log.error("project %d: %s", self._project, message, exc_info=cause if unforeseen else None)
        if repeat or not known:
            self._status = self._status.with_error(message, isinstance(cause, UnavailableError))
