"""Other models' predictions, scored against the gold."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import compress

from ls_consensus.analysis.candidate import PeoplePanel
from ls_consensus.analysis.drafts import UNNAMED, latest_by_version
from ls_consensus.analysis.scoring import Side, score
from ls_consensus.analysis.witnesses import would_help
from ls_consensus.records import Prediction, RecordId
from ls_consensus.results import ControlResult, ModelResult, Scores, TaskResult
from ls_consensus.slots import ModelSource

Predicted = Sequence[tuple[TaskResult, Prediction]]


def assess_models(
    controls: Mapping[str, ControlResult],
    tasks: Sequence[TaskResult],
    reference: Side | None,
    decided: Sequence[TaskResult],
) -> list[ModelResult]:
    """`controls` and `tasks` are by people alone. In `decided`, the named models have voted too."""
    predicted: dict[str, list[tuple[TaskResult, Prediction]]] = {}
    prefilled: Counter[str] = Counter()
    for task in tasks:
        if task.task_votes.task.predictions:
            for version, prediction in latest_by_version(task.task_votes.task).items():
                predicted.setdefault(version, []).append((task, prediction))
            drafts = {vote.annotator: vote.parent_model for vote in task.task_votes.votes}
            drafts |= {who: draft.model_version or UNNAMED for who, draft in task.task_votes.drafts.items()}
            prefilled.update(filter(None, drafts.values()))
    predicted_tasks = [task for task in tasks if task.task_votes.task.predictions]
    panel = cache(lambda name: PeoplePanel(controls[name], predicted_tasks))
    return [
        _with_votes(
            _assess(version, predicted[version], controls, reference, prefilled[version], panel), decided
        )
        for version in sorted(predicted)
    ]


def _with_votes(model: ModelResult, tasks: Sequence[TaskResult]) -> ModelResult:
    source = ModelSource.of(model.version)
    voted = [
        task
        for task in tasks
        if any(source in c.answer_set.answers for own in task.consensuses.values() for c in own)
    ]
    overruled = (
        task.id
        for task in voted
        if any(
            dispute.get("overruled") and reading["value"] == dispute["gold"] and source in reading["sources"]
            for dispute in task.disputes
            for reading in dispute["alternatives"]
        )
    )
    return replace(model, voted=len(voted), overruled=tuple(overruled))


def _assess(
    version: str,
    predicted: Predicted,
    controls: Mapping[str, ControlResult],
    reference: Side | None,
    prefilled: int,
    panel: Callable[[str], PeoplePanel],
) -> ModelResult:
    answered = {item.control for _, prediction in predicted for item in prediction.items}
    model = Side("(model)", ((task.task_votes.task, prediction.items) for task, prediction in predicted), [])
    tasks = [task for task, _ in predicted]
    scores: dict[str, Scores] = {}
    wrong: dict[RecordId, None] = {}
    for name, control in controls.items():
        # A model of another control has not said "nothing here" about this one.
        if not any(map(control.kind.control.gave, answered)):
            continue
        gold = score(control, tasks, model, None)
        wrong.update(dict.fromkeys(compress(gold.tasks, gold.rows[:, 0] < gold.rows[:, 1])))
        known = {
            "ground_truth": score(control, (task for task in tasks if task.task_votes.truth), model, None),
            "reference": score(control, tasks if reference else (), model, reference),
        }
        bases = {"gold": gold} | {basis: scored for basis, scored in known.items() if scored.tasks}
        scores[name] = {basis: scored.figures(control.kind) for basis, scored in bases.items()}
    unreadable = sum(problem.code in ("bad_annotation", "over_limit") for problem in set(model.problems))
    tests = {name: panel(name).test(model) for name in scores}
    # With --models, the problems say why a model does not vote.
    helps = not any(c.kind.options.models for c in controls.values()) and would_help(model, controls, tasks)
    return ModelResult(
        version, len(predicted), scores, prefilled, unreadable, tuple(wrong), tests, would_help=helps
    )
