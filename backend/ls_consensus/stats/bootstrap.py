"""Seeded percentile intervals, by resampling tasks and adding up their counts."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ls_consensus.records import Figure
from ls_consensus.stats.arrays import Floats, numbered

Statistic = Callable[[Floats], Floats]

RESAMPLES = 1000
# Past this many, tasks are dealt at random into blocks and the blocks are resampled. Sums vary
# just as much that way, and the cost stops growing with the project.
MAX_BLOCKS = 500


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
        blocks = np.zeros((self.blocks, counts.shape[1]))
        np.add.at(blocks, self.block_of_row, counts)
        return self.weights @ blocks

    def figure(self, counts: Floats, statistic: Statistic, undefined: str) -> Figure:
        """`statistic` maps `totals(counts)` to one value a row, NaN or infinite where undefined."""
        if not self.tasks:
            return Figure(None, 0, reason=undefined)
        with np.errstate(divide="ignore", invalid="ignore"):
            return figure_from(statistic(self.totals(counts)), self.tasks, undefined)

    def ratio(self, numerators: Floats, denominators: Floats, undefined: str) -> Figure:
        counts = np.column_stack([numerators, denominators])
        return self.figure(counts, lambda totals: totals[:, 0] / totals[:, 1], undefined)


def figure_from(values: Floats, n: int, undefined: str) -> Figure:
    """The figure for one value from each row of `Bootstrap.weights`. One task gives no interval."""
    value = float(values[0])
    if not np.isfinite(value):
        return Figure(None, n, reason=undefined)
    resampled = np.sort(values[1:][np.isfinite(values[1:])])
    if n < 2 or not len(resampled):
        return Figure(value, n)
    tail = int(len(resampled) * 0.025)
    return Figure(value, n, (float(resampled[tail]), float(resampled[-1 - tail])))


@lru_cache(maxsize=4)
def _draws(blocks: int, seed: int) -> NDArray[np.uint16]:
    draws = np.random.default_rng(seed).integers(max(blocks, 1), size=(RESAMPLES, blocks))
    draws += blocks * np.arange(RESAMPLES)[:, None]
    drawn = np.bincount(draws.ravel(), minlength=RESAMPLES * blocks).reshape(RESAMPLES, blocks)
    return np.vstack([np.ones(blocks, dtype=np.uint16), drawn.astype(np.uint16)])
