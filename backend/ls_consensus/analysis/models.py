"""Other models' predictions, scored against the gold. They never vote."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ls_consensus import marks
from ls_consensus.analysis.region_scoring import GOLD, region_tallies
from ls_consensus.analysis.scoring import REFERENCE, Rows, score_figures
from ls_consensus.kinds.base import Kind, ScoreCounts
from ls_consensus.kinds.decoding import Decoder
from ls_consensus.records import Annotation, Prediction, Problem, RecordId, Task
from ls_consensus.results import ControlResult, ModelResult, Scores, TaskResult

UNNAMED = "(no version)"
_MODEL = "(model)"

Predicted = Sequence[tuple[TaskResult, Prediction]]


class _Reference(NamedTuple):
    answers: Mapping[str, Mapping[RecordId, Any]]  # to each whole-task control
    annotations: Mapping[RecordId, Annotation]


def assess_models(
    control_results: Mapping[str, ControlResult],
    tasks: Sequence[TaskResult],
    references: Mapping[str, Mapping[RecordId, Any]],
    true_annotations: Mapping[RecordId, Annotation],
) -> list[ModelResult]:
    predicted: dict[str, list[tuple[TaskResult, Prediction]]] = {}
    prefilled: Counter[str] = Counter()
    for task in tasks:
        if task.task_votes.task.predictions:
            for version, prediction in latest_by_version(task.task_votes.task).items():
                predicted.setdefault(version, []).append((task, prediction))
            prefilled.update(vote.parent_model for vote in task.task_votes.votes if vote.parent_model)
    kinds, known = (
        [control_result.kind for control_result in control_results.values()],
        _Reference(references, true_annotations),
    )
    return [
        _assess(version, predicted[version], kinds, known, prefilled[version])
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
    version: str, predicted: Predicted, kinds: Sequence[Kind[Any, Any]], known: _Reference, prefilled: int
) -> ModelResult:
    answered = {item.control for _, prediction in predicted for item in prediction.items}
    problems: list[Problem] = []
    controls: dict[str, Scores] = {}
    wrong: dict[RecordId, None] = {}
    for kind in kinds:
        # A model of another control has not said "nothing here" about this one.
        if not any(control.name in answered for control in (kind.control, *kind.control.companions)):
            continue
        decoder, score = Decoder(kind, problems), _per_region if kind.control.per_region else _whole_task
        rows: dict[str, Rows] = {"gold": [], "ground_truth": [], "reference": []}
        for task, prediction in predicted:
            for basis, tally in score(decoder, task, prediction, known):
                rows[basis].append((task.id, tally))
                if basis == "gold" and task.task_votes.truth is not None:
                    rows["ground_truth"].append((task.id, tally))
        wrong.update((id, None) for id, tally in rows["gold"] if tally[0] < tally[1])
        controls[kind.control.name] = {
            basis: score_figures(kind, found) for basis, found in rows.items() if found or basis == "gold"
        }
    unreadable = sum(problem.code in ("bad_annotation", "over_limit") for problem in set(problems))
    return ModelResult(version, len(predicted), controls, prefilled, unreadable, tuple(wrong))


def _whole_task(
    decoder: Decoder, task: TaskResult, prediction: Prediction, known: _Reference
) -> Iterator[tuple[str, ScoreCounts]]:
    kind, source, chosen = decoder.kind, task.task_votes.task, task.task_votes.truth
    answer = decoder.answer(prediction.items, source, _MODEL)
    if chosen is None:
        gold = next((part.consensus.gold for part in task.parts if part.kind is kind), None)
    else:
        gold = Decoder(kind, []).answer(chosen.items, source, chosen.annotator)
    for basis, truth in (
        ("gold", gold),
        ("reference", known.answers.get(kind.control.name, {}).get(task.id)),
    ):
        if answer is not None and truth is not None:
            yield basis, kind.score(answer, truth)


def _per_region(
    decoder: Decoder, task: TaskResult, prediction: Prediction, known: _Reference
) -> Iterator[tuple[str, ScoreCounts]]:
    sides = {_MODEL: prediction.items}
    yield from (("gold", tally) for tally in region_tallies(decoder, task, sides, _MODEL, GOLD))
    if truth := known.annotations.get(task.id):
        sides[REFERENCE] = truth.items
        yield from (("reference", tally) for tally in region_tallies(decoder, task, sides, _MODEL, REFERENCE))
