"""Which of the models named by `--models` vote, judged by the gold that people alone give.

A model that does no better than chance does not vote. Of models that share their mistakes only the best
does, so that a second version adds no confidence.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean

import numpy as np

from ls_consensus.analysis.drafts import UNNAMED, latest_by_version
from ls_consensus.analysis.scoring import Side, score
from ls_consensus.kinds.registry import parents_of
from ls_consensus.options import Options
from ls_consensus.records import Annotation, Control, Problem
from ls_consensus.results import MIN_TASKS, ControlResult, TaskResult
from ls_consensus.slots import ModelSource, TaskVotes
from ls_consensus.stopping.belief import belief_of

_SAMPLE = 500  # tasks
_CLEAR = 2  # standard errors above chance
_SHARED = 0.7  # of the better model's mistakes
_DOUBTFUL = 0.02  # the gold's mean expected error
_GENERIC_WORDS = ("", "model", "ml", "v", "version", "llm", "asr", "ocr", "judge", "my", "pred", "prediction")


@dataclass(frozen=True)
class Witness:
    """A model that votes."""

    version: str
    controls: frozenset[str]  # that it answers anywhere in the project
    relatives: frozenset[str] = frozenset()  # the versions whose mistakes it shares


def witness_votes(witnesses: Sequence[Witness], control: Control, votes: TaskVotes) -> list[Annotation]:
    """The predictions that vote on one task. A draft has had its say through those who left it alone."""
    if not (witnesses and votes.votes and votes.task.predictions):
        return []
    predictions, voting = latest_by_version(votes.task), []
    heard = {draft.model_version or UNNAMED for draft in votes.drafts.values()}
    for witness in witnesses:
        prediction = predictions.get(witness.version)
        is_new = heard.isdisjoint([witness.version, *witness.relatives])
        if prediction and is_new and control.name in witness.controls:
            heard.add(witness.version)
            voting.append(Annotation(None, ModelSource.of(witness.version), prediction.items))
    return voting


def choose_witnesses(
    project_votes: Sequence[TaskVotes],
    controls: Mapping[str, ControlResult],
    options: Options,
    problems: list[Problem],
) -> list[Witness]:
    """The models that vote, the best first. `controls` are by people alone."""
    if not options.models:
        return []
    tasks = [task for task in tasks_by_people(project_votes, controls) if task.task_votes.task.predictions]
    sides = _sides(tasks)
    for name in options.models:
        if name not in sides and not (name == "all" and sides):
            found = ", ".join(sorted(sides)) or "none"
            message = f"--models names {name!r}, but no task has its predictions (found: {found})."
            problems.append(Problem("unknown_model", message))
    answered = {version: _answered(side, controls) for version, side in sides.items()}
    errors = {}
    for version, side in sides.items():
        if version not in options.models and "all" not in options.models:
            continue
        own = [task for task in tasks if task.consensuses and task.id in side.results]
        own = own[:: 1 + len(own) // _SAMPLE]
        tested = [_against_chance(controls[name], own, side) for name in sorted(answered[version])]
        if any(passed for _, passed in tested):
            errors[version] = fmean(error for error, _ in tested)
        else:
            cause = (
                "agrees with people no more than by chance" if tested else "answers no control that counts"
            )
            problems.append(Problem("model_not_voting", f"Model {version!r} {cause}, so it does not vote."))
    ranked = sorted(errors, key=lambda version: (round(errors[version], 9), version))
    relatives: dict[str, set[str]] = {version: set() for version in sides}
    for one, other in combinations([*ranked, *sorted(sides.keys() - errors)], 2):
        common = [controls[name] for name in answered[one] & answered[other]]
        if (
            one in errors
            and common
            and (
                _family(one) == _family(other)
                or any(_share_mistakes(c, tasks, sides[one], sides[other]) for c in common)
            )
        ):
            relatives[one].add(other)
            relatives[other].add(one)
    for place, version in enumerate(ranked):
        if better := next((other for other in ranked[:place] if other in relatives[version]), None):
            message = (
                f"Models {better!r} and {version!r} have like names or like mistakes, so they count as one: "
                "the second votes only where the first has no prediction."
            )
            problems.append(Problem("related_models", message))
    return [Witness(version, answered[version], frozenset(relatives[version])) for version in ranked]


def would_help(side: Side, controls: Mapping[str, ControlResult], tasks: Sequence[TaskResult]) -> bool:
    """Whether the gold is in doubt, and a model is as close to it as two people are to each other."""
    for control in (controls[name] for name in _answered(side, controls)):
        beliefs = [
            (t, belief_of(t.consensuses[control.kind])) for t in tasks if control.kind in t.consensuses
        ]
        shared = [(t, b) for t, b in beliefs if b.agreement is not None and not t.task_votes.drafts]
        if len(shared) < MIN_TASKS or fmean(belief.error for _, belief in shared) < _DOUBTFUL:
            continue
        error, beats_chance = _against_chance(
            control, [t for t, _ in shared[:: 1 + len(shared) // _SAMPLE]], side
        )
        if beats_chance and error <= 1 - fmean(belief.agreement or 0 for _, belief in shared):
            return True
    return False


def beside_people(
    witnessed: Mapping[str, ControlResult], people: Mapping[str, ControlResult]
) -> dict[str, ControlResult]:
    """The controls in which models vote, with the agreement that people have among themselves."""
    for name, control in witnessed.items():
        agreement = {task: belief_of(own).agreement for task, own in people[name].by_task().items()}
        for consensus in control.consensuses:
            consensus.agreement = agreement.get(consensus.answer_set.task.id)
    return {name: replace(control, without_models=people[name]) for name, control in witnessed.items()}


def tasks_by_people(
    project_votes: Sequence[TaskVotes], controls: Mapping[str, ControlResult]
) -> list[TaskResult]:
    """Each task with the gold of people alone, to score against. It has no decision."""
    by_task = {control.kind: control.by_people.by_task() for control in controls.values()}
    tasks = []
    for votes in project_votes:
        own = {kind: found[votes.task.id] for kind, found in by_task.items() if votes.task.id in found}
        tasks.append(TaskResult(votes, own, len(votes.votes), None, None, None, ""))
    return tasks


def _sides(tasks: Sequence[TaskResult]) -> dict[str, Side]:
    latest = [(task.task_votes.task, latest_by_version(task.task_votes.task)) for task in tasks]
    return {
        version: Side(version, ((task, own[version].items) for task, own in latest if version in own), [])
        for version in sorted({version for _, own in latest for version in own})
    }


def _answered(side: Side, controls: Mapping[str, ControlResult]) -> frozenset[str]:
    """A model of another control has not said "nothing here". Per-region controls follow their regions."""
    named = {item.control for _, items in side.results.values() for item in items}
    own = [c.kind.control for c in controls.values() if any(map(c.kind.control.gave, named))]
    tied = (name for name, control in controls.items() if parents_of(control.kind.control, own))
    return frozenset([*(control.name for control in own if not control.per_region), *tied])


def _against_chance(control: ControlResult, tasks: Sequence[TaskResult], side: Side) -> tuple[float, bool]:
    """A model's error, and whether it may be better than its own answers dealt to other tasks."""
    own = score(control, tasks, side, None).rows[:, 0]
    if len(own) < MIN_TASKS or own.min() == 1:
        return 1 - float(own.mean()) if len(own) else 1.0, len(tasks) < MIN_TASKS or bool(len(own))
    order = np.random.default_rng(control.kind.options.seed).permutation(len(tasks)).tolist()
    results = [side.results[tasks[at].id] for at in order]
    dealt = Side(side.name, ((task, results[at - 1][1]) for at, (task, _) in enumerate(results)), [])
    chance = np.append(score(control, tasks, dealt, None).rows[:, 0], 0)
    noise = np.sqrt(own.var() / len(own) + chance.var() / len(chance))
    return 1 - float(own.mean()), bool(own.mean() - chance.mean() > _CLEAR * noise + 0.01)


def _family(version: str) -> str:
    """ "whisper-small" and "Whisper v3" are one family, as are "model 1.0" and "model 1.1"."""
    words = re.findall(r"[^\W\d_]+", version.casefold())
    return " ".join(words) if not words or words[0] in _GENERIC_WORDS else words[0]


def _share_mistakes(control: ControlResult, tasks: Sequence[TaskResult], one: Side, other: Side) -> bool:
    """Judged where people are surest, since a mistake of theirs looks like one that both models make."""
    both = [
        t for t in tasks if control.kind in t.consensuses and t.id in one.results and t.id in other.results
    ]
    both.sort(key=lambda task: belief_of(task.consensuses[control.kind]).error)
    sure = both[: max(len(both) // 2, MIN_TASKS)]
    sure = sure[:: 1 + len(sure) // _SAMPLE]
    first, second, apart = (
        _total_error(control, sure, *pair) for pair in ((one, None), (other, None), (one, other))
    )
    return bool(sure) and (apart == 0 or (first + second - apart) / 2 > _SHARED * min(first, second) + 1e-9)


def _total_error(
    control: ControlResult, tasks: Sequence[TaskResult], answer: Side, truth: Side | None
) -> float:
    return float((1 - score(control, tasks, answer, truth).rows[:, 0]).sum())
