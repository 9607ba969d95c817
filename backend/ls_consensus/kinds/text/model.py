"""What a project teaches: each annotator's ability and habits, its own words, and its language.

An answer set is always judged by what the *other* answer sets taught, so that nobody vouches for themselves.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from ls_consensus.align.words import GAP, UNREAD
from ls_consensus.kinds.text import lexicon
from ls_consensus.kinds.text.abilities import PRIOR_ANSWERS, Abilities, learn_abilities
from ls_consensus.kinds.text.annotator_features import HABITS, departures
from ls_consensus.kinds.text.batch import AnswerSets, Batch
from ls_consensus.kinds.text.frequency import frequency_of
from ls_consensus.kinds.text.matrix import MARKER, NO_WORD, WordMatrix
from ls_consensus.stats.arrays import Floats, Ints, neighbours, numbered, starts
from ls_consensus.stats.leave_one_out import Entries, LeaveOneOutSums
from ls_consensus.stats.shrinkage import shrink


@dataclass(frozen=True)
class TextModel:
    """Counts of annotators' errors and of the provisional gold's words, by answer set."""

    answer_sets: dict[Hashable, int]
    abilities: Abilities
    habits: LeaveOneOutSums  # by person: answer sets, and each of HABITS
    vocabulary: dict[str, int]
    words: LeaveOneOutSums  # by word: its share of the votes, times in the gold, and that share squared
    word_pairs: LeaveOneOutSums  # in the gold; the start and end of a text count as NO_WORD
    gold_words: int
    language: str | None

    def places(self, answer_sets: AnswerSets) -> Ints:
        return np.array(
            [self.answer_sets.get(answer_set.key, -1) for answer_set in answer_sets], dtype=np.intp
        )

    def habits_of(self, answer_set: Ints, person: Ints) -> list[Floats]:
        answer_sets, *totals = self.habits.elsewhere(answer_set, person)
        return [shrink(total, answer_sets, 0.0, PRIOR_ANSWERS) for total in totals]

    def pair(self, first: Ints, second: Ints) -> Ints:
        return np.where((first < 0) | (second < 0), -1, first * len(self.vocabulary) + second)


def learn(batches: Sequence[Batch], word_frequency: bool) -> TextModel:
    bounds = starts(np.array([len(batch.answer_sets) for batch in batches], dtype=np.intp))
    places = [np.arange(start, end) for start, end in pairwise(bounds)]
    abilities = learn_abilities(batches, places)
    known = numbered(chain.from_iterable(batch.matrix.vocabulary for batch in batches), (GAP, UNREAD))[0]
    vocabulary = {word: number for number, word in enumerate(known)}

    votes = [_ProvisionalGold(*both, abilities, vocabulary) for both in zip(batches, places, strict=True)]
    used = Counter(known[word] for vote in votes for word in vote.gold[vote.gold > MARKER].tolist())
    language = lexicon.recognise(used) if word_frequency and used else None
    answer_sets = (answer_set for batch in batches for answer_set in batch.answer_sets)
    return TextModel(
        {answer_set.key: place for place, answer_set in enumerate(answer_sets)},
        abilities,
        LeaveOneOutSums.of([vote.habits(language) for vote in votes], 1 + len(HABITS)),
        vocabulary,
        LeaveOneOutSums.of([vote.words() for vote in votes], 3),
        LeaveOneOutSums.of([vote.word_pairs(len(known)) for vote in votes], 1),
        used.total(),
        language,
    )


class _ProvisionalGold:
    """A batch's provisional gold, by a vote weighed by ability. Words have the project's numbers."""

    def __init__(self, batch: Batch, places: Ints, abilities: Abilities, vocabulary: dict[str, int]) -> None:
        matrix: WordMatrix = batch.matrix
        self._matrix, self._places = matrix, places
        self._people = abilities.numbers(batch.annotators)
        weight = abilities.of(places[matrix.row_set], self._people).weight
        self._share = matrix.shares(matrix.per_option(weight[matrix.vote_row]))
        self._numbers = np.fromiter(map(vocabulary.__getitem__, matrix.vocabulary), np.intp)
        self.gold = self._numbers[matrix.words_of(matrix.choose(self._share)[0])]
        matrix.shed()

    def habits(self, language: str | None) -> Entries:
        matrix = self._matrix
        cast = np.bincount(matrix.vote_row, minlength=matrix.rows) + 2
        shown = departures(matrix, self._share, frequency_of(matrix, [language] * matrix.sets))
        rates = [matrix.per_row(of_options[matrix.vote_option]) / cast for of_options in shown]
        matrix.shed()
        return self._places[matrix.row_set], self._people, np.ones(matrix.rows), *rates

    def words(self) -> Entries:
        slot, word = self._matrix.option_slot, self._numbers[self._matrix.option_word]
        answer_set = self._places[self._matrix.slot_set[slot]]
        return answer_set, word, self._share, word == self.gold[slot], self._share**2

    def word_pairs(self, size: int) -> Entries:
        gold, filled = self.gold, self.gold > MARKER
        sides = neighbours(filled, self._matrix.slot_set)
        before, after = (np.append(gold, NO_WORD)[side[filled]] for side in sides)
        answer_set, ends = self._places[self._matrix.slot_set[filled]], after == NO_WORD
        pairs = np.concatenate([before * size + gold[filled], gold[filled][ends] * size + NO_WORD])
        return np.concatenate([answer_set, answer_set[ends]]), pairs, np.ones(len(pairs))
