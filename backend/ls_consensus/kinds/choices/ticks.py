"""Sets of labels as yes-or-no questions for the annotator model."""

from collections.abc import Collection, Hashable, Sequence
from itertools import chain

import numpy as np

from ls_consensus.kinds.base import Sheet
from ls_consensus.kinds.choices.answers import Path
from ls_consensus.kinds.choices.trees import ROOT, Chosen, nodes_of
from ls_consensus.kinds.value_figures import sheet_ratings
from ls_consensus.stats.arrays import Floats, Ints, look_up, places, ranges, sums
from ls_consensus.stats.ratings import Cells, Ratings, count_cells


class SetTable:
    """Whole answers as ratings, and the nodes in each distinct answer. The first node is ROOT."""

    def __init__(self, sheets: Sequence[Sheet[Chosen]], seed: int = 0) -> None:
        self.answers = sorted(
            set(chain.from_iterable(sheet.answers.values() for sheet in sheets)), key=sorted
        )
        self.ratings = sheet_ratings(sheets, self.answers, seed)
        self.members = [nodes_of(answer) for answer in self.answers]
        self.nodes = sorted(frozenset([ROOT]).union(*self.members))
        self._widths = np.array([len(members) for members in self.members], dtype=np.intp)
        self._node = places(list(chain.from_iterable(map(sorted, self.members))), self.nodes)

    def cells(self) -> Cells:
        """How many people chose each node on each sheet."""
        unit, value, counts = self.ratings.cells
        cell, member = ranges((self._widths.cumsum() - self._widths)[value], self._widths[value])
        return count_cells(unit[cell], self._node[member], len(self.nodes), counts[cell])

    def holds(self, answer: Ints, node: Ints) -> Ints:
        """1 where that distinct answer has that node, else 0."""
        keys = np.repeat(np.arange(len(self.answers)), self._widths) * len(self.nodes) + self._node
        return look_up(keys, np.ones(len(keys)), answer * len(self.nodes) + node).astype(np.intp)


class Ticks:
    """A slot for each node that somebody chose on a sheet, and ROOT for all the others together."""

    def __init__(self, sheets: Sequence[Sheet[Chosen]], listed: Collection[Path]) -> None:
        self.sheets = sheets
        self.table = table = SetTable(sheets)
        self.is_listed = np.array([node in listed for node in table.nodes])
        sheet, node, votes = table.cells()
        exhausted = sums(sheet[self.is_listed[node]], None, len(sheets)) == (len(listed) or -1)
        rest = np.flatnonzero(~exhausted)
        at = np.searchsorted(sheet, rest)
        self.sheet, self.node = np.insert(sheet, at, rest), np.insert(node, at, 0)
        self.share = np.insert(votes, at, 0) / table.ratings.sizes[self.sheet]
        self.starts = np.searchsorted(self.sheet, np.arange(len(sheets) + 1))

    def ballots(self) -> tuple[Ratings, Ints]:
        """Everybody's 0 or 1 in each slot, and the answer that each of these comes from."""
        whole = self.table.ratings
        sizes = whole.sizes.astype(np.intp)
        slot, answer = ranges((sizes.cumsum() - sizes)[self.sheet], sizes[self.sheet])
        ticked = self.table.holds(whole.value[answer], self.node[slot])
        slots = np.arange(len(self.node))
        return Ratings(slot, whole.annotator[answer], ticked, whole.annotators, [0, 1], slots), answer

    def keys(self) -> list[Hashable]:
        sheets = map([sheet.key for sheet in self.sheets].__getitem__, self.sheet.tolist())
        return list(zip(sheets, map(self.table.nodes.__getitem__, self.node.tolist()), strict=True))

    def by_sheet(self, amounts: Floats) -> Floats:
        return sums(self.sheet, amounts, len(self.sheets))

    def on(self, sheet: int, amounts: Floats) -> dict[Path, float]:
        """One sheet's part of an amount for each slot."""
        slots = slice(self.starts[sheet], self.starts[sheet + 1])
        nodes = map(self.table.nodes.__getitem__, self.node[slots].tolist())
        return dict(zip(nodes, amounts[slots].tolist(), strict=True))

    def copies(self, in_use: int) -> Floats:
        """How many of the project's nodes each slot stands for."""
        others = np.maximum(in_use + 1.0 - np.diff(self.starts), 1)
        return np.where(self.node == 0, others[self.sheet], 1.0)

    def truths(self) -> dict[int, int]:
        """The known 0 or 1 by slot. ROOT has none where the truth holds a node that nobody chose."""
        truths: dict[int, int] = {}
        for at, sheet in enumerate(self.sheets):
            if sheet.truth is not None:
                true, nodes = nodes_of(sheet.truth), self.on(at, self.share)
                slots = enumerate(nodes, self.starts[at])
                truths |= {slot: int(node in true) for slot, node in slots if node or true.issubset(nodes)}
        return truths
