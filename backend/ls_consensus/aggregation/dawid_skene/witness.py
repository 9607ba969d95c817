"""A model's votes on labels, weighed against what the people alone come to.

The model knows the true label with some probability, and otherwise guesses. Its skill is the likeliest
given the people's probabilities, not their gold, so it is blamed little where they may be wrong. It takes
no part in learning about people, and so cannot confirm itself.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ls_consensus.aggregation.dawid_skene.candidates import CandidateLabels
from ls_consensus.stats.arrays import Floats, Ints, find, sums
from ls_consensus.stats.shrinkage import shrink

# Before any data a model knows this share of the labels, which weighs as much as `_PRIOR` units.
KNOWS, _PRIOR = 0.6, 3.0
MOST_KNOWN = 0.97
# What misleads people may mislead a model, so up to this share of its guesses follows their votes.
# One or two votes say little about what misleads, so with few people it is less.
MOST_MISLED, _MISLED_BY_PEOPLE = 0.5, 0.65
# This much of the probability stays the people's, however good the model seems.
PEOPLE_ONLY = 0.1
# On this many units, a model must beat chance by this many standard errors, or it may not even break ties.
_MIN_UNITS, _CLEAR = 30, 2.0
_ROUNDS = 60


class WitnessSkill(NamedTuple):
    knows: float
    misled: float  # the share of its guesses that follow the people's votes
    habit: Floats  # how it guesses when left to itself; by label, with a last entry for new ones


_NEWCOMER = WitnessSkill(KNOWS, MOST_MISLED, np.array([0.5]))


def fit_witnesses(table: CandidateLabels, belief: Floats, weight: Floats) -> dict[str, WitnessSkill]:
    """`belief` is each candidate's probability by people alone, and `weight` each unit's."""
    skills = {}
    for model in np.flatnonzero(table.is_model).tolist():
        given = _candidates_of(table, model)
        label, right, units = table.label[given], belief[given], weight[table.unit[given]]
        people = max(float(table.by_unit(table.people_votes)[table.unit[given]].mean()), 1)
        misled = min(_MISLED_BY_PEOPLE * (1 - 1 / people), MOST_MISLED)
        knew, shares = np.full(len(given), KNOWS), _vote_shares(table)[given]
        for _ in range(_ROUNDS):
            habit = sums(label, (1 - knew) * units, len(table.ratings.values) + 1) + 1
            habit /= max(habit[:-1].sum(), habit.max() + 1)
            knows = min(shrink(float(knew @ units), float(units.sum()), KNOWS, _PRIOR), MOST_KNOWN)
            guessed = misled * shares + (1 - misled) * habit[label]
            knew = knows * right / (knows * right + (1 - knows) * guessed)
        knows *= len(given) < _MIN_UNITS or _beats_chance(table, belief, given, weight)
        skills[table.ratings.annotators[model]] = WitnessSkill(knows, misled, habit)
    return skills


def with_witnesses(table: CandidateLabels, probability: Floats, skills: Mapping[str, WitnessSkill]) -> Floats:
    """The people's probabilities, updated by each model's vote."""
    odds, rest = probability.copy(), 1 - table.by_unit(probability)
    for model in np.flatnonzero(table.is_model).tolist():
        knows, misled, habit = skills.get(table.ratings.annotators[model], _NEWCOMER)
        given = _candidates_of(table, model)
        guessed = misled * _vote_shares(table)[given] + (1 - misled) * habit.take(
            table.label[given], mode="clip"
        )
        odds[given] *= 1 + knows / (1 - knows) / guessed
    return PEOPLE_ONLY * probability + (1 - PEOPLE_ONLY) * odds / (table.by_unit(odds) + rest)[table.unit]


def _beats_chance(table: CandidateLabels, belief: Floats, given: Ints, weight: Floats) -> bool:
    """Whether people believe its labels more than they would if those were dealt to its units at random."""
    own, width = np.zeros(table.units), len(table.ratings.values)
    units = own[table.unit[given]] = weight[table.unit[given]]
    usual = sums(table.label, belief * own[table.unit], width) / units.sum()
    lead = (belief[given] - usual[table.label[given]]) * units
    return bool(lead.sum() > _CLEAR * np.sqrt(np.square(lead / units) @ units))


def _vote_shares(table: CandidateLabels) -> Floats:
    return table.people_votes / np.maximum(table.by_unit(table.people_votes), 1)[table.unit]


def _candidates_of(table: CandidateLabels, annotator: int) -> Ints:
    ratings, width = table.ratings, len(table.ratings.values)
    own = ratings.annotator == annotator
    return find(table.unit * width + table.label, ratings.unit[own] * width + ratings.value[own])
