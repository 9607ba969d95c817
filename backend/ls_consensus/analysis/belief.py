"""What is believed about a control's gold on one task, and the observations behind that."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ls_consensus.analysis.track import Part, Track
from ls_consensus.kinds.base import Sheet, Verdict
from ls_consensus.records import RecordId

Judged = Sequence[Part]  # one control on one task: one part, or one for each region
Order = Mapping[RecordId, Sequence[str]]  # each task's voters, first comer first


class Belief(NamedTuple):
    answers: int
    error: float  # the gold's expected error
    agreement: float | None
    size: int
    disputed: int


def judged_by_task(track: Track) -> Mapping[RecordId, Judged]:
    judged: dict[RecordId, list[Part]] = {}
    for sheet, verdict in zip(track.sheets, track.verdicts, strict=True):
        judged.setdefault(sheet.task.id, []).append(Part(track.kind, sheet, verdict))
    return judged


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


def judged_earlier(track: Track, moments: Sequence[tuple[Judged, Sequence[str]]]) -> list[Judged]:
    """Each task as it would be judged from the answers of the given people alone."""
    sheets = [
        [earlier for part in judged if (earlier := _only(part.sheet, people)).answers]
        for judged, people in moments
    ]
    flat = [sheet for group in sheets for sheet in group]
    verdicts = iter(track.kind.judge(flat, track.model) if flat else ())
    return [[Part(track.kind, sheet, next(verdicts)) for sheet in group] for group in sheets]


def arrivals(judged: Judged, order: Order) -> list[str]:
    """Those who answered this control, first comer first."""
    people = people_of(judged)
    return [who for who in order[judged[0].sheet.task.id] if who in people]


def last_changes(track: Track, tasks: Sequence[Judged], order: Order) -> list[float]:
    """How far the last answer moved each task's gold. A first answer moves nothing."""
    earlier = judged_earlier(track, [(judged, arrivals(judged, order)[:-1]) for judged in tasks])
    changes = []
    for now, before in zip(tasks, earlier, strict=True):
        golds = {_region_id(sheet): verdict.gold for _, sheet, verdict in before}
        moves = [
            (track.kind.error(golds[_region_id(sheet)], verdict.gold), verdict)
            for _, sheet, verdict in now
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
