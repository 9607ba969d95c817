"""Krippendorff's unitizing alpha (Content Analysis, 2nd edition, 2004).

Tasks are laid end to end, and a gap stops at its task's border, as a unit must, so their order
does not matter. Where tasks have different numbers of annotators, a task's pairs weigh 1 / (m - 1),
as in ordinary alpha. On one task this is the published formula.

Touching units stay apart. One person's overlapping units of one label count as their union.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ls_consensus.records import Figure
from ls_consensus.stats.arrays import Floats, Ints, overlapping_pairs
from ls_consensus.stats.bootstrap import Bootstrap, figure_from

Unit = tuple[int, int, str]  # start, end (exclusive) and label, on a grid of whole numbers


class Continuum(NamedTuple):
    """One task. It is stretched if a unit ends past `length`."""

    length: int
    answers: Sequence[Sequence[Unit]]  # each annotator's units; empty says "nothing here"


class Disagreement(NamedTuple):
    """For the data as it is, and then for each resample."""

    observed: Floats
    expected: Floats


def unitizing_alpha(continua: Sequence[Continuum], seed: int) -> tuple[Figure, dict[str, Figure]]:
    """Alpha over all labels, and for each. Tasks with one annotator are left out."""
    shared = [continuum for continuum in continua if len(continuum.answers) > 1]
    if not shared:
        return Figure(None, 0, reason="no task was done by two people"), {}
    by_label = disagreements(shared, seed)
    if not by_label:
        return Figure(None, len(shared), reason="nobody marked anything"), {}

    def alpha(parts: Sequence[Disagreement]) -> Figure:
        observed, expected = np.sum(parts, axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):
            return figure_from(1 - observed / expected, len(shared), "chance could not have differed")

    return alpha(list(by_label.values())), {label: alpha([part]) for label, part in by_label.items()}


def disagreements(continua: Sequence[Continuum], seed: int) -> dict[str, Disagreement]:
    """Each label's Do and De, over tasks that all have two or more annotators."""
    units: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
    lengths, line = [], 0
    for length, answers in continua:
        for answer in answers:
            for start, end, label in sorted(answer):
                if end > start:
                    _add_unit(units[label], line, start, end)
                    length = max(length, end)
            line += 1
        lengths.append(length)
    teams = np.array([len(continuum.answers) for continuum in continua])
    joined = _Joined(np.array(lengths, dtype=np.int64), teams, Bootstrap(np.arange(len(continua)), seed))
    return {label: joined.disagreement(*np.array(units[label]).T) for label in sorted(units) if units[label]}


def _add_unit(units: list[tuple[int, int, int]], line: int, start: int, end: int) -> None:
    if units and units[-1][0] == line and start < units[-1][2]:
        units[-1] = (line, units[-1][1], max(end, units[-1][2]))
    else:
        units.append((line, start, end))


class _Joined:
    """The tasks as one continuum. A line is one annotator's copy of one task."""

    def __init__(self, lengths: Ints, teams: Ints, bootstrap: Bootstrap) -> None:
        self.lengths, self.teams, self.bootstrap = lengths, teams, bootstrap
        self.task_of_line = np.repeat(np.arange(len(teams)), teams)
        self.offsets = np.cumsum(lengths) - lengths
        self.length, self.pooled = bootstrap.totals(np.column_stack([lengths, lengths * teams * 1.0])).T

    def disagreement(self, lines: Ints, starts: Ints, ends: Ints) -> Disagreement:
        tasks, size = self.task_of_line[lines], (ends - starts).astype(float)
        terms = (
            self._distances(lines, starts, ends) / (self.teams[tasks] - 1),
            np.ones(len(size)),
            (2 * size**3 - 3 * size**2 + size) / 3,
            size * (size - 1),
        )
        by_task = np.array([np.bincount(tasks, term, len(self.teams)) for term in terms], dtype=float).T
        distance, units, shifts, within = self.bootstrap.totals(by_task).T
        chance = (units - 1) * shifts + self._units_in_gaps(lines, starts, ends)
        with np.errstate(divide="ignore", invalid="ignore"):
            return Disagreement(
                distance / (self.pooled * self.length),
                2 / self.length * chance / (self.pooled * (self.pooled - 1) - within),
            )

    def _distances(self, lines: Ints, starts: Ints, ends: Ints) -> Floats:
        """Each unit's part of the distance over ordered pairs of annotators."""
        tasks, count = self.task_of_line[lines], len(lines)
        order = np.argsort(starts + self.offsets[tasks], kind="stable")
        pairs = overlapping_pairs((starts + self.offsets[tasks])[order], (ends + self.offsets[tasks])[order])
        unit, other = order[np.concatenate(pairs)], order[np.concatenate(pairs[::-1])]
        shifted = (starts[unit] - starts[other]) ** 2.0 + (ends[unit] - ends[other]) ** 2.0
        met = np.unique(unit * len(self.task_of_line) + lines[other]) // len(self.task_of_line)
        in_gaps = self.teams[tasks] - 1 - np.bincount(met, minlength=count)
        distances: Floats = np.bincount(unit, shifted, count) + 2 * in_gaps * (ends - starts) ** 2.0
        return distances

    def _units_in_gaps(self, lines: Ints, starts: Ints, ends: Ints) -> Floats:
        """The sum of l^2 (G - l + 1) over every unit and every gap that it fits in.

        It is bilinear in the blocks that are resampled, so one matrix serves all resamples.
        """
        blocks, weights = self.bootstrap.blocks, self.bootstrap.weights
        block_of_line = self.bootstrap.block_of_row[self.task_of_line]
        gap_lines, gaps = self._gaps(lines, starts, ends)
        order = np.lexsort((gaps, block_of_line[gap_lines]))
        borders = np.searchsorted(block_of_line[gap_lines][order], np.arange(1, blocks))
        sizes, size_of_unit = np.unique(ends - starts, return_inverse=True)
        cells, repeats = np.unique(size_of_unit * blocks + block_of_line[lines], return_counts=True)
        size_of_cell, block_of_cell = np.divmod(cells, blocks)
        squares = repeats * sizes[size_of_cell] ** 2.0
        matrix = np.empty((blocks, blocks))
        for block, rising in enumerate(np.split(gaps[order], borders)):
            running = np.concatenate([[0], np.cumsum(rising)])
            too_short = np.searchsorted(rising, sizes)
            places = running[-1] - running[too_short] - (len(rising) - too_short) * (sizes - 1)
            matrix[block] = np.bincount(block_of_cell, squares * places[size_of_cell], blocks)
        total: Floats = np.einsum("ij,ij->i", weights @ matrix, weights)
        return total

    def _gaps(self, lines: Ints, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """The line and length of the gap before each unit, and of each line's last."""
        follows = np.concatenate([[False], lines[1:] == lines[:-1]])
        reach = np.zeros(len(self.task_of_line), dtype=np.int64)
        np.maximum.at(reach, lines, ends)
        before = starts - np.where(follows, np.roll(ends, 1), 0)
        last = self.lengths[self.task_of_line] - reach
        return np.concatenate([lines, np.arange(len(reach))]), np.concatenate([before, last])
