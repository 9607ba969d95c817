"""Each answer against the vote of everybody else, read off the alignment that already exists."""

from typing import NamedTuple

import numpy as np

from ls_consensus.kinds.text.matrix import NO_WORD, TIE, WordMatrix, first_best
from ls_consensus.stats.arrays import Floats, sums


class LeaveOneOutErrors(NamedTuple):
    """Counts for each row."""

    errors: Floats  # where the others are tied, half an error
    words: Floats  # in the others' gold, where this row voted or skipped a passage
    unread: Floats  # words of the gold that it could not make out


def leave_one_out_errors(matrix: WordMatrix, row_weight: Floats) -> LeaveOneOutErrors:
    own_weight = row_weight[matrix.vote_row]
    weight = matrix.per_option(own_weight)
    best = matrix.choose(weight)[0]
    rest = np.where(np.arange(matrix.options) == best[matrix.option_slot], 0.0, weight)
    second = first_best(matrix.option_slot, rest, matrix.slots)[0]

    slot = matrix.vote_slot
    leads = matrix.vote_option == best[slot]
    rival = np.where(leads, second[slot], best[slot])
    margin = weight[matrix.vote_option] - own_weight - np.where(leads, rest[rival], weight[rival])
    wrong = np.where(np.abs(margin) < TIE, 0.5, margin < 0)
    is_word = matrix.option_word != NO_WORD
    words = wrong * is_word[rival] + (1 - wrong) * is_word[matrix.vote_option]
    compared = matrix.slot_voters[slot] > 1

    in_gold = np.append(is_word, False)[best]
    abstained = ~matrix.cell_skipped
    abstained[matrix.vote_cell] = False
    unread, skipped = (
        sums(matrix.cell_row[cells], in_gold[matrix.cell_slot[cells]], matrix.rows)
        for cells in (abstained, matrix.cell_skipped)
    )
    errors = matrix.per_row(wrong * compared) + skipped
    return LeaveOneOutErrors(errors, matrix.per_row(words * compared) + skipped, unread)
