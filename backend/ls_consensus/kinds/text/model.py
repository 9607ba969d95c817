"""What a project teaches: each annotator's ability and habits, its own words, and its language.

An answer set is always judged by what the *other* answer sets taught, so that nobody vouches for themselves.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from ls_consensus.align.words import GAP, UNREAD
from ls_consensus.kinds.text import lexicon
from ls_consensus.kinds.text.abilities import PRIOR_ANSWERS, Abilities, Ability, learn_abilities
from ls_consensus.kinds.text.annotator_features import HABITS, departures
from ls_consensus.kinds.text.assistance import learn_assistance
from ls_consensus.kinds.text.batch import AnswerSets, Batch
from ls_consensus.kinds.text.free_text import is_free_text_project
from ls_consensus.kinds.text.frequency import frequency_of
from ls_consensus.kinds.text.transcript import Transcript
from ls_consensus.kinds.text.word_counts import ProvisionalGold, WordCounts
from ls_consensus.slots import AnswerSet
from ls_consensus.stats.arrays import Floats, Ints, numbered, starts
from ls_consensus.stats.leave_one_out import Entries, LeaveOneOutSums
from ls_consensus.stats.shrinkage import shrink


@dataclass(frozen=True)
class TextModel:
    """Counts of annotators' errors and of the provisional gold's words, by answer set."""

    answer_sets: dict[Hashable, int]
    compared: int  # how many of them have several answers
    abilities: Abilities
    habits: LeaveOneOutSums  # by person: answers, and each of HABITS
    assistance: LeaveOneOutSums  # by source: how a model compares with people, or a person edits drafts
    counts: WordCounts
    language: str | None
    free_text: bool | None  # None if the project is too small to tell

    def places(self, answer_sets: AnswerSets) -> Ints:
        return np.array([self.answer_sets.get(one.key, -1) for one in answer_sets], dtype=np.intp)

    def ability_in(self, answer_set: AnswerSet[Transcript]) -> Ability:
        """Of each of its sources, in order."""
        people = self.abilities.numbers(list(answer_set.answers))
        return self.abilities.of(self.places([answer_set]).repeat(len(people)), people)

    def habits_of(self, answer_set: Ints, person: Ints) -> list[Floats]:
        answers, *totals = self.habits.elsewhere(answer_set, person)
        return [shrink(total, answers, 0.0, PRIOR_ANSWERS) for total in totals]


def learn(batches: Sequence[Batch], word_frequency: bool) -> TextModel:
    bounds = starts(np.array([len(batch.answer_sets) for batch in batches], dtype=np.intp))
    places = [np.arange(start, end) for start, end in pairwise(bounds)]
    abilities = learn_abilities(batches, places)
    known = numbered(chain.from_iterable(batch.matrix.vocabulary for batch in batches), (GAP, UNREAD))[0]
    vocabulary = {word: number for number, word in enumerate(known)}
    golds = [_vote(*both, abilities, vocabulary) for both in zip(batches, places, strict=True)]
    counts = WordCounts(vocabulary, golds)
    language = lexicon.recognise(counts.used) if word_frequency and counts.total else None
    people = [abilities.numbers(batch.annotators) for batch in batches]
    habits = [_habits(*both, language) for both in zip(golds, people, strict=True)]
    answer_sets = [answer_set for batch in batches for answer_set in batch.answer_sets]
    compared = [one.answers.values() for one in answer_sets if len(one.answers) > 1]
    return TextModel(
        {answer_set.key: place for place, answer_set in enumerate(answer_sets)},
        len(compared),
        abilities,
        LeaveOneOutSums.of(habits, 1 + len(HABITS)),
        learn_assistance(batches, places, people),
        counts,
        language,
        is_free_text_project(compared),
    )


def _vote(batch: Batch, places: Ints, abilities: Abilities, vocabulary: dict[str, int]) -> ProvisionalGold:
    matrix = batch.matrix
    weight = abilities.of(places[matrix.row_set], abilities.numbers(batch.annotators)).weight
    share = matrix.shares(matrix.per_option(weight[matrix.vote_row]))
    numbers = np.fromiter(map(vocabulary.__getitem__, matrix.vocabulary), np.intp)
    gold = numbers[matrix.words_of(matrix.choose(share)[0])]
    matrix.shed()
    return ProvisionalGold(matrix, places, numbers[matrix.option_word], share, gold)


def _habits(gold: ProvisionalGold, people: Ints, language: str | None) -> Entries:
    matrix = gold.matrix
    cast = np.bincount(matrix.vote_row, minlength=matrix.rows) + 2
    shown = departures(matrix, gold.share, frequency_of(matrix, [language] * matrix.sets))
    rates = [matrix.per_row(of_options[matrix.vote_option]) / cast for of_options in shown]
    matrix.shed()
    return gold.places[matrix.row_set], people, np.ones(matrix.rows), *rates
