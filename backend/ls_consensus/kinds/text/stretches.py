"""The choice of whole stretches, so that the gold says what somebody said.

A stretch is a run of slots between two words on which everybody agrees. Within it the gold follows
one person's row. It may change to another's after a word that both wrote, beside a marker, or between
two values that several people each gave. A word that people put in different places is taken once.
"""

from collections.abc import Sequence

import numpy as np

from ls_consensus.kinds.text.matrix import NO_WORD, WordMatrix
from ls_consensus.kinds.text.moved_words import MovedWord, find_moved_words
from ls_consensus.stats.arrays import Floats, Ints

_UNSURE, _SKIPPED = -1, -2  # in place of an option: a marker or what it covers, and a skipped passage
# Gains are whole numbers, so that ties do not depend on the order of a sum.
_UNIT, _PREFERRED, _FORBIDDEN = 10**6, 10**10, 10**15
_ROUNDS = 4  # of placing moved words, since one may displace another


def choose_stretches(matrix: WordMatrix, gain: Floats, required: Sequence[int] = ()) -> Ints:
    """Each slot's option, or -1, on the permitted path with the most gain through the required options."""
    search = _PathSearch(matrix, gain, required)
    for stretch in search.mixed_stretches():
        search.take(stretch, search.best_path(stretch)[1])
    moved = find_moved_words(matrix, search.stretch)
    for _ in range(_ROUNDS):
        if not sum(map(search.take_once, moved)):
            break
    return search.chosen


class _PathSearch:
    """Starts from each slot's best option, and mends one stretch at a time."""

    def __init__(self, matrix: WordMatrix, gain: Floats, required: Sequence[int]) -> None:
        self._matrix = matrix
        whole = np.round(gain * _UNIT)
        whole[list(required)] = _FORBIDDEN // 100
        self.chosen = matrix.choose(whole)[0]
        self._gain: list[int] = whole.astype(int).tolist()
        self._is_word: list[bool] = (matrix.option_word != NO_WORD).tolist()
        self._several: list[bool] = (matrix.option_count > 1).tolist()
        self._cells = np.where(matrix.cell_skipped, _SKIPPED, _UNSURE)
        self._cells[matrix.vote_cell] = matrix.vote_option

        writers = matrix.per_slot(matrix.option_count * (matrix.option_word != NO_WORD))
        inside = (matrix.slot_options != 1) | (writers < matrix.heights[matrix.slot_set])
        follows = np.append(False, inside[:-1]) & (np.diff(matrix.slot_set, prepend=-1) == 0)
        self._firsts = np.flatnonzero(inside & ~follows)
        self.stretch = np.where(inside, np.cumsum(inside & ~follows) - 1, -1)  # of each slot
        self._sizes = np.bincount(self.stretch[inside])

    def mixed_stretches(self) -> list[int]:
        """Those in which no one row has every slot's chosen option."""
        matrix = self._matrix
        stretch = self.stretch[matrix.cell_slot]
        agrees = (stretch >= 0) & (self._cells >= 0) & (self._cells == self.chosen[matrix.cell_slot])
        pairs, counts = np.unique((stretch * matrix.rows + matrix.cell_row)[agrees], return_counts=True)
        stretch = pairs // max(matrix.rows, 1)
        whole = stretch[counts == self._sizes[stretch]]
        mixed: list[int] = np.setdiff1d(np.arange(len(self._sizes)), whole).tolist()
        return mixed

    def take(self, stretch: int, path: list[int]) -> None:
        self.chosen[self._firsts[stretch] : self._firsts[stretch] + len(path)] = path

    def take_once(self, word: MovedWord) -> bool:
        """Give the word its best place if the gold has it twice or has lost it. True if that was needed."""
        now = self.chosen[word.slots].tolist()
        taken = len(set(now).intersection(word.options))
        lost = word.by_all or (word.by_most and not any(self._is_word[option] for option in now))
        if taken == 1 or not (taken or lost):
            return False
        stretches = sorted(set(self.stretch[word.slots].tolist()))
        trials = {}
        for option in word.options:
            self._prefer(option, word, _PREFERRED)
            trials[option] = [self.best_path(stretch) for stretch in stretches]
            self._prefer(option, word, -_PREFERRED)
        best = max(trials, key=lambda option: sum(total for total, _ in trials[option]))
        self._prefer(best, word, _PREFERRED)
        for stretch, (_, path) in zip(stretches, trials[best], strict=True):
            self.take(stretch, path)
        return True

    def _prefer(self, place: int, word: MovedWord, amount: int) -> None:
        for option in word.options:
            self._gain[option] += amount if option == place else -amount

    def best_path(self, stretch: int) -> tuple[int, list[int]]:
        """The most gain and its options, by Viterbi's search. A state is the row that the gold follows."""
        columns = self._columns(stretch)
        above = [_UNSURE] * len(columns[0])
        totals, last_words, steps = [0] * len(above), above, []
        for column in columns:
            sources, totals = self._step(totals, last_words, above, column)
            last_words = [
                option if option >= 0 and self._is_word[option] else last
                for option, last in zip(column, last_words, strict=True)
            ]
            above = column
            steps.append(sources)
        row = totals.index(max(totals))
        path = []
        for column, sources in zip(reversed(columns), reversed(steps), strict=True):
            path.append(column[row] if column[row] >= 0 else max(_UNSURE, *column))
            row = sources[row]
        return max(totals), path[::-1]

    def _step(
        self, totals: list[int], last_words: list[int], above: list[int], column: list[int]
    ) -> tuple[list[int], list[int]]:
        """For each row, the best row from which the gold may change to it here, and the gain so far."""
        several = self._several
        ranked = sorted(range(len(totals)), key=totals.__getitem__, reverse=True)
        # The best rank among the rows that can be left in each way.
        after_word: dict[int, int] = {}
        unsure = shared = len(ranked)
        for rank in range(len(ranked) - 1, -1, -1):
            row = ranked[rank]
            after_word[last_words[row]] = rank
            if column[row] == _UNSURE:
                unsure = rank
            if above[row] >= 0 and several[above[row]] and (last_words[row] < 0 or several[last_words[row]]):
                shared = rank
        sources, gains = [], []
        abstaining = 0 if max(column) < 0 else -2 * _FORBIDDEN
        for row, option in enumerate(column):
            rank = 0 if above[row] == _UNSURE else min(after_word[last_words[row]], unsure)
            if option >= 0 and several[option]:
                rank = min(rank, shared)
            source, total = ranked[rank], totals[ranked[rank]]
            if total < totals[ranked[0]] - _FORBIDDEN:  # no permitted path is left
                source, total = ranked[0], totals[ranked[0]] - _FORBIDDEN
            sources.append(source)
            gains.append(total + (self._gain[option] if option >= 0 else abstaining))
        return sources, gains

    def _columns(self, stretch: int) -> list[list[int]]:
        """Each slot's cells."""
        matrix, first = self._matrix, self._firsts[stretch]
        number = matrix.slot_set[first]
        cells = self._cells[slice(*matrix.first_cell[matrix.first_row[number : number + 2]])]
        start = first - matrix.first_slot[number]
        block = cells.reshape(matrix.heights[number], -1)[:, start : start + self._sizes[stretch]]
        columns: list[list[int]] = block.T.tolist()
        return columns
