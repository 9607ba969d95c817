"""How far apart two values are. Values are known by their places in `Ratings.values`."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Sequence
from copy import copy

import numpy as np

from ls_consensus.stats.arrays import Floats, Ints

# Distances without a closed form are added up over at most this many pairs of values.
MAX_COMPARISONS = 25_000_000
_BATCH = 250_000


class Distance(ABC):
    @abstractmethod
    def between(self, first: Ints, second: Ints) -> Floats:
        """Element by element, with broadcasting."""

    def to_pool(self, pools: Floats) -> Floats:
        """Each value's summed distance to a pool of values. Each row of `pools` holds one pool's counts."""
        everyone = np.arange(pools.shape[1])
        members, pools = _thinned(pools)
        batches = np.array_split(everyone, 1 + len(everyone) * len(members) // _BATCH)
        return np.hstack([pools @ self.between(members[:, None], batch[None, :]) for batch in batches])

    def among(self, values: Ints) -> "Distance":
        """The same distance, with these ascending places numbered from zero."""
        return DistanceMatrix(self.between(values[:, None], values[None, :]))


class Nominal(Distance):
    def among(self, values: Ints) -> Distance:
        return self

    def between(self, first: Ints, second: Ints) -> Floats:
        return np.not_equal(first, second).astype(float)

    def to_pool(self, pools: Floats) -> Floats:
        apart: Floats = pools.sum(axis=1, keepdims=True) - pools
        return apart


class _OnALine(Distance):
    def __init__(self, positions: Sequence[float] | Floats) -> None:
        placed = np.asarray(positions, dtype=float)
        self.positions: Floats = (placed - placed.min()) / (np.ptp(placed) or 1.0) if len(placed) else placed

    def among(self, values: Ints) -> Distance:
        part = copy(self)
        part.positions = self.positions[values]
        return part


class Linear(_OnALine):
    """The difference between ascending positions, as a share of their range."""

    def between(self, first: Ints, second: Ints) -> Floats:
        return np.abs(self.positions[first] - self.positions[second])

    def to_pool(self, pools: Floats) -> Floats:
        below, moment = pools.cumsum(axis=1), (pools * self.positions).cumsum(axis=1)
        apart: Floats = self.positions * (2 * below - below[:, -1:]) + moment[:, -1:] - 2 * moment
        return apart


class Quadratic(_OnALine):
    """The square of `Linear`: alpha's interval level."""

    def between(self, first: Ints, second: Ints) -> Floats:
        return np.square(self.positions[first] - self.positions[second])

    def to_pool(self, pools: Floats) -> Floats:
        size = pools.sum(axis=1, keepdims=True)
        mean = (pools @ self.positions)[:, None] / np.where(size > 0, size, 1)
        squares = np.square(self.positions - mean)
        apart: Floats = size * squares + (pools * squares).sum(axis=1, keepdims=True)
        return apart


class RatioDistance(Distance):
    """The squared ratio of difference to sum, for amounts that are not negative."""

    def __init__(self, amounts: Sequence[float] | Floats) -> None:
        self.amounts = np.asarray(amounts, dtype=float)

    def between(self, first: Ints, second: Ints) -> Floats:
        one, other = self.amounts[first], self.amounts[second]
        apart: Floats = np.square((one - other) / np.where(one + other > 0, one + other, 1))
        return apart


class DistanceMatrix(Distance):
    """Any symmetric table of distances."""

    def __init__(self, table: Sequence[Sequence[float]] | Floats) -> None:
        self.table = np.asarray(table, dtype=float)

    def between(self, first: Ints, second: Ints) -> Floats:
        return self.table[first, second]


class Jaccard(Distance):
    """One minus the share of two sets' members that is in both. Two empty sets are equal."""

    def __init__(self, sets: Sequence[Collection[Hashable]]) -> None:
        bit: dict[Hashable, int] = {}
        masks = [sum(1 << bit.setdefault(member, len(bit)) for member in members) for members in sets]
        words = len(bit) // 64 + 1
        packed = b"".join(mask.to_bytes(8 * words, "little") for mask in masks)
        self._words = np.frombuffer(packed, np.uint64).reshape(len(sets), words).T.copy()
        self._sizes = np.array([len(members) for members in sets], dtype=float)

    def between(self, first: Ints, second: Ints) -> Floats:
        total = self._sizes[first] + self._sizes[second]
        both = self._shared(first, second)
        apart: Floats = (total - 2 * both) / np.maximum(total - both, 1)
        return apart

    def _shared(self, first: Ints, second: Ints) -> Floats:
        both = np.zeros(np.broadcast_shapes(first.shape, second.shape))
        for word in self._words:
            both += np.bitwise_count(word[first] & word[second])
        return both


class Masi(Jaccard):
    """Passonneau (2006): Jaccard's similarity, times 2/3 for a proper subset and 1/3 for other overlaps."""

    def between(self, first: Ints, second: Ints) -> Floats:
        one, other, both = self._sizes[first], self._sizes[second], self._shared(first, second)
        either = one + other - both
        nested = np.where(both == np.minimum(one, other), 2 / 3, 1 / 3)
        return np.where(both == either, 0.0, 1 - nested * both / np.maximum(either, 1))


def _thinned(pools: Floats) -> tuple[Ints, Floats]:
    """The values that stand for the pools, and their counts: all, or an evenly spaced sample."""
    values = pools.shape[1]
    if values * values <= MAX_COMPARISONS:
        return np.arange(values), pools
    weight = pools.sum(axis=0)
    draws = max(MAX_COMPARISONS // values, 200)
    marks = (np.arange(draws) + 0.5) * weight.sum() / draws
    members, times = np.unique(np.searchsorted(weight.cumsum(), marks), return_counts=True)
    return members, pools[:, members] * (times * weight.sum() / draws / weight[members])
