"""Scores of one side against another: the gold, a model's predictions or a reference."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ls_consensus.kinds.base import AnyKind, Parent
from ls_consensus.kinds.decoding import Decoder
from ls_consensus.kinds.per_region import GOLD
from ls_consensus.kinds.registry import parents_of
from ls_consensus.kinds.repeats import RepeatedItems
from ls_consensus.records import Figure, Item, Problem, Project, RecordId, Task
from ls_consensus.results import ControlResult, TaskResult
from ls_consensus.stats.arrays import Floats
from ls_consensus.stats.bootstrap import Bootstrap


class Side:
    """One source's results by task. What cannot be decoded in them is added to `problems`, once."""

    def __init__(
        self, name: str, results: Iterable[tuple[Task, Sequence[Item]]], problems: list[Problem]
    ) -> None:
        self.name, self.problems = name, problems
        self.results = {task.id: (task, items) for task, items in results}
        self._answers: dict[AnyKind, dict[RecordId, Any]] = {}

    def answers(self, kind: AnyKind) -> Mapping[RecordId, Any]:
        """To a whole-task control."""
        if kind not in self._answers:
            decode = Decoder(kind, self.problems).answer
            given = ((task.id, decode(items, task, self.name)) for task, items in self.results.values())
            self._answers[kind] = {task: answer for task, answer in given if answer is not None}
        return self._answers[kind]


class ScoredPairs(NamedTuple):
    tasks: list[RecordId]  # of each row; a per-region control can have several rows for one task
    rows: Floats  # from `Kind.score`

    def figures(self, kind: AnyKind) -> dict[str, Figure]:
        bootstrap = Bootstrap(self.tasks, kind.options.seed)
        return {
            score: bootstrap.ratio(self.rows[:, 2 * at], self.rows[:, 2 * at + 1], "nothing to compare with")
            for at, score in enumerate(kind.scores)
        }


def reference_side(reference: Project, problems: list[Problem]) -> Side:
    """Each task's ground-truth annotation, else its last one."""
    truths = []
    for task in reference.tasks:
        if given := [annotation for annotation in task.annotations if not annotation.skipped]:
            truths.append((task, max(reversed(given), key=lambda annotation: annotation.ground_truth).items))
    return Side("(reference)", truths, problems)


def gold_side(tasks: Iterable[TaskResult]) -> Side:
    return Side(
        "(all annotations)", ((t.task_votes.task, list(map(Item.from_json, t.gold))) for t in tasks), []
    )


def score(
    control: ControlResult, tasks: Iterable[TaskResult], answer: Side | None, truth: Side | None
) -> ScoredPairs:
    """One control's answers against true ones, on the tasks where both exist. A side of None is the gold."""
    kind = control.kind
    pairs_on = _whole_task_pairs if kind.control.is_whole else part_pairs
    found = [(task.id, pair) for task in tasks for pair in pairs_on(kind, task, answer, truth)]
    if not found:
        return ScoredPairs([], np.zeros((0, 2 * len(kind.scores))))
    return ScoredPairs([task for task, _ in found], kind.score([pair for _, pair in found], control.model))


def gold_answer(kind: AnyKind, task: TaskResult) -> Any:
    """A whole-task control's gold as it is delivered, or None."""
    if chosen := task.task_votes.truth:
        return Decoder(kind, []).answer(chosen.items, task.task_votes.task, chosen.annotator)
    return task.consensuses[kind][0].gold if kind in task.consensuses else None


def _whole_task_pairs(kind: AnyKind, task: TaskResult, *sides: Side | None) -> list[tuple[Any, Any]]:
    answer, truth = (side.answers(kind).get(task.id) if side else gold_answer(kind, task) for side in sides)
    return [] if answer is None or truth is None else [(answer, truth)]


def part_pairs(kind: AnyKind, task: TaskResult, *sides: Side | None) -> list[tuple[Any, Any]]:
    """For a control that is answered on each region, or repeated."""
    others, control = list(filter(None, sides)), kind.control
    if any(task.id not in side.results for side in others):
        return []
    results = dict(
        (side.name, side.results[task.id][1]) if side else (GOLD, list(map(Item.from_json, task.gold)))
        for side in sides
    )
    decoder, own = Decoder(kind, others[0].problems), task.consensuses.get(kind, ())
    pairs = []
    if not control.per_region:
        split = {name: RepeatedItems(control, items) for name, items in results.items()}
        for each in (consensus.answer_set for consensus in own):
            answer, truth = (
                decoder.answer(items.within(each.repeat), each.task, name) for name, items in split.items()
            )
            pairs += [] if answer is None or truth is None else [(answer, truth)]
    for parent, drawn in task.consensuses.items():
        if not parents_of(control, [parent.control]):
            continue
        both = replace(control, companions=(parent.control, *parent.control.companions))
        split = {name: RepeatedItems(both, items) for name, items in results.items() if control.is_repeated}
        for consensus in drawn:
            place = consensus.answer_set.repeat
            here = {name: items.within(place) for name, items in split.items()} or results
            pairs += kind.pairs(
                Parent(parent, consensus), [c for c in own if c.answer_set.repeat == place], here, decoder
            )
    return pairs
