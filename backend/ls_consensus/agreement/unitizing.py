"""Krippendorff's unitizing alpha (Content Analysis, 2nd edition, 2004).

Tasks are laid end to end, and a gap stops at its task's border, as a unit must, so their order
does not matter. Where tasks have different numbers of annotators, a task's pairs weigh 1 / (m - 1),
as in ordinary alpha. On one task this is the published formula.

Touching units stay apart. One person's overlapping units of one label count as their union.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ls_consensus.agreement.f1 import NO_SHARED_TASK, NOTHING_MARKED
from ls_consensus.records import Figure
from ls_consensus.stats.arrays import Floats, Ints, overlapping_pairs, ranges, ranked, starts, sums
from ls_consensus.stats.bootstrap import Bootstrap, figure_from

Unit = tuple[int, int, str]  # start, end (exclusive) and label, on a grid of whole numbers

_UNITS_AT_ONCE, _CELLS_AT_ONCE = 1000, 500_000


class Continuum(NamedTuple):
    """One task. It is stretched if a unit ends past `length`."""

    length: int
    answers: Sequence[Sequence[Unit]]  # each annotator's units; empty says "nothing here"
    task: Hashable = None  # if several continua share one, as a repeated control's copies do


class Disagreement(NamedTuple):
    """For the data as it is, and then for each resample."""

    observed: Floats
    expected: Floats


def unitizing_alpha(continua: Sequence[Continuum], seed: int) -> tuple[Figure, dict[str, Figure]]:
    """Alpha over all labels, and for each. Tasks with one annotator are left out."""
    shared = [continuum for continuum in continua if len(continuum.answers) > 1]
    if not shared:
        return Figure(None, 0, reason=NO_SHARED_TASK), {}
    alphas, total, tasks = {}, np.zeros((2, 1)), len(set(_tasks(shared)))
    for label, part in disagreements(shared, seed):
        alphas[label], total = _alpha(*part, tasks), total + part
    if not alphas:
        return Figure(None, tasks, reason=NOTHING_MARKED), {}
    return _alpha(total[0], total[1], tasks), alphas


def disagreements(continua: Sequence[Continuum], seed: int) -> Iterator[tuple[str, Disagreement]]:
    """Each label's Do and De, over tasks that all have two or more annotators."""
    units: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
    lengths, line = [], 0
    for length, answers, _ in continua:
        for answer in answers:
            for start, end, label in sorted(answer):
                if end > start:
                    _add_unit(units[label], line, start, end)
                    length = max(length, end)
            line += 1
        lengths.append(length)
    teams = np.array([len(continuum.answers) for continuum in continua])
    joined = _Joined(np.array(lengths, dtype=np.int64), teams, Bootstrap(_tasks(continua), seed))
    labels = sorted(units)
    sizes = np.array([len(units[label]) for label in labels], dtype=np.intp)
    batches = (np.cumsum(sizes) // _UNITS_AT_ONCE).tolist()
    for _, batch in groupby(zip(labels, batches, strict=True), key=itemgetter(1)):
        names = [label for label, _ in batch]
        rows = [(number, *unit) for number, label in enumerate(names) for unit in units[label]]
        yield from zip(names, joined.disagreements(_Units(*np.array(rows).T)), strict=True)


def _tasks(continua: Sequence[Continuum]) -> list[Hashable]:
    return [number if each.task is None else each.task for number, each in enumerate(continua)]


def _alpha(observed: Floats, expected: Floats, tasks: int) -> Figure:
    with np.errstate(divide="ignore", invalid="ignore"):
        return figure_from(1 - observed / expected, tasks, "chance could not have differed")


def _add_unit(units: list[tuple[int, int, int]], line: int, start: int, end: int) -> None:
    if units and units[-1][0] == line and start < units[-1][2]:
        units[-1] = (line, units[-1][1], max(end, units[-1][2]))
    else:
        units.append((line, start, end))


class _Units(NamedTuple):
    """Of a few labels, numbered from zero. Sorted by label, line and start."""

    label: Ints
    line: Ints
    start: Ints
    end: Ints


class _Gaps(NamedTuple):
    """A gap that is taken back has a `sign` of -1."""

    label: Ints
    block: Ints
    length: Ints
    sign: Ints


class _Joined:
    """The tasks as one continuum. A line is one annotator's copy of one task."""

    def __init__(self, lengths: Ints, teams: Ints, bootstrap: Bootstrap) -> None:
        self.lengths, self.teams, self.bootstrap = lengths, teams, bootstrap
        self.task_of_line = np.repeat(np.arange(len(teams)), teams)
        self.length, self.pooled = bootstrap.totals(np.column_stack([lengths, lengths * teams * 1.0])).T

    def disagreements(self, units: _Units) -> Iterator[Disagreement]:
        """For each label."""
        tasks, size = self.task_of_line[units.line], (units.end - units.start).astype(float)
        terms = np.array(
            [
                self._distances(units) / (self.teams[tasks] - 1),
                np.ones(len(size)),
                (2 * size**3 - 3 * size**2 + size) / 3,
                size * (size - 1),
            ]
        )
        borders = pairwise(starts(np.bincount(units.label)).tolist())
        area, pairs = self.pooled * self.length, self.pooled * (self.pooled - 1)
        for (first, last), in_gaps in zip(borders, self._units_in_gaps(units), strict=True):
            own = slice(first, last)
            distance, count, shifts, within = self.bootstrap.totals_among(tasks[own], terms[:, own])
            with np.errstate(divide="ignore", invalid="ignore"):
                expected = 2 / self.length * ((count - 1) * shifts + in_gaps) / (pairs - within)
                found = Disagreement(distance / area, expected)
            yield found

    def _distances(self, units: _Units) -> Floats:
        """Each unit's part of the distance over ordered pairs of annotators.

        Equal units meet the same others, so each place is worked out once.
        """
        tasks = self.task_of_line[units.line]
        _, text = ranked(units.label * len(self.teams) + tasks)
        edges, ranks = np.unique(np.concatenate([units.start, units.end]), return_inverse=True)
        begins, ends = ranks.reshape(2, -1) + text * len(edges)
        _, first, place, times = np.unique(
            begins * len(edges) + ranks[len(text) :],
            return_index=True,
            return_inverse=True,
            return_counts=True,
        )
        pairs = overlapping_pairs(begins[first], ends[first])
        one, other = np.concatenate(pairs), np.concatenate(pairs[::-1])
        start, end = units.start[first], units.end[first]
        shifted = times[other] * ((start[one] - start[other]) ** 2.0 + (end[one] - end[other]) ** 2.0)
        # Those who meet a place are their units there, less each that follows another of theirs there.
        follows = np.flatnonzero((np.diff(units.line) == 0) & (np.diff(units.label) == 0))
        met = times + sums(one, times[other], len(first))
        met -= _holding(begins[first], ends[first], ends[follows], begins[follows + 1])
        in_gaps = self.teams[tasks[first]] - met
        distances: Floats = sums(one, shifted, len(first)) + 2 * in_gaps * (end - start) ** 2.0
        return distances[place]

    def _units_in_gaps(self, units: _Units) -> Iterator[Floats]:
        """For each label, the sum of l^2 (G - l + 1) over every unit and every gap that it fits in.

        It is bilinear in the blocks that are resampled, so one matrix serves all resamples. That has a
        row for each label and block that holds a unit, and a column for each block.
        """
        blocks, by_block = self.bootstrap.blocks, self.bootstrap.by_block
        size, block = units.end - units.start, self.bootstrap.block_of_row[self.task_of_line[units.line]]
        cells, cell = ranked(units.label * blocks + block)
        sizes, size_rank = np.unique(size, return_inverse=True)
        sorts, sort = ranked(units.label * len(sizes) + size_rank)  # of units: a label and a size
        entries, times = np.unique(cell * len(sorts) + sort, return_counts=True)
        cell, sort = np.divmod(entries, len(sorts))
        squares, firsts = times * sizes[sorts[sort] % len(sizes)] ** 2.0, starts(np.bincount(cell))[:-1]
        # Every line is one gap, but where the label's units cut it up.
        whole = _Gaps(np.zeros_like(self.teams), self.bootstrap.block_of_row, self.lengths, self.teams)
        cuts, matrix = self._cuts(units), np.empty((blocks, len(cells)))
        step = 1 + _CELLS_AT_ONCE // len(entries)
        for first in range(0, blocks, step):
            some = range(first, min(first + step, blocks))
            room = _room(cuts, some, sizes, sorts)
            room += _room(whole, some, sizes, np.arange(len(sizes)))[:, sorts % len(sizes)]
            matrix[first : some.stop] = np.add.reduceat(room[:, sort] * squares, firsts, axis=1)
        products = (matrix.T @ by_block) * by_block[cells % blocks]
        return (own.sum(axis=0) for own in np.split(products, np.cumsum(np.bincount(cells // blocks))[:-1]))

    def _cuts(self, units: _Units) -> _Gaps:
        """The gap before each unit and after a line's last, in place of that whole line."""
        label, line, start, end = units
        follows = np.concatenate([[False], (np.diff(line) == 0) & (np.diff(label) == 0)])
        last, task = np.flatnonzero(~np.roll(follows, -1)), self.task_of_line[line]
        whole, at = self.lengths[task[last]], np.concatenate([np.arange(len(line)), last, last])
        lengths = np.concatenate([start - np.where(follows, np.roll(end, 1), 0), whole - end[last], whole])
        signs = np.repeat([1, -1], [len(line) + len(last), len(last)])
        return _Gaps(label[at], self.bootstrap.block_of_row[task[at]], lengths, signs)


def _room(gaps: _Gaps, blocks: range, sizes: Ints, sorts: Ints) -> Floats:
    """By block and sort of unit, at how many places such a unit fits into the gaps of its label."""
    kept = (blocks.start <= gaps.block) & (gaps.block < blocks.stop)
    label, block, length, sign = (column[kept] for column in gaps)
    row, lowest = (block - blocks.start) * (len(sorts) + 1), label * len(sizes)
    # A gap takes a range of sorts: its label's, up to its own length.
    edges = np.searchsorted(sorts, [lowest, lowest + np.searchsorted(sizes, length, "right")]) + row
    count, reach = (
        sums(edges.ravel(), np.concatenate([amount, -amount]), len(blocks) * (len(sorts) + 1))
        .reshape(len(blocks), -1)
        .cumsum(axis=1)[:, :-1]
        for amount in (sign, sign * (length + 1))
    )
    room: Floats = reach - count * sizes[sorts % len(sizes)]
    return room


def _holding(begins: Ints, ends: Ints, lows: Ints, highs: Ints) -> Floats:
    """For each interval, how many of the stretches from `lows` to `highs` lie strictly inside it."""
    order = np.argsort(lows)
    first, last = np.searchsorted(lows[order], begins, "right"), np.searchsorted(lows[order], ends)
    interval, stretch = ranges(first, last - first)
    return sums(interval, highs[order][stretch] < ends[interval], len(begins))
