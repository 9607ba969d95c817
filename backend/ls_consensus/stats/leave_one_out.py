"""Sums by key over a project, from which one task's part is taken out, so that nothing vouches for itself."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ls_consensus.stats.arrays import Floats, Ints, find, sums

Keys = NDArray[Any]  # whole numbers, or 64-bit hashes
Entries = tuple[NDArray[Any], ...]  # tasks, keys, and then each column's amounts


def hash_keys(names: Iterable[str]) -> Keys:
    """64-bit hashes that are the same in every process."""
    names = list(names)
    digests = {name: blake2b(name.encode(errors="replace"), digest_size=8).digest() for name in set(names)}
    return np.frombuffer(b"".join(map(digests.__getitem__, names)), dtype="<u8")


def combine_keys(first: Keys, second: Keys) -> Keys:
    """A 64-bit hash of each pair of a hash and another key."""
    combined: Keys = (first ^ (first >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15) + second.astype(
        np.uint64
    )
    return combined


def _in_task(task: Keys, key: Keys) -> Keys:
    """Not `combine_keys`: nested on the right, it takes task 1 and person 2 for task 2 and person 1."""
    combined: Keys = task.astype(np.uint64) * np.uint64(2**42 + 1) + key.astype(np.uint64)
    return combined


def _narrowed(amounts: Floats) -> NDArray[Any]:
    """Small counts in a byte each, as a fitted model is kept for long."""
    small = np.clip(amounts, 0, 255).astype(np.uint8)
    return small if np.array_equal(small, amounts) else amounts


class KeyedRows:
    """Rows that each have a task and a key, indexed once for any number of sums."""

    def __init__(self, task: Keys, key: Keys) -> None:
        self.keys, self.key = np.unique(key, return_inverse=True)
        self.task_keys, self.task_key = np.unique(_in_task(task, key), return_inverse=True)


class LeaveOneOutSums:
    """Columns of amounts, added up by key, and by task and key."""

    def __init__(self, rows: KeyedRows, *columns: NDArray[Any]) -> None:
        self._keys, self._task_keys = rows.keys, rows.task_keys
        # The last sum of each is a zero, for whatever is not found.
        self._columns = [
            (sums(rows.key, column, len(rows.keys) + 1), sums(rows.task_key, column, len(rows.task_keys) + 1))
            for column in columns
        ]

    @classmethod
    def of(cls, batches: Sequence[Entries], width: int) -> Self:
        """From any number of batches of entries, each with `width` columns."""
        none = (np.zeros(0, dtype=np.intp),) * (2 + width)
        task, key, *columns = map(np.concatenate, zip(none, *batches, strict=True))
        added = cls(KeyedRows(task, key), *columns)
        added._columns = [(by_key, _narrowed(by_task)) for by_key, by_task in added._columns]
        return added

    def elsewhere(self, task: Keys, key: Keys) -> list[Floats]:
        """Each column's sum under each key without that task's part, to nine digits. Both may be new."""
        place, own = find(self._keys, key), find(self._task_keys, _in_task(task, key))
        return [np.round(column, 9) for column in self._differences(place, own)]

    def elsewhere_for(self, rows: KeyedRows) -> list[Floats]:
        """As `elsewhere`, but not rounded, and faster for rows that are asked about many times."""
        place, own = find(self._keys, rows.keys), find(self._task_keys, rows.task_keys)
        return self._differences(place[rows.key], own[rows.task_key])

    def _differences(self, place: Ints, own: Ints) -> list[Floats]:
        return [by_key[place] - by_task[own] for by_key, by_task in self._columns]
