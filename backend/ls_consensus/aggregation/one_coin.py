"""The one-coin annotator model: each source is right with one probability, and otherwise equally wrong."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ls_consensus.stats.arrays import Floats, Ints, sums
from ls_consensus.stats.shrinkage import shrink

# Before any data a source is this accurate, which weighs as much as this many votes that count in full.
ACCURACY, _PRIOR = 0.82, 8.0
# People stumble on the same slots, so this share of a probability follows the votes, smoothed by this many.
AMBIGUOUS, SMOOTHING = 0.1, 0.5
_ROUNDS = 10


@dataclass(frozen=True, eq=False)
class OneCoinVotes:
    """A row a vote. Every slot has the same number of values."""

    slot: Ints
    source: Ints  # places in `sources`
    value: Ints
    counted: Floats  # how much it teaches about its source: less where one answer casts many votes
    sources: Sequence[str]
    values: int
    truth: Ints  # by slot; -1 where unknown

    def log_odds(self, accuracy: Mapping[str, float], worth: Floats) -> Floats:
        """By slot and value, with each vote's evidence multiplied by its `worth`."""
        right = np.array([accuracy.get(who, accuracy.get("", ACCURACY)) for who in self.sources])
        weight = np.maximum(np.log(right * (self.values - 1) / (1 - right)), 0.02)
        return self._totals(weight[self.source] * worth).round(9)

    def probabilities(self, log_odds: Floats, worth: Floats) -> Floats:
        """By slot and value."""
        votes = self._totals(worth) + SMOOTHING / self.values
        voted: Floats = votes / votes.sum(axis=1, keepdims=True)
        return (1 - AMBIGUOUS) * _softmax(log_odds) + AMBIGUOUS * voted

    def fit(self, worth: Floats) -> dict[str, float]:
        """Each source's accuracy, and under "" a newcomer's. A lone vote teaches nothing."""
        known = self.truth >= 0
        counted = self.counted * ((sums(self.slot, None, len(known)) > 1) | known)[self.slot]
        answered = sums(self.source, counted, len(self.sources))
        accuracy: dict[str, float] = {}
        for _ in range(_ROUNDS):
            belief = _softmax(self.log_odds(accuracy, worth))
            belief[known] = np.eye(self.values)[self.truth[known]]
            right = sums(self.source, belief[self.slot, self.value] * counted, len(self.sources))
            crowd = shrink(float(right.sum()), float(answered.sum()), ACCURACY, _PRIOR)
            own = shrink(right, answered, crowd, _PRIOR).round(9).tolist()
            accuracy = {**dict(zip(self.sources, own, strict=True)), "": crowd}
        return accuracy

    def _totals(self, amounts: Floats) -> Floats:
        cells = self.slot * self.values + self.value
        return sums(cells, amounts, len(self.truth) * self.values).reshape(-1, self.values)


def _softmax(log_odds: Floats) -> Floats:
    odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=1, keepdims=True)
    return shares
