"""From sheets of transcripts to their verdicts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ls_consensus.kinds.base import Sheet, Verdict
from ls_consensus.kinds.text import sam
from ls_consensus.kinds.text.grid import Grid, lay_out
from ls_consensus.kinds.text.held_out import hold_out
from ls_consensus.kinds.text.matrix import NO_WORD, Bools, Floats, Ints, Matrix
from ls_consensus.kinds.text.render import render
from ls_consensus.kinds.text.transcript import Tokenizer, Transcript
from ls_consensus.options import Options


@dataclass(slots=True)
class Working:
    """How one sheet's gold came about. Arrays run over its slots, unless they say otherwise."""

    grid: Grid
    pieces: list[str]  # of the gold's words
    filled: Bools
    probability: Floats
    disputed: Bools
    tied: Bools
    voting: Bools  # rows by slots
    held_out_error: Floats  # each row's word error rate against the others


def consolidate(
    sheets: Sequence[Sheet[Transcript]], tokenizer: Tokenizer, options: Options
) -> list[Verdict[Transcript]]:
    grids = [lay_out(sheet.answers, options.text_method == "sam+") for sheet in sheets]
    matrix = Matrix([grid.rows for grid in grids], options.omissions == "vote")
    if options.text_method == "majority":
        winners = [_commonest(grid) for grid in grids]
        gold, tied = _whole_rows(matrix, winners)
    else:
        inference = sam.infer(matrix)
        gold, tied = matrix.words_of(inference.chosen), inference.tied
    votes = matrix.per_slot(matrix.option_count * (matrix.option_word == gold[matrix.option_slot]))
    probability = (votes + 0.85) / (matrix.slot_voters + 1)
    error = np.minimum(
        1, 0.6 * matrix.per_sheet(1 - probability) / np.maximum(matrix.per_sheet(gold != NO_WORD), 1)
    )
    return _verdicts(matrix, grids, gold, tied, probability, error, np.ones(matrix.rows), tokenizer)


def _commonest(grid: Grid) -> tuple[int, bool]:
    """The first row with the commonest whole answer, and whether another answer is as common."""
    answers = [transcript.words for transcript in grid.transcripts]
    (winner, most), *others = Counter(answers).most_common(2)
    return answers.index(winner), any(count == most for _, count in others)


def _whole_rows(matrix: Matrix, winners: Sequence[tuple[int, bool]]) -> tuple[Ints, Bools]:
    rows = matrix.first_row[:-1] + np.array([row for row, _ in winners], dtype=np.intp)
    tied = np.array([tie for _, tie in winners], dtype=bool)[matrix.slot_sheet] & (matrix.slot_options > 1)
    return matrix.cell_word[np.isin(matrix.cell_row, rows)], tied


def _verdicts(
    matrix: Matrix,
    grids: Sequence[Grid],
    gold: Ints,
    tied: Bools,
    probability: Floats,
    error: Floats,
    row_weight: Floats,
    tokenizer: Tokenizer,
) -> list[Verdict[Transcript]]:
    filled, disputed = gold != NO_WORD, matrix.slot_options > 1
    voting = np.zeros(len(matrix.cell_row), dtype=bool)
    voting[matrix.vote_cell] = True
    errors, words, skipped = hold_out(matrix, row_weight)
    held_out = (errors + skipped) / np.maximum(words + skipped, 1)
    sizes, disputes, ties = (
        matrix.per_sheet(flags).tolist() for flags in (filled | disputed, disputed, tied)
    )
    first_slot, first_row = matrix.first_slot.tolist(), matrix.first_row.tolist()
    verdicts = []
    for sheet, (grid, (pieces, entries)) in enumerate(
        zip(grids, render(matrix, grids, gold, tokenizer), strict=True)
    ):
        slots, rows = slice(*first_slot[sheet : sheet + 2]), slice(*first_row[sheet : sheet + 2])
        cells = voting[matrix.first_cell[rows.start] : matrix.first_cell[rows.stop]]
        working = Working(
            grid,
            pieces,
            filled[slots],
            probability[slots],
            disputed[slots],
            tied[slots],
            cells.reshape(len(grid.rows), grid.width),
            held_out[rows],
        )
        aside = bool(grid.aside)  # what is set aside shows as one more slot
        verdicts.append(
            Verdict(
                tokenizer.read(entries, limited=False),
                float(error[sheet]),
                grid.agreement,
                int(sizes[sheet]) + aside,
                int(disputes[sheet]) + aside,
                bool(ties[sheet]) or grid.contested,
                working,
            )
        )
    return verdicts
