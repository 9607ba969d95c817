"""From the annotator model's scores to probabilities that hold on real crowds."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple, Self

import numpy as np

from ls_consensus.aggregation.dawid_skene.candidates import CandidateLabels
from ls_consensus.stats.arrays import Floats, sums

# The model takes errors to be independent, but people stumble on the same tasks. So this share of
# the probability follows the plain votes, smoothed by this many answers times the crowd's error
# rate. Both were fitted on six public crowd sets and on simulated ones: see docs/choices.md.
AMBIGUOUS = 0.2
SMOOTHING = 4.25


class Scores(NamedTuple):
    """Logarithms of joint probabilities, up to a constant."""

    candidates: Floats
    rest: Floats  # by unit, for the labels that are no candidates there
    evidence: Floats  # each link's part of its candidate's score
    accuracy: float
    labels: int

    def probabilities(self, table: CandidateLabels) -> tuple[Floats, Floats]:
        """Each candidate's probability, and the logarithm of each unit's total."""
        top = np.maximum(table.highest(self.candidates), self.rest)
        odds = np.exp(self.candidates - top[table.unit])
        total = table.by_unit(odds) + np.exp(self.rest - top)
        return odds / total[table.unit], top + np.log(total)


class Posterior:
    """The calibrated probability of each candidate of a table."""

    def __init__(self, table: CandidateLabels, scores: Scores, caution: Floats) -> None:
        self.candidates = table
        scores = scores._replace(candidates=scores.candidates - caution)
        modelled = scores.probabilities(table)[0]
        doubt = SMOOTHING * (1 - scores.accuracy)
        voted = (table.votes + doubt / np.maximum(table.widths, scores.labels)[table.unit]) / (
            table.ratings.sizes + doubt
        )[table.unit]
        # Rounded, so that the order of a sum cannot settle a tie.
        self.probability: Floats = ((1 - AMBIGUOUS) * modelled + AMBIGUOUS * voted).round(9)
        self._without = scores.candidates[table.links()[1]] - scores.evidence

    def places(self) -> Iterator[tuple[Self, int]]:
        return zip(repeat(self), range(self.candidates.units))

    def of(self, unit: int) -> dict[Any, float]:
        """A unit's candidates and their probabilities, the likeliest first."""
        table = self.candidates
        at = range(table.starts[unit], table.starts[unit] + table.widths[unit])
        ranked = sorted(at, key=lambda candidate: -self.probability[candidate])
        return {table.ratings.values[table.label[c]]: float(self.probability[c]) for c in ranked}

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
