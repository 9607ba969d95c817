"""From each label's probability to a set that the control allows, with its expected error."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ls_consensus.agreement.coefficients import unit_distances
from ls_consensus.agreement.distances import Jaccard
from ls_consensus.kinds.choices.binary_votes import BinaryVotes
from ls_consensus.kinds.choices.codec import PATH_SEPARATOR, Path
from ls_consensus.kinds.choices.trees import Chosen, nodes_of, settle
from ls_consensus.slots import Consensus
from ls_consensus.stats.arrays import Bools, Floats, Ints, sums

# An evenly split label is tied while its probability stays this close to a half.
TIE_MARGIN = 0.1
# The support of a label that a reviewer ticked or cleared: beyond any probability.
REQUIRED, RULED_OUT = 2.0, -1.0


class LabelProbabilities(NamedTuple):
    """A table with each slot's probability. A consensus's `alignment` is this and its place."""

    table: BinaryVotes
    chance: Floats
    right: Floats  # each answer's similarity to what the others on its answer set come to


@dataclass(frozen=True)
class SetConstraints:
    """What a control allows of a set of labels, and how such a set is selected."""

    place: Mapping[Path, int]  # of each node in the config
    most: int  # paths in one answer
    by_votes: bool

    def order(self, path: Path) -> tuple[int, Path]:
        return self.place.get(path, len(self.place)), path

    def consensuses(self, chances: LabelProbabilities, none_occurs: bool) -> list[Consensus[Chosen]]:
        """`none_occurs` says that people in this project sometimes choose nothing."""
        table, chosen = chances.table, chances.table.chosen()
        free = np.isnan(chosen)
        chance = np.where(free, chances.chance, chosen)
        chances = chances._replace(chance=chance)
        support = np.where(table.share == 1, 1.0, table.share if self.by_votes else chance)
        support = np.where(free, support, np.where(chosen, REQUIRED, RULED_OUT))
        kept = (support > 0.5) & (table.node > 0)
        tied = (table.share == 0.5) & (np.abs(support - 0.5) < TIE_MARGIN)
        given = self._given(table, kept)
        given[table.answer_set[~free]] = -1
        golds = [table.whole.answers[answer] for answer in given.tolist()]
        for at in np.flatnonzero(given < 0).tolist():
            slots = slice(table.starts[at], table.starts[at + 1])
            golds[at], kept[slots], close = self._settled(table, at, support, none_occurs)
            tied[slots] |= close
        disputed = (table.share > 0) & (table.share < 1)
        consensuses = list(
            map(
                Consensus,
                table.answer_sets,
                golds,
                _expected_error(table, chance, kept).round(9).tolist(),
                _similarity(table),
                table.by_answer_set((kept | disputed).astype(float)).astype(int).tolist(),
                table.by_answer_set(disputed.astype(float)).astype(int).tolist(),
                (table.by_answer_set((tied & free).astype(float)) > 0).tolist(),
                ((chances, at) for at in range(len(golds))),
            )
        )
        for slot in np.flatnonzero(~free).tolist():
            consensuses[table.answer_set[slot]].applied |= {
                PATH_SEPARATOR.join(table.whole.nodes[table.node[slot]])
            }
        return consensuses

    def _given(self, table: BinaryVotes, kept: Bools) -> Ints:
        """For most answer sets, a distinct answer that is plainly the gold. The others get -1."""
        whole, answers = table.whole.ratings, table.whole.answers
        fits = (
            sums(table.vote_answer[table.votes.value != kept[table.votes.unit]], None, len(whole.unit)) == 0
        )
        valid = [len(a) <= self.most and (not self.place or a <= self.place.keys()) for a in answers]
        fits &= np.array(valid, dtype=bool)[whole.value]
        unit, value, counts = whole.cells
        cell = np.searchsorted(unit * len(answers) + value, whole.unit * len(answers) + whole.value)
        flat = all(len(node) < 2 for node in table.whole.nodes)
        plain = np.array([flat and bool(a) for a in answers], dtype=bool)[whole.value]
        fits &= plain | (2 * counts[cell] > whole.sizes[whole.unit])
        given = np.full(len(table.answer_sets), -1)
        given[whole.unit[fits]] = whole.value[fits]
        return given

    def _settled(
        self, table: BinaryVotes, at: int, support: Floats, none_occurs: bool
    ) -> tuple[Chosen, list[bool], list[bool]]:
        """One answer set's gold, and for each of its slots whether it is kept and whether it lost a tie."""
        answers = list(table.answer_sets[at].answers.values())
        chance, share = table.on(at, support), table.on(at, table.share)
        required = nodes_of(frozenset(node for node in chance if chance[node] == REQUIRED))
        chance |= dict.fromkeys(required, REQUIRED)
        given = [node for node in share if node and chance[node] != RULED_OUT]
        # Label Studio cannot show a label that the config no longer has.
        nodes = sorted([node for node in given if node in self.place] or given, key=self.order)
        merit = {node: (chance[node], share[node], -rank) for rank, node in enumerate(nodes)}
        gold = settle(answers, merit, min(self.most, max(len(required), *map(len, answers))), none_occurs)
        kept = nodes_of(gold)

        def lost_tie(node: Path) -> bool:
            rivals = (other for other in kept if other[:-1] == node[:-1] and share[other] == share[node])
            return any(chance[other] - chance[node] < TIE_MARGIN for other in rivals)

        lost = [node in merit and node not in kept and lost_tie(node) for node in share]
        return gold, [node in kept for node in share], lost


def _expected_error(table: BinaryVotes, chance: Floats, kept: Bools) -> Floats:
    """Expected wrong nodes over the expected nodes in gold or truth. An empty gold is right or wrong."""
    wrong = table.by_answer_set(np.where(kept, 1 - chance, chance))
    either = table.by_answer_set(np.where(kept, 1.0, chance))
    any_true = 1 - np.exp(table.by_answer_set(np.log(np.maximum(1 - chance, 1e-12))))
    return np.where(table.by_answer_set(kept.astype(float)) > 0, wrong / np.maximum(either, 1), any_true)


def _similarity(table: BinaryVotes) -> list[float | None]:
    sizes = table.whole.ratings.sizes
    apart = unit_distances(table.whole.ratings, Jaccard(table.whole.members)) / np.maximum(
        sizes * (sizes - 1), 1
    )
    alike: list[float | None] = np.where(sizes > 1, (1 - apart).round(12), np.array(None)).tolist()
    return alike
