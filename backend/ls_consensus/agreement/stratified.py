"""Agreement where units offer different values, so that chance must be drawn from like units only."""

from collections.abc import Sequence

import numpy as np

from ls_consensus.agreement.alpha import alpha_disagreements
from ls_consensus.agreement.coefficients import (
    NOMINAL,
    ONE_LABEL,
    beyond_chance,
    observed_distance,
    pairable,
    percent,
    quietly,
)
from ls_consensus.records import Figure
from ls_consensus.stats.arrays import Ints
from ls_consensus.stats.ratings import Ratings

# A stratum with fewer shared units says nothing about habits, and its values are taken as equally likely.
MIN_UNITS = 5


@quietly
def stratified_figures(ratings: Ratings, stratum: Ints, widths: Sequence[int]) -> dict[str, Figure]:
    """Alpha, percent, Fleiss' kappa and Gwet's AC1, with each chance term averaged over the strata.

    Args:
        ratings: Its values mean the same throughout a stratum, such as an option's place.
        stratum: Of each unit.
        widths: How many values each stratum offers.
    """
    unit, value, counts = pairable(ratings)
    total, without_replacement, with_replacement, gwet = np.zeros((4, len(ratings.bootstrap.weights)))
    for at, width in enumerate(widths):
        own = stratum[unit] == at
        given = ratings.totals(unit[own], value[own], counts[own], len(ratings.values))
        answers = given.sum(axis=1)
        apart = unbiased = answers * (1 - 1 / max(width, 1))
        if len(np.unique(unit[own])) >= MIN_UNITS:
            differing = np.square(answers) - np.square(given).sum(axis=1)
            apart, unbiased = differing / np.maximum(answers, 1), differing / np.maximum(answers - 1, 1)
        total += answers
        without_replacement += unbiased
        with_replacement += apart
        gwet += answers - apart / max(width - 1, 1)
    by_answer, by_unit = alpha_disagreements(ratings, NOMINAL)[0], observed_distance(ratings, NOMINAL)
    return {
        "alpha": ratings.figure(beyond_chance(by_answer, without_replacement / total), ONE_LABEL),
        "percent": percent(ratings),
        "fleiss_kappa": ratings.figure(beyond_chance(by_unit, with_replacement / total), ONE_LABEL),
        "gwet_ac": ratings.figure(beyond_chance(by_unit, gwet / total), ONE_LABEL),
    }
