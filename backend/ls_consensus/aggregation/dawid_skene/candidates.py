"""The labels that could be true for each unit."""

import numpy as np

from ls_consensus.slots import ModelSource
from ls_consensus.stats.arrays import Floats, Ints, ranges, sums
from ls_consensus.stats.ratings import Ratings


class CandidateLabels:
    """The labels that could be true for each unit, indexed against the answers for Dawid-Skene.

    A candidate is a unit and a label. A link is an answer and one candidate of its unit.
    """

    def __init__(self, ratings: Ratings, known: int) -> None:
        """The first `known` values are candidates in every unit, and the others where somebody gave them."""
        self.ratings = ratings
        self.units = len(ratings.sizes)
        self.is_model = np.array([isinstance(who, ModelSource) for who in ratings.annotators], dtype=bool)
        width = max(len(ratings.values), 1)
        given = ratings.cells.unit * width + ratings.cells.value
        keys = (np.arange(self.units)[:, None] * width + np.arange(known)).ravel()
        if known < width:
            keys = np.sort(np.concatenate([keys, given[ratings.cells.value >= known]]))
        self.unit, self.label = np.divmod(keys, width)
        self.votes = np.zeros(len(keys))
        self.votes[np.searchsorted(keys, given)] = ratings.cells.counts
        self.starts = np.searchsorted(self.unit, np.arange(self.units))
        self.widths = np.diff(self.starts, append=len(keys))
        self.by_model = np.flatnonzero(self.is_model[ratings.annotator])  # rows of the ratings
        modelled = ratings.unit[self.by_model] * width + ratings.value[self.by_model]
        self.people_votes = self.votes - sums(np.searchsorted(keys, modelled), None, len(keys))

    def links(self) -> tuple[Ints, Ints]:
        """The answer and the candidate of each link, sorted by answer."""
        return ranges(self.starts[self.ratings.unit], self.widths[self.ratings.unit])

    def by_unit(self, amounts: Floats) -> Floats:
        return sums(self.unit, amounts, self.units)

    def highest(self, amounts: Floats) -> Floats:
        return np.maximum.reduceat(amounts, self.starts) if self.units else amounts

    def probabilities(self, scores: Floats, rest: Floats) -> tuple[Floats, Floats]:
        """From log scores, with each unit's for its other labels: the probabilities, and the log totals."""
        top = np.maximum(self.highest(scores), rest)
        odds = np.exp(scores - top[self.unit])
        total = self.by_unit(odds) + np.exp(rest - top)
        return odds / total[self.unit], top + np.log(total)

    def best(self, *merits: Floats) -> Ints:
        """Each unit's candidate with the highest first merit, then second merit, and so on."""
        running = np.ones(len(self.unit), dtype=bool)
        for merit in merits:
            standing = np.where(running, merit, -np.inf)
            running &= standing == self.highest(standing)[self.unit]
        winners = np.flatnonzero(running)
        return winners[np.diff(self.unit[winners], prepend=-1) > 0]
