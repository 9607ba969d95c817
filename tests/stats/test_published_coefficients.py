"""Each coefficient against the worked examples of the literature, to six places."""

import numpy as np
import pytest
from pytest import approx

from ls_consensus.agreement.alpha import alpha, alpha_disagreements, ordinal_alpha
from ls_consensus.agreement.coefficients import NOMINAL, fleiss_kappa, gwet_ac, percent
from ls_consensus.agreement.cohen import Pairs
from ls_consensus.agreement.distances import DistanceMatrix, Linear, Quadratic, RatioDistance
from ls_consensus.stats.ratings import Ratings
from tests.support.published import FLEISS_1971, KRIPPENDORFF_2004, contingency

FIVE = [1, 2, 3, 4, 5]
OBSERVERS = Ratings.of(KRIPPENDORFF_2004, values=FIVE)


def six_places(value):
    return approx(value, abs=6e-7)


def test_krippendorff_2004_at_four_levels():
    assert alpha(OBSERVERS).value == approx(113 / 152)
    assert ordinal_alpha(OBSERVERS).value == approx(108577 / 133160)
    assert alpha(OBSERVERS, Quadratic(FIVE)).value == approx(951 / 1120)
    assert alpha(OBSERVERS, RatioDistance(FIVE)).value == approx(18222619 / 22852465)


def test_krippendorff_2004_disagreements():
    nominal = [values[0] for values in alpha_disagreements(OBSERVERS, NOMINAL)]
    assert nominal == approx([0.200, 0.779], abs=5e-4)
    # Our distances are shares of the range, which is 4.
    interval = [16 * values[0] for values in alpha_disagreements(OBSERVERS, Quadratic(FIVE))]
    assert interval == approx([0.433, 2.872], abs=5e-4)


def test_the_unit_with_one_value_is_not_counted():
    assert alpha(OBSERVERS).n == 11


def test_gwet_on_many_raters_with_missing_values():
    assert percent(OBSERVERS).value == six_places(0.818182)
    assert gwet_ac(OBSERVERS).value == six_places(0.775444)
    assert gwet_ac(OBSERVERS, Linear(FIVE)).value == six_places(0.858739)
    assert gwet_ac(OBSERVERS, Quadratic(FIVE)).value == six_places(0.914001)
    assert fleiss_kappa(OBSERVERS).value == six_places(0.761169)


def test_fleiss_1971():
    ratings = Ratings.of(FLEISS_1971)
    assert percent(ratings).value == six_places(0.555556)
    assert fleiss_kappa(ratings).value == six_places(0.430245)


@pytest.mark.parametrize(
    ("table", "kappas", "gwets"),
    [
        ("88 14 18 / 10 40 10 / 2 6 12", (0.491525, 0.473684, 0.454545), (0.575972, 0.609756, 0.638554)),
        ("13 0 0 / 0 20 7 / 0 4 56", (0.796409, 0.842902, 0.892157), (0.849331, 0.900023, 0.940237)),
        ("118 5 / 2 0", (-0.023392,) * 3, (0.940776,) * 3),
    ],
    ids=["Cohen 1960", "Gwet's abstractors", "prevalence paradox"],
)
def test_two_raters_plain_linear_and_quadratic(table, kappas, gwets):
    ratings = Ratings.of(contingency(table))
    steps = np.arange(len(ratings.values))
    distances = {"plain": NOMINAL, "linear": Linear(steps), "quadratic": Quadratic(steps)}
    pairs = Pairs(ratings)
    (pair,) = pairs.each(distances, limit=1).values()
    assert [pairs.kappa(distance).value for distance in distances.values()] == six_places(kappas)
    assert [pair[name].value for name in distances] == six_places(kappas)
    assert [gwet_ac(ratings, distance).value for distance in distances.values()] == six_places(gwets)


def test_artstein_and_poesio_2008_with_their_own_weights():
    ratings = Ratings.of(contingency("46 0 0 / 6 32 6 / 0 0 10"))
    weights = DistanceMatrix([[0, 1, 0.5], [1, 0, 0.5], [0.5, 0.5, 0]])
    assert Pairs(ratings).kappa().value == six_places(0.801325)
    assert Pairs(ratings).kappa(weights).value == approx(1 - 0.09 / 0.49)
    assert fleiss_kappa(ratings).value == six_places(0.799532)  # Scott's pi
