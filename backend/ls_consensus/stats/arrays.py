"""Array types, and the index arithmetic that the vectorised models share."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

Key = TypeVar("Key", bound=Hashable)

_WORTH_SORTING = 500


def sums(group: Ints, amounts: Floats | Ints | Bools | None, groups: int) -> Floats:
    """The amounts, or else the rows, added up by group."""
    return np.bincount(group, amounts, groups).astype(float, copy=False)


def row_sums(group: Ints, rows: Floats, groups: int) -> Floats:
    """`sums` of each row."""
    return np.array([sums(group, amounts, groups) for amounts in rows])


def ranges(firsts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Each i, `counts[i]` times, beside the numbers from `firsts[i]` up."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (firsts - (np.cumsum(counts) - counts))[owners]


def overlapping_pairs(begins: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """The indexes i < j of all intervals that share a position. `begins` must be sorted."""
    following = np.arange(1, len(begins) + 1)
    return ranges(following, np.searchsorted(begins, ends) - following)


def numbered(keys: Iterable[Key], first: Sequence[Key] = ()) -> tuple[list[Key], Ints]:
    """The distinct keys in order of appearance, after those in `first`, and each key's place among them."""
    numbers: defaultdict[Key, int] = defaultdict(count().__next__)
    places = np.fromiter(map(numbers.__getitem__, chain(first, keys)), dtype=np.intp)
    return list(numbers), places[len(first) :]


def ranked(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys in ascending order, and each key's place among them."""
    if not len(keys) or keys.max() > 4 * len(keys):
        return np.unique(keys, return_inverse=True)
    # Counting is faster than sorting.
    seen = np.bincount(keys) > 0
    return np.flatnonzero(seen), (seen.cumsum() - 1)[keys]


def places(given: Sequence[Hashable], among: Sequence[Hashable]) -> Ints:
    place = {value: number for number, value in enumerate(among)}
    return np.fromiter(map(place.__getitem__, given), np.intp, len(given))


def find(ordered: NDArray[Any], wanted: NDArray[Any]) -> Ints:
    """Where each wanted value is, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    if min(len(ordered), len(wanted)) < _WORTH_SORTING:
        place = np.searchsorted(ordered, wanted)
    else:  # searches in order are several times faster
        place, order = np.empty(wanted.shape, dtype=np.intp), np.argsort(wanted, axis=None)
        place.ravel()[order] = np.searchsorted(ordered, wanted.ravel()[order])
    np.minimum(place, len(ordered) - 1, out=place)
    return np.where(ordered[place] == wanted, place, -1)


def look_up(keys: NDArray[Any], amounts: Floats, wanted: NDArray[Any]) -> Floats:
    """The amount kept under each wanted key, or zero, along the last axis. `keys` is sorted."""
    return np.insert(amounts.astype(float, copy=False), len(keys), 0.0, axis=-1).take(find(keys, wanted), -1)


def logit(rate: Floats) -> Floats:
    """Log odds, kept finite."""
    rate = np.clip(rate, 1e-4, 1 - 1e-4)
    return np.log(rate / (1 - rate))


def starts(sizes: Ints) -> Ints:
    """Where each of these consecutive runs starts, and where the last ends."""
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.intp)


def highest(group: Ints, values: Floats, groups: int, floor: float = -np.inf) -> Floats:
    tops = np.full(groups, floor)
    np.maximum.at(tops, group, values.astype(float, copy=False))
    return tops


def neighbours(present: Bools, group: Ints) -> tuple[Ints, Ints]:
    """The nearest present index before and after each index, within its run of `group`, or -1."""
    found = np.concatenate([[-1], np.flatnonzero(present), [-1]])
    seen = np.cumsum(present)
    before, after = found[seen - present], found[seen + 1]
    return np.where(group[before] == group, before, -1), np.where(group[after] == group, after, -1)
