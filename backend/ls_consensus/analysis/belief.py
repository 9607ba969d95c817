"""What is believed about a control's gold on one task, and the observations behind that."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ls_consensus.analysis.track import Part
from ls_consensus.kinds.base import Kind, Sheet, Verdict
from ls_consensus.records import RecordId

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

    sheets: Sequence[Sheet[Any]]
    people: Sequence[str]

    def until(self, answers: int) -> "History":
        people = self.people[:answers]
        return History([cut for sheet in self.sheets if (cut := _only(sheet, people)).answers], people)


def history_of(judged: Judged, order: Order) -> History:
    people = people_of(judged)
    arrivals = [who for who in order[judged[0].sheet.task.id] if who in people]
    return History([part.sheet for part in judged], arrivals)


def belief_of(judged: Judged) -> Belief:
    if len(judged) == 1:
        _, sheet, verdict = judged[0]
        return Belief(
            len(sheet.answers), verdict.expected_error, verdict.agreement, verdict.size, verdict.disputed
        )
    verdicts = [part.verdict for part in judged]
    return Belief(
        len(people_of(judged)),
        _by_size([(verdict.expected_error, verdict) for verdict in verdicts]) or 0.0,
        _by_size([(verdict.agreement, verdict) for verdict in verdicts if verdict.agreement is not None]),
        sum(verdict.size for verdict in verdicts),
        sum(verdict.disputed for verdict in verdicts),
    )


def people_of(judged: Judged) -> set[str]:
    return {who for part in judged for who in part.sheet.answers}


def judged_earlier(kind: Kind[Any, Any], model: Any, histories: Sequence[History]) -> list[Judged]:
    """Each task as it was judged when its history had come this far."""
    sheets = [sheet for history in histories for sheet in history.sheets]
    verdicts = iter(kind.judge(sheets, model) if sheets else ())
    return [[Part(kind, sheet, next(verdicts)) for sheet in history.sheets] for history in histories]


def last_changes(kind: Kind[Any, Any], model: Any, tasks: Sequence[Judged], order: Order) -> list[float]:
    """How far the last answer moved each task's gold. A first answer moves nothing."""
    earlier = judged_earlier(kind, model, [history_of(judged, order).until(-1) for judged in tasks])
    return [change_between(before, now) for before, now in zip(earlier, tasks, strict=True)]


def change_between(before: Judged, now: Judged) -> float:
    golds = {_region_id(sheet): verdict.gold for _, sheet, verdict in before}
    moves = [
        (kind.error(golds[_region_id(sheet)], verdict.gold), verdict)
        for kind, sheet, verdict in now
        if _region_id(sheet) in golds
    ]
    return _by_size(moves) or 0.0


def _only(sheet: Sheet[Any], people: Sequence[str]) -> Sheet[Any]:
    return replace(sheet, answers={who: answer for who, answer in sheet.answers.items() if who in people})


def _region_id(sheet: Sheet[Any]) -> str | None:
    return None if sheet.region is None else sheet.region.id


def _by_size(values: Sequence[tuple[float, Verdict[Any]]]) -> float | None:
    """A mean over regions, in which a long line counts for more than a short one."""
    weights = [max(verdict.size, 1) for _, verdict in values]
    if not weights:
        return None
    return sum(value * weight for (value, _), weight in zip(values, weights, strict=True)) / sum(weights)
