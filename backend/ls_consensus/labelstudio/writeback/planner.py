"""From the mirror to the changes that the server needs."""

import logging
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ls_consensus import marks
from ls_consensus.analysis.isolation import failure_message, fit_around_faults
from ls_consensus.analysis.pipeline import ProjectModel
from ls_consensus.faults import find_faults
from ls_consensus.labelstudio.mirror import CachedTask, Mirror, ProjectInfo
from ls_consensus.labelstudio.own_items import awaits_expert, meta_with
from ls_consensus.labelstudio.resolve import missing_approval
from ls_consensus.labelstudio.state import ProjectState
from ls_consensus.labelstudio.sync_options import SyncOptions
from ls_consensus.labelstudio.writeback import requeue
from ls_consensus.labelstudio.writeback.accept import compare_acceptance
from ls_consensus.labelstudio.writeback.changes import Change, compare_columns, compare_prediction
from ls_consensus.labelstudio.writeback.desired_state import DesiredState, desired_state
from ls_consensus.records import Problem

log = logging.getLogger(__name__)

_QUICK_FIT_SECONDS = 0.25


@dataclass(frozen=True)
class ProjectFit:
    """A model of the whole project, and each task's desired state as that task then was."""

    info: ProjectInfo
    sync_options: SyncOptions
    revision: int
    model: ProjectModel
    desired: dict[int, tuple[bytes, DesiredState]]  # with the digest of the task
    problems: list[Problem]
    seconds: float  # of CPU time

    @property
    def is_quick(self) -> bool:
        """So quick that it can be repeated for each submit."""
        return self.seconds < _QUICK_FIT_SECONDS


def fit_project(
    info: ProjectInfo, sync_options: SyncOptions, cached: Mapping[int, CachedTask], revision: int
) -> ProjectFit:
    """Touches nothing shared, so it can run in a thread of its own."""
    started = time.thread_time()
    project = info.project(cached[id].task for id in sorted(cached))
    model, result = fit_around_faults(project, sync_options.options)
    controls = project.controls
    desired = {}
    for task in result.tasks:
        # A task that gets nothing here is assessed again by itself, and reported if that fails too.
        with suppress(Exception):
            desired[int(task.id)] = (
                cached[int(task.id)].digest,
                desired_state(task, sync_options.options, controls),
            )
    return ProjectFit(
        info, sync_options, revision, model, desired, result.problems, time.thread_time() - started
    )


class ChangePlanner:
    """Compares tasks in the mirror with their desired state under the latest fit."""

    def __init__(self, mirror: Mirror, accept: bool = False) -> None:
        self.fit: ProjectFit | None = None
        self.failed: dict[int, str] = {}
        self.unfunded = 0  # tasks that the budget keeps closed
        self._mirror = mirror
        self._accept = accept

    def adopt(self, new: ProjectFit) -> None:
        old, self.fit = self.fit, new
        if old is None or old.sync_options != new.sync_options or new.sync_options.budget is not None:
            self._mirror.due.update(self._mirror.cached)
        else:
            moved = {id for id, wanted in new.desired.items() if old.desired.get(id) != wanted}
            self._mirror.due |= moved & self._mirror.cached.keys()

    def plan(self, ids: Iterable[int], state: ProjectState) -> dict[int, Change]:
        """The changes that these tasks need. Without a fit, only what would leak is taken back."""
        cached = {id: self._mirror.cached[id] for id in sorted(ids) if id in self._mirror.cached}
        if self.fit is None:
            return {id: change for id, entry in cached.items() if (change := _withdrawal(entry, state))}
        self._assess(self.fit, cached)
        # While `connect` runs, it may be changing the project's overlap.
        acting = self.fit.sync_options.requeue and not state.leaks and state.record.stage == "ready"
        grants = self._grants(self.fit, state) if acting else None
        changes = {}
        for id, entry in cached.items():
            if id in self.failed:
                change = _withdrawal(entry, state)
            else:
                change = self._change(self.fit, id, entry, state, grants)
            if change:
                changes[id] = change
        return changes

    def _change(
        self,
        fit: ProjectFit,
        id: int,
        entry: CachedTask,
        state: ProjectState,
        grants: Mapping[int, int] | None,
    ) -> Change:
        task, wanted, change = entry.task, fit.desired[id][1], Change()
        in_audit = awaits_expert(task, fit.model.rules.reviewers)
        compare_prediction(change, task, None if in_audit or _exposed(entry, state) else wanted)
        compare_columns(change, task, wanted.columns)
        if approval := missing_approval(task, fit.info):
            change.row["meta"] = task["meta"] = meta_with(task, **{marks.APPROVED: approval})
        if grants is not None or in_audit:
            now = requeue.overlap_status(entry.task_overlap, state)
            overlap = now.task_overlap.overlap
            if grants is not None:
                unlimited = fit.sync_options.budget is None and not requeue.is_single(now, wanted, state)
                granted = wanted.people if unlimited else grants.get(id, 0)
                overlap = requeue.target_overlap(now, wanted, fit.sync_options.options, granted)
            change.row |= requeue.overlap_fields(task, now, overlap, state, in_audit)
        if self._accept and not in_audit:
            change.acceptance = compare_acceptance(task, wanted)
        return change

    def _grants(self, fit: ProjectFit, state: ProjectState) -> dict[int, int]:
        if fit.sync_options.budget is None:
            self.unfunded = 0
            return {}
        self._assess(fit, self._mirror.cached)
        tasks = {
            id: (requeue.overlap_status(entry.task_overlap, state), fit.desired[id][1])
            for id, entry in self._mirror.cached.items()
            if id in fit.desired
        }
        requests = requeue.budget_requests(tasks, state)
        grants = requeue.allocate(requests, fit.sync_options.budget)
        self.unfunded = sum(not granted and tasks[id][1].decision != "done" for id, granted in grants.items())
        return grants

    def _assess(self, fit: ProjectFit, cached: Mapping[int, CachedTask]) -> None:
        """Assess tasks that changed since the fit, with the model that it learnt."""
        for id in cached:
            self.failed.pop(id, None)
        new = [id for id, c in cached.items() if id not in fit.desired or fit.desired[id][0] != c.digest]

        def assess(ids: Sequence[int]) -> None:
            project = fit.info.project(cached[id].task for id in ids)
            controls = project.controls
            for id, result in zip(ids, fit.model.assess(project.tasks), strict=True):
                fit.desired[id] = cached[id].digest, desired_state(result, fit.sync_options.options, controls)

        # A fault of ours on one task must not stop the others.
        for id, error in find_faults(new, assess, Exception):
            log.debug("analysis failed", exc_info=error)
            self.failed[id] = failure_message(error)


def _exposed(entry: CachedTask, state: ProjectState) -> bool:
    """Whether the stream could still offer the task, pre-filled with our prediction."""
    task_overlap = entry.task_overlap
    return state.leaks and not (
        task_overlap.is_labeled and requeue.overlap_status(task_overlap, state).people >= task_overlap.overlap
    )


def _withdrawal(entry: CachedTask, state: ProjectState) -> Change:
    change = Change()
    if _exposed(entry, state):
        compare_prediction(change, entry.task, None)
    return change
