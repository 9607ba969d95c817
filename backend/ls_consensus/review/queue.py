"""A project's open disputes, in the order in which deciding them should remove the most error."""

from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import starmap
from typing import Any

from ls_consensus.kinds.base import AnyKind
from ls_consensus.kinds.repeats import place_of_repeat
from ls_consensus.records import Json
from ls_consensus.results import Result
from ls_consensus.review.choices import region_names
from ls_consensus.slots import Consensus, Dispute, Reading

_Entry = tuple[float, AnyKind, Consensus[Any], Dispute]


def review_queue(result: Result, most: int | None = None) -> Iterator[Json]:
    """Each has its `gain`: the share of its task that is expected to be wrong there."""
    entries = _entries(result)
    ranked = sorted(entries, key=_gain, reverse=True) if most is None else nlargest(most, entries, key=_gain)
    return starmap(_to_json, ranked)


def _gain(entry: _Entry) -> float:
    return round(entry[0], 9)


def _entries(result: Result) -> Iterator[_Entry]:
    for task in result.tasks:
        for kind, own in task.consensuses.items() if task.task_votes.truth is None else ():
            size = max(sum(consensus.size for consensus in own), 1)
            yield from ((d.weight / size, kind, c, d) for c in own for d in kind.disputes(c))


def readings_of(dispute: Dispute) -> Sequence[Reading]:
    """What a reviewer can pick, the gold first, even where it is nobody's own."""
    if dispute.readings is not None:
        return dispute.readings()
    values = dict.fromkeys([dispute.gold, *dispute.alternatives])
    return [Reading(value, value or "nothing", dispute.alternatives.get(value, ())) for value in values]


def _to_json(gain: float, kind: AnyKind, consensus: Consensus[Any], dispute: Dispute) -> Json:
    region = consensus.answer_set.region
    return {
        "task": consensus.answer_set.task.id,
        "control": kind.control.name,
        "region": region_names(consensus.answer_set)[0],
        "key": dispute.key,
        "gain": gain,
        "probability": dispute.probability,
        "readings": [
            {"value": value, "text": text, "sources": list(sources), "where": dict(where)}
            for value, text, sources, where in readings_of(dispute)
        ],
        "other": dispute.other,
        "where": {
            "field": kind.control.data_key,
            **(region.where if region else {}),
            **place_of_repeat(kind.control, consensus.answer_set.repeat),
            **dispute.where,
        },
    }
