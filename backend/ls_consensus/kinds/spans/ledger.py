"""Sums by key, split into what other tasks and what the rest of this task contribute.

Nothing may vouch for itself, so every rate that the model uses leaves out the span in question.
"""

from collections.abc import Iterable, Mapping
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ls_consensus.stats.arrays import Floats, Ints, look_up, sums

Keys = NDArray[np.uint64]


def keys_of(names: Iterable[str]) -> Keys:
    """64-bit hashes that are the same in every process."""
    names = list(names)
    digests = {name: blake2b(name.encode(errors="replace"), digest_size=8).digest() for name in set(names)}
    return np.frombuffer(b"".join(map(digests.__getitem__, names)), dtype="<u8")


def joined(first: Keys, second: Keys | Ints) -> Keys:
    return (first ^ (first >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15) + second.astype(np.uint64)


class Sums(NamedTuple):
    keys: Keys  # sorted
    amounts: Floats

    def at(self, keys: Keys) -> Floats:
        return look_up(self.keys, self.amounts, keys)


class SpanLeaveOneOutSums(NamedTuple):
    by_key: Sums
    by_task_and_key: Sums  # so that a task's old answers can be taken out when it is judged anew


class Split(NamedTuple):
    elsewhere: Floats  # in other tasks
    here: Floats  # in this task's other rows

    @property
    def everywhere(self) -> Floats:
        return self.elsewhere + self.here


class Groups:
    """Rows grouped by key; a cell is one key on one sheet. Rows of one `cluster` do not count each other."""

    def __init__(
        self, keys: Keys, answer_set: Ints, task_of_sheet: Keys, cluster: Ints | None = None
    ) -> None:
        self._kin = None if cluster is None else np.unique(joined(keys, cluster), return_inverse=True)[1]
        _, first, self.cell = np.unique(joined(keys, answer_set), return_index=True, return_inverse=True)
        self._cells = len(first)
        self._keys, self._key = np.unique(keys[first], return_inverse=True)
        in_task = joined(task_of_sheet[answer_set[first]], keys[first])
        self._task_keys, self._task_key = np.unique(in_task, return_inverse=True)

    def ledger(self, amounts: Floats) -> SpanLeaveOneOutSums:
        cells = sums(self.cell, amounts, self._cells)
        return SpanLeaveOneOutSums(
            Sums(self._keys, sums(self._key, cells, len(self._keys))),
            Sums(self._task_keys, sums(self._task_key, cells, len(self._task_keys))),
        )

    def elsewhere(self, ledger: SpanLeaveOneOutSums | None) -> Floats:
        if ledger is None:
            return np.zeros(len(self.cell))
        own = ledger.by_task_and_key.at(self._task_keys)[self._task_key]
        amounts: Floats = np.maximum(ledger.by_key.at(self._keys)[self._key] - own, 0)[self.cell]
        return amounts

    def here(self, amounts: Floats) -> Floats:
        own = amounts if self._kin is None else sums(self._kin, amounts, 0)[self._kin]
        return np.maximum(sums(self.cell, amounts, self._cells)[self.cell] - own, 0)


class Books:
    """Named ledgers. Given none, it keeps the ones that it is asked about: that is how the model learns."""

    def __init__(self, ledgers: Mapping[str, SpanLeaveOneOutSums] | None = None) -> None:
        self._learning = ledgers is None
        self.ledgers = dict(ledgers or {})

    def split(self, name: str, groups: Groups, amounts: Floats) -> Split:
        if self._learning:
            self.ledgers[name] = groups.ledger(amounts)
        return Split(groups.elsewhere(self.ledgers.get(name)), groups.here(amounts))


def shrunk(part: Floats, whole: Floats, prior: Floats | float, strength: float) -> Floats:
    """A rate that stays near `prior` until there are more than `strength` cases."""
    return (part + strength * prior) / (whole + strength)


def logit(rate: Floats) -> Floats:
    rate = np.clip(rate, 1e-4, 1 - 1e-4)
    return np.log(rate / (1 - rate))
