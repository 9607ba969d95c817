"""What speaks for a word apart from its votes: its spelling, its frequency and its neighbours."""

from functools import cached_property

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from ls_consensus.kinds.text.annotator_features import TYPO_ZIPF
from ls_consensus.kinds.text.frequency import Frequency
from ls_consensus.kinds.text.matrix import MARKER, NO_WORD, WordMatrix, first_best
from ls_consensus.kinds.text.model import TextModel
from ls_consensus.kinds.text.network import Features
from ls_consensus.stats.arrays import Floats, Ints, highest, neighbours, starts, sums

_SLIP = 0.65  # the likeness of two words that one slip of the pen or the finger may part
_PLAIN_SLIP, _MEANT_ZIPF = 0.85, 4.0
_MOST_RIVALS = 16  # each option is compared with this many others, so that a crowd stays cheap


class WordFeatures:
    """The features of the words that were voted for. Arrays run over a matrix's options."""

    def __init__(self, matrix: WordMatrix, model: TextModel, places: Ints, frequency: Frequency) -> None:
        self.matrix, self.model = matrix, model
        self.answer_set = matrix.slot_set[matrix.option_slot]
        self.place = places[self.answer_set]
        self.is_word = matrix.option_word != NO_WORD
        vocabulary = matrix.vocabulary
        self.known = model.counts.numbers(vocabulary)
        self.letters = np.fromiter(map(len, vocabulary), np.intp)[matrix.option_word]
        self.split = np.array([" " in word for word in vocabulary])[matrix.option_word]
        self.apostrophe = np.array(["'" in word for word in vocabulary])[matrix.option_word]
        self.has_list, self.zipf, self.unlisted, self.numeral = frequency
        numerals = matrix.per_slot(self.numeral * matrix.option_count)
        words = matrix.per_slot(self.is_word * matrix.option_count)
        self.mostly_numerals = (2 * numerals > words)[matrix.option_slot]
        self.written_elsewhere, self.gold_elsewhere, self.agreed_elsewhere = (
            count * self.is_word
            for count in model.counts.words.elsewhere(self.place, self.known[matrix.option_word])
        )

    def spelling(self, share: Floats) -> Features:
        """How the other words in its slot, with these shares of the vote, bear on each option."""
        matrix = self.matrix
        one, other, alike = self._likeness
        near = alike**4
        rarer = self.zipf[one] - self.zipf[other]
        slip = alike >= _SLIP
        return {
            "typo_of_rival": highest(one, -rarer * slip, matrix.options, 0),
            "rival_is_typo": highest(one, rarer * slip, matrix.options, 0),
            "alike": sums(one, alike * share[other], matrix.options),
            "near": sums(one, near * share[other], matrix.options),
            "nearest": highest(one, alike, matrix.options, 0),
            "near_misspellings": sums(one, near * share[other] * self.unlisted[other], matrix.options),
            "commoner_than_near": sums(one, near * share[other] * rarer, matrix.options),
            "longer_than_near": sums(
                one, near * np.sign(self.letters[one] - self.letters[other]), matrix.options
            ),
        }

    def alone(self, share: Floats) -> Features:
        matrix = self.matrix
        # The same word in another slot of the answer set: a name that recurs, or a word out of place.
        _, twin = np.unique(
            self.answer_set * len(matrix.vocabulary) + matrix.option_word, return_inverse=True
        )
        return {
            "is_word": self.is_word,
            "letters": np.log1p(self.letters),
            "minority_numeral": self.numeral & ~self.mostly_numerals,
            "split": self.split,
            "apostrophe": self.apostrophe,
            "has_list": self.has_list[self.answer_set],
            "zipf": self.zipf,
            "unlisted": self.unlisted,
            "slot_zipf": matrix.per_slot(share * self.zipf)[matrix.option_slot],
            "slot_unlisted": matrix.per_slot(share * self.unlisted)[matrix.option_slot],
            "slot_letters": matrix.per_slot(share * np.log1p(self.letters))[matrix.option_slot],
            "written_elsewhere": np.log1p(3 * self.written_elsewhere),
            "gold_elsewhere": np.log1p(self.gold_elsewhere),
            "undisputed_elsewhere": (self.agreed_elsewhere + 1.5) / (self.written_elsewhere + 2),
            "project_size": np.full(matrix.options, np.log1p(self.model.counts.total / 100)),
            "in_other_slots": np.minimum(1, np.bincount(twin, share)[twin] - share) * self.is_word,
        }

    def in_context(self, chosen: Ints) -> Features:
        """How each option fits between the words that are chosen on either side of its slot."""
        matrix, model = self.matrix, self.model
        gold = np.append(matrix.option_word, NO_WORD)[chosen]
        sides = neighbours(gold > MARKER, matrix.slot_set)
        left_option, right_option = (np.append(chosen, -1)[side][matrix.option_slot] for side in sides)
        word = matrix.option_word
        left, right = np.append(word, NO_WORD)[left_option], np.append(word, NO_WORD)[right_option]
        # "No word" makes its two neighbours a pair.
        second = np.where(self.is_word, word, right)
        project, known, place = model.counts, self.known, self.place
        before, after = (
            project.together(place, known[one], known[other])
            for one, other in ((left, second), (word, right))
        )
        classes = project.classes(matrix.vocabulary)
        class_before = project.class_lift(place, classes[left], classes[second])
        class_after = project.class_lift(place, classes[word], classes[right]) * self.is_word
        fit, leader = class_before + class_after, known[gold[matrix.option_slot]]
        counts = np.append(self.gold_elsewhere, len(model.answer_sets))
        own = np.where(self.is_word, self.gold_elsewhere, counts[right_option])
        total = model.counts.total + 1
        return {
            "class_before": class_before,
            "class_after": class_after,
            "class_lead": fit
            - (matrix.per_slot(fit) / np.maximum(matrix.slot_options, 1))[matrix.option_slot],
            "mistaken_for_leader": np.log1p(3 * project.mistaken(place, leader, known[word])),
            "leader_mistaken_for": np.log1p(3 * project.mistaken(place, known[word], leader)),
            "pair_before": np.log1p(before),
            "pair_after": np.log1p(after) * self.is_word,
            "lift_before": np.log((before + 0.3) / (counts[left_option] * own / total + 0.3)),
            "lift_after": np.log((after + 0.3) / (counts[right_option] * own / total + 0.3)) * self.is_word,
            "repeats_neighbour": self.is_word & ((word == left) | (word == right)),
            "opens": left_option < 0,
            "closes": right_option < 0,
        }

    def typos(self) -> tuple[Ints, Ints]:
        """The options that are one person's slip in a common word, and that word's option."""
        one, other, alike = self._likeness
        stray = (self.matrix.option_count == 1) & (self.zipf < TYPO_ZIPF) & (self.gold_elsewhere == 0)
        pairs = np.flatnonzero(
            stray[one] & (self.zipf[other] >= _MEANT_ZIPF) & (alike >= _PLAIN_SLIP) & ~self.numeral[other]
        )
        closest = first_best(one[pairs], alike[pairs], self.matrix.options)[0]
        pairs = pairs[closest[closest >= 0]]
        return one[pairs], other[pairs]

    @cached_property
    def _likeness(self) -> tuple[Ints, Ints, Floats]:
        """Each pair of words that share a slot, both ways round, and how alike they are spelt."""
        one, other = self._rivals()
        words = np.array(self.matrix.vocabulary, dtype=object)[self.matrix.option_word]
        alike = np.zeros(0)
        if len(one):
            alike = cpdist(words[one], words[other], scorer=Indel.normalized_similarity, dtype=np.float64)
        return np.concatenate([one, other]), np.concatenate([other, one]), np.tile(alike, 2)

    def _rivals(self) -> tuple[Ints, Ints]:
        """Each pair of words that share a slot, once."""
        words = np.flatnonzero(self.is_word)
        slot = self.matrix.option_slot[words]
        later = np.cumsum(np.bincount(slot, minlength=1))[slot] - np.arange(len(words)) - 1
        later = np.minimum(later, _MOST_RIVALS)
        one = np.repeat(np.arange(len(words)), later)
        return words[one], words[one + 1 + np.arange(len(one)) - starts(later)[one]]
