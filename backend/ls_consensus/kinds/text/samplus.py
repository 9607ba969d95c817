"""sam+: SAM's assembly, with fitted evidence in each slot."""

from collections.abc import Sequence

import numpy as np

from ls_consensus.kinds.text import sam
from ls_consensus.kinds.text.features import SlotFeatures
from ls_consensus.kinds.text.matrix import NO_WORD, TIE
from ls_consensus.kinds.text.network import SamPlusWeights, sigmoid
from ls_consensus.kinds.text.stretches import choose_stretches
from ls_consensus.stats.arrays import Bools, Floats, Ints, highest, sums

_TYPO_CREDIT = 0.8
_DECISIVE = 100.0
_SAM_BONUS, _LEFT_ALONE = 1.5, 0.5  # log-odds
_FEW_TASKS = 15  # at which a project is half way from small to large
_FITTED_WIDTH = 100  # slots in the longest clips that the networks saw
_WITHOUT_LIST = 0.75  # how familiar a text is whose language has no word list
_COMMON, _RARE = 4.0, 3.0  # Zipf frequencies
_LEAST_PROJECT = 300  # words of gold, under which too little is known to overrule any majority
_EMPTY_IN_ERROR = 0.3  # the chance that one person submits nothing though there is something
_CONTESTED_ERROR = 0.4  # at least, where as many people wrote something else altogether
_DIGITS = 6  # sums differ in their last bits with the size of the batch; results must not


def score_options(features: SlotFeatures, weights: SamPlusWeights) -> Floats:
    first = features.of_options(weights.vote(features.of_votes()))
    revised = features.revised(first, weights.option(first))
    scores = weights.revision(revised)
    if features.origins:
        assisted = weights.assisted(features.with_assistance(revised, scores))
        # Those who only left a draft alone are worth less than as many who typed the word.
        matrix = features.matrix
        unchecked = matrix.per_option(features.origins.left_alone) == matrix.slot_voters[matrix.option_slot]
        unchecked &= matrix.option_count > 1
        assisted = np.where(unchecked, np.minimum(assisted, scores - _LEFT_ALONE), assisted)
        scores = np.where(features.assisted[features.words.answer_set], assisted, scores)
    return credit_typos(features, scores)


def credit_typos(features: SlotFeatures, scores: Floats) -> Floats:
    """Most of what speaks for "beautifull" goes to "beautiful", if somebody wrote that."""
    typo, meant = features.words.typos()
    odds = np.exp(np.clip(scores, -30, 30))
    moved = _TYPO_CREDIT * odds[typo]
    odds[typo] -= moved
    return np.log(odds + sums(meant, moved, len(odds)), dtype=float)


def choose(features: SlotFeatures, scores: Floats, required: Sequence[int] = ()) -> tuple[Ints, Bools]:
    """Each slot's option, and whether only a tie rule chose it. `required` are a reviewer's options."""
    matrix = features.matrix
    scores = scores + _sam_bonus(features)
    scores += _DECISIVE * _standing(features, scores) * (1 + matrix.option_count)
    odds = np.exp(
        np.maximum(scores - highest(matrix.option_slot, scores, matrix.slots)[matrix.option_slot], -30)
    )
    return choose_stretches(matrix, matrix.shares(odds), required), matrix.choose(scores)[1]


def _sam_bonus(features: SlotFeatures) -> Floats:
    """Log-odds in favour of plain SAM's choice, as far as a text is unlike those that the networks saw.

    In a small project SAM's choice is favoured, and where it ties, a word before no word. In a long
    recording SAM also decides whether there is a word: the networks, fitted on read speech, would strike
    out the repetitions of talk. They still choose among equally supported words.
    """
    matrix, slot, own = features.matrix, features.matrix.option_slot, features.words.answer_set
    estimate, is_word = sam.infer(matrix), features.words.is_word
    score = np.where(estimate.maximal, estimate.score + 1e-6 * is_word, -1.0)
    best = score >= highest(slot, score, matrix.slots)[slot] - TIE
    like_chosen = estimate.maximal & (is_word == is_word[estimate.chosen[slot]])
    if features.origins:  # to leave a draft alone is no vote against a correction
        changes = matrix.per_option(features.origins.changed)
        most = highest(slot, changes, matrix.slots)[slot]
        best, like_chosen = (np.where(most > 0, changes == most, usual) for usual in (best, like_chosen))
    tasks = features.model.compared
    familiar = tasks / (tasks + _FEW_TASKS) * np.where(features.frequency.has_list, 1, _WITHOUT_LIST)[own]
    clip = np.minimum(1, _FITTED_WIDTH / np.maximum(matrix.widths, 1))[own]
    bonus: Floats = _SAM_BONUS * (clip * (1 - familiar) * best + 2 * (1 - clip) * like_chosen)
    return bonus


def _standing(features: SlotFeatures, scores: Floats) -> Bools:
    """The options that no score may overrule: odd spellings on which people agree."""
    matrix, words, slot = features.matrix, features.words, features.matrix.option_slot
    count, share, zipf = matrix.option_count, features.share, words.zipf
    majority = (2 * count > matrix.slot_voters[slot]) & (share > 0.5 + TIE)
    challenger = matrix.choose(scores)[0][slot]
    # Without a word list every Zipf frequency is 0, so every word counts as odd.
    odd = words.is_word & (zipf <= np.where(words.is_word[challenger], zipf[challenger], _COMMON))
    ahead = (count > count[challenger]) & (share > share[challenger] + TIE)
    stands: Bools = (majority & (odd | words.numeral)) | (ahead & odd & (zipf < _RARE))
    stands |= majority & (features.model.counts.total < _LEAST_PROJECT)
    if features.origins:
        # A witness may overrule people on an ordinary word, and a correction those who changed nothing.
        witnessed = matrix.per_slot(matrix.per_option(features.origins.by_model))[slot] > 0
        ordinary = (zipf >= _RARE) & ~words.numeral & (features.model.counts.total >= _LEAST_PROJECT)
        stands &= ~(witnessed & ordinary) & (matrix.per_option(features.origins.left_alone) == 0)
    return stands


def confidence(
    features: SlotFeatures, scores: Floats, gold: Ints, weights: SamPlusWeights, chosen: Sequence[int]
) -> tuple[Floats, Floats]:
    """The probability that the gold is right in each slot, and each answer set's expected error.

    `chosen` are the slots that a reviewer decided.
    """
    matrix = features.matrix
    right = gold_probability(features, scores, gold)
    right[list(chosen)] = 1
    of_sets = features.of_sets(gold, right)
    # The fitted sets have no silent recordings, so this much is assumed.
    nothing_here = np.minimum(1, _EMPTY_IN_ERROR**matrix.heights + of_sets["set_aside"])
    error: Floats = np.where(matrix.widths > 0, sigmoid(weights.task(of_sets)), nothing_here)
    error = np.maximum(error, _CONTESTED_ERROR * of_sets["contested"].astype(float))
    return np.round(right, _DIGITS), np.round(error, _DIGITS)


def gold_probability(features: SlotFeatures, scores: Floats, gold: Ints) -> Floats:
    matrix = features.matrix
    right = matrix.per_slot(features.probabilities(scores) * (matrix.option_word == gold[matrix.option_slot]))
    return np.where((matrix.slot_voters == 0) & (gold == NO_WORD), 1.0, right)
