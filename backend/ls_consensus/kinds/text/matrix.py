"""Many answer sets' output matrices as flat arrays, so that all slots are scored at once."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from ls_consensus.align.words import GAP, UNREAD
from ls_consensus.stats.arrays import Bools, Floats, Ints, highest, neighbours, numbered, starts, sums

NO_WORD, MARKER = 0, 1  # the numbers of GAP and UNREAD; real words follow
# Scores closer than this are equal: sums differ that much with the order of their terms.
TIE = 1e-9


class WordMatrix:
    """Answer sets have rows and slots; a cell is one row's entry in one slot, numbered row by row.

    A vote is a cell that does not abstain. An option is a value that somebody voted for in a
    slot; a slot's options are adjacent, in the order of their first supporters.
    """

    def __init__(
        self,
        answer_sets: Sequence[Sequence[Sequence[str]]],
        gaps_vote: bool = True,
        spread: bool = True,
        skips: Iterable[tuple[int, int, int, int]] = (),
    ) -> None:
        """With `spread`, a marker covers the gaps on either side of it.

        `skips` are runs of gaps that abstain: the answer set, the row, the first slot and the end.
        """
        self.sets = len(answer_sets)
        self.heights = np.array([len(rows) for rows in answer_sets], dtype=np.intp)
        self.widths = np.array([len(rows[0]) for rows in answer_sets], dtype=np.intp)
        self.first_row, self.first_slot = starts(self.heights), starts(self.widths)
        self.row_set = np.repeat(np.arange(self.sets), self.heights)
        self.slot_set = np.repeat(np.arange(self.sets), self.widths)
        self.rows, self.slots = len(self.row_set), len(self.slot_set)

        self.first_cell = starts(self.widths[self.row_set])
        self.vocabulary, self.cell_word = numbered(chain.from_iterable(chain(*answer_sets)), (GAP, UNREAD))

        self.cell_skipped = np.zeros(len(self.cell_word), dtype=bool)
        for number, row, start, end in skips:
            first = self.first_cell[self.first_row[number] + row]
            self.cell_skipped[first + start : first + end] = True
        abstains = (self.cell_word == MARKER) | self.cell_skipped
        if not gaps_vote:
            abstains |= self.cell_word == NO_WORD
        elif spread and abstains.any():
            words = np.append(self.cell_word, NO_WORD)
            before, after = (words[cells] for cells in self.written_neighbours)
            abstains |= (self.cell_word == NO_WORD) & ((before == MARKER) | (after == MARKER))
        self.vote_cell = np.flatnonzero(~abstains)
        self.option_vote, self.vote_option = distinct_in_slots(self.vote_slot, self.vote_word)
        self.option_slot, self.option_word = (
            self.vote_slot[self.option_vote],
            self.vote_word[self.option_vote],
        )
        self.options = len(self.option_slot)
        self.option_count = np.bincount(self.vote_option, minlength=self.options)
        self.slot_options = np.bincount(self.option_slot, minlength=self.slots)
        self.slot_voters = np.bincount(self.vote_slot, minlength=self.slots)

    def shed(self) -> None:
        """Forget the large arrays that are quick to make again."""
        for name, member in vars(WordMatrix).items():
            if isinstance(member, cached_property):
                vars(self).pop(name, None)

    @cached_property
    def cell_row(self) -> Ints:
        return np.repeat(np.arange(self.rows), self.widths[self.row_set])

    @cached_property
    def cell_slot(self) -> Ints:
        shift = self.first_slot[self.row_set] - self.first_cell[:-1]
        return np.arange(len(self.cell_row)) + shift[self.cell_row]

    @cached_property
    def vote_row(self) -> Ints:
        return self.cell_row[self.vote_cell]

    @cached_property
    def vote_slot(self) -> Ints:
        return self.cell_slot[self.vote_cell]

    @cached_property
    def vote_word(self) -> Ints:
        return self.cell_word[self.vote_cell]

    @cached_property
    def written_neighbours(self) -> tuple[Ints, Ints]:
        """The nearest cell that is no gap before and after each cell in its row, or -1."""
        return neighbours(self.cell_word != NO_WORD, self.cell_row)

    def per_option(self, of_votes: Floats | Bools) -> Floats:
        return sums(self.vote_option, of_votes, self.options)

    def per_row(self, of_votes: Floats | Bools) -> Floats:
        return sums(self.vote_row, of_votes, self.rows)

    def per_slot(self, of_options: Floats | Bools | Ints) -> Floats:
        return sums(self.option_slot, of_options, self.slots)

    def per_set(self, of_slots: Floats | Bools) -> Floats:
        return sums(self.slot_set, of_slots, self.sets)

    def in_sets(self, of_cells: Bools) -> list[bool]:
        """For each answer set, whether it holds for any cell."""
        found: list[bool] = (sums(self.row_set[self.cell_row[of_cells]], None, self.sets) > 0).tolist()
        return found

    def row_mean(self, of_rows: Floats) -> Floats:
        return sums(self.row_set, of_rows, self.sets) / self.heights

    def shares(self, of_options: Floats) -> Floats:
        return of_options / self.per_slot(of_options)[self.option_slot]

    def best_vote(self, of_votes: Floats) -> Floats:
        """The highest value among each option's votes."""
        return highest(self.vote_option, of_votes, self.options)

    def choose(self, scores: Floats) -> tuple[Ints, Bools]:
        """Each slot's best option, or -1 if all abstain, and whether it is only the first of equals."""
        return first_best(self.option_slot, scores, self.slots)

    def words_of(self, chosen: Ints) -> Ints:
        """The gold's word in each slot. A marker stays where nobody has a better idea."""
        words = np.append(self.option_word, NO_WORD)[chosen]
        markers = np.bincount(self.cell_slot[self.cell_word == MARKER], minlength=self.slots)
        unread = (markers > 0) & (markers >= self.slot_voters) & (words == NO_WORD)
        return np.where(unread, MARKER, words)


def first_best(group: Ints, scores: Floats, groups: int) -> tuple[Ints, Bools]:
    """The index of each group's first highest score, or -1, and whether it has an equal."""
    leading = np.flatnonzero(scores >= highest(group, scores, groups)[group] - TIE)
    best = np.full(groups, len(scores))
    np.minimum.at(best, group[leading], leading)
    return np.where(best < len(scores), best, -1), np.bincount(group[leading], minlength=groups) > 1


def distinct_in_slots(slot: Ints, value: Ints) -> tuple[Ints, Ints]:
    """The first index of each distinct pair, by slot and then by index; and each pair's number."""
    _, first, inverse = np.unique(slot * (value.max(initial=0) + 1) + value, True, True)
    order = np.argsort(slot[first] * len(slot) + first, kind="stable")
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    return first[order], place[inverse]
