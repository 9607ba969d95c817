"""What a project teaches: each annotator's ability, its own wording, and its language.

A sheet is always judged by what the *other* sheets taught, so that nobody vouches for themselves.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from ls_consensus.kinds.base import Sheet
from ls_consensus.kinds.text import lexicon
from ls_consensus.kinds.text.grid import Grid
from ls_consensus.kinds.text.held_out import hold_out
from ls_consensus.kinds.text.ledger import Ledger
from ls_consensus.kinds.text.matrix import MARKER, NO_WORD, Ints, Matrix, neighbours, numbered, sums
from ls_consensus.kinds.text.transcript import Transcript
from ls_consensus.stats.bootstrap import Floats

# A newcomer starts as an average member of the project, and a new project as a typical crowd.
_TYPICAL_ERROR = 0.2
_PRIOR_SHEETS = 3.0
_FULL_LENGTH = 10  # words from which a sheet counts as one whole observation of ability
_TRUTH_WORTH = 10.0  # in sheets that have only other people's votes to go by
_ROUNDS = 2


class Ability(NamedTuple):
    error: Floats  # word error rate, as far as it is known
    relative: Floats  # log of that over the error of colleagues on the same sheets
    evidence: Floats  # in sheets
    crowd_error: Floats

    @property
    def weight(self) -> Floats:
        """Log-odds of being right, kept above zero: two wrong people seldom write the same word."""
        return np.log1p(1 / (self.error + 0.01)) - 0.6


@dataclass(frozen=True)
class Abilities:
    people: dict[str, int]
    records: Ledger  # by person: evidence, their error and their colleagues' error
    crowd: Ledger  # under one key: evidence and error

    def of(self, sheet: Ints, annotators: Sequence[str]) -> Ability:
        person = np.array([self.people.get(who, -1) for who in annotators], dtype=np.intp)
        evidence, errors, colleagues = self.records.elsewhere(sheet, person)
        all_evidence, all_errors = self.crowd.elsewhere(sheet, np.zeros_like(sheet))
        crowd = (all_errors + 10 * _TYPICAL_ERROR) / (all_evidence + 10)
        prior = _PRIOR_SHEETS * crowd
        relative = np.log((errors + prior) / (colleagues + prior))
        return Ability((errors + prior) / (evidence + _PRIOR_SHEETS), relative, evidence, crowd)


@dataclass(frozen=True)
class TextModel:
    sheets: dict[Hashable, int]
    abilities: Abilities
    vocabulary: dict[str, int]
    words: Ledger  # by word: the share of votes that it got, and how often it was in the gold
    word_pairs: Ledger  # in the gold; the start and end of a text count as NO_WORD
    gold_words: int
    language: str | None

    def places(self, sheets: Sequence[Sheet[Transcript]]) -> Ints:
        return np.array([self.sheets.get(_identity(sheet), -1) for sheet in sheets], dtype=np.intp)

    def pair(self, first: Ints, second: Ints) -> Ints:
        return np.where((first < 0) | (second < 0), -1, first * len(self.vocabulary) + second)


def learn(
    sheets: Sequence[Sheet[Transcript]], grids: Sequence[Grid], matrix: Matrix, word_frequency: bool
) -> TextModel:
    annotators = [who for grid in grids for who in grid.annotators]
    weight = np.ones(matrix.rows)
    for _ in range(_ROUNDS):
        abilities = _abilities(sheets, grids, matrix, weight)
        weight = abilities.of(matrix.row_sheet, annotators).weight
    chosen = matrix.choose(matrix.per_option(weight[matrix.vote_row]))[0]
    gold = matrix.words_of(chosen)
    filled = np.flatnonzero(gold > MARKER)
    before, after = (
        np.append(gold, NO_WORD)[side[filled]] for side in neighbours(gold > MARKER, matrix.slot_sheet)
    )
    size, sheet, ends = len(matrix.vocabulary), matrix.slot_sheet[filled], after == NO_WORD
    pairs = np.concatenate([before * size + gold[filled], gold[filled][ends] * size + NO_WORD])
    share = matrix.option_count / matrix.slot_voters[matrix.option_slot]
    in_gold = (matrix.option_word == gold[matrix.option_slot]).astype(float)
    counts = np.bincount(gold[filled], minlength=size).tolist()
    used = {word: count for word, count in zip(matrix.vocabulary, counts, strict=True) if count}
    return TextModel(
        {_identity(sheet): place for place, sheet in enumerate(sheets)},
        abilities,
        {word: number for number, word in enumerate(matrix.vocabulary)},
        Ledger(matrix.slot_sheet[matrix.option_slot], matrix.option_word, share, in_gold),
        Ledger(np.concatenate([sheet, sheet[ends]]), pairs, np.ones(len(pairs))),
        len(filled),
        lexicon.recognise(used) if word_frequency and used else None,
    )


def _identity(sheet: Sheet[Transcript]) -> Hashable:
    return sheet.task.id, None if sheet.region is None else sheet.region.id


def _abilities(
    sheets: Sequence[Sheet[Transcript]], grids: Sequence[Grid], matrix: Matrix, weight: Floats
) -> Abilities:
    """From each answer's error against the truth where it is known, and else against the others."""
    errors, words, _ = hold_out(matrix, weight)
    annotators = [who for grid in grids for who in grid.annotators]
    rate = np.minimum(1, errors / np.maximum(words, 1))
    evidence = np.minimum(1, np.maximum(words, errors) / _FULL_LENGTH)
    further: list[tuple[int, float, float]] = []
    for place, (sheet, grid) in enumerate(zip(sheets, grids, strict=True)):
        if sheet.truth is not None:
            evidence[matrix.first_row[place] : matrix.first_row[place + 1]] = 0
            answers, true, worth = sheet.answers, sheet.truth.words, _TRUTH_WORTH
        elif grid.aside and not grid.contested:
            answers, true, worth = grid.aside, grid.transcripts[0].words, 1.0
        else:
            continue
        worth *= min(1, max(1, len(true)) / _FULL_LENGTH)
        annotators += answers
        further += [
            (place, Levenshtein.normalized_distance(text.words, true), worth) for text in answers.values()
        ]
    more_sheets, more_rates, more_evidence = np.array(further).reshape(-1, 3).T
    at = np.concatenate([matrix.row_sheet, more_sheets.astype(np.intp)])
    rate, evidence = np.concatenate([rate, more_rates]), np.concatenate([evidence, more_evidence])

    others = sums(at, evidence, len(sheets))[at] - evidence
    colleagues = sums(at, evidence * rate, len(sheets))[at] - evidence * rate
    colleagues = np.where(others > 1e-9, colleagues / np.maximum(others, 1e-9), _TYPICAL_ERROR)
    people, person = numbered(annotators)
    return Abilities(
        {who: number for number, who in enumerate(people)},
        Ledger(at, person, evidence, evidence * rate, evidence * colleagues),
        Ledger(at, np.zeros_like(at), evidence, evidence * rate),
    )
