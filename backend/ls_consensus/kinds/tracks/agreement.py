"""Agreement on tracks, by frame: F1, IoU, and whether identities are kept."""

from collections.abc import Sequence
from typing import Any

import lap
import numpy as np

from ls_consensus.agreement import f1
from ls_consensus.agreement.match_counts import IOU, CountTable, MatchCounts, Matches, MatchType
from ls_consensus.agreement.summary import Agreement
from ls_consensus.kinds.tracks.alignment import TrackAlignment
from ls_consensus.kinds.tracks.comparison import Comparison
from ls_consensus.records import RecordId
from ls_consensus.stats.arrays import ranked
from ls_consensus.stats.bootstrap import Ratio
from ls_consensus.stats.ratings import rows_by


def track_agreement(alignments: Sequence[tuple[RecordId, TrackAlignment]], seed: int) -> Agreement:
    shared = [(task, aligned) for task, aligned in alignments if len(aligned.answers) > 1]
    names = [(task, {who: [t.name for t in own] for who, own in x.answers.items()}) for task, x in shared]
    frames = [track.frames for _, each in shared for own in each.answers.values() for track in own]
    counts, first = MatchCounts(names, np.array(frames, dtype=float)), 0
    comparisons = [aligned.comparison for _, aligned in shared]
    for owner, pairs, _ in comparisons:
        counts.add(
            Matches(first + pairs.first, first + pairs.second, MatchType.AGREED, pairs.iou, pairs.matched)
        )
        first += len(owner)

    ratios, directed = _ratios(counts.by_task), f1.directed_ratios(counts.by_pair)
    ratios["idf1"] = ratios["f1"]._replace(above=2 * np.array(list(map(_same_identity, comparisons))))
    tasks = [
        {"task": own["task"], "f1": own["f1"], "identity_switches": comparison.switches}
        for own, comparison in zip(f1.by_task(counts), comparisons, strict=True)
    ]
    of_pairs = _ratios(counts.by_pair) | {key: directed[key] for key in ("precision", "recall")}
    return Agreement(
        f1.overall(counts.by_task, ratios, seed),
        f1.by_key(counts.by_label, _ratios(counts.by_label), seed),
        f1.by_key(counts.by_pair, of_pairs, seed),
        details={"identity_switches": sum(each.switches for each in comparisons), "by_task": tasks},
    )


def _ratios(table: CountTable[Any]) -> dict[str, Ratio]:
    mean = Ratio(table.columns[IOU], table.columns[MatchType.AGREED], "no boxes match")
    return {"f1": f1.f1_ratios(table)["f1"], "iou": mean}


def _same_identity(comparison: Comparison) -> float:
    """How many boxes match if every two people's whole tracks are matched one to one."""
    owner, pairs, _ = comparison
    some = pairs.alike > 0
    first, second, alike = pairs.first[some], pairs.second[some], pairs.alike[some]
    chances = first * len(owner) + owner[second], second * len(owner) + owner[first]
    contested = np.logical_or(*(np.bincount(place)[place] > 1 for _, place in map(ranked, chances)))
    total, rows = float(alike[~contested].sum()), np.flatnonzero(contested)
    _, people = ranked(owner[first[rows]] * len(owner) + owner[second[rows]])
    for own in (rows[at] for at in rows_by(people) if len(at)):
        (mine, row), (theirs, column) = ranked(first[own]), ranked(second[own])
        together = np.zeros((len(mine), len(theirs)))
        together[row, column] = alike[own]
        total += round(-lap.lapjv(-together, extend_cost=True)[0])
    return total
