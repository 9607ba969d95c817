"""A project's own words: how often each is written, beside which others, and in place of which."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ls_consensus.align.words import GAP
from ls_consensus.kinds.text.matrix import MARKER, NO_WORD, WordMatrix
from ls_consensus.stats.arrays import Floats, Ints, neighbours, numbered
from ls_consensus.stats.leave_one_out import Entries, LeaveOneOutSums

_OWN_CLASS_COUNT, _OWN_CLASS_SHARE = 5, 1 / 3000
_WORD_BITS = 21  # a pair of words must fit the 42 bits of a key
_ENDING = 2  # letters


class ProvisionalGold(NamedTuple):
    """A batch's gold by a vote weighed by ability. Words have their numbers in the project's vocabulary."""

    matrix: WordMatrix
    places: Ints  # of each answer set in the project
    words: Ints  # of each option
    share: Floats  # of each option, in its slot's vote
    gold: Ints  # in each slot


class WordCounts:
    """Counts over the provisional gold, each of which can be taken without one answer set.

    Pairs of words are too sparse to show grammar, so pairs of classes are counted too. A common word is
    a class of its own, and the others are classed by their last letters.
    """

    def __init__(self, vocabulary: dict[str, int], batches: Sequence[ProvisionalGold]) -> None:
        self.vocabulary = vocabulary
        known = list(vocabulary)
        self.used = Counter(
            known[word] for part in batches for word in part.gold[part.gold > MARKER].tolist()
        )
        self.total = self.used.total()
        least = max(_OWN_CLASS_COUNT, _OWN_CLASS_SHARE * self.total)
        self._common = {GAP, *(word for word, count in self.used.items() if count >= least)}
        classes, class_of = numbered(map(self._class, known))
        self._classes = {name: number for number, name in enumerate(classes)}

        words: list[Entries] = []
        mistakes: list[Entries] = []
        for matrix, places, word, share, gold in batches:
            place, right = places[matrix.slot_set[matrix.option_slot]], gold[matrix.option_slot]
            words.append((place, word, share, word == right, share**2))
            mistakes.append(tuple(part[word != right] for part in (place, _pair(right, word), share)))
        pairs = [_neighbouring(batch) for batch in batches]
        # By word: its share of the votes, times in the gold, and that share squared.
        self.words = LeaveOneOutSums.of(words, 3)
        self._mistakes = LeaveOneOutSums.of(mistakes, 1)
        self._pairs = _counts([(place, _pair(one, other)) for place, one, other in pairs])
        self._class_pairs = _counts(
            [(place, _pair(class_of[one], class_of[other])) for place, one, other in pairs]
        )
        self._class_counts = _counts([(place, class_of[other]) for place, _, other in pairs])

    def numbers(self, words: Sequence[str]) -> Ints:
        """-1 for a word that the project does not have."""
        return np.array([self.vocabulary.get(word, -1) for word in words], dtype=np.intp)

    def classes(self, words: Sequence[str]) -> Ints:
        return np.array([self._classes.get(self._class(word), -1) for word in words], dtype=np.intp)

    def together(self, place: Ints, first: Ints, second: Ints) -> Floats:
        """How often one word follows another. The start and the end of a text count as NO_WORD."""
        return self._pairs.elsewhere(place, _pair(first, second))[0]

    def mistaken(self, place: Ints, right: Ints, written: Ints) -> Floats:
        """How much of the vote one word took where the gold has another."""
        return self._mistakes.elsewhere(place, _pair(right, written))[0]

    def class_lift(self, place: Ints, first: Ints, second: Ints) -> Floats:
        """The log of how much more often than by chance one class follows another."""
        (together,) = self._class_pairs.elsewhere(place, _pair(first, second))
        (one,), (other,) = (self._class_counts.elsewhere(place, side) for side in (first, second))
        return np.log((together + 0.5) / (one * other / (self.total + 1) + 0.5))

    def _class(self, word: str) -> str:
        return word if word in self._common else " " + word[-_ENDING:]


def _pair(first: Ints, second: Ints) -> Ints:
    return np.where((first < 0) | (second < 0), -1, (first << _WORD_BITS) + second)


def _counts(parts: Sequence[tuple[Ints, Ints]]) -> LeaveOneOutSums:
    return LeaveOneOutSums.of([(place, key, np.ones(len(key))) for place, key in parts], 1)


def _neighbouring(batch: ProvisionalGold) -> tuple[Ints, Ints, Ints]:
    """Each pair of words in the gold: its answer set's place, the first word and the second."""
    gold, slot_set = batch.gold, batch.matrix.slot_set
    filled = gold > MARKER
    before, after = (np.append(gold, NO_WORD)[side[filled]] for side in neighbours(filled, slot_set))
    place, word, ends = batch.places[slot_set[filled]], gold[filled], after == NO_WORD
    return np.append(place, place[ends]), np.append(before, word[ends]), np.append(word, after[ends])
