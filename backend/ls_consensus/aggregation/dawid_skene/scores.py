"""One round's scores of the candidate labels."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from ls_consensus.aggregation.dawid_skene.candidates import CandidateLabels
from ls_consensus.stats.arrays import Floats, Ints, row_sums, sums


@dataclass(eq=False)
class Scores:
    """Logarithms of joint probabilities, up to a constant, under two models.

    The full model has confusions and subtypes. The one-coin model knows only each person's accuracy.
    """

    table: CandidateLabels
    answer: Ints  # of each link
    candidate: Ints  # of each link
    prior: Floats  # by subtype and candidate
    evidence: Floats  # by subtype and link
    rest: Floats  # by unit, for the labels that are no candidates there
    one_coin_chance: Floats  # by link; not a logarithm
    one_coin_prior: Floats
    one_coin_rest: Floats
    accuracy: float  # of the crowd
    labels: int

    @cached_property
    def joint(self) -> Floats:
        """The full model's, by subtype and candidate."""
        return self.prior + row_sums(self.candidate, self.evidence, len(self.table.unit))

    @cached_property
    def one_coin(self) -> Floats:
        return self.one_coin_prior + sums(self.candidate, np.log(self.one_coin_chance), len(self.table.unit))

    def subtypes(self) -> Floats:
        """The probability of each subtype, if its candidate is true."""
        odds = np.exp(self.joint - self.joint.max(axis=0))
        shares: Floats = odds / odds.sum(axis=0)
        return shares

    def pooled(self, one_coin: float) -> tuple[Floats, Floats]:
        """The score of each candidate and each unit's rest, with this weight on the one-coin model."""
        full = _total(self.joint)
        if not one_coin:
            return full, self.rest
        return (
            (1 - one_coin) * full + one_coin * self.one_coin,
            (1 - one_coin) * self.rest + one_coin * self.one_coin_rest,
        )

    def without_own(self, one_coin: float) -> Floats:
        """For each link, its candidate's pooled score without its answer."""
        subtypes = (joint[self.candidate] - own for joint, own in zip(self.joint, self.evidence, strict=True))
        without: Floats = (1 - one_coin) * reduce(np.logaddexp, subtypes)
        if one_coin:
            without += one_coin * (self.one_coin[self.candidate] - np.log(self.one_coin_chance))
        return without


def _total(by_subtype: Floats) -> Floats:
    if len(by_subtype) == 1:
        return by_subtype.ravel()
    top = by_subtype.max(axis=0)
    total: Floats = top + np.log(np.exp(by_subtype - top).sum(axis=0))
    return total
