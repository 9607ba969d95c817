"""From sheets of transcripts to their verdicts."""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ls_consensus.kinds.base import Verdict
from ls_consensus.kinds.text import sam, samplus
from ls_consensus.kinds.text.batch import Batch, Sheets, portions
from ls_consensus.kinds.text.evidence import Evidence
from ls_consensus.kinds.text.grid import Grid, lay_out
from ls_consensus.kinds.text.held_out import hold_out
from ls_consensus.kinds.text.matrix import NO_WORD, Matrix
from ls_consensus.kinds.text.model import TextModel, learn
from ls_consensus.kinds.text.network import Weights
from ls_consensus.kinds.text.render import Writer
from ls_consensus.kinds.text.transcript import Tokenizer, Transcript
from ls_consensus.options import Options
from ls_consensus.stats.arrays import Bools, Floats, Ints


@dataclass(slots=True)
class Working:
    """How one sheet's gold came about. Arrays run over its slots, unless they say otherwise."""

    grid: Grid
    pieces: list[str]  # of the gold's words
    words: list[str]  # the gold's, as they are compared
    filled: Bools
    probability: Floats
    disputed: Bools
    tied: Bools
    voting: Bools  # rows by slots
    held_out_error: Floats  # each row's word error rate against the others


@dataclass(frozen=True)
class Consolidator:
    tokenizer: Tokenizer
    options: Options
    weights: Weights

    def fit(self, sheets: Sheets) -> tuple[TextModel, list[Verdict[Transcript]]]:
        batches = deque(map(self._aligned, portions(sheets)))
        model = learn(batches, self.options.word_frequency)
        verdicts = []
        while batches:  # each is let go as soon as it is judged
            verdicts += self._judge(batches.popleft(), model)
        return model, verdicts

    def judge(self, sheets: Sheets, model: TextModel) -> list[Verdict[Transcript]]:
        return [verdict for some in portions(sheets) for verdict in self._judge(self._aligned(some), model)]

    def _aligned(self, sheets: Sheets) -> Batch:
        grids = [lay_out(sheet.answers, screen=self.options.text_method == "sam+") for sheet in sheets]
        batch = Batch.of(sheets, grids, gaps_vote=self.options.omissions == "vote")
        batch.matrix.shed()  # a fit holds every batch at once
        return batch

    def _settled(self, batch: Batch, model: TextModel) -> Batch:
        """Between unrelated groups of answers that are equally large, the abler one is kept."""
        grids = list(batch.grids)
        for number, (sheet, grid) in enumerate(zip(batch.sheets, batch.grids, strict=True)):
            if grid.contested:
                people = list(sheet.answers)
                places = model.places([sheet]).repeat(len(people))
                weight = model.abilities.of(places, model.abilities.numbers(people)).weight
                standing = dict(zip(people, weight.tolist(), strict=True))
                grids[number] = lay_out(sheet.answers, screen=True, standing=standing)
        if all(new.annotators == old.annotators for new, old in zip(grids, batch.grids, strict=True)):
            return batch
        return Batch.of(batch.sheets, grids, gaps_vote=self.options.omissions == "vote")

    def _judge(self, batch: Batch, model: TextModel) -> list[Verdict[Transcript]]:
        evidence = Evidence(self._settled(batch, model), model, self.options.word_frequency)
        matrix, grids = evidence.matrix, evidence.grids
        scores = samplus.score_options(evidence, self.weights)
        if self.options.text_method == "majority":
            gold, tied = _whole_rows(matrix, [_commonest(grid) for grid in grids])
        else:
            chosen, tied = (
                sam.infer(matrix)[-2:]
                if self.options.text_method == "sam"
                else samplus.choose(evidence, scores)
            )
            gold = matrix.words_of(chosen)
        gold = evidence.originals.without_untyped(gold)
        probability, error = samplus.confidence(evidence, scores, gold, self.weights)
        return _verdicts(evidence, gold, tied, probability, error, self.tokenizer)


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
    evidence: Evidence, gold: Ints, tied: Bools, probability: Floats, error: Floats, tokenizer: Tokenizer
) -> list[Verdict[Transcript]]:
    matrix, grids = evidence.matrix, evidence.grids
    filled, disputed = gold != NO_WORD, matrix.slot_options > 1
    voting = np.zeros(len(matrix.cell_row), dtype=bool)
    voting[matrix.vote_cell] = True
    errors, words, skipped = hold_out(matrix, evidence.ability.weight)
    held_out = (errors + skipped) / np.maximum(words + skipped, 1)
    sizes, disputes, ties = (
        matrix.per_sheet(flags).tolist() for flags in (filled | disputed, disputed, tied)
    )
    first_slot, first_row = matrix.first_slot.tolist(), matrix.first_row.tolist()
    gold_words = [matrix.vocabulary[word] for word in gold.tolist()]
    written = Writer(matrix, grids, evidence.originals, gold, tokenizer).write()
    verdicts = []
    for sheet, (grid, (pieces, entries)) in enumerate(zip(grids, written, strict=True)):
        slots, rows = slice(*first_slot[sheet : sheet + 2]), slice(*first_row[sheet : sheet + 2])
        cells = voting[matrix.first_cell[rows.start] : matrix.first_cell[rows.stop]]
        working = Working(
            grid,
            pieces,
            gold_words[slots],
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
