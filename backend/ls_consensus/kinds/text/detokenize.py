"""The chosen words as a person would write them: case, punctuation and spacing are voted on too.

A word is written, with what precedes it, as most of those wrote it who have the same word before it.
Ties go to whoever punctuates and then to the most central transcript, so that one style holds throughout.
"""

from collections.abc import Iterator, Sequence
from itertools import compress, pairwise

import numpy as np

from ls_consensus.kinds.text.alignment import WordAlignment
from ls_consensus.kinds.text.matrix import NO_WORD, WordMatrix, distinct_in_slots, first_best
from ls_consensus.kinds.text.punctuation import STOPS, balanced, is_punctuated, parts_between, seam
from ls_consensus.kinds.text.surface_forms import SurfaceForms
from ls_consensus.kinds.text.transcript import Tokenizer, is_unspaced
from ls_consensus.slots import ModelSource
from ls_consensus.stats.arrays import Ints, neighbours, starts, sums

_SAME_WORD_BEFORE, _SAME_SLOT_BEFORE, _PUNCTUATES = 1e6, 1e3, 1e-3
_MODEL = 0.5  # of a person's vote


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
        self._matrix, self._alignments, self._forms, self._tokenizer = matrix, alignments, forms, tokenizer
        filled = gold != NO_WORD
        gold_before, gold_after = neighbours(filled, matrix.slot_set)
        agrees = forms.typed & (matrix.cell_word == gold[matrix.cell_slot])
        cells = np.flatnonzero(agrees)
        slot = matrix.cell_slot[cells]
        before, after = (side[cells] for side in matrix.written_neighbours)
        same_slot = np.where(before < 0, -1, matrix.cell_slot[before]) == gold_before[slot]
        follows = same_slot & ((before < 0) | agrees[before])
        punctuates = np.array(
            [is_punctuated(text) for one in alignments for text in one.transcripts], dtype=bool
        )

        first, form = distinct_in_slots(slot, forms.cell_piece[cells])
        people = np.array([not isinstance(who, ModelSource) for one in alignments for who in one.annotators])
        vote = (np.where(people, 1, _MODEL) + _PUNCTUATES * punctuates)[matrix.cell_row[cells]]
        weight = sums(
            form, vote * (1 + _SAME_SLOT_BEFORE * same_slot + _SAME_WORD_BEFORE * follows), len(first)
        )
        best = first_best(slot[first], weight, matrix.slots)[0][filled]
        self._source = cells[first[best]]
        self._seams = np.flatnonzero(weight[best] < _MODEL * _SAME_WORD_BEFORE)
        self._opens = gold_before[filled] < 0
        self._bounds = starts(np.bincount(matrix.slot_set[filled], minlength=matrix.sets)).tolist()
        self._punctuates = punctuates
        self._ends_alike = np.zeros(matrix.rows, dtype=bool)
        self._ends_alike[matrix.cell_row[cells[(after < 0) & (gold_after[slot] < 0)]]] = True

        # Where most people punctuate, a word that only the others wrote is fitted into their sentences.
        punctuated = (2 * matrix.row_mean(punctuates.astype(float)) >= 1)[matrix.slot_set]
        plain = sums(slot, punctuates[matrix.cell_row[cells]] & follows, matrix.slots) == 0
        self._plain = np.flatnonzero((punctuated & plain)[filled])
        models = np.flatnonzero(punctuates[matrix.cell_row] & (matrix.cell_word != NO_WORD) & forms.typed)
        self._model = np.full(matrix.slots, -1)
        self._model[matrix.cell_slot[models[::-1]]] = models[::-1]

    def write(self) -> Iterator[list[str]]:
        """For each answer set, the piece for each of the gold's words, and then its tail."""
        pieces = self._pieces()
        ends_alike, first_row = self._ends_alike.tolist(), self._matrix.first_row.tolist()
        punctuates = self._punctuates.tolist()
        for alignment, (start, end), (top, bottom) in zip(
            self._alignments, pairwise(self._bounds), pairwise(first_row), strict=True
        ):
            texts = alignment.transcripts
            ending = sorted(
                compress(range(len(texts)), ends_alike[top:bottom]), key=lambda n: not punctuates[top + n]
            )
            styled = list(compress(texts, punctuates[top:bottom]))
            tails = [texts[number].tail.rstrip() for number in ending]
            tail = max(tails, key=tails.count, default="")
            if end > start and not tails:
                tail = parts_between(self._what_followed(end - 1))[0].rstrip(",;:-，、")
            if end > start and 2 * len(styled) >= len(texts) and not (ending and punctuates[top + ending[0]]):
                tail = (
                    tail
                    or "".join(mark for mark in styled[0].tail if mark in STOPS) * self._tokenizer.normalize
                )
            yield balanced([*pieces[start:end], tail], texts, self._tokenizer)

    def _pieces(self) -> list[str]:
        split = self._tokenizer.split
        pieces = list(map(self._forms.pieces.__getitem__, self._forms.cell_piece[self._source].tolist()))
        for word in self._seams.tolist():
            own, spelling = split(pieces[word])
            if self._opens[word]:
                pieces[word] = parts_between(own)[2] + spelling
            else:
                unspaced = is_unspaced(pieces[word - 1][-1]) or is_unspaced(spelling[0])
                pieces[word] = seam(self._what_followed(word - 1), own, unspaced) + spelling
                if _ends_sentence(split(pieces[word])[0]) and not _ends_sentence(own):
                    pieces[word] = self._capitalised(pieces[word], word)
        for word in self._plain.tolist() if self._tokenizer.normalize else ():
            pieces[word] = self._in_sentence(pieces[word], word)
        return pieces

    def _in_sentence(self, piece: str, word: int) -> str:
        """With the punctuation that somebody else put before their own word in this slot."""
        matrix, source = self._matrix, self._source[word]
        between, spelling = self._tokenizer.split(piece)
        model = self._model[matrix.cell_slot[source]]
        if self._punctuates[matrix.cell_row[source]] or between.strip():
            return self._capitalised(piece, word) if self._opens[word] else piece
        previous = matrix.written_neighbours[0][model] if model >= 0 and not self._opens[word] else -1
        if previous >= 0 and matrix.cell_slot[previous] == matrix.cell_slot[self._source[word - 1]]:
            theirs = self._tokenizer.split(self._forms.pieces[self._forms.cell_piece[model]])[0]
            between = theirs if theirs.strip(" -") and parts_between(theirs)[1] == between else between
        opens = self._opens[word] or _ends_sentence(between)
        return self._capitalised(between + spelling, word) if opens else between + spelling

    def _capitalised(self, piece: str, word: int) -> str:
        """At the start of a sentence, if the word before it is no abbreviation such as "e.g."."""
        between, spelling = self._tokenizer.split(piece)
        previous = self._matrix.vocabulary[self._matrix.cell_word[self._source[word - 1]]]
        if spelling.islower() and (self._opens[word] or len(previous) > 1):
            return between + spelling[0].title() + spelling[1:]
        return piece

    def _what_followed(self, word: int) -> str:
        """The spacing and punctuation after this word of the gold, where it was taken from."""
        matrix, cell = self._matrix, self._source[word]
        if (following := matrix.written_neighbours[1][cell]) >= 0:
            return self._tokenizer.split(self._forms.pieces[self._forms.cell_piece[following]])[0]
        row = int(matrix.cell_row[cell])
        number = int(matrix.row_set[row])
        return self._alignments[number].transcripts[row - int(matrix.first_row[number])].tail


def _ends_sentence(between: str) -> bool:
    return any(mark in between for mark in ".!?")
