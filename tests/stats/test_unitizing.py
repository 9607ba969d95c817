"""Krippendorff's examples of 1995 and 2004, as DKPro Statistics relays them, recomputed exactly."""

from fractions import Fraction
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ls_consensus.agreement.unitizing import Continuum, disagreements, unitizing_alpha


def continuum(length, *answers, scale=1):
    return Continuum(length * scale, [[(b * scale, e * scale, "x") for b, e in units] for units in answers])


def measured(*continua, label="x"):
    observed, expected = dict(disagreements(continua, 0))[label]
    return observed[0], expected[0], unitizing_alpha(continua, 0)[1][label].value


def test_textbook_example_of_2004():
    k = [(180, 240, "k"), (300, 350, "k")]
    first = [(225, 295, "c"), (370, 400, "c"), *k]
    second = [(220, 300, "c"), (355, 375, "c"), (400, 420, "c"), *k]
    task = Continuum(300, [[(b - 150, e - 150, label) for b, e, label in units] for units in (first, second)])
    assert measured(task, label="c") == pytest.approx((13 / 900, 69179 / 1299825, 0.728599), abs=1e-6)
    assert measured(task, label="c") == pytest.approx((0.0144, 0.0532, 0.7286), abs=5e-5)
    assert measured(task, label="k") == pytest.approx((0, 127621 / 2605650, 1))
    joint = unitizing_alpha([task], 0)[0].value
    assert joint == pytest.approx(0.858665, abs=1e-6)
    assert joint == pytest.approx(0.8591, abs=5e-4)


CASES = {
    "A": ([(2, 10), (14, 20)], [(4, 8), (15, 17)]),
    "B": ([(0, 18)], [(0, 2), (2, 3), (3, 4), (4, 5), (5, 6), (6, 9), (9, 10)]),
    "C": ([(2, 8), (10, 12), (14, 18), (20, 22)], [(0, 2), (4, 8), (10, 14), (16, 18), (20, 22)]),
    "D": ([(0, 2), (2, 10), (10, 14), (14, 20), (20, 24)], [(0, 4), (4, 8), (8, 15), (15, 17), (17, 24)]),
}


@pytest.mark.parametrize(
    ("case", "observed", "fine", "coarse"),
    [
        ("A", 1 / 32, (0.069902, 0.552947), (139 / 2156, 0.515288)),
        ("B", 653 / 288, (1.175783, -0.928385), (12695 / 11652, -1.081079)),
        ("C", 1 / 36, (0.090505, 0.693079), (229 / 3270, 0.603348)),
        ("D", 223 / 576, (0.414452, 0.065869), (145 / 452, -0.206849)),
    ],
)
def test_examples_of_1995(case, observed, fine, coarse):
    assert measured(continuum(24, *CASES[case], scale=50_000)) == pytest.approx((observed, *fine), abs=1e-6)
    assert measured(continuum(24, *CASES[case])) == pytest.approx((observed, *coarse), abs=1e-6)


@pytest.mark.parametrize(("case", "alpha"), [("A", 0.553), ("D", 0.066)])
def test_printed_alphas_of_1995(case, alpha):
    assert measured(continuum(24, *CASES[case], scale=50_000))[2] == pytest.approx(alpha, abs=5e-4)


def test_case_c_halved():
    halved = [[(b // 2, e // 2) for b, e in units] for units in CASES["C"]]
    assert measured(continuum(12, *halved))[1:] == pytest.approx((89 / 1620, 0.494382), abs=1e-6)


@pytest.mark.parametrize(
    ("second", "short", "long"),
    [
        ([(1, 4)], (0, 4 / 39, 1), 1),
        ([(1, 2), (2, 4)], (1 / 5, 28 / 205, -0.464286), 0.627416),
        ([(2, 4)], (1 / 25, 16 / 205, 0.4875), 0.919384),
        ([], (9 / 25, 9 / 70, -1.8), -0.036302),
    ],
)
def test_touching_units_stay_apart(second, short, long):
    assert measured(continuum(5, [(1, 4)], second)) == pytest.approx(short, abs=1e-6)
    assert measured(continuum(100, [(1, 4)], second))[2] == pytest.approx(long, abs=1e-6)


def test_a_split_in_character_offsets():
    split = continuum(9, [(2, 7)], [(2, 3), (4, 7)])
    assert measured(split) == pytest.approx((20 / 81, 149 / 1260, -1.087994), abs=1e-6)


def test_one_persons_overlapping_units_count_as_their_union():
    assert measured(continuum(20, [(2, 6), (4, 9), (5, 6)], [(2, 9)]))[2] == 1


@pytest.mark.parametrize(
    ("task", "reason"),
    [
        (continuum(5, [(0, 2)]), "two people"),
        (continuum(5, [], []), "nobody marked"),
        (continuum(2, [(0, 1), (1, 2)], [(0, 1), (1, 2)]), "chance"),
    ],
)
def test_undefined(task, reason):
    figure = unitizing_alpha([task], 0)[0]
    assert figure.value is None
    assert reason in figure.reason


def by_definition(continua):
    distance, sizes, gaps, pooled = 0, [], [], 0
    for length, answers, _ in continua:
        pooled += length * len(answers)
        for units in answers:
            sizes += [e - b for b, e, _ in units]
            edges = [0, *(edge for unit in units for edge in unit[:2]), length]
            gaps += [e - b for b, e in zip(edges[::2], edges[1::2], strict=True)]
        for mine, theirs in permutations(answers, 2):
            for b, e, _ in mine:
                met = [(b - c) ** 2 + (e - f) ** 2 for c, f, _ in theirs if b < f and c < e]
                distance += Fraction(sum(met) if met else 2 * (e - b) ** 2, len(answers) - 1)
    chance = sum(
        Fraction(len(sizes) - 1, 3) * (2 * n**3 - 3 * n**2 + n) + n**2 * sum(max(g - n + 1, 0) for g in gaps)
        for n in sizes
    )
    expected = Fraction(2 * chance, pooled * (pooled - 1) - sum(n * (n - 1) for n in sizes))
    return float(1 - distance / pooled / expected) if expected else None


def _units(edges):
    edges = sorted(edges)
    return [(b, e, "x") for b, e in zip(edges[::2], edges[1::2], strict=False) if b < e]


TASKS = st.lists(st.lists(st.integers(0, 12), max_size=6).map(_units), min_size=2, max_size=4)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(TASKS.map(lambda answers: Continuum(12, answers)), min_size=1, max_size=4))
def test_joined_tasks_follow_the_definition_in_any_order(continua):
    expected = pytest.approx(by_definition(continua))
    assert unitizing_alpha(continua, 0)[0].value == expected
    assert unitizing_alpha(continua[::-1], 0)[0].value == expected


def test_the_interval_resamples_whole_tasks():
    same, other = continuum(30, [(2, 9)], [(2, 9)]), continuum(30, [(2, 9)], [(12, 20)])
    figure = unitizing_alpha([same, other], 0)[0]
    assert figure.interval == pytest.approx((by_definition([other, other]), 1))
