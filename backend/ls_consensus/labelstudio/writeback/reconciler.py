"""One project's pull, plan and send, shared by `sync`, `--dry-run` and the service's worker."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import Any

from ls_consensus.errors import InputError
from ls_consensus.labelstudio.client import Client
from ls_consensus.labelstudio.pull import Puller
from ls_consensus.labelstudio.state import COHORT, OVERLAP, ProjectState, read_state
from ls_consensus.labelstudio.sync_options import SyncOptions, parse_sync_options, project_values
from ls_consensus.labelstudio.writeback.changes import Change
from ls_consensus.labelstudio.writeback.planner import ChangePlanner, ProjectFit, fit_project
from ls_consensus.labelstudio.writeback.sender import Pending, Sender

# Settings older than this are read again before a write, in case pre-fill was turned on.
_SETTINGS_SECONDS = 3.0
# Enough to narrow a failing batch down to one task, and to see the rest through.
_ATTEMPTS = 5
_PLANNED_AT_ONCE = 1000
_OVERLAP_WARNING = (
    "Each task goes to one person only, so nothing reaches a second one, and there is no consensus. "
    "Run `ls-consensus connect --project {project} --overlap 2`."
)
_PREFILL_WARNING = (
    "Pre-fill would show our prediction to the next annotator, so predictions go to closed tasks only, "
    "and requeueing is paused. Run `ls-consensus connect --project {project}`, or turn off "
    "'Use predictions to prelabel tasks' under Settings > Annotation."
)
_BUDGET_WARNING = (
    "The budget of extra annotations is used up, so some tasks that need more are not requeued. "
    "`ls-consensus connect --project {project} --budget N` raises it."
)


class Reconciler:
    """Reads a project into its mirror, and writes to the server until every task is as desired."""

    def __init__(
        self,
        client: Client,
        state: ProjectState,
        *,
        given: Mapping[str, Any] | None = None,
        defaults: Mapping[str, Any] | None = None,
        accept: bool = False,
        guard: Callable[[ProjectState], None] | None = None,
    ) -> None:
        """`given` overrides the project's options. `guard` sees each new state, and raises to stop work."""
        self.state = state
        self.checked_at = time.time()
        self.puller = Puller(client, state.id)
        self.mirror = self.puller.mirror
        self.planner = ChangePlanner(self.mirror, accept)
        self.sender = Sender(self.puller, lambda id: self.planner.plan([id], self.state).get(id))
        self.needs_scan = True
        self.deferred: set[int] = set()  # still not as wanted after every attempt
        self.pending: Pending = {}
        self._attempts: Counter[int] = Counter()
        self._client, self._given, self._defaults, self._guard = client, given or {}, defaults, guard
        state.refuse_if_leaving()

    @property
    def sync_options(self) -> SyncOptions:
        return parse_sync_options({**project_values(self.state, self._defaults), **self._given})

    @property
    def failures(self) -> dict[int, str]:
        """Why each task that is not as wanted is not."""
        unkept = "The server does not keep what we write."
        deferred = {
            id: self.sender.errors.get(id, unkept) for id in self.deferred if id in self.mirror.cached
        }
        failed = {id: reason for id, reason in self.planner.failed.items() if id in self.mirror.cached}
        return {**deferred, **failed, **self.puller.unreadable}

    @property
    def warnings(self) -> list[str]:
        """Why tasks do not get the people or the predictions that they need, the gravest first."""
        found = [
            self._reaches_one_person() and _OVERLAP_WARNING,
            self.state.leaks and _PREFILL_WARNING,
            not self.state.leaks and self.planner.unfunded and _BUDGET_WARNING,
        ]
        return [warning.format(project=self.state.id) for warning in found if isinstance(warning, str)]

    def check_settings(self) -> None:
        asked_at = time.time()
        old, new = self.state, read_state(self._client, self.state.id, self.state)
        if self._guard:
            self._guard(new)
        new.refuse_if_leaving()
        self.state, self.checked_at = new, asked_at
        # These reset overlap or is_labeled in bulk, which moves no task's updated_at.
        rearranged = any(old.settings[name] != new.settings[name] for name in (OVERLAP, COHORT, "skip_queue"))
        self.needs_scan |= rearranged
        if rearranged or (old.leaks, old.record.stage) != (new.leaks, new.record.stage):
            self.pending.clear()
            self.mirror.due.update(self.mirror.cached)
        if (current := self.planner.fit) and not self.applies(current):
            self.pending.clear()
            self.planner.fit = None

    def applies(self, fit: ProjectFit) -> bool:
        """Whether it was made with the config and options that the project has now."""
        try:
            return (fit.info.config, fit.sync_options) == (self.state.config, self.sync_options)
        except InputError:
            return False

    def pull(self) -> Iterator[None]:
        while self.needs_scan:
            self.needs_scan = False
            try:
                yield from self.puller.scan_all()
            except BaseException:
                self.needs_scan = True
                raise
        yield from self.puller.read_stale()

    def prepare_fit(self) -> Callable[[], ProjectFit]:
        """The project-wide fit of the mirror as it is now, to be run here or in another thread."""
        info = self.puller.info(self.state)
        return partial(fit_project, info, self.sync_options, dict(self.mirror.cached), self.mirror.revision)

    def refit(self) -> None:
        self.planner.adopt(self.prepare_fit()())

    def preview(self) -> dict[int, Change]:
        return self.planner.plan(self.mirror.due, self.state)

    def push(self, only: Collection[int] | None = None) -> Iterator[None]:
        """Write until the due tasks read back as wanted. With `only`, it may interrupt a push of all."""
        for _ in range(_ATTEMPTS + 1):
            yield from self.puller.read_stale(only)
            due = self.mirror.due if only is None else self.mirror.due.intersection(only)
            if not due:
                break
            self._check_if_old()
            if self.needs_scan and only is None:
                break
            pending: Pending = {}
            if only is None:
                self.pending = pending
            yield from self._plan(sorted(due), pending)
            for _ in self.sender.send(pending, self.state):
                yield
                if only is None:
                    self._check_if_old()
            self._attempts.update(pending.keys())
            pending.clear()

    def invalidate(self, ids: Collection[int]) -> None:
        """Have these tasks read and compared anew, and left out of a push that is under way."""
        self.puller.mark_stale(ids)
        self.mirror.due.update(id for id in ids if id in self.mirror.cached)
        for id in ids:
            self.pending.pop(id, None)

    def _plan(self, due: list[int], pending: Pending) -> Iterator[None]:
        puller = self.puller
        for start in range(0, len(due), _PLANNED_AT_ONCE):
            ids = set(due[start : start + _PLANNED_AT_ONCE]) - puller.stale
            changes = self.planner.plan(ids - puller.unreadable.keys(), self.state)
            for id in ids:
                if id not in changes:
                    self.mirror.due.discard(id)
                    self.deferred.discard(id)
                    self._attempts.pop(id, None)
                    self.sender.settled(id)
                elif id in puller.unverified:
                    puller.stale.add(id)
                elif self._attempts[id] >= _ATTEMPTS:
                    self.mirror.due.discard(id)
                    self.deferred.add(id)
                    self._attempts[id] -= 1  # it gets one more whenever it is due again
                else:
                    pending[id] = changes[id]
            yield

    def _reaches_one_person(self) -> bool:
        """Whether tasks will close after one answer, although a consensus needs more."""
        fit = self.planner.fit
        if self.state.settings[OVERLAP] > 1 or fit is None or fit.sync_options.options.min_annotators < 2:
            return False
        if fit.sync_options.requeue and not self.state.leaks:
            return False
        overlaps = (entry.task_overlap for entry in self.mirror.cached.values())
        return not self.mirror.cached or any(max(task.overlap, len(task.submitted)) < 2 for task in overlaps)

    def _check_if_old(self) -> None:
        if time.time() - self.checked_at > _SETTINGS_SECONDS:
            self.check_settings()
