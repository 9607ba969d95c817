"""Words that people wrote in different places, which an alignment shows as two unrelated disputes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ls_consensus.kinds.text.matrix import MARKER, WordMatrix
from ls_consensus.stats.arrays import Ints

_LEAST_REACH = 8  # slots
_BITS = 62


class MovedWord(NamedTuple):
    """One word in several slots, of which nobody wrote more than one."""

    options: list[int]
    slots: list[int]
    by_most: bool  # most people wrote it somewhere
    by_all: bool


def reach(words: Sequence[str]) -> int:
    """The distance in slots within which the same words are taken to have moved, not to recur by chance."""
    return max(_LEAST_REACH, len("".join(words).encode(errors="replace")) ** 2)


def find_moved_words(matrix: WordMatrix, stretch: Ints) -> list[MovedWord]:
    """`stretch` numbers each slot's stretch. Words that moved between the same two count as one phrase."""
    slot, word = matrix.option_slot, matrix.option_word
    rows = np.zeros(matrix.options, dtype=np.int64)  # a bit for each supporter
    own_row = matrix.vote_row - matrix.first_row[matrix.row_set[matrix.vote_row]]
    np.bitwise_or.at(rows, matrix.vote_option, 1 << own_row % _BITS)
    key = matrix.slot_set[slot] * len(matrix.vocabulary) + word
    options = np.flatnonzero((matrix.slot_options[slot] > 1) & (word > MARKER))
    options = options[np.argsort(key[options], kind="stable")]
    one, other = options[:-1], options[1:]
    apart = (key[one] == key[other]) & (rows[one] & rows[other] == 0)
    pairs = np.column_stack([one, other, slot[other] - slot[one], stretch[slot[one]], stretch[slot[other]]])

    phrases: defaultdict[tuple[int, ...], list[str]] = defaultdict(list)
    for first, _, _, *stretches in pairs[apart].tolist():
        phrases[tuple(stretches)].append(matrix.vocabulary[word[first]])
    reaches = {stretches: reach(words) for stretches, words in phrases.items()}
    groups: list[list[int]] = []
    for first, second, distance, *stretches in pairs[apart].tolist():
        if distance > reaches[tuple(stretches)]:
            continue
        if groups and groups[-1][-1] == first and not np.any(rows[groups[-1]] & rows[second]):
            groups[-1].append(second)
        else:
            groups.append([first, second])
    moved = []
    for group in sorted(groups):
        writers, voters = matrix.option_count[group].sum(), matrix.slot_voters[slot[group]].max()
        moved.append(MovedWord(group, slot[group].tolist(), 2 * writers > voters, writers >= voters))
    return moved
