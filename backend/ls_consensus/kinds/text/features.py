"""The inputs of the networks behind sam+, for all answer sets at once."""

from collections import Counter

import numpy as np

from ls_consensus.kinds.text import lexicon
from ls_consensus.kinds.text.alignment import WordAlignment
from ls_consensus.kinds.text.assistance import AssistedVotes, is_assisted
from ls_consensus.kinds.text.batch import Batch
from ls_consensus.kinds.text.frequency import frequency_of
from ls_consensus.kinds.text.matrix import NO_WORD
from ls_consensus.kinds.text.model import TextModel
from ls_consensus.kinds.text.network import Features, sigmoid
from ls_consensus.kinds.text.surface_forms import SurfaceForms
from ls_consensus.kinds.text.vote_features import DisputedVotes
from ls_consensus.kinds.text.word_features import WordFeatures
from ls_consensus.stats.arrays import Bools, Floats, Ints, highest, neighbours

FITTED_CROWD = 7  # the votes of a larger crowd are scaled down to this many


class SlotFeatures:
    """What is known of a batch's votes, options and answer sets, as named arrays."""

    def __init__(self, batch: Batch, model: TextModel, word_frequency: bool) -> None:
        answer_sets, alignments, matrix = batch
        self.batch, self.model, self.alignments, self.matrix = batch, model, alignments, matrix
        places = model.places(answer_sets)
        row_places = places[matrix.row_set]
        people = model.abilities.numbers(batch.annotators)
        self.ability = model.abilities.of(row_places, people)
        self._habits = model.habits_of(row_places, people)
        languages = [model.language] * len(alignments)
        if word_frequency and not model.counts.total:  # no project yet: each answer set has to show its own
            languages = [_language(alignment) for alignment in alignments]
        self.frequency = frequency_of(matrix, languages)
        self.forms = SurfaceForms(matrix, alignments)
        self.words = WordFeatures(matrix, model, places, self.frequency)
        self.share = matrix.shares(matrix.per_option(self.ability.weight[matrix.vote_row]))
        self.assisted = is_assisted(batch)  # of each answer set
        self.origins = AssistedVotes(batch) if self.assisted.any() else None
        self._sources = row_places, people
        self.votes = DisputedVotes(matrix, alignments, self.ability, self.share)

    def of_votes(self) -> Features:
        return self.votes.features(self.frequency, self._habits)

    def of_options(self, vote_scores: Floats) -> Features:
        """`vote_scores` are the log-odds that each disputed vote is right."""
        matrix, votes, slot = self.matrix, self.votes, self.matrix.option_slot
        trust = sigmoid(vote_scores)
        unanimous = matrix.slot_options[slot] == 1
        share = matrix.shares(votes.total(trust) + unanimous)
        scale = np.minimum(1, FITTED_CROWD / matrix.slot_voters[slot])
        strength = votes.total(-np.log(1.007 - trust)) * scale
        best = votes.best(trust)
        capitalised = self._supporters_mean(self.forms.capitalised()[matrix.vote_cell])
        return {
            "count": np.log(matrix.option_count * scale),
            "count_share": matrix.option_count / matrix.slot_voters[slot],
            "voters": np.log(matrix.slot_voters[slot]),
            "rivals": np.log(matrix.slot_options[slot]),
            "unanimous": unanimous,
            "share": share,
            "top_share": highest(slot, share, matrix.slots)[slot],
            "word_share": matrix.per_slot(share * self.words.is_word)[slot],
            "strength": strength,
            "slot_strength": matrix.per_slot(strength)[slot],
            "best_trust": best,
            "slot_best_trust": highest(slot, best, matrix.slots)[slot],
            "ablest": matrix.best_vote(-self.ability.relative[matrix.vote_row]),
            "ability_share": self.share,
            "supporters_error": self._supporters_mean(np.log(self.ability.error)[matrix.vote_row]),
            "supporters_closeness": self._supporters_mean(votes.closest[matrix.vote_row]),
            "supporters_misspell": self._supporters_mean(self._habits[0][matrix.vote_row]),
            "crowd_misspells": matrix.row_mean(self._habits[0])[self.words.answer_set],
            "capitalised": capitalised,
            "slot_capitalised": matrix.per_slot(share * capitalised)[slot],
            "crowd_error_here": votes.set_error[self.words.answer_set],
            "length": np.log1p(matrix.widths)[self.words.answer_set],
            **self.words.alone(share),
            **self.words.spelling(share),
        }

    def revised(self, features: Features, scores: Floats) -> Features:
        """The options' features, and what a first round of `scores` says of the slots around."""
        matrix, votes, slot = self.matrix, self.votes, self.matrix.option_slot
        probability = self.probabilities(scores)
        chosen = matrix.choose(scores)[0]
        # Disputed slots tell people apart; the others only say that the task is easy.
        record = (votes.rest_of_row(probability) + 0.5) / np.bincount(votes.row)[votes.row]
        left, right = (votes.around(probability, (step,), 0.9) + 0.02 for step in (-1, 1))
        is_word = self.words.is_word
        surplus = is_word - matrix.per_slot(probability * is_word)[slot]
        certainty = np.append(probability, 1.0)[chosen]
        sides = np.array(neighbours(matrix.slot_voters > 0, matrix.slot_set))
        return {
            **features,
            **self.words.in_context(chosen),
            "first_score": scores,
            "first_probability": probability,
            "best_record": votes.best(record),
            "mean_record": votes.total(record) / matrix.option_count,
            "best_beside": votes.best(left + right),
            "mean_beside": votes.total(left + right) / matrix.option_count,
            "share_given_left": matrix.shares(votes.total(left) + 1e-6),
            "share_given_right": matrix.shares(votes.total(right) + 1e-6),
            "surplus_around": votes.total(votes.around(surplus, (-2, -1, 1, 2), 0.0)) / matrix.option_count,
            "certainty_beside": np.append(certainty, 1.0)[sides].mean(axis=0)[slot],
            "set_certainty": (matrix.per_set(certainty) / np.maximum(matrix.widths, 1))[
                self.words.answer_set
            ],
        }

    def with_assistance(self, revised: Features, scores: Floats) -> Features:
        """The options' features and their `scores`, with what is known of models and drafts."""
        assert self.origins
        elsewhere = self.model.assistance.elsewhere(*self._sources)
        return {**revised, **self.origins.features(elsewhere, self.ability.weight, scores)}

    def probabilities(self, scores: Floats) -> Floats:
        """A softmax in each slot, beside a score of 0 for "everybody is wrong"."""
        odds = np.exp(np.clip(scores, -30, 30))
        return odds / (1 + self.matrix.per_slot(odds))[self.matrix.option_slot]

    def of_sets(self, gold: Ints, right: Floats) -> Features:
        """`right` is the probability of the gold's value in each slot."""
        matrix, alignments = self.matrix, self.alignments
        words = np.maximum(matrix.per_set(gold != NO_WORD), 1)
        doubt = np.minimum(1, matrix.per_set(1 - right) / words)
        return {
            "doubt": np.log((doubt + 0.003) / (1.1 - doubt)),
            "people": np.log(matrix.heights),
            "set_aside": np.array(
                [
                    len(alignment.aside) / (len(alignment.aside) + len(alignment.rows))
                    for alignment in alignments
                ]
            ),
            "contested": np.array([alignment.contested for alignment in alignments]),
        }

    def _supporters_mean(self, of_votes: Floats | Bools) -> Floats:
        return self.matrix.per_option(of_votes) / self.matrix.option_count


def _language(alignment: WordAlignment) -> str | None:
    return lexicon.recognise(Counter(word for text in alignment.transcripts for word in text.words))
