"""The ways in which a transcript departs from the others: ability is more than one number."""

import numpy as np

from ls_consensus.kinds.text.frequency import Frequency
from ls_consensus.kinds.text.matrix import NO_WORD, WordMatrix
from ls_consensus.stats.arrays import Floats

HABITS = ("misspells", "omits", "adds", "writes_common_words", "errs_in_company")
TYPO_ZIPF = 2.5  # word lists hold common typos too, up to about this frequency


def departures(matrix: WordMatrix, share: Floats, frequency: Frequency) -> list[Floats]:
    """How much a vote for each option shows each of HABITS, given the options' shares of the vote."""
    slot, is_word = matrix.option_slot, matrix.option_word != NO_WORD
    word_share = matrix.per_slot(share * is_word)[slot]
    usual_zipf = matrix.per_slot(share * frequency.zipf)[slot] / np.maximum(word_share, 1e-9)
    return [
        (frequency.unlisted | ((frequency.zipf > 0) & (frequency.zipf < TYPO_ZIPF))) * (1 - share),
        word_share * ~is_word,
        (1 - word_share) * is_word,
        (frequency.zipf - usual_zipf) * (is_word & ~frequency.unlisted),
        (1 - share) * (is_word & (matrix.option_count > 1)),
    ]
