"""The rounds of expectation-maximisation that fit the annotator model."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ls_consensus.aggregation.dawid_skene.counts import PERSON_PRIOR, CountIndex, CrowdPrior, ExpectedCounts
from ls_consensus.aggregation.dawid_skene.scores import Scores
from ls_consensus.stats.arrays import Floats
from ls_consensus.stats.shrinkage import shrink

ROUNDS = 8
# Between two people alone, learning would end by taking one side for no reason.
PAIR_DAMPING = 0.3
# Each subtype starts with the units where its label has about this share of the votes.
SUBTYPE_SHARES = (0.5, 0.75, 1.0)
SUBTYPE_WIDTH = 1 / 3
# Subtypes are learnt given this many units with three independent answers, and this many for each label.
UNITS_FOR_SUBTYPES, UNITS_A_LABEL = 200, 50
_MIN_TRUTHS = 3

Round = tuple[Floats, ExpectedCounts, Scores]  # the belief by subtype and candidate, and what follows from it


class ExpectationMaximisation:
    def __init__(
        self, links: CountIndex, truths: Mapping[int, Any], copies: Floats, prior: CrowdPrior
    ) -> None:
        table = links.candidates
        self.links, self.candidates, self.prior = links, table, prior
        self.sizes = table.by_unit(table.people_votes)
        place = {label: at for at, label in enumerate(table.ratings.values)}
        truth = np.full(table.units, -2)
        truth[list(truths)] = [place.get(label, -1) for label in truths.values()]
        self.known = truth > -2
        self.true = (table.label == truth[table.unit]).astype(float)
        # A lone answer says nothing about anybody.
        self.weight = ((self.sizes > 1) | self.known) * copies
        self.shares = links.votes / np.maximum(table.by_unit(links.votes), 1e-9)[table.unit]

    def best(self) -> Round:
        """Known answers may show that the majority is the wrong place to start from."""
        usual = self._run(1.0)
        if self.known.sum() < _MIN_TRUTHS:
            return usual
        taught = self._run(float(self.known.mean()) / 4)
        # Reviewers mostly see the failures. Those alone would make liars of the whole team.
        somebody_is_good = _best_accuracy(taught[1]) > _best_accuracy(usual[1]) - 0.05
        return (
            taught if somebody_is_good and self._likelihood(taught[2]) > self._likelihood(usual[2]) else usual
        )

    def _run(self, trust_in_votes: float) -> Round:
        """From the vote shares. Few rounds keep it from drifting."""
        table, known = self.candidates, self.known[self.candidates.unit]
        damping = PAIR_DAMPING * (self.sizes == 2)[table.unit]
        first = np.where(self.known, 1, trust_in_votes) * self.weight
        belief, counts, scores = self._round(
            np.where(known, self.true, self.shares) * self._subtypes(), first
        )
        for _ in range(ROUNDS - 1):
            probability = table.probabilities(*scores.pooled(0))[0]
            probability += damping * (self.shares - probability)
            probability = np.where(known, self.true, probability) * scores.subtypes()
            del belief, counts, scores  # large, and no longer needed
            belief, counts, scores = self._round(probability, self.weight)
        return belief, counts, scores

    def _subtypes(self) -> Floats:
        """Where each candidate starts. It follows from the votes alone, so that no seed or order matters."""
        table, drafted = self.candidates, self.links.drafted
        independent = ~table.is_model[table.ratings.annotator]
        if drafted:
            independent[drafted.rows] = False
        units = (np.bincount(table.ratings.unit[independent]) > 2).sum()
        if not self.prior.whole_answers or units < max(UNITS_FOR_SUBTYPES, UNITS_A_LABEL * self.links.labels):
            return np.ones((1, len(table.unit)))
        nearness = np.exp(-np.square((self.shares - np.array(SUBTYPE_SHARES)[:, None]) / SUBTYPE_WIDTH))
        start: Floats = nearness / nearness.sum(axis=0)
        return start

    def _likelihood(self, scores: Scores) -> float:
        candidates, rest = scores.pooled(0)
        told = (self.true * candidates).sum()
        return float(told + self.candidates.probabilities(candidates, rest)[1][~self.known].sum())

    def _round(self, probability: Floats, weight: Floats) -> Round:
        belief = probability * weight[self.candidates.unit]
        counts, own = self.links.count(belief, weight, self.prior)
        return belief, counts, self.links.score(counts, own)


def _best_accuracy(counts: ExpectedCounts) -> float:
    return float(shrink(counts.right, counts.answered, 0.5, PERSON_PRIOR).max())
