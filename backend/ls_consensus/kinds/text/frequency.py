"""How common each option's word is in its answer set's language."""

import string
from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ls_consensus.kinds.text import lexicon
from ls_consensus.kinds.text.matrix import NO_WORD, WordMatrix
from ls_consensus.stats.arrays import Bools, Floats, sums

_LISTED_SHARE = 0.6  # an answer set with fewer of its votes in the word list is in another language
_PUNCTUATION = string.punctuation + "“”‘’«»„…–—¿¡"
_NUMERAL_ZIPF, _SIGN_ZIPF = 4.0, 5.0  # no list has 1984 or %, and neither is a misspelling


class Frequency(NamedTuple):
    has_list: Bools  # of each answer set; the rest are of each option
    zipf: Floats  # 0 for no word, an unlisted word or no list
    unlisted: Bools
    numeral: Bools


def frequency_of(matrix: WordMatrix, languages: Sequence[str | None]) -> Frequency:
    """`languages` has one for each answer set."""
    answer_set, word = matrix.slot_set[matrix.option_slot], matrix.option_word
    zipf = np.zeros(matrix.options)
    for language in set(filter(None, languages)):
        listed = lexicon.frequencies(language)
        of_word = np.fromiter(map(listed.get, matrix.vocabulary, repeat(0.0)), float)
        # Two words as one unit, or a word with the case and punctuation that --no-normalize keeps.
        for number in np.flatnonzero(of_word == 0).tolist():
            if not ((unit := matrix.vocabulary[number]).isalpha() and unit.islower()):
                parts = unit.casefold().split(" ")
                of_word[number] = min([listed.get(part.strip(_PUNCTUATION), 0.0) for part in parts])
        speaks = np.array([spoken == language for spoken in languages])[answer_set]
        zipf[speaks] = of_word[word[speaks]]
    numeral = np.array([unit.lstrip("-.")[:1].isdigit() for unit in matrix.vocabulary])[word]
    sign = np.array([len(unit) == 1 and not unit.isalnum() for unit in matrix.vocabulary])[word]
    votes = matrix.option_count * ((word != NO_WORD) & ~numeral & ~sign)
    has_list = sums(answer_set, votes * (zipf > 0), matrix.sets) > _LISTED_SHARE * sums(
        answer_set, votes, matrix.sets
    )
    zipf = np.where(numeral, _NUMERAL_ZIPF, np.where(sign, _SIGN_ZIPF, zipf)) * has_list[answer_set]
    return Frequency(has_list, zipf, has_list[answer_set] & (word != NO_WORD) & (zipf == 0), numeral)
