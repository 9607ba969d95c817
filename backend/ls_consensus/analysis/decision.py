"""Done, more or review for each task, with the reason in words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ls_consensus.analysis.belief import Belief, belief_of
from ls_consensus.analysis.outcome import Decision, TaskResult
from ls_consensus.analysis.planner import Plan
from ls_consensus.analysis.stopping import StoppingRule, arrival_order
from ls_consensus.analysis.track import Part, Track
from ls_consensus.analysis.votes import Ballot
from ls_consensus.options import Options

_STOP = Plan(0, 0.0)
_SETTLED = {"reviewer": "a reviewer chose the gold", "ground_truth": "it has a ground-truth annotation"}


class _Standing(NamedTuple):
    """Where one control stands on one task."""

    parts: Sequence[Part]
    belief: Belief
    plan: Plan


def decide(
    ballots: Sequence[Ballot],
    tracks: Mapping[str, Track],
    rules: Mapping[str, StoppingRule],
    options: Options,
) -> list[TaskResult]:
    rooms = {ballot.task.id: _room(ballot, options) for ballot in ballots}
    order = arrival_order([ballot for ballot in ballots if rooms[ballot.task.id] > 0])
    controls = []
    for name, track in tracks.items():
        judged = track.by_task()
        controls.append((judged, rules[name].plans(judged, order, rooms)))
    results = []
    for ballot in ballots:
        task = ballot.task.id
        standings = [
            _Standing(judged[task], belief_of(judged[task]), plans.get(task, _STOP))
            for judged, plans in controls
            if task in judged
        ]
        results.append(_decide(ballot, standings, rooms[task], options))
    return results


def _room(ballot: Ballot, options: Options) -> int:
    """How many more people may be asked. An empty submission was paid for too."""
    if ballot.truth is not None:
        return 0
    room = options.max_annotators - len(ballot.votes)
    if options.team_size is not None:
        room = min(room, options.team_size - len(ballot.votes) - ballot.passed)
    return max(room, 0)


def _decide(ballot: Ballot, standings: Sequence[_Standing], room: int, options: Options) -> TaskResult:
    parts = tuple(part for standing in standings for part in standing.parts)
    people = len({who for part in parts for who in part.sheet.answers})
    agreements = [s.belief.agreement for s in standings if s.belief.agreement is not None]
    agreement = sum(agreements) / len(agreements) if agreements else None
    if ballot.truth is not None:
        return TaskResult(ballot, parts, people, agreement, 1.0, "done", _SETTLED[ballot.source])
    if not ballot.votes:
        return TaskResult(ballot, parts, 0, None, None, None, "nobody has annotated it")
    missing = min(options.min_annotators - people, room)
    if not standings:
        reason = "no annotation holds an answer"
        if room:
            return TaskResult(ballot, parts, 0, None, None, "more", reason, missing, 1.0)
        return TaskResult(
            ballot, parts, 0, None, None, "review", f"{reason}, and {_stop(ballot, room, options)}"
        )

    worst = max(standings, key=lambda standing: standing.belief.error)
    keenest = max(standings, key=lambda standing: (standing.plan.wanted > 0, standing.plan.gain))
    wanted = max(missing, *(standing.plan.wanted for standing in standings))
    confidence = 1 - worst.belief.error
    decision: Decision = "more" if wanted else "review" if confidence < options.review_below else "done"
    if missing > 0:
        reason = f"only {people} of the {options.min_annotators} annotators required {_has(people)} answered"
    elif wanted:
        reason = f"{_evidence(keenest, standings)}; another opinion is worth its cost"
    else:
        reason = f"{_evidence(worst, standings)}; {_stop(ballot, room, options)}"
        if decision == "review":
            reason += f", and confidence is under {options.review_below:g}"
    gain = max(keenest.plan.gain, 0.0)
    return TaskResult(ballot, parts, people, agreement, confidence, decision, reason, wanted, gain)


def _evidence(standing: _Standing, standings: Sequence[_Standing]) -> str:
    belief, kind = standing.belief, standing.parts[0].kind
    if belief.answers == 1:
        evidence = "only one person has answered"
    elif not belief.disputed:
        evidence = (
            "both annotators agree" if belief.answers == 2 else f"all {belief.answers} annotators agree"
        )
    elif belief.size <= 1:
        evidence = f"the {kind.slot_name} is {'tied' if standing.parts[0].verdict.tied else 'disputed'}"
    else:
        verb = "is" if belief.disputed == 1 else "are"
        evidence = f"{belief.disputed} of {belief.size} {kind.slot_name}s {verb} disputed"
    return evidence if len(standings) == 1 else f"{kind.control.name}: {evidence}"


def _stop(ballot: Ballot, room: int, options: Options) -> str:
    if room:
        return "another opinion is not worth its cost"
    if len(ballot.votes) >= options.max_annotators:
        return f"the maximum of {options.max_annotators} is reached"
    return "nobody in the team is left to ask"


def _has(people: int) -> str:
    return "has" if people == 1 else "have"
