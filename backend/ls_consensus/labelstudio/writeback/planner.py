"""From the mirror to the changes that the server needs."""

import logging
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from ls_consensus import marks
from ls_consensus.analysis.isolation import failure_message, fit_around_faults
from ls_consensus.analysis.pipeline import ProjectModel
from ls_consensus.labelstudio.mirror import CachedTask, Mirror, ProjectInfo
from ls_consensus.labelstudio.own_items import meta_with
from ls_consensus.labelstudio.resolve import missing_approval
from ls_consensus.labelstudio.state import ProjectState
from ls_consensus.labelstudio.sync_options import SyncOptions
from ls_consensus.labelstudio.writeback import requeue
from ls_consensus.labelstudio.writeback.accept import compare_acceptance
from ls_consensus.labelstudio.writeback.changes import Change, compare_columns, compare_prediction
from ls_consensus.labelstudio.writeback.desired_state import DesiredState, control_names, want
from ls_consensus.records import Problem

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ProjectFit:
    """A fit of the whole project, and what it wants on each task as that task then was."""

    heading: ProjectInfo
    policy: SyncOptions
    revision: int
    fitted: ProjectModel
    wants: dict[int, tuple[bytes, DesiredState]]  # with the digest of the task
    problems: list[Problem]
    seconds: float  # of CPU time


def survey(
    heading: ProjectInfo, policy: SyncOptions, copies: Mapping[int, CachedTask], revision: int
) -> ProjectFit:
    """Touches nothing shared, so it can run in a thread of its own."""
    started = time.thread_time()
    project = heading.project((copies[id].task for id in sorted(copies)), with_models=False)
    fitted, result = fit_around_faults(project, policy.options)
    names = control_names(project)
    wants = {}
    for task in result.tasks:
        # A task that gets no want here is judged again by itself, and reported if that fails too.
        with suppress(Exception):
            wants[int(task.id)] = copies[int(task.id)].digest, want(task, policy.options, names)
    return ProjectFit(heading, policy, revision, fitted, wants, result.problems, time.thread_time() - started)


class ChangePlanner:
    def __init__(self, mirror: Mirror, accept: bool = False) -> None:
        self.survey: ProjectFit | None = None
        self.failed: dict[int, str] = {}
        self.unfunded = 0  # tasks that the budget keeps closed
        self._mirror = mirror
        self._accept = accept

    def adopt(self, new: ProjectFit) -> None:
        old, self.survey = self.survey, new
        if old is None or old.policy != new.policy or new.policy.budget is not None:
            self._mirror.due.update(self._mirror.copies)
        else:
            moved = {id for id, wanted in new.wants.items() if old.wants.get(id) != wanted}
            self._mirror.due |= moved & self._mirror.copies.keys()

    def plan(self, ids: Iterable[int], state: ProjectState) -> dict[int, Change]:
        """The changes that these tasks need. Without a survey, only what would leak is taken back."""
        copies = {id: self._mirror.copies[id] for id in sorted(ids) if id in self._mirror.copies}
        if self.survey is None:
            return {id: change for id, copy in copies.items() if (change := _withdrawal(copy, state))}
        self._assess(self.survey, copies)
        # While `connect` runs, it may be changing the project's overlap.
        acting = self.survey.policy.requeue and not state.leaks and state.record.stage == "ready"
        grants = self._grants(self.survey, state) if acting else None
        changes = {}
        for id, copy in copies.items():
            if id in self.failed:
                change = _withdrawal(copy, state)
            else:
                change = self._change(self.survey, id, copy, state, grants)
            if change:
                changes[id] = change
        return changes

    def _change(
        self,
        survey: ProjectFit,
        id: int,
        copy: CachedTask,
        state: ProjectState,
        grants: Mapping[int, int] | None,
    ) -> Change:
        task, wanted, change = copy.task, survey.wants[id][1], Change()
        compare_prediction(change, task, None if _exposed(copy, state) else wanted.prediction)
        compare_columns(change, task, wanted.columns)
        if approval := missing_approval(task, survey.heading):
            change.row["meta"] = task["meta"] = meta_with(task, **{marks.APPROVED: approval})
        if grants is not None:
            now = requeue.standing(copy.seats, state)
            granted = wanted.people if survey.policy.budget is None else grants.get(id, 0)
            overlap = requeue.target_overlap(now, wanted, survey.policy.options, granted)
            change.row |= requeue.overlap_fields(task, now, overlap, state)
        if self._accept:
            change.acceptance = compare_acceptance(task, wanted)
        return change

    def _grants(self, survey: ProjectFit, state: ProjectState) -> dict[int, int]:
        if survey.policy.budget is None:
            self.unfunded = 0
            return {}
        self._assess(survey, self._mirror.copies)
        claims = {
            id: requeue.claim(requeue.standing(copy.seats, state), survey.wants[id][1])
            for id, copy in self._mirror.copies.items()
            if id in survey.wants
        }
        grants = requeue.allocate(claims, survey.policy.budget)
        self.unfunded = sum(not granted for granted in grants.values())
        return grants

    def _assess(self, survey: ProjectFit, copies: Mapping[int, CachedTask]) -> None:
        """Judge tasks that changed since the survey, by the abilities that it found."""
        for id in copies:
            self.failed.pop(id, None)
        new = {id: c for id, c in copies.items() if id not in survey.wants or survey.wants[id][0] != c.digest}
        if not new:
            return
        try:
            project = survey.heading.project(copy.task for copy in new.values())
            names = control_names(project)
            for (id, copy), result in zip(new.items(), survey.fitted.assess(project.tasks), strict=True):
                survey.wants[id] = copy.digest, want(result, survey.policy.options, names)
        except Exception as error:  # a fault of ours on one task must not stop the others
            if len(new) > 1:
                for id, copy in new.items():
                    self._assess(survey, {id: copy})
            else:
                log.debug("analysis failed", exc_info=True)
                self.failed[next(iter(new))] = failure_message(error)


def _exposed(copy: CachedTask, state: ProjectState) -> bool:
    """Whether the stream could still offer the task, pre-filled with our prediction."""
    seats = copy.seats
    return state.leaks and not (seats.is_labeled and requeue.standing(seats, state).people >= seats.overlap)


def _withdrawal(copy: CachedTask, state: ProjectState) -> Change:
    change = Change()
    if _exposed(copy, state):
        compare_prediction(change, copy.task, None)
    return change
