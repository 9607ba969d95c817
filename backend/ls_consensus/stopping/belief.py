"""What is believed about a control's gold on one task, and the observations behind that."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ls_consensus.kinds.base import Kind
from ls_consensus.records import RecordId
from ls_consensus.results import Part
from ls_consensus.slots import AnswerSet, Consensus

Judged = Sequence[Part]  # one control on one task: one part, or one for each region
Order = Mapping[RecordId, Sequence[str]]  # each task's voters, first comer first


class Belief(NamedTuple):
    answers: int
    error: float  # the gold's expected error
    agreement: float | None
    size: int
    disputed: int


class History(NamedTuple):
    """One control's answers on one task, and who gave them, first comer first."""

    answer_sets: Sequence[AnswerSet[Any]]
    people: Sequence[str]

    def until(self, answers: int) -> "History":
        people = self.people[:answers]
        return History(
            [cut for answer_set in self.answer_sets if (cut := _only(answer_set, people)).answers], people
        )


def history_of(judged: Judged, order: Order) -> History:
    people = people_of(judged)
    arrivals = [who for who in order[judged[0].answer_set.task.id] if who in people]
    return History([part.answer_set for part in judged], arrivals)


def belief_of(judged: Judged) -> Belief:
    if len(judged) == 1:
        _, answer_set, consensus = judged[0]
        return Belief(
            len(answer_set.answers),
            consensus.expected_error,
            consensus.agreement,
            consensus.size,
            consensus.disputed,
        )
    consensuses = [part.consensus for part in judged]
    return Belief(
        len(people_of(judged)),
        _by_size([(consensus.expected_error, consensus) for consensus in consensuses]) or 0.0,
        _by_size(
            [(consensus.agreement, consensus) for consensus in consensuses if consensus.agreement is not None]
        ),
        sum(consensus.size for consensus in consensuses),
        sum(consensus.disputed for consensus in consensuses),
    )


def people_of(judged: Judged) -> set[str]:
    return {who for part in judged for who in part.answer_set.answers}


def judged_earlier(kind: Kind[Any, Any], model: Any, histories: Sequence[History]) -> list[Judged]:
    """Each task as it was judged when its history had come this far."""
    answer_sets = [answer_set for history in histories for answer_set in history.answer_sets]
    consensuses = iter(kind.judge(answer_sets, model) if answer_sets else ())
    return [
        [Part(kind, answer_set, next(consensuses)) for answer_set in history.answer_sets]
        for history in histories
    ]


def last_changes(kind: Kind[Any, Any], model: Any, tasks: Sequence[Judged], order: Order) -> list[float]:
    """How far the last answer moved each task's gold. A first answer moves nothing."""
    earlier = judged_earlier(kind, model, [history_of(judged, order).until(-1) for judged in tasks])
    return [change_between(before, now) for before, now in zip(earlier, tasks, strict=True)]


def change_between(before: Judged, now: Judged) -> float:
    golds = {_region_id(answer_set): consensus.gold for _, answer_set, consensus in before}
    moves = [
        (kind.error(golds[_region_id(answer_set)], consensus.gold), consensus)
        for kind, answer_set, consensus in now
        if _region_id(answer_set) in golds
    ]
    return _by_size(moves) or 0.0


def _only(answer_set: AnswerSet[Any], people: Sequence[str]) -> AnswerSet[Any]:
    return replace(
        answer_set, answers={who: answer for who, answer in answer_set.answers.items() if who in people}
    )


def _region_id(answer_set: AnswerSet[Any]) -> str | None:
    return None if answer_set.region is None else answer_set.region.id


def _by_size(values: Sequence[tuple[float, Consensus[Any]]]) -> float | None:
    """A mean over regions, in which a long line counts for more than a short one."""
    weights = [max(consensus.size, 1) for _, consensus in values]
    if not weights:
        return None
    return sum(value * weight for (value, _), weight in zip(values, weights, strict=True)) / sum(weights)
