"""From answer sets of transcripts to their consensuses."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import is_

import numpy as np

from ls_consensus.kinds.text import free_text, sam, samplus
from ls_consensus.kinds.text.alignment import WordAlignment, align_answers
from ls_consensus.kinds.text.batch import AnswerSets, Batch
from ls_consensus.kinds.text.choices import WordChoices
from ls_consensus.kinds.text.detokenize import Detokenizer
from ls_consensus.kinds.text.drafts import with_changes
from ls_consensus.kinds.text.features import SlotFeatures
from ls_consensus.kinds.text.free_text import WholeAnswer
from ls_consensus.kinds.text.keys import WHOLE_ANSWER
from ls_consensus.kinds.text.leave_one_out import leave_one_out_errors
from ls_consensus.kinds.text.matrix import MARKER, NO_WORD, WordMatrix
from ls_consensus.kinds.text.model import TextModel
from ls_consensus.kinds.text.network import SamPlusWeights
from ls_consensus.kinds.text.passages import review_reason
from ls_consensus.kinds.text.preparation import Preparer
from ls_consensus.kinds.text.structure_votes import MarkSlot, vote_on_marks
from ls_consensus.kinds.text.structure_writer import write_marks
from ls_consensus.kinds.text.transcript import ENTRY_BREAK, UNREACHED, Transcript, has_break
from ls_consensus.kinds.text.word_slots import WordSlots
from ls_consensus.options import Options
from ls_consensus.slots import AnswerSet, Consensus, ModelSource
from ls_consensus.stats.arrays import Bools, Floats, Ints, sums

_PLAINLY_ALIKE = 0.65  # in words: two such answers need no closer look to be transcripts
# Shared by the many answer sets on which no reviewer chose.
_NONE: Mapping[int, str] = {}
_NO_KEYS: frozenset[str] = frozenset()


@dataclass(frozen=True)
class TextAggregator:
    """Aligns, scores and selects words by the method that the options name."""

    preparer: Preparer
    options: Options
    weights: SamPlusWeights

    def aligned(self, answer_sets: AnswerSets) -> Batch:
        batch = self._batch(answer_sets, [self._align(answer_set) for answer_set in answer_sets])
        batch.matrix.shed()  # a fit holds every batch at once
        return batch

    def scored(self, batch: Batch, model: TextModel) -> tuple[SlotFeatures, Floats]:
        features = SlotFeatures(self._settled(batch, model), model, self.options.word_frequency)
        return features, samplus.score_options(features, self.weights)

    def select(self, features: SlotFeatures, scores: Floats) -> Iterator[Consensus[Transcript]]:
        answer_sets, alignments, matrix = features.batch
        choices = [
            WordChoices(answer_set.choices, alignment, self.preparer.tokenizer)
            for answer_set, alignment in zip(answer_sets, alignments, strict=True)
        ]
        chosen = [own.words for own in choices]
        numbers = {word: number for number, word in enumerate(matrix.vocabulary)} if any(chosen) else {}
        fixed = {
            first + column: numbers[word]
            for first, own in zip(matrix.first_slot.tolist(), chosen, strict=False)
            for column, word in own.items()
        }
        gold, tied = self._gold(features, scores, fixed)
        gold[list(fixed)], tied[list(fixed)] = list(fixed.values()), False
        probability, errors = samplus.confidence(features, scores, gold, self.weights, list(fixed))
        all_columns = self._columns(features, gold, tied, probability, choices)
        for answer_set, columns, error, own in zip(
            answer_sets, all_columns, errors.tolist(), choices, strict=True
        ):
            consensus = self._consensus(answer_set, columns, error, own.applied)
            yield self._as_whole_answer(consensus, features.model) or consensus

    def _align(self, answer_set: AnswerSet[Transcript]) -> WordAlignment:
        answers, marks, drafts = self.preparer.prepare(answer_set)
        groups = align_answers(answers, marks, self.options.text_method == "sam+")
        first, *rivals = [with_changes(group, drafts) for group in groups] if drafts else groups
        return replace(first, rivals=rivals) if rivals else first

    def _batch(self, answer_sets: AnswerSets, alignments: Sequence[WordAlignment]) -> Batch:
        gaps_vote, skips_abstain = self.options.omissions == "vote", self.options.text_method == "sam+"
        return Batch.of(answer_sets, alignments, gaps_vote, skips_abstain)

    def _settled(self, batch: Batch, model: TextModel) -> Batch:
        """Between unrelated groups of answers that are equally large, the abler one is kept."""
        alignments = [
            _ablest(one, _standing(answer_set, model)) if one.rivals else one
            for answer_set, one in zip(batch.answer_sets, batch.alignments, strict=True)
        ]
        unchanged = all(map(is_, alignments, batch.alignments))
        return batch if unchanged else self._batch(batch.answer_sets, alignments)

    def _gold(self, features: SlotFeatures, scores: Floats, fixed: Mapping[int, int]) -> tuple[Ints, Bools]:
        """The word in each slot, and whether a tie rule chose it. `fixed` are a reviewer's, by slot."""
        matrix = features.matrix
        if self.options.text_method == "majority":
            gold, tied = _commonest_rows(matrix, features.alignments)
            return features.forms.without_untyped(gold), tied
        if self.options.text_method == "sam":
            options, tied = sam.infer(matrix)[-2:]
        else:
            wanted = np.full(matrix.slots, -1)
            wanted[list(fixed)] = list(fixed.values())
            required = np.flatnonzero(matrix.option_word == wanted[matrix.option_slot]).tolist()
            options, tied = samplus.choose(features, scores, required)
        return features.forms.without_untyped(matrix.words_of(options)), tied

    def _columns(
        self,
        features: SlotFeatures,
        gold: Ints,
        tied: Bools,
        probability: Floats,
        choices: Sequence[WordChoices],
    ) -> Iterator[WordSlots]:
        """The batch's arrays, cut up by answer set."""
        alignments, matrix, tokenizer = features.alignments, features.matrix, self.preparer.tokenizer
        filled, disputed = gold != NO_WORD, matrix.slot_options > 1
        disputed[matrix.cell_slot[matrix.cell_skipped]] = True
        disputed &= matrix.per_slot(matrix.option_word != NO_WORD) > 0
        voting = np.zeros(len(matrix.cell_row), dtype=bool)
        voting[matrix.vote_cell] = True
        errors, compared, missed = leave_one_out_errors(matrix, features.ability.weight)
        left_out_error = (errors + missed) / np.maximum(compared + missed, 1)
        if features.origins:
            # Where people edited a draft, the others' vote would only repeat it: their gold is the standard.
            wrong, spoken = matrix.cell_word != gold[matrix.cell_slot], matrix.per_set(filled)[matrix.row_set]
            edited = np.array([bool(alignment.changed) for alignment in alignments])[matrix.row_set]
            left_out_error[edited] = (sums(matrix.cell_row, wrong, matrix.rows) / np.maximum(spoken, 1))[
                edited
            ]
        words = list(map(matrix.vocabulary.__getitem__, gold.tolist()))
        has_unread = matrix.in_sets(matrix.cell_word == MARKER)
        has_breaks = matrix.in_sets(features.forms.with_breaks())
        first_cells = matrix.first_cell.tolist()
        all_pieces = Detokenizer(matrix, alignments, features.forms, gold, tokenizer).write()
        bounds = pairwise(matrix.first_slot.tolist()), pairwise(matrix.first_row.tolist())
        for alignment, pieces, own, unread, broken, (start, end), (top, bottom) in zip(
            alignments, all_pieces, choices, has_unread, has_breaks, *bounds, strict=True
        ):
            cells = voting[first_cells[top] : first_cells[bottom]].reshape(bottom - top, end - start)
            marks: list[MarkSlot] = []
            written, own_words = pieces, words[start:end]
            own.write(pieces, own_words)
            inner_break = broken and any(has_break("".join(row).lstrip()) for row in alignment.pieces)
            if inner_break or any(alignment.marks):
                spellings = [tokenizer.split(piece)[1] for piece in pieces[:-1]]
                marks = vote_on_marks(alignment, filled[start:end], cells, spellings, tokenizer)
                own.decide_marks(marks)
                written = write_marks(pieces, own_words, alignment, marks, tokenizer)
            yield WordSlots(
                alignment,
                own_words,
                filled[start:end],
                probability[start:end],
                disputed[start:end],
                tied[start:end],
                cells,
                unread,
                left_out_error[top:bottom],
                pieces,
                written,
                marks or (),
                own.words or _NONE,
                own.shown or _NONE,
            )

    def _consensus(
        self, answer_set: AnswerSet[Transcript], columns: WordSlots, error: float, applied: set[str]
    ) -> Consensus[Transcript]:
        alignment = columns.alignment
        typed = {answer_set.answers[who].entries for who in alignment.annotators}
        entries = typed.pop()
        if typed or UNREACHED in "".join(entries):
            entries = tuple(filter(None, map(str.strip, "".join(columns.written).split(ENTRY_BREAK))))
        gold = next((text for text in alignment.transcripts if text.entries == entries), None)
        confirmed = bool(alignment.aside) and (WHOLE_ANSWER, None) in [one[:2] for one in answer_set.choices]
        # What is set aside shows as one more slot.
        further = bool(alignment.aside) + sum(slot.disputed for slot in columns.marks)
        tied = np.count_nonzero(columns.tied) or any(slot.tied for slot in columns.marks)
        return Consensus(
            answer_set,
            gold or self.preparer.tokenizer.read(entries, limited=False),
            error,
            alignment.agreement,
            int(np.count_nonzero(columns.filled | columns.disputed)) + further,
            int(np.count_nonzero(columns.disputed)) + further,
            bool(tied or (alignment.contested and not confirmed)),
            columns,
            None if confirmed else review_reason(columns, self.options.review_below),
            applied=frozenset([*applied, *[WHOLE_ANSWER] * confirmed]) or _NO_KEYS,
        )

    def _as_whole_answer(
        self, consensus: Consensus[Transcript], model: TextModel
    ) -> Consensus[Transcript] | None:
        """One person's answer as the gold, if the answers are free text or a reviewer chose it."""
        answer_set, alignment = consensus.answer_set, consensus.alignment.alignment
        free, whole = self._is_free_text(alignment, model), None
        if free:
            answers = {who: answer_set.answers[who] for who in alignment.answers}
            whole = free_text.most_central(answers, _standing(answer_set, model))
        chosen = [
            value
            for key, value, _ in answer_set.choices
            if key == WHOLE_ANSWER and (free or value is not None)
        ]
        if chosen:
            text = chosen[-1] or ""
            given = (answer for answer in answer_set.answers.values() if answer.text.strip() == text)
            whole = WholeAnswer(
                next(given, self.preparer.tokenizer.read([text] * bool(text), limited=False)), 0.0
            )
        if whole is None:
            return None
        return Consensus(
            answer_set,
            whole.text,
            whole.expected_error,
            consensus.agreement,
            1,
            int(len({text.words for text in alignment.answers.values()}) > 1),
            whole.tied,
            replace(consensus.alignment, whole=whole),
            method=free_text.METHOD if free else None,
            applied=frozenset([WHOLE_ANSWER] * bool(chosen)),
        )

    def _is_free_text(self, alignment: WordAlignment, model: TextModel) -> bool:
        if self.options.text_mode != "auto" or self.options.text_method != "sam+":
            return self.options.text_mode == "free"
        witnessed = ModelSource in map(type, alignment.answers)
        if model.free_text or witnessed or max(alignment.closest) >= _PLAINLY_ALIKE:
            return bool(model.free_text)
        return free_text.is_free_text_task(alignment.answers.values(), model.free_text is False)


def _standing(answer_set: AnswerSet[Transcript], model: TextModel) -> dict[str, float]:
    return dict(zip(answer_set.answers, model.ability_in(answer_set).weight, strict=True))


def _ablest(alignment: WordAlignment, standing: Mapping[str, float]) -> WordAlignment:
    groups = alignment, *alignment.rivals
    return max(groups, key=lambda group: round(sum(standing[who] for who in group.annotators), 9))


def _commonest_rows(matrix: WordMatrix, alignments: Sequence[WordAlignment]) -> tuple[Ints, Bools]:
    """The words of each set's commonest whole answer, and the disputed slots where another is as common."""
    rows, ties = [], []
    for first, alignment in zip(matrix.first_row.tolist(), alignments, strict=False):
        answers = [transcript.words for transcript in alignment.transcripts]
        (winner, most), *others = Counter(answers).most_common(2)
        rows.append(first + answers.index(winner))
        ties.append(any(count == most for _, count in others))
    tied = np.array(ties, dtype=bool)[matrix.slot_set] & (matrix.slot_options > 1)
    return matrix.cell_word[np.isin(matrix.cell_row, rows)], tied
