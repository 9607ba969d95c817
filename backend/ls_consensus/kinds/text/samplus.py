"""sam+: SAM's assembly, with fitted evidence in each slot."""

import numpy as np

from ls_consensus.kinds.text.features import SlotFeatures
from ls_consensus.kinds.text.matrix import NO_WORD, TIE
from ls_consensus.kinds.text.network import SamPlusWeights, sigmoid
from ls_consensus.stats.arrays import Bools, Floats, Ints, sums

_TYPO_CREDIT = 0.8
_DECISIVE = 100.0
_COMMON, _RARE = 4.0, 3.0  # Zipf frequencies
_LEAST_PROJECT = 300  # words of gold, under which too little is known to overrule any majority
_EMPTY_IN_ERROR = 0.3  # the chance that one person submits nothing though there is something
_CONTESTED_ERROR = 0.4  # at least, where as many people wrote something else altogether
_DIGITS = 6  # sums differ in their last bits with the size of the batch; results must not


def score_options(evidence: SlotFeatures, weights: SamPlusWeights) -> Floats:
    features = evidence.of_options(weights.vote(evidence.of_votes()))
    return credit_typos(evidence, weights.revision(evidence.revised(features, weights.option(features))))


def credit_typos(evidence: SlotFeatures, scores: Floats) -> Floats:
    """Most of what speaks for "beautifull" goes to "beautiful", if somebody wrote that."""
    typo, meant = evidence.words.typos()
    odds = np.exp(np.clip(scores, -30, 30))
    moved = _TYPO_CREDIT * odds[typo]
    odds[typo] -= moved
    return np.log(odds + sums(meant, moved, len(odds)), dtype=float)


def choose(evidence: SlotFeatures, scores: Floats) -> tuple[Ints, Bools]:
    """The best-scored options, except that an agreed odd spelling is never overruled."""
    matrix, words, slot = evidence.matrix, evidence.words, evidence.matrix.option_slot
    count, share, zipf = matrix.option_count, evidence.share, words.zipf
    majority = (2 * count > matrix.slot_voters[slot]) & (share > 0.5 + TIE)
    challenger = matrix.choose(scores)[0][slot]
    # Without a word list every Zipf frequency is 0, so every word counts as odd.
    odd = words.is_word & (zipf <= np.where(words.is_word[challenger], zipf[challenger], _COMMON))
    ahead = (count > count[challenger]) & (share > share[challenger] + TIE)
    stands = (majority & (odd | words.numeral)) | (ahead & odd & (zipf < _RARE))
    if words.model.gold_words < _LEAST_PROJECT:
        stands |= majority
    return matrix.choose(scores + _DECISIVE * stands * (1 + count))


def confidence(
    evidence: SlotFeatures, scores: Floats, gold: Ints, weights: SamPlusWeights
) -> tuple[Floats, Floats]:
    """The probability that the gold is right in each slot, and each answer set's expected error."""
    matrix = evidence.matrix
    right = gold_probability(evidence, scores, gold)
    features = evidence.of_sets(gold, right)
    # The fitted sets have no silent recordings, so this much is assumed.
    nothing_here = np.minimum(1, _EMPTY_IN_ERROR**matrix.heights + features["set_aside"])
    error: Floats = np.where(matrix.widths > 0, sigmoid(weights.task(features)), nothing_here)
    error = np.maximum(error, _CONTESTED_ERROR * features["contested"].astype(float))
    return np.round(right, _DIGITS), np.round(error, _DIGITS)


def gold_probability(evidence: SlotFeatures, scores: Floats, gold: Ints) -> Floats:
    matrix = evidence.matrix
    right = matrix.per_slot(evidence.probabilities(scores) * (matrix.option_word == gold[matrix.option_slot]))
    return np.where((matrix.slot_voters == 0) & (gold == NO_WORD), 1.0, right)
