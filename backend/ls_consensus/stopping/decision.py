"""Done, more or review for each task, with the reason in words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from ls_consensus.kinds.base import AnyKind
from ls_consensus.options import Options
from ls_consensus.records import NOTHING, RecordId
from ls_consensus.results import ControlResult, Decision, TaskResult
from ls_consensus.slots import TaskVotes
from ls_consensus.stats.recalibration import Recalibration
from ls_consensus.stopping.belief import Belief, Consensuses, belief_of, people_of
from ls_consensus.stopping.policy import Action
from ls_consensus.stopping.rule import StoppingRule, arrival_order

_STOP = Action(0, 0.0)
_SETTLED = {"reviewer": "a reviewer chose the gold", "ground_truth": "it has a ground-truth annotation"}


class _ControlStatus(NamedTuple):
    """Where one control stands on one task."""

    kind: AnyKind
    consensuses: Consensuses
    belief: Belief
    plan: Action


def decide(
    project_votes: Sequence[TaskVotes],
    controls: Mapping[str, ControlResult],
    rules: Mapping[str, StoppingRule],
    options: Options,
    recalibrations: Mapping[str, Recalibration] = NOTHING,
) -> list[TaskResult]:
    """An audit's `recalibrations` move confidence and not the plans: asking again mends no shared mistake."""
    rooms = {task_votes.task.id: _room(task_votes, options) for task_votes in project_votes}
    order = arrival_order([task_votes for task_votes in project_votes if rooms[task_votes.task.id] > 0])
    statuses: dict[RecordId, list[_ControlStatus]] = {task: [] for task in rooms}
    for name, control in controls.items():
        by_task = control.by_task()
        plans = rules[name].plans(by_task, order, rooms)
        for task, own in by_task.items():
            belief = belief_of(own)
            if name in recalibrations:
                belief = belief._replace(error=recalibrations[name].error(belief.error))
            statuses[task].append(_ControlStatus(control.kind, own, belief, plans.get(task, _STOP)))
    return [
        _decide(votes, statuses.pop(votes.task.id), rooms[votes.task.id], options) for votes in project_votes
    ]


def _room(task_votes: TaskVotes, options: Options) -> int:
    """How many more people may be asked. An empty submission was paid for too."""
    if task_votes.truth is not None:
        return 0
    room = options.max_annotators - len(task_votes.votes)
    if options.team_size is not None:
        room = min(room, options.team_size - len(task_votes.votes) - task_votes.passed)
    return max(room, 0)


def _decide(
    task_votes: TaskVotes, statuses: Sequence[_ControlStatus], room: int, options: Options
) -> TaskResult:
    consensuses = {status.kind: status.consensuses for status in statuses}
    people = len(people_of(chain.from_iterable(consensuses.values())))
    agreements = [s.belief.agreement for s in statuses if s.belief.agreement is not None]
    agreement = sum(agreements) / len(agreements) if agreements else None
    if task_votes.truth is not None:
        return TaskResult(
            task_votes, consensuses, people, agreement, 1.0, "done", _SETTLED[task_votes.source]
        )
    if not task_votes.votes:
        reason = "everybody who opened it skipped it" if task_votes.is_skipped else "nobody has annotated it"
        return TaskResult(task_votes, consensuses, 0, None, None, None, reason)
    missing = min(options.min_annotators - people, room)
    if not statuses:
        reason = "no annotation holds an answer"
        if room:
            return TaskResult(task_votes, consensuses, 0, None, None, "more", reason, missing, 1.0)
        return TaskResult(
            task_votes,
            consensuses,
            0,
            None,
            None,
            "review",
            f"{reason}, and {_stop(task_votes, room, options)}",
        )

    worst = max(statuses, key=lambda status: status.belief.error)
    keenest = max(statuses, key=lambda status: (status.plan.wanted > 0, status.plan.gain))
    wanted = max(missing, *(status.plan.wanted for status in statuses))
    confidence = 1 - worst.belief.error
    is_single = task_votes.single and people == 1
    if is_single:
        wanted = min(room, int(confidence < options.review_below))
    decision: Decision = "more" if wanted else "review" if confidence < options.review_below else "done"
    if is_single:
        reason = "one annotator, as planned"
        if decision != "done":
            reason += f", but confidence is under {options.review_below:g}"
    elif missing > 0:
        reason = f"only {people} of the {options.min_annotators} annotators required {_has(people)} answered"
    elif wanted:
        reason = f"{_evidence(keenest, statuses)}; another opinion is worth its cost"
    else:
        reason = f"{_evidence(worst, statuses)}; {_stop(task_votes, room, options)}"
        if decision == "review":
            reason += f", and confidence is under {options.review_below:g}"
    if doubt := _review_reason(statuses):
        decision, reason = ("review", doubt) if decision == "done" else (decision, f"{reason}; {doubt}")
    gain = max(keenest.plan.gain, 0.0)
    return TaskResult(task_votes, consensuses, people, agreement, confidence, decision, reason, wanted, gain)


def _review_reason(statuses: Sequence[_ControlStatus]) -> str | None:
    """A mean over a long task hides one bad passage, so a kind may ask for a review by itself."""
    for kind, consensuses, *_ in statuses:
        for consensus in consensuses:
            if reason := consensus.review_reason:
                return reason if len(statuses) == 1 else f"{kind.control.name}: {reason}"
    return None


def _evidence(status: _ControlStatus, statuses: Sequence[_ControlStatus]) -> str:
    belief, kind = status.belief, status.kind
    if belief.answers == 1:
        evidence = "only one person has answered"
    elif not belief.disputed:
        people = len(people_of(status.consensuses))
        sources = {1: "one annotator", 2: "both annotators"}.get(people, f"all {people} annotators")
        models = {0: "", 1: " and the model"}.get(belief.answers - people, " and the models")
        evidence = f"{sources}{models} agree"
    elif belief.size <= 1:
        evidence = f"the {kind.slot_name} is {'tied' if status.consensuses[0].tied else 'disputed'}"
    else:
        evidence = _disputed_counts(status)
    return evidence if len(statuses) == 1 else f"{kind.control.name}: {evidence}"


def _disputed_counts(status: _ControlStatus) -> str:
    disputed, size = Counter[str](), Counter[str]()
    for consensus in status.consensuses:
        for name, (some, of) in status.kind.parts(consensus).items():
            disputed[name] += some
            size[name] += of
    counts = {
        status.kind.slot_name: (status.belief.disputed - disputed.total(), status.belief.size - size.total())
    }
    counts |= {name: (disputed[name], size[name]) for name in size}
    said = [f"{some} of {of} {name}{'s' * (of > 1)}" for name, (some, of) in counts.items() if some]
    return f"{' and '.join(said)} {'is' if status.belief.disputed == 1 else 'are'} disputed"


def _stop(task_votes: TaskVotes, room: int, options: Options) -> str:
    if room:
        return "another opinion is not worth its cost"
    if len(task_votes.votes) >= options.max_annotators:
        return f"the maximum of {options.max_annotators} is reached"
    return "nobody in the team is left to ask"


def _has(people: int) -> str:
    return "has" if people == 1 else "have"
