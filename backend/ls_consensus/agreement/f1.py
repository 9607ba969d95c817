"""Pairwise precision, recall and F1 for anything that people mark and we then match one to one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ls_consensus.agreement.summary import MAX_PAIRS
from ls_consensus.records import Figure, Json, RecordId
from ls_consensus.stats.arrays import Floats, Ints, sums
from ls_consensus.stats.bootstrap import Bootstrap, figure_from

Pair = tuple[str, str]
Figures = dict[str, Figure]

NO_SHARED_TASK = "no task was done by two people"
NOTHING_MARKED = "nobody marked anything"


class MatchType(IntEnum):
    AGREED = 0  # the same label in the same place
    BOUNDARY = 1  # the same label, and they overlap
    LABEL = 2  # another label
    MISSED = 3  # the other person has nothing to match it


class LabelPair(NamedTuple):
    """Two people's matched marks, by label. One side is None where it is missed."""

    first: str | None
    second: str | None
    outcome: MatchType


# A row of counts has a column for each outcome, then the marks of each person, then the matches' total IoU.
FIRST, SECOND, IOU, WIDTH = 4, 5, 6, 7
Rows = dict[RecordId, list[float]]


class MatchCounts:
    """Counts by task, label and pair. Figures are micro-averaged, with intervals over tasks."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self._confusion: Counter[tuple[str | None, str | None]] = Counter()
        self.confused_on: dict[tuple[str | None, str | None], set[RecordId]] = defaultdict(set)
        self.tasks: Rows = {}
        self.labels: dict[str, Rows] = defaultdict(dict)
        self.pairs: dict[Pair, Rows] = defaultdict(dict)

    def add(
        self,
        task: RecordId,
        pair: Pair,
        matches: Counter[LabelPair],
        ious: Mapping[LabelPair, float] | None = None,
    ) -> None:
        """Call this for every sorted pair of people on a task, even with no matches."""
        rows = _row(self.tasks, task), _row(self.pairs[pair], task)
        for found, count in matches.items():
            first, second, outcome = found
            by_label = {label: _row(self.labels[label], task) for label in found[:2] if label is not None}
            for row in (*rows, *by_label.values()):
                row[outcome] += count
            for label, column in ((first, FIRST), (second, SECOND)):
                for row in (*rows, by_label[label]) if label is not None else ():
                    row[column] += count
                    row[IOU] += ious.get(found, 0) / 2 if ious else 0  # each of a match's marks brings half
            for cell in {(first, second), (second, first)}:
                self._confusion[cell] += count
                if count and first != second:
                    self.confused_on[cell].add(task)

    def confusion(self) -> dict[tuple[str | None, str | None], int]:
        return dict(sorted(self._confusion.items(), key=lambda cell: [label or "" for label in cell[0]]))

    def overall(self) -> Figures:
        """`f1` and `f1_overlap`. Over pairs in both orders, precision and recall equal them."""
        return self._figures(self.tasks, _F1)

    def by_label(self) -> dict[str, Figures]:
        """Each over the tasks where somebody used the label."""
        return {label: self._figures(rows, _F1) for label, rows in sorted(self.labels.items())}

    def by_pair(self) -> dict[Pair, Figures]:
        """Precision and recall score the second person against the first."""
        busiest = sorted(self.pairs, key=lambda pair: (-len(self.pairs[pair]), pair))[:MAX_PAIRS]
        return {pair: self._figures(self.pairs[pair], _F1 | _DIRECTED) for pair in sorted(busiest)}

    def by_task(self) -> dict[RecordId, dict[str, float | None]]:
        """`f1`, `f1_overlap` (None where nobody marked anything) and the count of each outcome."""
        tasks: dict[RecordId, dict[str, float | None]] = {}
        for task, row in self.tasks.items():
            marks = row[FIRST] + row[SECOND]
            tasks[task] = {
                "f1": 2 * row[MatchType.AGREED] / marks if marks else None,
                "f1_overlap": 2 * (row[MatchType.AGREED] + row[MatchType.BOUNDARY]) / marks
                if marks
                else None,
                **_outcomes([row]),
            }
        return tasks

    def disagreements(self) -> Json:
        """For the result document."""
        shares = self._figures(self.tasks, _SHARES, "nobody disagreed")
        return {
            "counts": _outcomes(self.tasks.values()),
            "shares": {name: share.to_json() for name, share in shares.items()},
            "labels": {label: _outcomes(rows.values()) for label, rows in sorted(self.labels.items())},
        }

    def _figures(self, rows: Rows, ratios: "_Ratios", undefined: str = NOTHING_MARKED) -> Figures:
        if not rows:
            return dict.fromkeys(ratios, Figure(None, 0, reason=NO_SHARED_TASK))
        bootstrap = Bootstrap(np.arange(len(rows)), self.seed)
        totals = bootstrap.totals(np.array(list(rows.values()), dtype=float))
        return {name: _ratio(totals, *ratio, len(rows), undefined) for name, ratio in ratios.items()}


# The columns that add up to a numerator and to its denominator.
_Ratios = dict[str, tuple[list[int], list[int]]]
_EXACT: list[int] = [MatchType.AGREED]
_LOOSE: list[int] = [MatchType.AGREED, MatchType.BOUNDARY]
_WRONG = [MatchType.MISSED, MatchType.BOUNDARY, MatchType.LABEL]
_F1: _Ratios = {"f1": (_EXACT * 2, [FIRST, SECOND]), "f1_overlap": (_LOOSE * 2, [FIRST, SECOND])}
_DIRECTED: _Ratios = {
    "precision": (_EXACT, [SECOND]),
    "recall": (_EXACT, [FIRST]),
    "precision_overlap": (_LOOSE, [SECOND]),
    "recall_overlap": (_LOOSE, [FIRST]),
}
_SHARES: _Ratios = {outcome.name.lower(): ([outcome], list(_WRONG)) for outcome in _WRONG}


def _ratio(totals: Floats, above: list[int], below: list[int], tasks: int, undefined: str) -> Figure:
    if len(below) == 1:
        undefined = f"the {'first' if below == [FIRST] else 'second'} of the two marked nothing"
    with np.errstate(divide="ignore", invalid="ignore"):
        return figure_from(totals[:, above].sum(1) / totals[:, below].sum(1), tasks, undefined)


def _row(rows: Rows, task: RecordId) -> list[float]:
    return rows.get(task) or rows.setdefault(task, [0] * WIDTH)


def _outcomes(rows: Iterable[list[float]]) -> dict[str, float]:
    sums = [sum(column) for column in zip(*rows, strict=True)] or [0] * WIDTH
    return {outcome.name.lower(): sums[outcome] for outcome in MatchType}


def f1_scores(agreed: float, given: float, wanted: float) -> tuple[float, ...]:
    """The numerator and denominator of accuracy (this answer's own F1), precision, recall and F1."""
    f1 = 2 * agreed / (given + wanted) if given + wanted else 1.0
    return f1, 1, agreed, given, agreed, wanted, 2 * agreed, given + wanted


def mean_f1(task: Ints, marks: Ints, first: Ints, second: Ints) -> list[float | None]:
    """Each task's F1, averaged over pairs of its answers; None for one answer. Two empty answers agree.

    Args:
        task: The number of each answer's task.
        marks: How many marks each answer has.
        first: For each two marks that agree, the answer that has one,
        second: and the answer that has the other.
    """
    answers, empty = np.bincount(task), np.bincount(task, marks == 0)
    totals = sums(task[first], 2 / (marks[first] + marks[second]), len(answers)) + empty * (empty - 1) / 2
    pairs = answers * (answers - 1) // 2
    return [
        round(total / n, 12) if n else None for total, n in zip(totals.tolist(), pairs.tolist(), strict=True)
    ]
