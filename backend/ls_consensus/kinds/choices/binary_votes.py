"""Sets of labels as yes-or-no questions for the annotator model."""

from collections.abc import Collection, Hashable, Sequence
from itertools import chain

import numpy as np

from ls_consensus.aggregation.dawid_skene.drafts import drafts_by_row
from ls_consensus.aggregation.dawid_skene.model import DawidSkene
from ls_consensus.aggregation.dawid_skene.posterior import Posterior
from ls_consensus.agreement.categorical import answer_ratings
from ls_consensus.kinds.choices.codec import PATH_SEPARATOR, Path
from ls_consensus.kinds.choices.trees import ROOT, Chosen, nodes_of
from ls_consensus.slots import AnswerSet, SlotTable
from ls_consensus.stats.arrays import Floats, Ints, look_up, places, ranges, sums
from ls_consensus.stats.ratings import Ratings, ValueCounts, count_cells


class SetTable:
    """Whole answers as ratings, and the nodes in each distinct answer. The first node is ROOT."""

    def __init__(self, answer_sets: Sequence[AnswerSet[Chosen]], seed: int = 0) -> None:
        self.answers = sorted(
            set(chain.from_iterable(answer_set.answers.values() for answer_set in answer_sets)), key=sorted
        )
        self.ratings = answer_ratings(answer_sets, self.answers, seed)
        self.members = [nodes_of(answer) for answer in self.answers]
        self.nodes = sorted(frozenset([ROOT]).union(*self.members))
        self._widths = np.array([len(members) for members in self.members], dtype=np.intp)
        self._node = places(list(chain.from_iterable(map(sorted, self.members))), self.nodes)

    def cells(self) -> ValueCounts:
        """How many people chose each node in each answer set."""
        unit, value, counts = self.ratings.cells
        cell, member = ranges((self._widths.cumsum() - self._widths)[value], self._widths[value])
        return count_cells(unit[cell], self._node[member], len(self.nodes), counts[cell])

    def holds(self, answer: Ints, node: Ints) -> Ints:
        """1 where that distinct answer has that node, else 0."""
        keys = np.repeat(np.arange(len(self.answers)), self._widths) * len(self.nodes) + self._node
        return look_up(keys, np.ones(len(keys)), answer * len(self.nodes) + node).astype(np.intp)


class BinaryVotes(SlotTable[Chosen]):
    """A slot for each node that somebody chose in an answer set, and ROOT for all the others together."""

    def __init__(
        self, answer_sets: Sequence[AnswerSet[Chosen]], listed: Collection[Path], offered: Sequence[int] = ()
    ) -> None:
        """`offered` is how many options each answer set has, where tasks bring their own; 0 if unknown."""
        super().__init__(answer_sets)
        self.whole = table = SetTable(answer_sets)
        self.is_listed = np.array([node in listed for node in table.nodes])
        answer_set, node, votes = table.cells()
        exhausted = sums(answer_set[self.is_listed[node]], None, len(answer_sets)) == (len(listed) or -1)
        self._offered = np.array(offered or [0] * len(answer_sets), dtype=float)
        exhausted |= (self._offered > 0) & (sums(answer_set, None, len(answer_sets)) >= self._offered)
        rest = np.flatnonzero(~exhausted)
        at = np.searchsorted(answer_set, rest)
        self.answer_set, self.node = np.insert(answer_set, at, rest), np.insert(node, at, 0)
        self.share = np.insert(votes, at, 0) / table.ratings.sizes[self.answer_set]
        self.starts = np.searchsorted(self.answer_set, np.arange(len(answer_sets) + 1))
        self.votes, self.vote_answer = self._votes()
        self.fitted: tuple[DawidSkene, Posterior] | None = None  # what a fit on this very table came to

    def _votes(self) -> tuple[Ratings, Ints]:
        """Everybody's 0 or 1 in each slot, and the answer that each of these comes from."""
        whole = self.whole.ratings
        sizes = whole.sizes.astype(np.intp)
        slot, answer = ranges((sizes.cumsum() - sizes)[self.answer_set], sizes[self.answer_set])
        ticked = self.whole.holds(whole.value[answer], self.node[slot])
        slots = np.arange(len(self.node))
        return Ratings(slot, whole.annotator[answer], ticked, whole.annotators, [0, 1], slots), answer

    def keys(self) -> list[Hashable]:
        answer_sets = map(
            [answer_set.key for answer_set in self.answer_sets].__getitem__, self.answer_set.tolist()
        )
        return list(zip(answer_sets, map(self.whole.nodes.__getitem__, self.node.tolist()), strict=True))

    def drafts(self) -> dict[int, int]:
        """By a vote's row, the 0 or 1 that it started from."""
        if not (drafts := drafts_by_row(self.answer_sets)):
            return {}
        rows = enumerate(zip(self.vote_answer.tolist(), self.node[self.votes.unit].tolist(), strict=True))
        nodes = self.whole.nodes
        return {row: int(nodes[node] in nodes_of(drafts[at])) for row, (at, node) in rows if at in drafts}

    def by_answer_set(self, amounts: Floats) -> Floats:
        return sums(self.answer_set, amounts, len(self.answer_sets))

    def on(self, answer_set: int, amounts: Floats) -> dict[Path, float]:
        """One answer set's part of an amount for each slot."""
        slots = slice(self.starts[answer_set], self.starts[answer_set + 1])
        nodes = map(self.whole.nodes.__getitem__, self.node[slots].tolist())
        return dict(zip(nodes, amounts[slots].tolist(), strict=True))

    def chosen(self) -> Floats:
        """For each slot, 1 or 0 where a reviewer ticked or cleared its node, and NaN elsewhere."""
        chosen = np.full(len(self.node), np.nan)
        for at, answer_set in enumerate(self.answer_sets):
            if answer_set.choices:
                nodes = enumerate(self.on(at, self.share), self.starts[at])
                slots = {PATH_SEPARATOR.join(node): slot for slot, node in nodes if node}
                for key, value, _ in answer_set.choices:
                    if key in slots and value in (key, None):
                        chosen[slots[key]] = value is not None
        return chosen

    def copies(self, in_use: int) -> Floats:
        """How many of the project's nodes each slot stands for."""
        others = np.maximum(
            np.where(self._offered > 0, self._offered, in_use) + 1.0 - np.diff(self.starts), 1
        )
        return np.where(self.node == 0, others[self.answer_set], 1.0)

    def truths(self) -> dict[int, int]:
        """The known 0 or 1 by slot. ROOT has none where the truth holds a node that nobody chose."""
        truths: dict[int, int] = {}
        for at, answer_set in enumerate(self.answer_sets):
            if answer_set.truth is not None:
                true, nodes = nodes_of(answer_set.truth), self.on(at, self.share)
                slots = enumerate(nodes, self.starts[at])
                truths |= {slot: int(node in true) for slot, node in slots if node or true.issubset(nodes)}
        return truths
