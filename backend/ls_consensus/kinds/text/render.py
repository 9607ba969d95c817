"""The chosen words as a person would write them: case, punctuation and spacing are voted on too.

A word is written, with what precedes it, as most of those wrote it who have the same word before
it. Ties go to the most central transcript, so that one style holds throughout.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from ls_consensus.kinds.text.grid import Grid
from ls_consensus.kinds.text.matrix import (
    NO_WORD,
    Ints,
    Matrix,
    distinct_in_slots,
    first_best,
    neighbours,
    numbered,
    starts,
    sums,
)
from ls_consensus.kinds.text.transcript import ENTRY_BREAK, Tokenizer, is_unspaced

# The punctuation that closes one word, the space, and the punctuation that opens the next.
_BETWEEN = re.compile(r"(\S*)(.*\s|)(\S*)", re.DOTALL)
_OPENERS = "([{“‘«¿¡「『（"
_STOPS = ".!?。！？"
_SAME_WORD_BEFORE, _SAME_SLOT_BEFORE = 1e6, 1e3


def render(
    matrix: Matrix, grids: Sequence[Grid], gold: Ints, tokenizer: Tokenizer
) -> list[tuple[list[str], tuple[str, ...]]]:
    """For each sheet, the piece for each of the gold's words, and the gold's entries."""
    written = matrix.cell_word != NO_WORD
    agrees = written & (matrix.cell_word == gold[matrix.cell_slot])
    cells = np.flatnonzero(agrees)
    slot = matrix.cell_slot[cells]
    before = matrix.written_neighbours[0][cells]
    gold_before = neighbours(gold != NO_WORD, matrix.slot_sheet)[0][slot]
    same_slot = np.where(before < 0, -1, matrix.cell_slot[before]) == gold_before
    follows = same_slot & ((before < 0) | agrees[before])

    originals, piece = numbered(chain.from_iterable(row for grid in grids for row in grid.pieces))
    position = (np.cumsum(written) - 1)[cells]
    first, form = distinct_in_slots(slot, piece[position])
    weight = sums(form, 1 + _SAME_SLOT_BEFORE * same_slot + _SAME_WORD_BEFORE * follows, len(first))
    best = first_best(slot[first], weight, matrix.slots)[0][gold != NO_WORD]
    pieces = [originals[number] for number in piece[position[first[best]]].tolist()]

    word_sheet = matrix.slot_sheet[gold != NO_WORD]
    bounds = starts(np.bincount(word_sheet, minlength=matrix.sheets)).tolist()
    last_word = matrix.written_neighbours[1][cells] < 0

    def what_followed(word: int) -> str:
        """The spacing and punctuation after this word of the gold, where it was taken from."""
        source = first[best[word]]
        if last_word[source]:
            sheet = int(word_sheet[word])
            return (
                grids[sheet].transcripts[int(matrix.cell_row[cells[source]] - matrix.first_row[sheet])].tail
            )
        return tokenizer.split(originals[piece[position[source] + 1]])[0]

    for word in np.flatnonzero(weight[best] < _SAME_WORD_BEFORE).tolist():
        own, spelling = tokenizer.split(pieces[word])
        if word == bounds[word_sheet[word]]:
            pieces[word] = parts_between(own)[2] + spelling
        else:
            unspaced = is_unspaced(pieces[word - 1][-1]) or is_unspaced(spelling[0])
            pieces[word] = _seam(what_followed(word - 1), own, unspaced) + spelling

    enders: list[list[int]] = [[] for _ in grids]
    ends_gold = last_word & (neighbours(gold != NO_WORD, matrix.slot_sheet)[1][slot] < 0)
    rows = matrix.cell_row[cells[ends_gold]]
    sheets = matrix.row_sheet[rows]
    for sheet, row in zip(sheets.tolist(), (rows - matrix.first_row[sheets]).tolist(), strict=True):
        enders[sheet].append(row)

    rendered = []
    for grid, start, end, ending in zip(grids, bounds, bounds[1:], enders, strict=False):
        tail = ""
        if ending:
            tail = Counter([grid.transcripts[row].tail.rstrip() for row in ending]).most_common(1)[0][0]
        elif end > start:
            tail = parts_between(what_followed(end - 1))[0].rstrip(",;:-，、")
        rendered.append((pieces[start:end], _entries(grid, "".join(pieces[start:end]) + tail)))
    return rendered


def _entries(grid: Grid, text: str) -> tuple[str, ...]:
    typed = grid.transcripts[0].entries
    if all(transcript.entries == typed for transcript in grid.transcripts):
        return typed
    return tuple(filter(None, map(str.strip, text.split(ENTRY_BREAK))))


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
