"""Agreement on each label against all the rest, and which labels get confused."""

from collections.abc import Sequence

import numpy as np

from ls_consensus.agreement.coefficients import beyond_chance, in_shares, quietly
from ls_consensus.records import Figure
from ls_consensus.stats.arrays import Ints
from ls_consensus.stats.ratings import Ratings, ValueCounts, count_cells, pairs_within

_LABELS_AT_ONCE = 200


def label_figures(ratings: Ratings, labels: int, cells: ValueCounts | None = None) -> list[dict[str, Figure]]:
    """For each label, alpha and Fleiss' kappa of "this label or not", and specific agreement.

    `cells` counts who gave each label to each unit, where a value holds several labels or none.
    A figure's count is the shared tasks on which somebody used the label.
    """
    unit, label, counts = ratings.cells if cells is None else cells
    figures = []
    for start in range(0, labels, _LABELS_AT_ONCE):
        width = min(_LABELS_AT_ONCE, labels - start)
        kept = (start <= label) & (label < start + width)
        figures += _figures(ratings, ValueCounts(unit[kept], label[kept] - start, counts[kept]), width)
    return figures


def confusion(ratings: Ratings) -> dict[tuple[int, int], int]:
    """How many pairs of annotators gave these two values to one unit. Both orders are listed."""
    unit, value, counts = ratings.cells
    width = len(ratings.values)
    met: dict[tuple[int, int], int] = {}

    def add(cells: ValueCounts) -> None:
        for one, other, pairs in zip(*(column.tolist() for column in cells), strict=True):
            if pairs:
                met[one, other] = met[other, one] = met.get((one, other), 0) + round(pairs)

    add(count_cells(value, value, width, counts * (counts - 1) / 2))
    for first, second in pairs_within(unit):
        add(count_cells(value[first], value[second], width, counts[first] * counts[second]))
    return dict(sorted(met.items()))


@quietly
def _figures(ratings: Ratings, cells: ValueCounts, width: int) -> list[dict[str, Figure]]:
    unit, label, counts = cells
    size = ratings.sizes[unit]
    shared = ratings.sizes > 1
    answers = ratings.total(ratings.sizes * shared)[:, None]
    others = np.maximum(size - 1, 1)
    split = counts * (size - counts)

    given = ratings.totals(unit, label, counts * (size > 1), width)
    expected = given * (answers - given) / (answers - 1)
    alphas = beyond_chance(ratings.totals(unit, label, split / others, width), expected)

    counted = in_shares(ratings).astype(float)
    share = (
        ratings.totals(unit, label, counts / size * counted[unit], width) / ratings.total(counted)[:, None]
    )
    observed = (
        ratings.totals(unit, label, split / others / size, width)
        / ratings.total(shared.astype(float))[:, None]
    )
    kappas = beyond_chance(observed, share * (1 - share))

    chances = ratings.totals(unit, label, counts * (size - 1), width)
    specific = ratings.totals(unit, label, counts * (counts - 1), width) / chances

    figures = []
    for at, n in enumerate(_tasks_using(ratings, unit[size > 1], label[size > 1], width)):
        reason = "one label only" if n else "nobody gave this label on a shared task"
        columns = {"alpha": alphas, "fleiss_kappa": kappas, "specific_agreement": specific}
        figures.append(
            {
                name: ratings.figure(values[:, at] if n else np.array([np.nan]), reason, n)
                for name, values in columns.items()
            }
        )
    return figures


def _tasks_using(ratings: Ratings, unit: Ints, label: Ints, width: int) -> Sequence[int]:
    used: list[int] = np.bincount(count_cells(ratings.task[unit], label, width).value, None, width).tolist()
    return used
