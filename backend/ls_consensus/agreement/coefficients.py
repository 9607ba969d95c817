"""Agreement among any number of annotators, with answers missing.

Fleiss (1971), as Gwet generalises it to missing answers; Gwet (2008).
Each coefficient is one minus observed over expected disagreement, and both are
functions of sums over tasks, so one matrix product gives all the resamples.
"""

import numpy as np

from ls_consensus.agreement.distances import Distance, Nominal
from ls_consensus.records import Figure
from ls_consensus.stats.arrays import Bools, Floats, sums
from ls_consensus.stats.ratings import Ratings, ValueCounts, pairs_within

ONE_LABEL = "one label only"
NOMINAL = Nominal()
# With more distinct values than this, a resample's chance term is taken to first order. The
# figure itself stays exact, and the term left out is of the order of one over the answers.
MAX_RESAMPLED_VALUES = 256
MAX_UNSHARED = 0.1

quietly = np.errstate(divide="ignore", invalid="ignore")


@quietly
def percent(ratings: Ratings) -> Figure:
    """The share of pairs of annotators who gave the same value, averaged over units."""
    return ratings.figure(1 - observed_distance(ratings, NOMINAL), "no shared tasks")


@quietly
def fleiss_kappa(ratings: Ratings) -> Figure:
    """With two annotators this is Scott's pi."""
    expected = chance_distance(ratings, _shares(ratings), NOMINAL)
    return ratings.figure(beyond_chance(observed_distance(ratings, NOMINAL), expected), ONE_LABEL)


@quietly
def gwet_ac(ratings: Ratings, distance: Distance = NOMINAL) -> Figure:
    """AC1, or with a graded distance AC2. Values that nobody used count as categories."""
    width = len(ratings.values)
    if width < 2:
        return ratings.figure(np.array([np.nan]), ONE_LABEL)
    closeness = width * width - distance.to_pool(np.ones((1, width))).sum()
    chance = closeness / (width * (width - 1)) * chance_distance(ratings, _shares(ratings), NOMINAL)
    return ratings.figure(beyond_chance(observed_distance(ratings, distance), 1 - chance), ONE_LABEL)


def beyond_chance(observed: Floats, expected: Floats) -> Floats:
    """NaN where chance expects no disagreement, rounding aside."""
    return 1 - observed / np.where(expected > 1e-20, expected, np.nan)


def unit_distances(ratings: Ratings, distance: Distance) -> Floats:
    """Each unit's distance summed over ordered pairs of its answers."""
    unit, value, counts = ratings.cells
    units = len(ratings.sizes)
    if isinstance(distance, Nominal):
        return np.square(ratings.sizes) - sums(unit, np.square(counts), units)
    apart = np.zeros(units)
    for first, second in pairs_within(unit):
        pairs = 2 * counts[first] * counts[second]
        apart += sums(unit[first], pairs * distance.between(value[first], value[second]), units)
    return apart


def chance_distance(ratings: Ratings, cells: ValueCounts, distance: Distance) -> Floats:
    """The mean distance between two values drawn from the cells, with replacement."""
    width, units = len(ratings.values), len(ratings.sizes)
    if not len(cells.unit):
        return np.full(len(ratings.bootstrap.weights), np.nan)
    if width <= MAX_RESAMPLED_VALUES:
        counts = ratings.totals(*cells, width)
        shares = counts / counts.sum(axis=1, keepdims=True)
        mean: Floats = (shares * distance.to_pool(shares)).sum(axis=1)
        return mean
    shares = sums(cells.value, cells.counts, width) / cells.counts.sum()
    reach = distance.to_pool(shares[None, :])[0]
    mean = ratings.total(sums(cells.unit, cells.counts * reach[cells.value], units))
    mean /= ratings.total(sums(cells.unit, cells.counts, units))
    return 2 * mean - float(mean[0])


def pairable(ratings: Ratings) -> ValueCounts:
    """The cells of units with several answers."""
    unit, value, counts = ratings.cells
    kept = ratings.sizes[unit] > 1
    return ValueCounts(unit[kept], value[kept], counts[kept])


def in_shares(ratings: Ratings) -> Bools:
    """The units whose answers set the values' shares, and so the chance term.

    Gwet counts those with one answer too. Where they are more than a few, chance would be drawn from other
    tasks than the agreement was, so they are left out.
    """
    few = (ratings.sizes == 1).sum() <= MAX_UNSHARED * (ratings.sizes > 0).sum()
    return ratings.sizes > (0 if few else 1)


def _shares(ratings: Ratings) -> ValueCounts:
    unit, value, counts = ratings.cells
    kept = in_shares(ratings)[unit]
    return ValueCounts(unit[kept], value[kept], (counts / ratings.sizes[unit])[kept])


def observed_distance(ratings: Ratings, distance: Distance) -> Floats:
    sizes = ratings.sizes
    by_unit = unit_distances(ratings, distance) / np.maximum(sizes * (sizes - 1), 1)
    return ratings.total(by_unit) / ratings.total((sizes > 1).astype(float))
