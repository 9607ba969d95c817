"""The inputs of the networks behind sam+, for all sheets at once."""

from collections.abc import Sequence

import numpy as np

from ls_consensus.kinds.base import Sheet
from ls_consensus.kinds.text.grid import Grid
from ls_consensus.kinds.text.matrix import NO_WORD, Ints, Matrix, highest, neighbours, sums
from ls_consensus.kinds.text.model import TextModel
from ls_consensus.kinds.text.network import Features, sigmoid
from ls_consensus.kinds.text.transcript import Transcript
from ls_consensus.kinds.text.wording import Wording
from ls_consensus.stats.bootstrap import Floats

FITTED_CROWD = 7  # the votes of a larger crowd are scaled down to this many


class Evidence:
    def __init__(
        self,
        sheets: Sequence[Sheet[Transcript]],
        grids: Sequence[Grid],
        matrix: Matrix,
        model: TextModel,
        word_frequency: bool,
    ) -> None:
        self.grids, self.matrix = grids, matrix
        places = model.places(sheets)
        self.ability = model.abilities.of(
            places[matrix.row_sheet], [who for grid in grids for who in grid.annotators]
        )
        self.wording = Wording(matrix, grids, model, places, word_frequency)
        self.share = self._shares(self.ability.weight[matrix.vote_row])
        # Only votes in disputed slots need weighing one by one.
        self.contested = np.flatnonzero(matrix.slot_options[matrix.vote_slot] > 1)
        self._row, self._option = matrix.vote_row[self.contested], matrix.vote_option[self.contested]
        self._scale = np.minimum(1, FITTED_CROWD / np.maximum(matrix.slot_voters, 1))[matrix.option_slot]
        self._row_votes = np.bincount(matrix.vote_row, minlength=matrix.rows)
        self._row_error = (matrix.per_row(1 - self.share[matrix.vote_option]) + 0.3) / (self._row_votes + 2)

    def of_votes(self) -> Features:
        """Who gave each contested vote and how they did around it, but not how it fared itself."""
        matrix, row, ability = self.matrix, self._row, self.ability
        support = self.share[matrix.vote_option]
        is_word = matrix.vote_word != NO_WORD
        word_share = matrix.per_slot(self.share * self.wording.is_word)[matrix.vote_slot]
        missed = word_share * ~is_word
        unlisted = self.wording.unlisted[matrix.vote_option] * (1 - support)
        alone = matrix.option_count[matrix.vote_option] == 1
        votes = self._row_votes[row] + 1

        def elsewhere(of_votes: Floats) -> Floats:
            return (matrix.per_row(of_votes)[row] - of_votes[self.contested]) / votes

        texts = [text.text for grid in self.grids for text in grid.transcripts]
        return {
            "error": np.log(ability.error)[row],
            "relative_error": ability.relative[row],
            "evidence": np.log1p(ability.evidence)[row],
            "error_here": elsewhere(1 - support),
            "crowd_error_here": self._row_mean(self._row_error)[matrix.row_sheet][row],
            "alone_here": elsewhere(alone.astype(float)),
            "missed_here": elsewhere(missed),
            "unlisted_here": elsewhere(unlisted),
            "length": np.log1p(self._row_votes)[row],
            "people": np.log(matrix.heights)[matrix.row_sheet][row],
            "is_word": is_word[self.contested],
            "support_beside": self._around(support, (1,), 0.8),
            "support_further": self._around(support, (2, 3), 0.8),
            "missed_around": self._around(missed, (1, 2), 0.0),
            "closest_colleague": np.array([row for grid in self.grids for row in _closest(grid)])[row],
            "punctuates": np.array(["," in text for text in texts], dtype=bool)[row],
            "capitalises": np.array([not text.islower() for text in texts], dtype=bool)[row],
        }

    def of_options(self, vote_scores: Floats) -> Features:
        """`vote_scores` are the log-odds that each contested vote is right."""
        matrix, slot = self.matrix, self.matrix.option_slot
        trust = np.ones(len(matrix.vote_row))
        trust[self.contested] = sigmoid(vote_scores)
        share = self._shares(trust)
        strength = (
            sums(self._option, np.log1p(np.exp(np.minimum(vote_scores, 5))), matrix.options) * self._scale
        )
        best = matrix.best_vote(trust)
        count = matrix.option_count * self._scale
        return {
            "count": np.log(count),
            "count_share": matrix.option_count / matrix.slot_voters[slot],
            "voters": np.log(matrix.slot_voters[slot]),
            "rivals": np.log(matrix.slot_options[slot]),
            "unanimous": matrix.slot_options[slot] == 1,
            "share": share,
            "top_share": highest(slot, share, matrix.slots)[slot],
            "word_share": matrix.per_slot(share * self.wording.is_word)[slot],
            "strength": strength,
            "slot_strength": matrix.per_slot(strength)[slot],
            "best_trust": best,
            "slot_best_trust": highest(slot, best, matrix.slots)[slot],
            "ablest": matrix.best_vote(-self.ability.relative[matrix.vote_row]),
            "ability_share": self.share,
            "supporters_error": matrix.per_option(np.log(self.ability.error)[matrix.vote_row])
            / matrix.option_count,
            "crowd_error_here": self._row_mean(self._row_error)[self.wording.sheet],
            "length": np.log1p(matrix.widths)[self.wording.sheet],
            **self.wording.alone(share),
            **self.wording.spelling(share),
            **self.wording.in_context(matrix.choose(share)[0]),
        }

    def revised(self, features: Features, scores: Floats) -> Features:
        """The options' features again, with what a first round of `scores` says of the slots around."""
        matrix, slot = self.matrix, self.matrix.option_slot
        probability = self.probabilities(scores)
        chosen = matrix.choose(scores)[0]
        right = probability[matrix.vote_option]
        # Disputed slots tell people apart; the others only say that the task is easy.
        row, option = self._row, self._option
        own = right[self.contested]
        record = (sums(row, own, matrix.rows)[row] - own + 0.5) / np.bincount(row, minlength=matrix.rows)[row]
        beside = self._around(right, (1,), 0.9)
        surplus = self._around(
            (matrix.vote_word != NO_WORD)
            - matrix.per_slot(probability * self.wording.is_word)[matrix.vote_slot],
            (1, 2),
            0.0,
        )
        certainty = np.append(probability, 1.0)[chosen]
        sides = neighbours(matrix.slot_voters > 0, matrix.slot_sheet)
        return {
            **features,
            **self.wording.in_context(chosen),
            "first_score": scores,
            "first_probability": probability,
            "best_record": highest(option, record, matrix.options, 0),
            "mean_record": sums(option, record, matrix.options) / matrix.option_count,
            "best_beside": highest(option, beside, matrix.options, 0),
            "mean_beside": sums(option, beside, matrix.options) / matrix.option_count,
            "surplus_around": sums(option, surplus, matrix.options) / matrix.option_count,
            "certainty_beside": np.append(certainty, 1.0)[np.array(sides)].mean(axis=0)[slot],
            "sheet_certainty": (matrix.per_sheet(certainty) / np.maximum(matrix.widths, 1))[
                self.wording.sheet
            ],
        }

    def probabilities(self, scores: Floats) -> Floats:
        """A softmax in each slot, beside a score of 0 for "everybody is wrong"."""
        odds = np.exp(np.clip(scores, -30, 30))
        return odds / (1 + self.matrix.per_slot(odds))[self.matrix.option_slot]

    def of_sheets(self, gold: Ints, right: Floats) -> Features:
        """`right` is the probability of the gold's value in each slot."""
        matrix, grids = self.matrix, self.grids
        words = np.maximum(matrix.per_sheet(gold != NO_WORD), 1)
        doubt = matrix.per_sheet(1 - right)
        in_gold = matrix.option_word == gold[matrix.option_slot]
        first_rows = matrix.first_row[:-1]

        def per_word(of_options: Floats) -> Floats:
            return matrix.per_sheet(matrix.per_slot(of_options * in_gold)) / words

        return {
            "doubt": np.minimum(1, doubt / words),
            "log_doubt": np.log(doubt / words + 0.003),
            "worst_slot": highest(matrix.slot_sheet, 1 - right, matrix.sheets, 0),
            "length": np.log(words),
            "people": np.log(matrix.heights),
            "alone": matrix.heights == 1,
            "set_aside": np.array([len(grid.aside) / (len(grid.aside) + len(grid.rows)) for grid in grids]),
            "agreement": np.array([1.0 if grid.agreement is None else grid.agreement for grid in grids]),
            "disputed": matrix.per_sheet(matrix.slot_options > 1) / np.maximum(matrix.widths, 1),
            "spread": np.log(np.maximum(matrix.widths, 1) / words),
            "best_row": -highest(matrix.row_sheet, -self._row_error, matrix.sheets),
            "annotators_error": self._row_mean(np.log(self.ability.error)),
            "annotators_relative": self._row_mean(self.ability.relative),
            "project_error": np.log(self.ability.crowd_error)[first_rows],
            "has_list": self.wording.has_list,
            "zipf": per_word(self.wording.zipf),
            "unlisted": per_word(self.wording.unlisted.astype(float)),
        }

    def _shares(self, of_votes: Floats) -> Floats:
        weight = self.matrix.per_option(of_votes)
        return weight / self.matrix.per_slot(weight)[self.matrix.option_slot]

    def _row_mean(self, of_rows: Floats) -> Floats:
        return sums(self.matrix.row_sheet, of_rows, self.matrix.sheets) / self.matrix.heights

    def _around(self, of_votes: Floats, steps: tuple[int, ...], beyond: float) -> Floats:
        """For each contested vote, the mean over its row's votes these many steps to either side."""
        reach = max(steps)
        padded = np.full(len(of_votes) + reach * (self.matrix.rows + 1), beyond)
        place = np.arange(len(of_votes)) + reach * (self.matrix.vote_row + 1)
        padded[place] = of_votes
        place = place[self.contested]
        mean: Floats = np.mean([padded[place + side * step] for step in steps for side in (-1, 1)], axis=0)
        return mean


def _closest(grid: Grid) -> list[float]:
    """Each row's likeness to the nearest other: people who paste one machine's output err together."""
    return [sorted(row)[-2] if len(row) > 1 else 0.0 for row in grid.likeness]
