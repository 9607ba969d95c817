"""sam+: SAM's assembly, with fitted evidence in each slot."""

import numpy as np

from ls_consensus.kinds.text.evidence import Evidence
from ls_consensus.kinds.text.matrix import NO_WORD, TIE, Bools, Ints
from ls_consensus.kinds.text.network import Weights, sigmoid
from ls_consensus.stats.bootstrap import Floats

_DIGITS = 6  # sums differ in their last bits with the size of the batch; verdicts must not


def score_options(evidence: Evidence, weights: Weights) -> Floats:
    features = evidence.of_options(weights.vote(evidence.of_votes()))
    return weights.revision(evidence.revised(features, weights.option(features)))


def choose(evidence: Evidence, scores: Floats) -> tuple[Ints, Bools]:
    """The best-scored options, except that nothing overrules a word that a majority agrees on."""
    matrix = evidence.matrix
    agreed = (2 * matrix.option_count > matrix.slot_voters[matrix.option_slot]) & (evidence.share > 0.5 + TIE)
    return matrix.choose(np.where(agreed & (matrix.option_word != NO_WORD), np.inf, scores))


def confidence(evidence: Evidence, scores: Floats, gold: Ints, weights: Weights) -> tuple[Floats, Floats]:
    """The probability that the gold is right in each slot, and each sheet's expected error."""
    right = gold_probability(evidence, scores, gold)
    error = sigmoid(weights.task(evidence.of_sheets(gold, right)))
    return np.round(right, _DIGITS), np.round(error, _DIGITS)


def gold_probability(evidence: Evidence, scores: Floats, gold: Ints) -> Floats:
    matrix = evidence.matrix
    right = matrix.per_slot(evidence.probabilities(scores) * (matrix.option_word == gold[matrix.option_slot]))
    return np.where((matrix.slot_voters == 0) & (gold == NO_WORD), 1.0, right)
