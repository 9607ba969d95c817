"""Seeded percentile intervals, by resampling tasks and adding up their counts."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from math import isfinite
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ls_consensus.records import Figure
from ls_consensus.stats.arrays import Floats, Ints, numbered, ranked, row_sums, starts, sums

Statistic = Callable[[Floats], Floats]

RESAMPLES = 1000
# Past this many, tasks are dealt at random into blocks and the blocks are resampled. Sums vary
# just as much that way, and the cost stops growing with the project.
MAX_BLOCKS = 500
_GROUPS_AT_ONCE = 100


class Bootstrap:
    """Resamples rows of counts. Rows that belong to one task are drawn together."""

    def __init__(self, task_of_row: Sequence[Hashable] | NDArray[Any], seed: int) -> None:
        if isinstance(task_of_row, np.ndarray):
            distinct, rows = np.unique(task_of_row, return_inverse=True)
            self.tasks = len(distinct)
        else:
            tasks, rows = numbered(task_of_row)
            self.tasks = len(tasks)
        self.seed = seed
        self.blocks = min(self.tasks, MAX_BLOCKS)
        if self.tasks > MAX_BLOCKS:
            rows = (np.random.default_rng(seed).permutation(self.tasks) % MAX_BLOCKS)[rows]
        self.block_of_row: NDArray[np.intp] = rows

    @cached_property
    def weights(self) -> Floats:
        """How often each block is drawn. Row 0 is the data as it is; each further row a resample."""
        return _draws(self.blocks, self.seed).astype(float)

    def totals(self, counts: Floats) -> Floats:
        """Column sums of `counts` (rows by columns) for each row of `weights`."""
        return self.row_totals(counts.T).T

    def row_totals(self, columns: Floats) -> Floats:
        """`totals`, with the argument and the result transposed."""
        cells = np.arange(len(columns))[:, None] * self.blocks + self.block_of_row
        by_block = sums(cells.ravel(), columns.ravel(), len(columns) * self.blocks)
        return by_block.reshape(len(columns), self.blocks) @ self.weights.T

    @cached_property
    def by_block(self) -> Floats:
        """`weights` with a row for each block, from which a few blocks are read quickly."""
        return self.weights.T.copy()

    def totals_among(self, rows: Ints, columns: Floats) -> Floats:
        """The resampled sums of each of `columns`, which hold these rows alone: all others are zero."""
        blocks = self.block_of_row[rows]
        if 4 * len(rows) < self.blocks:
            return columns @ self.by_block[blocks]
        return row_sums(blocks, columns, self.blocks) @ self.by_block

    def figure(self, counts: Floats, statistic: Statistic, undefined: str) -> Figure:
        """`statistic` maps `totals(counts)` to one value a row, NaN or infinite where undefined."""
        if not self.tasks:
            return Figure(None, 0, reason=undefined)
        with np.errstate(divide="ignore", invalid="ignore"):
            return figure_from(statistic(self.totals(counts)), self.tasks, undefined)

    def ratio(self, numerators: Floats, denominators: Floats, undefined: str) -> Figure:
        counts = np.column_stack([numerators, denominators])
        return self.figure(counts, lambda totals: totals[:, 0] / totals[:, 1], undefined)


class Ratio(NamedTuple):
    """Of two sums over rows."""

    above: Floats
    below: Floats
    undefined: str


def ratios_by_group(sizes: Ints, ratios: Mapping[str, Ratio], seed: int) -> list[dict[str, Figure]]:
    """For each of consecutive groups of rows, `Bootstrap.ratio` over its own rows, which are a task each."""
    figures: list[dict[str, Figure]] = [{} for _ in sizes]
    for groups, rows, bootstrap in _of_one_size(sizes, seed):
        for name, (above, below, undefined) in ratios.items():
            with np.errstate(divide="ignore", invalid="ignore"):
                values = bootstrap.row_totals(above[rows]) / bootstrap.row_totals(below[rows])
            found = figures_from(values, [bootstrap.tasks] * len(groups), undefined)
            for group, figure in zip(groups, found, strict=True):
                figures[group][name] = figure
    return figures


def figure_from(values: Floats, n: int, undefined: str) -> Figure:
    """The figure for one value from each row of `Bootstrap.weights`. One task gives no interval."""
    return figures_from(values[None, :], [n], undefined)[0]


def figures_from(values: Floats, tasks: Sequence[int], undefined: str) -> list[Figure]:
    """`figure_from` for each row of `values`."""
    finite = np.isfinite(values)
    ordered = np.where(finite, values, np.inf)
    ordered[:, 0] = np.inf
    ordered.sort(axis=1)
    counts, rows = np.count_nonzero(finite, axis=1) - finite[:, 0], np.arange(len(values))
    tails = (counts * 0.025).astype(np.intp)
    intervals = zip(ordered[rows, tails].tolist(), ordered[rows, counts - 1 - tails].tolist(), strict=True)
    return [
        Figure(value, n, interval if n > 1 and count else None)
        if isfinite(value)
        else Figure(None, n, reason=undefined)
        for value, n, interval, count in zip(
            values[:, 0].tolist(), tasks, intervals, counts.tolist(), strict=True
        )
    ]


def _of_one_size(sizes: Ints, seed: int) -> Iterator[tuple[list[int], Ints, Bootstrap]]:
    """Groups that share their resamples, with each one's rows."""
    firsts = starts(sizes)
    for size in ranked(sizes)[0].tolist():
        bootstrap, groups = Bootstrap(np.arange(size), seed), np.flatnonzero(sizes == size)
        for some in np.array_split(groups, 1 + len(groups) // _GROUPS_AT_ONCE):
            yield some.tolist(), firsts[some, None] + np.arange(size), bootstrap


@lru_cache(maxsize=4)
def _draws(blocks: int, seed: int) -> NDArray[np.uint16]:
    draws = np.random.default_rng(seed).integers(max(blocks, 1), size=(RESAMPLES, blocks))
    draws += blocks * np.arange(RESAMPLES)[:, None]
    drawn = np.bincount(draws.ravel(), minlength=RESAMPLES * blocks).reshape(RESAMPLES, blocks)
    return np.vstack([np.ones(blocks, dtype=np.uint16), drawn.astype(np.uint16)])
