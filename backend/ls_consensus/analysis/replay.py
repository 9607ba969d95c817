"""Finished work run through the stopping rule, to see what it would have saved."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np

from ls_consensus.analysis.consolidate import Progress
from ls_consensus.analysis.pipeline import ProjectModel, analyze, fit
from ls_consensus.analysis.scoring import Side, gold_side, part_pairs, reference_side
from ls_consensus.errors import InputError
from ls_consensus.kinds.base import AnyKind
from ls_consensus.options import Options
from ls_consensus.records import NOTHING, Json, Project, RecordId, Task
from ls_consensus.results import Result, TaskResult

SCHEMA = 1
_COST_FACTORS = (0.25, 0.5, 1, 2, 4)
_REFIT_SHARE = 0.1  # a round that touches fewer of the tasks teaches too little to refit for


@dataclass(frozen=True)
class ReplayPoint:
    annotations: float  # a task, on average
    error: float  # on a task's worst control, on average


@dataclass(frozen=True)
class PolicyPoint(ReplayPoint):
    cost: float
    fixed_error: float  # of a fixed overlap with the same spend, interpolated
    review: float  # the share of tasks left for review


@dataclass(frozen=True)
class Replay:
    """Annotations against error, for the stopping rule at each cost and for fixed overlaps."""

    signature: str
    tasks: int
    annotations: float  # that a task really got, on average
    against: str  # "reference", or "all annotations" for the gold that they give
    rule: Sequence[PolicyPoint]
    fixed: Mapping[int, ReplayPoint]  # by overlap

    def to_json(self) -> Json:
        fixed = [{"overlap": overlap, **asdict(outcome)} for overlap, outcome in self.fixed.items()]
        return {"schema": SCHEMA, **asdict(self), "fixed": fixed}


def replay(
    project: Project,
    options: Options | None = None,
    *,
    costs: Sequence[float] | None = None,
    reference: Project | None = None,
    progress: Progress | None = None,
) -> Replay:
    """Annotations against error for each cost, beside fixed overlaps."""
    options = options or Options()
    costs = costs or [factor * options.cost for factor in _COST_FACTORS]
    priced = [replace(options, cost=cost) for cost in sorted(set(costs))]
    simulator = ReplaySimulator(analyze(project, options, reference=reference), reference)
    fixed = {}
    for overlap in simulator.overlaps():
        if progress:
            progress(f"Fixed overlap of {overlap}")
        fixed[overlap] = simulator.outcome(simulator.at_overlap(overlap))
    spends, errors = zip(*((outcome.annotations, outcome.error) for outcome in fixed.values()), strict=True)
    rule = []
    for settings in priced:
        if progress:
            progress(f"Replaying at cost {settings.cost:g}")
        tasks = simulator.by_rule(settings)
        outcome = simulator.outcome(tasks)
        fixed_error = float(np.interp(outcome.annotations, spends, errors))
        review = sum(task.decision == "review" for task in tasks) / len(tasks)
        rule.append(PolicyPoint(outcome.annotations, outcome.error, settings.cost, fixed_error, review))
    against = "all annotations" if reference is None else "reference"
    spent = sum(map(len, simulator.votes.values())) / len(simulator.votes)
    return Replay(simulator.full.signature, len(simulator.votes), spent, against, rule, fixed)


class ReplaySimulator:
    """Reveals a finished project's annotations in arrival order, and fits on those revealed so far."""

    def __init__(self, full: Result, reference: Project | None = None) -> None:
        self.full = full
        self.votes = {task.id: task.task_votes.votes for task in full.tasks if task.consensuses}
        self._truths = dict(full.references if reference else _final_golds(full))
        self._reference = reference
        for name, control in full.controls.items():
            if not control.kind.control.is_whole:
                self._truths[name] = {t.id: None for t in full.tasks if self._pairs(control.kind, t, None)}
        if max(map(len, self.votes.values()), default=0) < 2:
            raise InputError("No task has two votes, so there is nothing to replay.")
        if not any(task in truths for truths in self._truths.values() for task in self.votes):
            raise InputError("The reference answers none of the annotated tasks.")
        # Who counts and which controls do is settled.
        self._settled = {
            "controls": tuple(full.controls),
            "exclude_annotator": (),
            "reviewers": (),
            "partial_overlap": False,
        }

    def overlaps(self) -> range:
        options = self.full.options
        most = min(options.max_annotators, options.team_size or options.max_annotators)
        most = min(most, max(map(len, self.votes.values())))
        return range(min(options.min_annotators, most), most + 1)

    def at_overlap(self, overlap: int) -> Sequence[TaskResult]:
        options = replace(self.full.options, min_annotators=overlap, max_annotators=overlap)
        return self._fit(dict.fromkeys(self.votes, overlap), options)[1]

    def by_rule(self, options: Options) -> Sequence[TaskResult]:
        """Buy in rounds, until the rule wants nothing that is to be had.

        As in the service, a task is judged at once by the current abilities, and refits follow.
        """
        bought = dict.fromkeys(self.votes, self.overlaps().start)
        fitted, tasks = self._fit(bought, options)
        refitted = True
        while asking := [t for t in tasks if t.wanted and bought[t.id] < len(self.votes[t.id])]:
            for task in asking:
                bought[task.id] += task.wanted
            refitted = len(asking) > _REFIT_SHARE * len(bought)
            if refitted:
                fitted, tasks = self._fit(bought, options)
            else:
                tasks = fitted.assess(self._with_votes(task.task_votes.task, bought) for task in asking)
        return tasks if refitted else self._fit(bought, options)[1]

    def outcome(self, tasks: Sequence[TaskResult]) -> ReplayPoint:
        errors = self._errors(tasks)
        return ReplayPoint(
            sum(len(task.task_votes.votes) for task in tasks) / len(tasks), sum(errors) / len(errors)
        )

    def _errors(self, tasks: Sequence[TaskResult]) -> list[float]:
        """Each task's on its worst control. An answer that is still missing is wholly wrong."""
        worst: dict[RecordId, float] = {}
        for name, truths in self._truths.items():
            control = self.full.controls[name]
            pairs = [
                (task.id, pair)
                for task in tasks
                for kind in task.consensuses
                if kind.control.name == name and task.id in truths
                for pair in self._pairs(kind, task, truths[task.id])
            ]
            found: dict[RecordId, list[float]] = {}
            each = control.kind.errors([pair for _, pair in pairs], control.model).tolist()
            for (id, _), error in zip(pairs, each, strict=True):
                found.setdefault(id, []).append(error)
            errors = {id: fmean(own) for id, own in found.items()}
            worst |= {t.id: max(worst.get(t.id, 0.0), errors.get(t.id, 1.0)) for t in tasks if t.id in truths}
        return list(worst.values())

    @cached_property
    def _true_side(self) -> Side:
        return reference_side(self._reference, []) if self._reference else gold_side(self.full.tasks)

    def _pairs(self, kind: AnyKind, task: TaskResult, truth: Any) -> list[tuple[Any, Any]]:
        """Of the gold and the truth: one for the task, or one for each region or copy that both have."""
        if kind.control.is_whole:
            return [(task.consensuses[kind][0].gold, truth)]
        return part_pairs(kind, task, None, self._true_side)

    def _fit(
        self, bought: Mapping[RecordId, int], options: Options
    ) -> tuple[ProjectModel, Sequence[TaskResult]]:
        project = self.full.project
        tasks = tuple(self._with_votes(task, bought) for task in project.tasks if task.id in self.votes)
        fitted, result = fit(replace(project, tasks=tasks), options.updated(self._settled))
        return fitted, result.tasks

    def _with_votes(self, task: Task, bought: Mapping[RecordId, int]) -> Task:
        """The first votes, bare: a revision would pass for a copy, and a reviewer's pick is hindsight."""
        votes = self.votes[task.id][: bought[task.id]]
        plain = tuple(vote._replace(parent_annotation=None, ground_truth=False) for vote in votes)
        return task._replace(annotations=plain, meta=NOTHING)


def _final_golds(full: Result) -> dict[str, dict[RecordId, Any]]:
    return {
        name: {
            consensus.answer_set.task.id: consensus.final
            for consensus in control.consensuses
            if consensus.asked
        }
        for name, control in full.controls.items()
        if control.kind.control.is_whole
    }


Outcome, RuleOutcome = ReplayPoint, PolicyPoint  # their names in the first release
