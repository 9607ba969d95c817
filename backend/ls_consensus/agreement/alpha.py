"""Krippendorff's alpha (2004, Content Analysis): one minus observed over chance disagreement."""

from collections.abc import Callable

import numpy as np

from ls_consensus.agreement.coefficients import (
    NOMINAL,
    ONE_LABEL,
    beyond_chance,
    chance_distance,
    pairable,
    quietly,
    unit_distances,
)
from ls_consensus.agreement.distances import Distance, Quadratic
from ls_consensus.records import Figure
from ls_consensus.stats.arrays import Floats, sums
from ls_consensus.stats.bootstrap import Bootstrap
from ls_consensus.stats.ratings import Ratings, pairs_within

_MAX_RESAMPLED_RANKS = 32


@quietly
def alpha(ratings: Ratings, distance: Distance = NOMINAL) -> Figure:
    """Krippendorff's alpha."""
    observed, expected = alpha_disagreements(ratings, distance)
    return ratings.figure(beyond_chance(observed, expected), ONE_LABEL)


@quietly
def alpha_disagreements(ratings: Ratings, distance: Distance) -> tuple[Floats, Floats]:
    """Do and De."""
    sizes = ratings.sizes
    answers = ratings.total(np.where(sizes > 1, sizes, 0))
    observed = ratings.total(unit_distances(ratings, distance) / np.maximum(sizes - 1, 1)) / answers
    return observed, chance_distance(ratings, pairable(ratings), distance) * answers / (answers - 1)


@quietly
def ordinal_alpha(ratings: Ratings) -> Figure:
    """Alpha for values in ascending order. It is the interval alpha of the answers' mid-ranks."""
    cells, width = pairable(ratings), len(ratings.values)
    if width > _MAX_RESAMPLED_RANKS:  # Resamples then keep the ranks of the whole data.
        counts = sums(cells.value, cells.counts, width)
        return alpha(ratings, Quadratic(counts.cumsum() - counts / 2))
    counts = ratings.totals(*cells, width)
    answers = counts.sum(axis=1, keepdims=True)
    ranks = counts.cumsum(axis=1) - counts / 2 - answers / 2
    observed = np.zeros(len(counts))
    low, high = np.divmod(np.arange(width * width), max(width, 1))
    for first, second in pairs_within(cells.unit):
        unit = cells.unit[first]
        pairs = cells.counts[first] * cells.counts[second] / (ratings.sizes[unit] - 1)
        met = ratings.totals(unit, cells.value[first] * width + cells.value[second], pairs, width * width)
        observed += (met * np.square(ranks[:, low] - ranks[:, high])).sum(axis=1)
    expected = (counts * np.square(ranks)).sum(axis=1) * answers[:, 0] / (answers[:, 0] - 1)
    return ratings.figure(beyond_chance(observed, expected), ONE_LABEL)


def whole_answer_alpha(
    bootstrap: Bootstrap, observed: Floats, terms: list[Floats], chance: Callable[..., Floats], undefined: str
) -> Figure:
    """Alpha of answers that are no values from a list, such as transcripts.

    Args:
        bootstrap: Resamples the tasks.
        observed: Each task's number of answers times the mean distance between two of them.
        terms: Further amounts for each task.
        chance: Given the total of each term, the total of `observed` that chance would give.
        undefined: The reason to give if chance expects no disagreement.
    """
    columns = np.column_stack([observed, *terms])
    return bootstrap.figure(
        columns, lambda totals: beyond_chance(totals[:, 0], chance(*totals.T[1:])), undefined
    )
