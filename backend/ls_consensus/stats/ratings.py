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
