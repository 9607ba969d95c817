"""The chosen words as a person would write them: case, punctuation and spacing are voted on too.

A word is written, with what precedes it, as most of those wrote it who have the same word before
it. Ties go to the most central transcript, so that one style holds throughout.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import compress, pairwise

import numpy as np

from ls_consensus.kinds.text.alignment import WordAlignment
from ls_consensus.kinds.text.matrix import NO_WORD, WordMatrix, distinct_in_slots, first_best
from ls_consensus.kinds.text.surface_forms import SurfaceForms
from ls_consensus.kinds.text.transcript import ENTRY_BREAK, UNREACHED, Tokenizer, is_unspaced
from ls_consensus.stats.arrays import Ints, neighbours, starts, sums

# The punctuation that closes one word, the space, and the punctuation that opens the next.
_BETWEEN = re.compile(r"(\S*)(.*\s|)(\S*)", re.DOTALL)
_OPENERS = "([{“‘«¿¡「『（"
_STOPS = ".!?。！？"
_SAME_WORD_BEFORE, _SAME_SLOT_BEFORE = 1e6, 1e3


class Detokenizer:
    """Finds, for each word of each gold, the cell whose piece it is written with."""

    def __init__(
        self,
        matrix: WordMatrix,
        alignments: Sequence[WordAlignment],
        forms: SurfaceForms,
        gold: Ints,
        tokenizer: Tokenizer,
    ) -> None:
        self._matrix, self._grids, self._originals, self._tokenizer = matrix, alignments, forms, tokenizer
        filled = gold != NO_WORD
        gold_before, gold_after = neighbours(filled, matrix.slot_set)
        agrees = forms.typed & (matrix.cell_word == gold[matrix.cell_slot])
        cells = np.flatnonzero(agrees)
        slot = matrix.cell_slot[cells]
        before, after = (side[cells] for side in matrix.written_neighbours)
        same_slot = np.where(before < 0, -1, matrix.cell_slot[before]) == gold_before[slot]
        follows = same_slot & ((before < 0) | agrees[before])

        first, form = distinct_in_slots(slot, forms.cell_piece[cells])
        weight = sums(form, 1 + _SAME_SLOT_BEFORE * same_slot + _SAME_WORD_BEFORE * follows, len(first))
        best = first_best(slot[first], weight, matrix.slots)[0][filled]
        self._source = cells[first[best]]
        self._seams = np.flatnonzero(weight[best] < _SAME_WORD_BEFORE)
        self._opens = gold_before[filled] < 0
        self._bounds = starts(np.bincount(matrix.slot_set[filled], minlength=matrix.sets)).tolist()
        self._ends_alike = np.zeros(matrix.rows, dtype=bool)
        self._ends_alike[matrix.cell_row[cells[(after < 0) & (gold_after[slot] < 0)]]] = True

    def write(self) -> Iterator[tuple[list[str], tuple[str, ...]]]:
        """For each answer set, the piece for each of the gold's words, and the gold's entries."""
        pieces = self._pieces()
        ends_alike, first_row = self._ends_alike.tolist(), self._matrix.first_row.tolist()
        for alignment, (start, end), (top, bottom) in zip(
            self._grids, pairwise(self._bounds), pairwise(first_row), strict=True
        ):
            tails = [text.tail.rstrip() for text in compress(alignment.transcripts, ends_alike[top:bottom])]
            tail = max(tails, key=tails.count, default="")
            if end > start and not tails:
                tail = parts_between(self._what_followed(end - 1))[0].rstrip(",;:-，、")
            yield pieces[start:end], _entries(alignment, "".join(pieces[start:end]) + tail)

    def _pieces(self) -> list[str]:
        pieces = list(
            map(self._originals.pieces.__getitem__, self._originals.cell_piece[self._source].tolist())
        )
        for word in self._seams.tolist():
            own, spelling = self._tokenizer.split(pieces[word])
            if self._opens[word]:
                pieces[word] = parts_between(own)[2] + spelling
            else:
                unspaced = is_unspaced(pieces[word - 1][-1]) or is_unspaced(spelling[0])
                pieces[word] = _seam(self._what_followed(word - 1), own, unspaced) + spelling
        return pieces

    def _what_followed(self, word: int) -> str:
        """The spacing and punctuation after this word of the gold, where it was taken from."""
        matrix, cell = self._matrix, self._source[word]
        if (following := matrix.written_neighbours[1][cell]) >= 0:
            return self._tokenizer.split(self._originals.pieces[self._originals.cell_piece[following]])[0]
        row = int(matrix.cell_row[cell])
        answer_set = int(matrix.row_set[row])
        return self._grids[answer_set].transcripts[row - int(matrix.first_row[answer_set])].tail


def _entries(alignment: WordAlignment, text: str) -> tuple[str, ...]:
    typed = alignment.transcripts[0].entries
    if all(transcript.entries == typed for transcript in alignment.transcripts) and UNREACHED not in "".join(
        typed
    ):
        return typed
    return tuple(filter(None, map(str.strip, text.split(ENTRY_BREAK))))


@lru_cache(maxsize=1024)
def parts_between(between: str) -> tuple[str, str, str]:
    found = _BETWEEN.fullmatch(between)
    assert found
    closing, space, opening = found.groups()
    if not space:
        closing = between.rstrip(_OPENERS)
        opening = between[len(closing) :]
    return closing, space, opening


def _seam(after_previous: str, before_next: str, unspaced: bool) -> str:
    """What goes between two words that nobody wrote side by side."""
    closing = parts_between(after_previous)[0]
    own_closing, right_space, opening = parts_between(before_next)
    closing = closing.rstrip("-") or "".join(mark for mark in own_closing if mark in _STOPS)
    space = right_space or ("" if unspaced else " ")
    return closing + space + opening
