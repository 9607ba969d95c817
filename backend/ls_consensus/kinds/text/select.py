"""From answer sets of transcripts to their results."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ls_consensus.kinds.text import sam, samplus
from ls_consensus.kinds.text.alignment import WordAlignment, align_answers
from ls_consensus.kinds.text.batch import AnswerSets, Batch
from ls_consensus.kinds.text.detokenize import Detokenizer
from ls_consensus.kinds.text.features import SlotFeatures
from ls_consensus.kinds.text.leave_one_out import leave_one_out_errors
from ls_consensus.kinds.text.matrix import NO_WORD, WordMatrix
from ls_consensus.kinds.text.model import TextModel
from ls_consensus.kinds.text.network import SamPlusWeights
from ls_consensus.kinds.text.transcript import Tokenizer, Transcript
from ls_consensus.options import Options
from ls_consensus.slots import AnswerSet, Consensus
from ls_consensus.stats.arrays import Bools, Floats, Ints


@dataclass(slots=True)
class WordSlots:
    """How one answer set's gold came about. Arrays run over its slots, unless they say otherwise."""

    alignment: WordAlignment
    pieces: list[str]  # of the gold's words
    words: list[str]  # the gold's, as they are compared
    filled: Bools
    probability: Floats
    disputed: Bools
    tied: Bools
    voting: Bools  # rows by slots
    left_out_error: Floats  # each row's word error rate against the others


@dataclass(frozen=True)
class TextAggregator:
    """Aligns, scores and selects words by the method that the options name."""

    tokenizer: Tokenizer
    options: Options
    weights: SamPlusWeights

    def aligned(self, answer_sets: AnswerSets) -> Batch:
        alignments = [
            align_answers(answer_set.answers, screen=self.options.text_method == "sam+")
            for answer_set in answer_sets
        ]
        batch = Batch.of(answer_sets, alignments, gaps_vote=self.options.omissions == "vote")
        batch.matrix.shed()  # a fit holds every batch at once
        return batch

    def _settled(self, batch: Batch, model: TextModel) -> Batch:
        """Between unrelated groups of answers that are equally large, the abler one is kept."""
        alignments = list(batch.alignments)
        for number, (answer_set, alignment) in enumerate(
            zip(batch.answer_sets, batch.alignments, strict=True)
        ):
            if alignment.contested:
                people = list(answer_set.answers)
                places = model.places([answer_set]).repeat(len(people))
                weight = model.abilities.of(places, model.abilities.numbers(people)).weight
                standing = dict(zip(people, weight.tolist(), strict=True))
                alignments[number] = align_answers(answer_set.answers, screen=True, standing=standing)
        if all(
            new.annotators == old.annotators for new, old in zip(alignments, batch.alignments, strict=True)
        ):
            return batch
        return Batch.of(batch.answer_sets, alignments, gaps_vote=self.options.omissions == "vote")

    def scored(self, batch: Batch, model: TextModel) -> tuple[SlotFeatures, Floats]:
        evidence = SlotFeatures(self._settled(batch, model), model, self.options.word_frequency)
        return evidence, samplus.score_options(evidence, self.weights)

    def select(
        self, answer_sets: Iterator[AnswerSet[Transcript]], evidence: SlotFeatures, scores: Floats
    ) -> list[Consensus[Transcript]]:
        matrix, alignments = evidence.matrix, evidence.alignments
        if self.options.text_method == "majority":
            gold, tied = _whole_rows(matrix, [_commonest(alignment) for alignment in alignments])
        else:
            chosen, tied = (
                sam.infer(matrix)[-2:]
                if self.options.text_method == "sam"
                else samplus.choose(evidence, scores)
            )
            gold = matrix.words_of(chosen)
        gold = evidence.forms.without_untyped(gold)
        probability, error = samplus.confidence(evidence, scores, gold, self.weights)
        return _consensuses(answer_sets, evidence, gold, tied, probability, error, self.tokenizer)


def _commonest(alignment: WordAlignment) -> tuple[int, bool]:
    """The first row with the commonest whole answer, and whether another answer is as common."""
    answers = [transcript.words for transcript in alignment.transcripts]
    (winner, most), *others = Counter(answers).most_common(2)
    return answers.index(winner), any(count == most for _, count in others)


def _whole_rows(matrix: WordMatrix, winners: Sequence[tuple[int, bool]]) -> tuple[Ints, Bools]:
    rows = matrix.first_row[:-1] + np.array([row for row, _ in winners], dtype=np.intp)
    tied = np.array([tie for _, tie in winners], dtype=bool)[matrix.slot_set] & (matrix.slot_options > 1)
    return matrix.cell_word[np.isin(matrix.cell_row, rows)], tied


def _consensuses(
    answer_sets: Iterator[AnswerSet[Transcript]],
    evidence: SlotFeatures,
    gold: Ints,
    tied: Bools,
    probability: Floats,
    error: Floats,
    tokenizer: Tokenizer,
) -> list[Consensus[Transcript]]:
    matrix, alignments = evidence.matrix, evidence.alignments
    filled, disputed = gold != NO_WORD, matrix.slot_options > 1
    voting = np.zeros(len(matrix.cell_row), dtype=bool)
    voting[matrix.vote_cell] = True
    errors, words, skipped = leave_one_out_errors(matrix, evidence.ability.weight)
    leave_one_out = (errors + skipped) / np.maximum(words + skipped, 1)
    sizes, disputes, ties = (matrix.per_set(flags).tolist() for flags in (filled | disputed, disputed, tied))
    first_slot, first_row = matrix.first_slot.tolist(), matrix.first_row.tolist()
    gold_words = [matrix.vocabulary[word] for word in gold.tolist()]
    written = Detokenizer(matrix, alignments, evidence.forms, gold, tokenizer).write()
    consensuses = []
    for answer_set, (alignment, (pieces, entries)) in enumerate(zip(alignments, written, strict=True)):
        slots, rows = (
            slice(*first_slot[answer_set : answer_set + 2]),
            slice(*first_row[answer_set : answer_set + 2]),
        )
        cells = voting[matrix.first_cell[rows.start] : matrix.first_cell[rows.stop]]
        columns = WordSlots(
            alignment,
            pieces,
            gold_words[slots],
            filled[slots],
            probability[slots],
            disputed[slots],
            tied[slots],
            cells.reshape(len(alignment.rows), alignment.width),
            leave_one_out[rows],
        )
        aside = bool(alignment.aside)  # what is set aside shows as one more slot
        consensuses.append(
            Consensus(
                next(answer_sets),
                tokenizer.read(entries, limited=False),
                float(error[answer_set]),
                alignment.agreement,
                int(sizes[answer_set]) + aside,
                int(disputes[answer_set]) + aside,
                bool(ties[answer_set]) or alignment.contested,
                columns,
            )
        )
    return consensuses
