"""What was typed in each cell of a matrix."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from ls_consensus.kinds.text.alignment import WordAlignment
from ls_consensus.kinds.text.matrix import MARKER, NO_WORD, WordMatrix
from ls_consensus.kinds.text.transcript import UNREACHED, has_break
from ls_consensus.stats.arrays import Bools, Ints, numbered


class SurfaceForms:
    """Each cell's word as it was typed, with the spacing and punctuation before it."""

    def __init__(self, matrix: WordMatrix, alignments: Sequence[WordAlignment]) -> None:
        self._matrix = matrix
        written = matrix.cell_word != NO_WORD
        self.pieces, numbers = numbered(
            chain.from_iterable(row for alignment in alignments for row in alignment.pieces), ("",)
        )
        self.cell_piece = np.zeros(len(written), dtype=np.intp)
        self.cell_piece[written] = numbers
        self.typed = written  # by a person
        for cell in np.flatnonzero(matrix.cell_word == MARKER).tolist():
            self.typed[cell] = UNREACHED not in self.pieces[self.cell_piece[cell]]

    def capitalised(self) -> Bools:
        """The cells with a capital that no punctuation explains: mostly names, which are hard."""
        return np.array([piece[:1] == " " and piece[1:2].isupper() for piece in self.pieces])[self.cell_piece]

    def with_breaks(self) -> Bools:
        """The cells whose piece holds the end of a line."""
        return np.array(list(map(has_break, self.pieces)))[self.cell_piece]

    def without_untyped(self, gold: Ints) -> Ints:
        """The gold's words, less the markers that nobody typed."""
        matrix = self._matrix
        marked = np.zeros(matrix.slots, dtype=bool)
        marked[matrix.cell_slot[self.typed & (matrix.cell_word == MARKER)]] = True
        return np.where((gold == MARKER) & ~marked, NO_WORD, gold)
