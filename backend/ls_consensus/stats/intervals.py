"""Index arithmetic on many half-open intervals at once."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]


def ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Each i, `counts[i]` times, beside the numbers from `starts[i]` up."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (starts - (np.cumsum(counts) - counts))[owners]


def overlapping_pairs(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """The indexes i < j of all intervals that share a position. `starts` must be sorted."""
    following = np.arange(1, len(starts) + 1)
    return ranges(following, np.searchsorted(starts, ends) - following)
