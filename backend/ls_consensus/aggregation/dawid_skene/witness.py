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
MISLED_ALIKE = 0.6
# This much of the probability stays the people's, however good the model seems.
PEOPLE_ONLY = 0.1
_ROUNDS = 60


class WitnessSkill(NamedTuple):
    knows: float
    habit: Floats  # how it guesses when left to itself; by label, with a last entry for new ones


def fit_witnesses(table: CandidateLabels, belief: Floats, weight: Floats) -> dict[str, WitnessSkill]:
    """`belief` is each candidate's probability by people alone, and `weight` each unit's."""
    skills = {}
    for model in np.flatnonzero(table.is_model).tolist():
        given = _candidates_of(table, model)
        label, right, units = table.label[given], belief[given], weight[table.unit[given]]
        knew, (misled, free) = np.full(len(given), KNOWS), _guessing(table, given)
        for _ in range(_ROUNDS):
            habit = sums(label, (1 - knew) * units, len(table.ratings.values) + 1) + 1
            habit /= max(habit[:-1].sum(), habit.max() + 1)
            knows = min(shrink(float(knew @ units), float(units.sum()), KNOWS, _PRIOR), MOST_KNOWN)
            knew = knows * right / (knows * right + (1 - knows) * (misled + free * habit[label]))
        skills[table.ratings.annotators[model]] = WitnessSkill(knows, habit)
    return skills


def with_witnesses(table: CandidateLabels, probability: Floats, skills: Mapping[str, WitnessSkill]) -> Floats:
    """The people's probabilities, updated by each model's vote."""
    odds, rest = probability.copy(), 1 - table.by_unit(probability)
    for model in np.flatnonzero(table.is_model).tolist():
        knows, habit = skills.get(table.ratings.annotators[model], (KNOWS, np.array([0.5])))
        given = _candidates_of(table, model)
        misled, free = _guessing(table, given)
        odds[given] *= 1 + knows / (1 - knows) / (misled + free * habit.take(table.label[given], mode="clip"))
    return PEOPLE_ONLY * probability + (1 - PEOPLE_ONLY) * odds / (table.by_unit(odds) + rest)[table.unit]


def _guessing(table: CandidateLabels, given: Ints) -> tuple[Floats, Floats]:
    """The chance of guessing these candidates by being misled as people are, and of not being misled."""
    people = np.maximum(table.by_unit(table.people_votes), 1)[table.unit[given]]
    alike = MISLED_ALIKE * (1 - 1 / people)  # few votes say little about what misleads
    return alike * table.people_votes[given] / people, 1 - alike


def _candidates_of(table: CandidateLabels, annotator: int) -> Ints:
    ratings, width = table.ratings, len(table.ratings.values)
    own = ratings.annotator == annotator
    return find(table.unit * width + table.label, ratings.unit[own] * width + ratings.value[own])
