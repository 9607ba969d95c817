"""Array types, and the index arithmetic that the vectorised models share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]


def sums(group: Ints, amounts: Floats | Ints | Bools | None, groups: int) -> Floats:
    """The amounts, or else the rows, added up by group."""
    return np.bincount(group, amounts, groups).astype(float, copy=False)


def ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Each i, `counts[i]` times, beside the numbers from `starts[i]` up."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (starts - (np.cumsum(counts) - counts))[owners]


def overlapping_pairs(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """The indexes i < j of all intervals that share a position. `starts` must be sorted."""
    following = np.arange(1, len(starts) + 1)
    return ranges(following, np.searchsorted(starts, ends) - following)
