"""Who gave which value to which unit, as flat arrays."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ls_consensus.records import Figure
from ls_consensus.stats.arrays import Floats, Ints, numbered, places, ranked, sums
from ls_consensus.stats.bootstrap import Bootstrap, figure_from

_BATCH = 500_000


class ValueCounts(NamedTuple):
    """How many people gave a value to a unit, sorted by unit and then value. No count is zero."""

    unit: Ints
    value: Ints
    counts: Floats


@dataclass(frozen=True, eq=False)
class Ratings:
    """One row an answer, sorted by unit. A unit is a task, or a slot of one; missing answers have no row."""

    unit: Ints
    annotator: Ints  # places in `annotators`
    value: Ints  # places in `values`
    annotators: Sequence[str]
    values: Sequence[Any]  # every value that could be given, used or not
    task: Ints  # of each unit
    seed: int = 0

    @classmethod
    def of(
        cls,
        units: Sequence[Mapping[str, Any]],
        task_of_unit: Sequence[Hashable] | NDArray[Any] | None = None,
        seed: int = 0,
        values: Sequence[Hashable] | None = None,
    ) -> Self:
        """From each unit's values by annotator. By default units are tasks, and values are those seen."""
        unit, annotator, annotators = answer_rows(units)
        given = list(chain.from_iterable(answers.values() for answers in units))
        values = sorted(set(given), key=repr) if values is None else values
        task = np.arange(len(units)) if task_of_unit is None else numbered(task_of_unit)[1]
        return cls(unit, annotator, places(given, values), annotators, values, task, seed)

    def only(self, values: int) -> Self:
        """With the answers that are not among the first `values` values taken for missing."""
        kept = self.value < values
        unit, annotator, value = self.unit[kept], self.annotator[kept], self.value[kept]
        return replace(self, unit=unit, annotator=annotator, value=value, values=self.values[:values])

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap(self.task, self.seed)

    @cached_property
    def sizes(self) -> Floats:
        """The number of answers in each unit."""
        return sums(self.unit, None, len(self.task))

    @cached_property
    def runs(self) -> Floats:
        """For a run of one task's units that the same people answered, its length at its first; else 0."""
        sizes = self.sizes.astype(np.intp)
        before = np.maximum(np.arange(len(self.unit)) - sizes[self.unit], 0)
        new = sums(self.unit, self.annotator != self.annotator[before], len(sizes)) > 0
        new |= (np.diff(self.task, prepend=-1) != 0) | (np.diff(sizes, prepend=-1) != 0)
        return sums(np.flatnonzero(new)[new.cumsum() - 1], None, len(sizes))

    @cached_property
    def cells(self) -> ValueCounts:
        return count_cells(self.unit, self.value, len(self.values))

    @cached_property
    def shared_tasks(self) -> int:
        return self.tasks_among(np.flatnonzero(self.sizes > 1))

    def tasks_among(self, units: Ints) -> int:
        """How many tasks these distinct units belong to."""
        if self.bootstrap.tasks == len(self.sizes):
            return len(units)
        return len(np.unique(self.task[units]))

    def total(self, by_unit: Floats) -> Floats:
        """The sum over units, for the data as it is and then for each resample."""
        return self.bootstrap.weights @ sums(self.bootstrap.block_of_row, by_unit, self.bootstrap.blocks)

    def totals(self, unit: Ints, column: Ints, amount: Floats | None, width: int) -> Floats:
        """Likewise for a table of which only the entries that are not zero are given."""
        blocks = self.bootstrap.blocks
        by_block = sums(self.bootstrap.block_of_row[unit] * width + column, amount, blocks * width)
        return self.bootstrap.weights @ by_block.reshape(blocks, width)

    def figure(self, values: Floats, undefined: str, n: int | None = None) -> Figure:
        """The figure for a statistic of `total`s. `undefined` is the reason, given shared tasks."""
        if not self.shared_tasks:
            reason = "one annotator" if len(self.annotators) == 1 else "no shared tasks"
            return Figure(None, 0, reason=reason)
        return figure_from(values, self.shared_tasks if n is None else n, undefined)


def answer_rows(units: Sequence[Mapping[str, Any]]) -> tuple[Ints, Ints, list[str]]:
    """Each answer's unit and annotator, and the annotators in order."""
    who = list(chain.from_iterable(units))
    annotators = sorted(set(who))
    sizes = np.fromiter(map(len, units), np.intp, len(units))
    return np.repeat(np.arange(len(units)), sizes), places(who, annotators), annotators


def count_cells(unit: Ints, value: Ints, values: int, amount: Floats | None = None) -> ValueCounts:
    width = max(values, 1)
    distinct, cell = ranked(unit * width + value)
    return ValueCounts(distinct // width, distinct % width, sums(cell, amount, len(distinct)))


def pairs_within(group: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Every two rows of one group, once, in batches no longer than the sorted array `group`."""
    first = np.flatnonzero(group[:-1] == group[1:])
    ends = np.append(group, -1)
    step = 1
    while len(first):
        yield first, first + step
        step += 1
        first = first[ends[first + step] == group[first]]


def pair_counts(unit: Ints, annotator: Ints, people: int, amounts: Floats | None = None) -> ValueCounts:
    """Cells of two annotators, the lower first, and how many units they share. `unit` is sorted.

    With `amounts`, each unit counts as so many.
    """
    met = ValueCounts(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0))
    waiting: list[ValueCounts] = []
    for first, second in pairs_within(unit):
        one, other = annotator[first], annotator[second]
        amount = None if amounts is None else amounts[unit[first]]
        waiting.append(count_cells(np.minimum(one, other), np.maximum(one, other), people, amount))
        if sum(len(cells.counts) for cells in waiting) > max(_BATCH, len(met.counts)):
            met, waiting = _added([met, *waiting], people), []
    return _added([met, *waiting], people)


def busiest(met: ValueCounts, limit: int) -> Iterator[tuple[int, int]]:
    """The pairs of `pair_counts` that share the most, in their order."""
    kept = np.sort(np.argsort(-met.counts, kind="stable")[:limit])
    return zip(met.unit[kept].tolist(), met.value[kept].tolist(), strict=True)


def rows_by(group: Ints) -> list[Ints]:
    """Each group's rows, in order."""
    return np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])


def _added(parts: list[ValueCounts], width: int) -> ValueCounts:
    row, column, counts = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    return count_cells(row, column, width, counts)
