"""Sums over a project from which any one sheet's share can be taken out again."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ls_consensus.stats.arrays import Floats, Ints, find, sums

Entries = tuple[NDArray[Any], ...]  # sheets, keys, and then each column's values


class LeaveOneOutSums:
    def __init__(self, parts: Sequence[Entries], width: int) -> None:
        """Each entry adds its `width` values under its key, on behalf of its sheet."""
        none = (np.zeros(0, dtype=np.intp),) * (2 + width)
        answer_set, key, *columns = map(np.concatenate, zip(none, *parts, strict=True))
        self._keys, place = np.unique(key, return_inverse=True)
        self._shares, share = np.unique(answer_set * len(self._keys) + place, return_inverse=True)
        # The last value of each is a zero, for whatever is not found.
        self._totals = [sums(place, column, len(self._keys) + 1) for column in columns]
        self._own = [sums(share, column, len(self._shares) + 1) for column in columns]

    def elsewhere(self, answer_set: Ints, key: Ints) -> list[Floats]:
        """Each column's total under each key, without that sheet's share. A new sheet is -1."""
        place = find(self._keys, key)
        share = find(
            self._shares, np.where((place < 0) | (answer_set < 0), -1, answer_set * len(self._keys) + place)
        )
        return [
            np.round(totals[place] - own[share], 9)
            for totals, own in zip(self._totals, self._own, strict=True)
        ]
