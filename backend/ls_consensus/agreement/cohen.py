"""Cohen's kappa (1960) and weighted kappa (1968), for each pair of annotators and for all of them."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import replace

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
from ls_consensus.agreement.distances import Distance
from ls_consensus.records import Figure
from ls_consensus.stats.arrays import Floats, Ints, ranked, sums
from ls_consensus.stats.ratings import Ratings, busiest, pair_counts, pairs_within, rows_by

# Bounds on the table of annotators by values, and on pairs of annotators times values.
_MAX_SHARES = 4_000_000
_MAX_PRODUCTS = 200_000_000
_MAX_RESAMPLED = 1500
_MAX_RESAMPLED_IN_PAIRS = 32
_BATCH = 500_000
_POOLED = "There are too many distinct values to keep each annotator's own shares, so chance is pooled."


class Pairs:
    """The pairs of annotators who share a unit."""

    def __init__(self, ratings: Ratings) -> None:
        self.ratings = ratings
        self._people = len(ratings.annotators)
        # The tokens of a text all have the same people, who are paired once for the lot.
        leading = ratings.runs[ratings.unit] > 0
        self._unit, self._annotator = ratings.unit[leading], ratings.annotator[leading]
        self._met = pair_counts(self._unit, self._annotator, self._people, ratings.runs)

    @quietly
    def kappa(self, distance: Distance = NOMINAL) -> Figure:
        """One minus all pairs' disagreement over what the two people's own shares of the values predict.

        With two annotators this is Cohen's kappa, and where everybody did everything it is Conger's.
        """
        ratings, met = self.ratings, self._met
        width = len(ratings.values)
        if not len(met.counts):
            return ratings.figure(np.array([np.nan]), ONE_LABEL)
        pairs = ratings.total(ratings.sizes * (ratings.sizes - 1))
        observed = ratings.total(unit_distances(ratings, distance)) / pairs
        if len(met.counts) * width <= _MAX_RESAMPLED:
            return ratings.figure(beyond_chance(observed, self._resampled_chance(distance)), ONE_LABEL)
        pooled = chance_distance(ratings, pairable(ratings), distance)
        if self._people > 2 and (
            self._people * width > _MAX_SHARES or len(met.counts) * width > _MAX_PRODUCTS
        ):
            return replace(ratings.figure(beyond_chance(observed, pooled), ONE_LABEL), note=_POOLED)
        # In a crowd, a resample moves the chance term as it moves the pooled one.
        expected = self._chance(distance) * pooled / pooled[0]
        return ratings.figure(beyond_chance(observed, expected), ONE_LABEL)

    @quietly
    def each(
        self, distances: Mapping[str, Distance], limit: int, among: Container[tuple[str, str]] | None = None
    ) -> dict[tuple[str, str], dict[str, Figure]]:
        """A kappa for each named distance, then `percent`, for the pairs that share the most units."""
        ratings = self.ratings
        figures = {}
        for names, unit, first, second in self._shared(limit, among):
            n = ratings.tasks_among(unit)
            kappas = _PairTable(ratings, unit, first, second).kappas(distances)
            figures[names] = {name: ratings.figure(values, ONE_LABEL, n) for name, values in kappas.items()}
        return figures

    def _chance(self, distance: Distance) -> float:
        ratings, (one, other, shared) = self.ratings, self._met
        width = len(ratings.values)
        keys = ratings.annotator * width + ratings.value
        shares = sums(keys[ratings.sizes[ratings.unit] > 1], None, self._people * width).reshape(-1, width)
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
        reach = distance.to_pool(shares)
        batches = np.array_split(np.arange(len(shared)), 1 + len(shared) * width // _BATCH)
        apart = sum(shared[at] @ (shares[one[at]] * reach[other[at]]).sum(axis=1) for at in batches)
        return float(apart / shared.sum())

    def _resampled_chance(self, distance: Distance) -> Floats:
        ratings, met = self.ratings, self._met
        width = len(ratings.values)
        kept = ratings.sizes[ratings.unit] > 1
        people = np.union1d(met.unit, met.value)
        keys = np.searchsorted(people, ratings.annotator[kept]) * width + ratings.value[kept]
        counts = ratings.totals(ratings.unit[kept], keys, None, len(people) * width).reshape(-1, width)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        reach = distance.to_pool(shares).reshape(-1, len(people), width)
        one, other = np.searchsorted(people, met.unit), np.searchsorted(people, met.value)
        shares, apart = shares.reshape(reach.shape), np.zeros((len(reach), len(one)))
        for value in range(width):  # all at once would take tens of megabytes
            apart += shares[:, one, value] * reach[:, other, value]
        shared = np.zeros_like(apart)
        known = met.unit * self._people + met.value
        for first, second in pairs_within(self._unit):
            unit, one, other = self._unit[first], self._annotator[first], self._annotator[second]
            pair = np.searchsorted(known, np.minimum(one, other) * self._people + np.maximum(one, other))
            shared += ratings.totals(unit, pair, ratings.runs[unit], len(known))
        mean: Floats = (shared * apart).sum(axis=1) / shared.sum(axis=1)
        return mean

    def _shared(
        self, limit: int, among: Container[tuple[str, str]] | None
    ) -> Iterator[tuple[tuple[str, str], Ints, Ints, Ints]]:
        """Each pair's names, its units, and the two people's values there."""
        ratings = self.ratings
        rows_of, value_at = rows_by(ratings.annotator), np.full(len(ratings.sizes), -1)
        for one, other in busiest(self._met, limit):
            names = ratings.annotators[one], ratings.annotators[other]
            if among is not None and names not in among:
                continue
            own, theirs = ratings.unit[rows_of[one]], rows_of[other]
            value_at[own] = ratings.value[rows_of[one]]
            theirs = theirs[value_at[ratings.unit[theirs]] >= 0]
            unit = ratings.unit[theirs]
            yield names, unit, value_at[unit], ratings.value[theirs]
            value_at[own] = -1


class _PairTable:
    """Two people's values on the units that they share, numbered among the values that they use."""

    def __init__(self, ratings: Ratings, unit: Ints, first: Ints, second: Ints) -> None:
        self.used, places = ranked(np.concatenate([first, second]))
        self.first, self.second = places[: len(unit)], places[len(unit) :]
        self.blocks, self.block = ranked(ratings.bootstrap.block_of_row[unit])
        self.weights = ratings.bootstrap.weights

    def kappas(self, named: Mapping[str, Distance]) -> dict[str, Floats]:
        distances = [distance.among(self.used) for distance in named.values()]
        apart = [distance.between(self.first, self.second) for distance in (NOMINAL, *distances)]
        width = len(self.used)
        if width <= _MAX_RESAMPLED_IN_PAIRS:
            means = self._means(apart, self._counts(self.first), self._counts(self.second))
            one, other = means[-2 * width : -width].T, means[-width:].T
            expected = [np.einsum("ij,ij->i", one, distance.to_pool(other)) for distance in distances]
        else:  # The resamples' chance terms are taken to first order.
            shares = np.stack([sums(given, None, width) for given in (self.first, self.second)]) / len(
                self.first
            )
            reaches = (distance.to_pool(shares) for distance in distances)
            means = self._means(apart + [reach[1, self.first] + reach[0, self.second] for reach in reaches])
            expected = [mean - mean[0] / 2 for mean in means[len(apart) :]]
        kappas = {name: beyond_chance(means[at + 1], expected[at]) for at, name in enumerate(named)}
        return {**kappas, "percent": 1 - means[0]}

    def _counts(self, given: Ints) -> Floats:
        blocks = len(self.blocks)
        return sums(given * blocks + self.block, None, len(self.used) * blocks).reshape(-1, blocks)

    def _means(self, by_unit: list[Floats], *by_block: Floats) -> Floats:
        """A row of resampled means for each column by unit, and then for each row by block."""
        rows = np.vstack(
            [*(sums(self.block, part, len(self.blocks)) for part in (None, *by_unit)), *by_block]
        )
        if 8 * len(self.blocks) < self.weights.shape[1]:
            totals = rows @ self.weights[:, self.blocks].T
        else:  # Cheaper than copying most of the weights.
            padded = np.zeros((len(rows), self.weights.shape[1]))
            padded[:, self.blocks] = rows
            totals = padded @ self.weights.T
        means: Floats = totals[1:] / totals[0]
        return means
