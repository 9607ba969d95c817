"""What is believed about a control's gold on one task, and the observations behind that."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ls_consensus.analysis.track import Track
from ls_consensus.kinds.base import Sheet, Verdict
from ls_consensus.records import RecordId

Judged = Sequence[tuple[Sheet[Any], Verdict[Any]]]  # one sheet, or one for each region of a task


class Belief(NamedTuple):
    answers: int
    error: float  # the gold's expected error
    agreement: float | None
    size: int
    disputed: int


def judged_by_task(track: Track) -> dict[RecordId, Judged]:
    judged: dict[RecordId, Any] = {}
    for pair in zip(track.sheets, track.verdicts, strict=True):
        judged.setdefault(pair[0].task.id, []).append(pair)
    return judged


def belief_of(judged: Judged) -> Belief:
    if len(judged) == 1:
        sheet, verdict = judged[0]
        return Belief(
            len(sheet.answers), verdict.expected_error, verdict.agreement, verdict.size, verdict.disputed
        )
    verdicts = [verdict for _, verdict in judged]
    return Belief(
        len(people_of(judged)),
        _by_size([(verdict.expected_error, verdict) for verdict in verdicts]) or 0.0,
        _by_size([(verdict.agreement, verdict) for verdict in verdicts if verdict.agreement is not None]),
        sum(verdict.size for verdict in verdicts),
        sum(verdict.disputed for verdict in verdicts),
    )


def people_of(judged: Judged) -> set[str]:
    return {who for sheet, _ in judged for who in sheet.answers}


def judged_earlier(track: Track, moments: Sequence[tuple[Judged, Sequence[str]]]) -> list[Judged]:
    """Each task as it would be judged from the answers of the given people alone."""
    sheets = [
        [earlier for sheet, _ in judged if (earlier := _only(sheet, people)).answers]
        for judged, people in moments
    ]
    verdicts = iter(track.kind.judge([sheet for group in sheets for sheet in group], track.model))
    return [[(sheet, next(verdicts)) for sheet in group] for group in sheets]


def arrivals(judged: Judged, order: Mapping[RecordId, Sequence[str]]) -> list[str]:
    """Those who answered this control, first comer first."""
    people = people_of(judged)
    return [who for who in order[judged[0][0].task.id] if who in people]


def last_changes(track: Track, tasks: Sequence[Judged], order: Mapping[RecordId, Sequence[str]]) -> list[float]:
    """How far the last answer moved each task's gold. A first answer moves nothing."""
    earlier = judged_earlier(track, [(judged, arrivals(judged, order)[:-1]) for judged in tasks])
    changes = []
    for now, before in zip(tasks, earlier, strict=True):
        golds = {_region_id(sheet): verdict.gold for sheet, verdict in before}
        moves = [
            (track.kind.error(golds[_region_id(sheet)], verdict.gold), verdict)
            for sheet, verdict in now
            if _region_id(sheet) in golds
        ]
        changes.append(_by_size(moves) or 0.0)
    return changes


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
