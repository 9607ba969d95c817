"""Other models' predictions, scored against the gold."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import compress

from ls_consensus.analysis.candidate import PeoplePanel
from ls_consensus.analysis.drafts import UNNAMED, latest_by_version
from ls_consensus.analysis.scoring import Side, score
from ls_consensus.records import Prediction, RecordId
from ls_consensus.results import ControlResult, ModelResult, Scores, TaskResult

Predicted = Sequence[tuple[TaskResult, Prediction]]


def assess_models(
    controls: Mapping[str, ControlResult],
    tasks: Sequence[TaskResult],
    reference: Side | None,
) -> list[ModelResult]:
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
        _assess(version, predicted[version], controls, reference, prefilled[version], panel)
        for version in sorted(predicted)
    ]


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
        if answered.isdisjoint(control.kind.control.names):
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
    return ModelResult(version, len(predicted), scores, prefilled, unreadable, tuple(wrong), tests)
