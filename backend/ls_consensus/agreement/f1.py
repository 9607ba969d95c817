"""Pairwise precision, recall and F1 for anything that people mark and we then match one to one."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ls_consensus.agreement.match_counts import FIRST, SECOND, CountTable, MatchCounts, MatchType
from ls_consensus.records import NOTHING, Figure, Json
from ls_consensus.stats.arrays import Floats, Ints, Key, ranked, row_sums, sums
from ls_consensus.stats.bootstrap import Ratio, ratios_by_group

Figures = dict[str, Figure]

NO_SHARED_TASK = "no task was done by two people"
NOTHING_MARKED = "nobody marked anything"


def f1_ratios(table: CountTable[Any]) -> dict[str, Ratio]:
    """Over pairs in both orders, precision and recall equal these."""
    exact, loose = _matched(table)
    marks = table.columns[FIRST] + table.columns[SECOND]
    return {
        "f1": Ratio(2 * exact, marks, NOTHING_MARKED),
        "f1_overlap": Ratio(2 * loose, marks, NOTHING_MARKED),
    }


def directed_ratios(table: CountTable[Any]) -> dict[str, Ratio]:
    """Precision and recall score the second person against the first."""
    sides = ("precision", SECOND, "second"), ("recall", FIRST, "first")
    return {
        score + matching: Ratio(matched, table.columns[side], f"the {person} of the two marked nothing")
        for matching, matched in zip(("", "_overlap"), _matched(table), strict=True)
        for score, side, person in sides
    }


def by_key(table: CountTable[Key], ratios: Mapping[str, Ratio], seed: int) -> dict[Key, Figures]:
    """Micro-averaged, with intervals over each key's own tasks."""
    sizes, width = table.sizes, len(table.whole_task)
    if table.whole_task.max(initial=-1) + 1 < width:
        cells, cell = ranked(table.group * width + table.whole_task[table.task])
        sizes = np.bincount(cells // width, minlength=len(table.keys))
        ratios = {
            name: Ratio(sums(cell, above, len(cells)), sums(cell, below, len(cells)), undefined)
            for name, (above, below, undefined) in ratios.items()
        }
    return dict(zip(table.keys, ratios_by_group(sizes, ratios, seed), strict=True))


def overall(table: CountTable[None], ratios: Mapping[str, Ratio], seed: int) -> Figures:
    if not len(table.task):
        return dict.fromkeys(ratios, Figure(None, 0, reason=NO_SHARED_TASK))
    return by_key(table, ratios, seed)[None]


def by_task(counts: MatchCounts, more: Mapping[str, Ratio] = NOTHING) -> list[Json]:
    """Each task's `f1`, `f1_overlap`, count of each outcome, and `more`. What is undefined is None."""
    table = counts.by_task
    columns = _shares(f1_ratios(table)) | _outcomes(table.columns) | _shares(more)
    rows = zip(counts.tasks, *columns.values(), strict=True)
    return [dict(zip(("task", *columns), row, strict=True)) for row in rows]


def disagreements(counts: MatchCounts, seed: int) -> Json:
    """For the result document."""
    columns, labels = counts.by_task.columns, counts.by_label
    wrong = {x.name.lower(): columns[x] for x in (MatchType.MISSED, MatchType.BOUNDARY, MatchType.LABEL)}
    every = np.sum(list(wrong.values()), axis=0)
    shares = {name: Ratio(own, every, "nobody disagreed") for name, own in wrong.items()}
    by_label = _outcomes(row_sums(labels.group, labels.columns, len(labels.keys)))
    return {
        "counts": {name: sum(own) for name, own in _outcomes(columns).items()},
        "shares": {name: share.to_json() for name, share in overall(counts.by_task, shares, seed).items()},
        "labels": {x: {name: own[at] for name, own in by_label.items()} for at, x in enumerate(labels.keys)},
    }


def _matched(table: CountTable[Any]) -> tuple[Floats, Floats]:
    """Exactly, and with any overlap."""
    exact = table.columns[MatchType.AGREED]
    return exact, exact + table.columns[MatchType.BOUNDARY]


def _outcomes(columns: Floats) -> dict[str, list[Any]]:
    return {outcome.name.lower(): columns[outcome].astype(int).tolist() for outcome in MatchType}


def _shares(ratios: Mapping[str, Ratio]) -> dict[str, list[Any]]:
    return {
        name: [part / whole if whole else None for part, whole in zip(a.tolist(), b.tolist(), strict=True)]
        for name, (a, b, _) in ratios.items()
    }


def f1_scores(agreed: float, given: float, wanted: float) -> tuple[float, ...]:
    """The numerator and denominator of accuracy (this answer's own F1), precision, recall and F1."""
    f1 = 2 * agreed / (given + wanted) if given + wanted else 1.0
    return f1, 1, agreed, given, agreed, wanted, 2 * agreed, given + wanted


def mean_f1(
    task: Ints, marks: Ints, first: Ints, second: Ints, times: Floats | int = 1
) -> list[float | None]:
    """Each task's F1, averaged over pairs of its answers; None for one answer. Two empty answers agree.

    Args:
        task: The number of each answer's task.
        marks: How many marks each answer has.
        first: For each two marks that agree, the answer that has one,
        second: and the answer that has the other.
        times: How many such there are.
    """
    answers, empty = np.bincount(task), np.bincount(task, marks == 0)
    totals = (
        sums(task[first], 2 * times / (marks[first] + marks[second]), len(answers)) + empty * (empty - 1) / 2
    )
    pairs = answers * (answers - 1) // 2
    return [
        round(total / n, 12) if n else None for total, n in zip(totals.tolist(), pairs.tolist(), strict=True)
    ]
