"""From the annotator model's scores to probabilities that hold on real crowds."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np

from ls_consensus.aggregation.dawid_skene.scores import Scores
from ls_consensus.aggregation.dawid_skene.witness import WitnessSkill, with_witnesses
from ls_consensus.stats.arrays import Floats, sums

# People stumble on the same tasks more than any model of them shows. So this share of the probability
# follows the plain votes, smoothed by this many answers times the crowd's error rate. Both were fitted
# on six public crowd sets and on simulated ones: see docs/choices.md.
AMBIGUOUS = 0.2
SMOOTHING = 4.25


class Posterior:
    """The calibrated probability of each candidate of a table.

    Args:
        scores: Of the last round.
        one_coin: The weight of the one-coin model against the full one.
        caution: What to take off each candidate's score.
        votes: Each candidate's, by what they are worth.
    """

    def __init__(self, scores: Scores, one_coin: float, caution: Floats, votes: Floats) -> None:
        self.candidates = table = scores.table
        candidates, rest = scores.pooled(one_coin)
        modelled = table.probabilities(candidates - caution, rest)[0]
        doubt = SMOOTHING * (1 - scores.accuracy)
        voted = votes + doubt / np.maximum(table.widths, scores.labels)[table.unit]
        voted /= (table.by_unit(votes) + doubt)[table.unit]
        # Rounded, so that the order of a sum cannot settle a tie.
        self.probability: Floats = ((1 - AMBIGUOUS) * modelled + AMBIGUOUS * voted).round(9)
        self._without = scores.without_own(one_coin) - caution[scores.candidate]

    def hear(self, witnesses: Mapping[str, WitnessSkill]) -> Self:
        """Let the votes of models count too."""
        if len(self.candidates.by_model):
            self.probability = with_witnesses(self.candidates, self.probability, witnesses).round(9)
        return self

    def of(self, unit: int) -> dict[Any, float]:
        """A unit's candidates and their probabilities, the likeliest first."""
        starts, labels, probabilities = self._ranked
        at = slice(starts[unit], starts[unit + 1])
        return dict(zip(labels[at], probabilities[at].tolist(), strict=False))

    @cached_property
    def _ranked(self) -> tuple[list[int], list[Any], Floats]:
        table = self.candidates
        order = np.lexsort((table.label, -self.probability, table.unit))
        labels = list(map(table.ratings.values.__getitem__, table.label[order].tolist()))
        return [*table.starts[: len(table.widths)].tolist(), len(order)], labels, self.probability[order]

    def leave_one_out(self, by_votes: bool) -> Floats:
        """Whether each answer is the best label that the others gave. Ties share the credit."""
        table, answers = self.candidates, len(self.candidates.ratings.unit)
        if not answers:
            return np.zeros(0)
        answer, candidate = table.links()
        own = table.label[candidate] == table.ratings.value[answer]
        votes = table.votes[candidate] - own
        merit = np.where(votes > 0, votes if by_votes else self._without, -np.inf)
        top = np.maximum.reduceat(merit, np.flatnonzero(np.diff(answer, prepend=-1)))
        best = (merit >= top[answer] - 1e-9) & (votes > 0)
        return sums(answer[best & own], None, answers) / np.maximum(sums(answer[best], None, answers), 1)
