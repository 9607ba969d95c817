"""What is believed about a control's gold on one task, and the observations behind that."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from ls_consensus.kinds.base import AnyKind
from ls_consensus.records import RecordId
from ls_consensus.slots import AnswerSet, Consensus, ModelSource

Consensuses = Sequence[Consensus[Any]]  # of one control on one task: one, or one for each region
Order = Mapping[RecordId, Sequence[str]]  # each task's voters, first comer first


class Belief(NamedTuple):
    """What the stopping policy sees of one control on one task."""

    answers: int  # of people and models
    error: float  # the gold's expected error
    agreement: float | None
    size: int
    disputed: int


class History(NamedTuple):
    """One control's answers on one task, and who gave them, first comer first."""

    answer_sets: Sequence[AnswerSet[Any]]
    people: Sequence[str]

    def until(self, answers: int) -> "History":
        """With the first people alone, and any models, whose answers were there from the start."""
        people = self.people[:answers]
        cuts = (whole.only([*people, *whole.models]) for whole in self.answer_sets if people)
        return History([cut for cut in cuts if cut.answers], people)


def history_of(consensuses: Consensuses, order: Order) -> History:
    people = people_of(consensuses)
    arrivals = [who for who in order[consensuses[0].answer_set.task.id] if who in people]
    return History([consensus.answer_set for consensus in consensuses], arrivals)


def belief_of(consensuses: Consensuses) -> Belief:
    if len(consensuses) == 1:
        [one] = consensuses
        return Belief(len(one.answer_set.answers), one.expected_error, one.agreement, one.size, one.disputed)
    return Belief(
        len({who for consensus in consensuses for who in consensus.answer_set.answers}),
        _by_size([(c.expected_error, c) for c in consensuses]) or 0.0,
        _by_size([(c.agreement, c) for c in consensuses if c.agreement is not None]),
        sum(c.size for c in consensuses),
        sum(c.disputed for c in consensuses),
    )


def people_of(consensuses: Iterable[Consensus[Any]]) -> set[str]:
    return {
        who
        for consensus in consensuses
        for who in consensus.answer_set.answers
        if not isinstance(who, ModelSource)
    }


def consolidated(kind: AnyKind, model: Any, histories: Sequence[History]) -> list[Consensuses]:
    """What each task came to when its history had got this far."""
    answer_sets = [answer_set for history in histories for answer_set in history.answer_sets]
    consensuses = iter(kind.consolidate(answer_sets, model) if answer_sets else ())
    return [list(islice(consensuses, len(history.answer_sets))) for history in histories]


def last_changes(
    kind: AnyKind,
    model: Any,
    tasks: Sequence[Consensuses],
    order: Order,
    seen: Callable[[Consensuses, Consensuses], None] | None = None,
) -> list[float]:
    """How far the last answer moved each task's gold. A first answer moves nothing, nor does an equal one.

    `seen` takes a task's consensuses, and those that were worked out without its last answer.
    """
    varied = {at: now for at, now in enumerate(tasks) if len(now) > 1 or not _is_unanimous(now[0])}
    earlier = consolidated(kind, model, [history_of(now, order).until(-1) for now in varied.values()])
    if seen:
        for now, before in zip(varied.values(), earlier, strict=True):
            seen(now, before)
    golds = {c.answer_set.key: c.gold for before in earlier for c in before}
    moved = {at: [c for c in now if c.answer_set.key in golds] for at, now in varied.items()}
    errors = iter(
        kind.errors(
            [(golds[c.answer_set.key], c.gold) for now in moved.values() for c in now], model
        ).tolist()
    )
    changes = [0.0] * len(tasks)
    for at, now in moved.items():
        changes[at] = _by_size([(next(errors), c) for c in now]) or 0.0
    return changes


def _is_unanimous(consensus: Consensus[Any]) -> bool:
    answers = list(consensus.answer_set.answers.values())
    return not consensus.disputed and answers.count(consensus.gold) == len(answers)


def _by_size(values: Sequence[tuple[float, Consensus[Any]]]) -> float | None:
    """A mean over regions, in which a long line counts for more than a short one."""
    weights = [max(consensus.size, 1) for _, consensus in values]
    if not weights:
        return None
    return sum(value * weight for (value, _), weight in zip(values, weights, strict=True)) / sum(weights)
