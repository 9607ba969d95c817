"""What is learnt about the people who rank: how accurate each is, and how often they move nothing."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ls_consensus.kinds.ranking.alignment import RankTable, SlotVotes
from ls_consensus.stats.arrays import Floats, sums
from ls_consensus.stats.shrinkage import shrink

# Before any data, a person submits this share of Rankers without looking. It weighs as much as ten answers.
IDLE, _IDLE_PRIOR = 0.1, 10.0
_LEAST_WORTH = 0.02  # so that an untouched answer still gives a gold where there is no other


class RankModel(NamedTuple):
    on_pairs: Mapping[str, float]  # accuracies
    on_buckets: Mapping[str, float]
    idle: Mapping[str, float]


class SlotOdds(NamedTuple):
    """By slot and value."""

    log_odds: Floats
    probability: Floats


class RankOdds(NamedTuple):
    """One answer set's."""

    pairs: SlotOdds
    buckets: SlotOdds  # with the values of its grid's `names`
    idle: Floats  # for each answer, the probability that it was submitted without looking


def fit_ranks(table: RankTable) -> RankModel:
    people = len(table.sources)
    # By chance alone, one answer in so many ways is the starting state.
    excess = np.maximum(sums(table.source, table.untouched - 1 / table.ways, people), 0)
    rates = shrink(excess, sums(table.source, 1 - 1 / table.ways, people), IDLE, _IDLE_PRIOR)
    idle = dict(zip(table.sources, rates.round(9).tolist(), strict=True))
    looked = 1 - _idle(table, idle)
    learnt = []
    for names in (None, _names(table)):
        own = SlotVotes(table, names)
        own.votes.counted[:] *= looked[own.answer]
        # Without the gaps: between two people alone, those would favour one for no reason.
        learnt.append(own.votes.fit(np.minimum(looked[own.answer] + _LEAST_WORTH, 1)))
    return RankModel(learnt[0], learnt[1], idle)


def predict_ranks(table: RankTable, model: RankModel) -> list[RankOdds]:
    idle = _idle(table, model.idle)
    pairs = _odds(SlotVotes(table, None), model.on_pairs, idle)
    # The number of buckets sets a vote's weight, and must be an answer set's own.
    buckets = {
        names: _odds(SlotVotes(table, names), model.on_buckets, idle)
        for names in {tuple(grid.names) for grid in table.grids}
    }
    first = table.first_answer
    return [
        RankOdds(pairs[at], buckets[tuple(grid.names)][at], idle[first[at] : first[at + 1]])
        for at, grid in enumerate(table.grids)
    ]


def _names(table: RankTable) -> Sequence[str]:
    return sorted({name for grid in table.grids for name in grid.names})


def _idle(table: RankTable, rates: Mapping[str, float]) -> Floats:
    rate = np.array([rates.get(who, IDLE) for who in table.sources])[table.source]
    idle: Floats = table.untouched * rate / (rate + (1 - rate) / table.ways)
    return idle


def _odds(own: SlotVotes, accuracy: Mapping[str, float], idle: Floats) -> list[SlotOdds]:
    worth = own.worth * np.maximum(1 - idle[own.answer], _LEAST_WORTH)
    log_odds = own.votes.log_odds(accuracy, worth)
    both = log_odds, own.votes.probabilities(log_odds, worth)
    return [
        SlotOdds(*parts) for parts in zip(*(np.split(each, own.starts[1:-1]) for each in both), strict=True)
    ]
