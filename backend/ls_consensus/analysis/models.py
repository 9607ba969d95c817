"""Other models' predictions, scored against the gold. They never vote."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ls_consensus import marks
from ls_consensus.analysis.annotators import Scores, scores_json
from ls_consensus.analysis.outcome import TaskResult
from ls_consensus.analysis.scoring import score_figures
from ls_consensus.analysis.sheets import Decoder
from ls_consensus.analysis.track import Track
from ls_consensus.kinds.base import Kind
from ls_consensus.records import Json, Prediction, Problem, RecordId, Task

UNNAMED = "(no version)"


@dataclass(frozen=True, slots=True)
class ModelResult:
    version: str
    tasks: int  # that it predicted, annotated or not
    controls: Mapping[str, Scores]
    prefilled: int  # votes that began as its prediction, and so flatter it
    unreadable: int  # answers that were left out
    wrong: tuple[RecordId, ...]  # tasks on which it differs from the gold

    def to_json(self) -> Json:
        return {
            "model_version": self.version,
            "tasks": self.tasks,
            "prefilled": self.prefilled,
            "unreadable": self.unreadable,
            "controls": {name: scores_json(scores) for name, scores in self.controls.items()},
        }


def assess_models(
    tracks: Mapping[str, Track],
    tasks: Sequence[TaskResult],
    references: Mapping[str, Mapping[RecordId, Any]],
) -> list[ModelResult]:
    predicted: dict[str, list[tuple[TaskResult, Prediction]]] = {}
    prefilled: Counter[str] = Counter()
    for task in tasks:
        if task.ballot.task.predictions:
            for version, prediction in latest_by_version(task.ballot.task).items():
                predicted.setdefault(version, []).append((task, prediction))
            prefilled.update(vote.parent_model for vote in task.ballot.votes if vote.parent_model)
    kinds = [track.kind for track in tracks.values() if not track.kind.control.per_region]
    return [
        _assess(version, predicted[version], kinds, references, prefilled[version])
        for version in sorted(predicted)
    ]


def latest_by_version(task: Task) -> dict[str, Prediction]:
    in_order = sorted(task.predictions, key=lambda p: p.id if isinstance(p.id, int) else 0)
    return {
        prediction.model_version or UNNAMED: prediction
        for prediction in in_order
        if prediction.model_version != marks.MODEL_VERSION and not marks.role_of(prediction.items)
    }


def _assess(
    version: str,
    predicted: Sequence[tuple[TaskResult, Prediction]],
    kinds: Sequence[Kind[Any, Any]],
    references: Mapping[str, Mapping[RecordId, Any]],
    prefilled: int,
) -> ModelResult:
    answered = {item.control for _, prediction in predicted for item in prediction.items}
    problems: list[Problem] = []
    controls: dict[str, Scores] = {}
    wrong: dict[RecordId, None] = {}
    for kind in kinds:
        # A model of another control has not said "nothing here" about this one.
        if not any(control.name in answered for control in (kind.control, *kind.control.companions)):
            continue
        tallies = _tallies(kind, predicted, references.get(kind.control.name, {}), problems)
        wrong.update((id, None) for id, tally in tallies["gold"].items() if tally[0] < tally[1])
        controls[kind.control.name] = {
            basis: score_figures(kind, list(rows), np.array(list(rows.values()), dtype=float))
            for basis, rows in tallies.items()
            if rows or basis == "gold"
        }
    unreadable = sum(problem.code in ("bad_annotation", "over_limit") for problem in problems)
    return ModelResult(version, len(predicted), controls, prefilled, unreadable, tuple(wrong))


def _tallies(
    kind: Kind[Any, Any],
    predicted: Sequence[tuple[TaskResult, Prediction]],
    reference: Mapping[RecordId, Any],
    problems: list[Problem],
) -> dict[str, dict[RecordId, tuple[float, ...]]]:
    """By basis and task."""
    decoder = Decoder(kind, problems)
    tallies: dict[str, dict[RecordId, tuple[float, ...]]] = {"gold": {}, "ground_truth": {}, "reference": {}}
    for task, prediction in predicted:
        source, chosen = task.ballot.task, task.ballot.truth
        answer = decoder.answer(prediction.items, source, "(model)")
        if answer is None:
            continue
        if chosen is None:
            truth, gold = None, next((part.verdict.gold for part in task.parts if part.kind is kind), None)
        else:
            truth = gold = Decoder(kind, []).answer(chosen.items, source, chosen.annotator)
        for basis, known in (("gold", gold), ("ground_truth", truth), ("reference", reference.get(task.id))):
            if known is not None:
                tallies[basis][task.id] = kind.tally(answer, known)
    return tallies
