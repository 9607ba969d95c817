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
from ls_consensus.kinds.text.frequency import look_up
from ls_consensus.kinds.text.grid import Grid
from ls_consensus.kinds.text.habits import departures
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

    @property
    def weight(self) -> Floats:
        """Log-odds of being right, kept above zero: two wrong people seldom write the same word."""
        return np.log1p(1 / (self.error + 0.01)) - 0.6


@dataclass(frozen=True)
class Abilities:
    people: dict[str, int]
    records: Ledger  # by person: evidence, their error and their colleagues' error
    crowd: Ledger  # under one key: evidence and error

    def numbers(self, annotators: Sequence[str]) -> Ints:
        return np.array([self.people.get(who, -1) for who in annotators], dtype=np.intp)

    def of(self, sheet: Ints, person: Ints) -> Ability:
        evidence, errors, colleagues = self.records.elsewhere(sheet, person)
        all_evidence, all_errors = self.crowd.elsewhere(sheet, np.zeros_like(sheet))
        crowd = (all_errors + 10 * _TYPICAL_ERROR) / (all_evidence + 10)
        prior = _PRIOR_SHEETS * crowd
        relative = np.log((errors + prior) / (colleagues + prior))
        return Ability((errors + prior) / (evidence + _PRIOR_SHEETS), relative, evidence)


@dataclass(frozen=True)
class TextModel:
    sheets: dict[Hashable, int]
    abilities: Abilities
    habits: Ledger  # by person: sheets, and each of HABITS
    vocabulary: dict[str, int]
    words: Ledger  # by word: its share of the votes, times in the gold, and that share squared
    word_pairs: Ledger  # in the gold; the start and end of a text count as NO_WORD
    gold_words: int
    language: str | None

    def places(self, sheets: Sequence[Sheet[Transcript]]) -> Ints:
        return np.array([self.sheets.get(_identity(sheet), -1) for sheet in sheets], dtype=np.intp)

    def habits_of(self, sheet: Ints, person: Ints) -> list[Floats]:
        sheets, *totals = self.habits.elsewhere(sheet, person)
        return [total / (sheets + _PRIOR_SHEETS) for total in totals]

    def pair(self, first: Ints, second: Ints) -> Ints:
        return np.where((first < 0) | (second < 0), -1, first * len(self.vocabulary) + second)


def learn(
    sheets: Sequence[Sheet[Transcript]], grids: Sequence[Grid], matrix: Matrix, word_frequency: bool
) -> TextModel:
    annotators = [who for grid in grids for who in grid.annotators]
    weight = np.ones(matrix.rows)
    for _ in range(_ROUNDS):
        abilities = _abilities(sheets, grids, matrix, weight)
        people = abilities.numbers(annotators)
        weight = abilities.of(matrix.row_sheet, people).weight
    share = matrix.shares(matrix.per_option(weight[matrix.vote_row]))
    gold = matrix.words_of(matrix.choose(share)[0])
    counts = np.bincount(gold[gold > MARKER], minlength=len(matrix.vocabulary)).tolist()
    used = {word: count for word, count in zip(matrix.vocabulary, counts, strict=True) if count}
    language = lexicon.recognise(used) if word_frequency and used else None

    cast = np.bincount(matrix.vote_row, minlength=matrix.rows) + 2
    shown = departures(matrix, share, look_up(matrix, [language] * matrix.sheets))
    habits = [matrix.per_row(of_options[matrix.vote_option]) / cast for of_options in shown]
    in_gold = (matrix.option_word == gold[matrix.option_slot]).astype(float)
    return TextModel(
        {_identity(sheet): place for place, sheet in enumerate(sheets)},
        abilities,
        Ledger(matrix.row_sheet, people, np.ones(matrix.rows), *habits),
        {word: number for number, word in enumerate(matrix.vocabulary)},
        Ledger(matrix.slot_sheet[matrix.option_slot], matrix.option_word, share, in_gold, share**2),
        _word_pairs(matrix, gold),
        sum(counts),
        language,
    )


def _word_pairs(matrix: Matrix, gold: Ints) -> Ledger:
    filled = gold > MARKER
    before, after = (np.append(gold, NO_WORD)[side[filled]] for side in neighbours(filled, matrix.slot_sheet))
    size, sheet, ends = len(matrix.vocabulary), matrix.slot_sheet[filled], after == NO_WORD
    pairs = np.concatenate([before * size + gold[filled], gold[filled][ends] * size + NO_WORD])
    return Ledger(np.concatenate([sheet, sheet[ends]]), pairs, np.ones(len(pairs)))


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
