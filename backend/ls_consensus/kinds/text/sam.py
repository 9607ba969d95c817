"""The Smart Assembly Model.

Fang, Sun, Li, Zhang and Huai, "Effective Result Inference for Context-Sensitive Tasks in
Crowdsourcing", DASFAA 2016.

Where the paper is silent: a slot whose top values are tied stays out of the training set, and
with an empty training set everybody's accuracy is 1.
"""

from typing import NamedTuple

import numpy as np

from ls_consensus.kinds.text.matrix import NO_WORD, WordMatrix
from ls_consensus.stats.arrays import Bools, Floats, Ints, highest


class SamEstimate(NamedTuple):
    """The paper's quantities for every answer set of a matrix."""

    support: Floats  # of each option: the share of all annotators who gave it
    maximal: Bools  # the options of which maximal candidates are made
    training: Bools  # the options in the training set
    accuracy: Floats  # of each row
    score: Floats  # of each option
    chosen: Ints  # in each slot
    tied: Bools


def infer(matrix: WordMatrix) -> SamEstimate:
    """A candidate's score is a sum over slots, so the best one is found slot by slot."""
    count, slot = matrix.option_count, matrix.option_slot
    support = count / matrix.heights[matrix.slot_set[slot]]
    maximal = count == highest(slot, count.astype(float), matrix.slots)[slot]
    training = maximal & (matrix.per_slot(maximal)[slot] == 1) & (count > 1) & (matrix.option_word != NO_WORD)
    size = matrix.per_set(matrix.per_slot(training))[matrix.row_set]
    accuracy = np.where(size > 0, matrix.per_row(training[matrix.vote_option]) / np.maximum(size, 1), 1.0)
    score = support * matrix.best_vote(accuracy[matrix.vote_row])
    return SamEstimate(
        support, maximal, training, accuracy, score, *matrix.choose(np.where(maximal, score, -1.0))
    )
