"""The coefficients against statsmodels, scikit-learn and slow twins written from the definitions."""

from collections import Counter
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx

from ls_consensus.agreement import coefficients, cohen, distances
from ls_consensus.agreement.alpha import alpha, ordinal_alpha
from ls_consensus.agreement.coefficients import NOMINAL, fleiss_kappa, gwet_ac, percent
from ls_consensus.agreement.cohen import Pairs
from ls_consensus.agreement.distances import Jaccard, Linear, Masi, Quadratic, RatioDistance
from ls_consensus.agreement.per_label import confusion, label_figures
from ls_consensus.stats.ratings import Ratings

quick = settings(max_examples=25, derandomize=True, deadline=None)
STEPS = [0, 1, 2, 3]
values = st.sampled_from(STEPS)
sparse = st.lists(st.dictionaries(st.sampled_from("abcde"), values, min_size=1), min_size=2, max_size=15)


def complete(people):
    return st.lists(st.fixed_dictionaries(dict.fromkeys(people, values)), min_size=2, max_size=20)


def varied(units):
    return len({value for unit in units if len(unit) > 1 for value in unit.values()}) > 1


def slow_alpha(units, apart):
    units = [list(unit.values()) for unit in units if len(unit) > 1]
    pool = [value for unit in units for value in unit]
    observed = sum(apart(*pair) / (len(unit) - 1) for unit in units for pair in permutations(unit, 2))
    return 1 - observed / (sum(apart(*pair) for pair in permutations(pool, 2)) / (len(pool) - 1))


def crowd(tasks, people, width, seed=0):
    rng = np.random.default_rng(seed)
    noisy = (rng.integers(width, size=(tasks, 1)) + rng.integers(-1, 2, (tasks, 3))).clip(0, width - 1)
    return [dict(zip(map(str, rng.permutation(people)), row, strict=False)) for row in noisy.tolist()]


@pytest.mark.slow
@quick
@given(complete("ab"))
def test_cohen_equals_scikit_learn(units):
    from sklearn.metrics import cohen_kappa_score

    assume(varied(units))
    pairs = Pairs(Ratings.of(units, values=STEPS))
    weights = {None: NOMINAL, "linear": Linear(STEPS), "quadratic": Quadratic(STEPS)}
    first, second = ([unit[who] for unit in units] for who in "ab")
    for name, distance in weights.items():
        theirs = cohen_kappa_score(first, second, labels=STEPS, weights=name)
        assert pairs.kappa(distance).value == approx(theirs, abs=1e-9)
        assert pairs.each({"kappa": distance}, 1)["a", "b"]["kappa"].value == approx(theirs, abs=1e-9)


@pytest.mark.slow
@quick
@given(complete("abcd"))
def test_fleiss_equals_statsmodels(units):
    from statsmodels.stats import inter_rater

    assume(varied(units))
    table = np.array([list(unit.values()) for unit in units])
    ratings = Ratings.of(units, values=STEPS)
    theirs = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(table)[0])
    assert fleiss_kappa(ratings).value == approx(theirs, abs=1e-9)
    for label, figures in enumerate(label_figures(ratings, len(STEPS))):
        if label in table:
            theirs = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(table == label)[0])
            assert figures["fleiss_kappa"].value == approx(theirs, abs=1e-9)


@pytest.mark.slow
@quick
@given(sparse)
def test_each_pair_equals_statsmodels_on_the_units_that_it_shares(units):
    from statsmodels.stats.inter_rater import cohens_kappa

    ours = Pairs(Ratings.of(units, values=STEPS)).each({"kappa": NOMINAL}, 100)
    for one, other in combinations("abcde", 2):
        shared = [(unit[one], unit[other]) for unit in units if one in unit and other in unit]
        assert ((one, other) in ours) == bool(shared)
        if len({value for pair in shared for value in pair}) > 1:
            table = np.zeros((4, 4))
            np.add.at(table, tuple(zip(*shared, strict=True)), 1)
            figure = ours[one, other]["kappa"]
            assert figure.value == approx(cohens_kappa(table, return_results=False), abs=1e-9)
            assert figure.n == len(shared)


@quick
@given(sparse)
def test_alpha_equals_its_definition(units):
    assume(varied(units))
    ratings = Ratings.of(units, values=STEPS)
    counts = Counter(value for unit in units if len(unit) > 1 for value in unit.values())

    def ordinal(a, b):
        return (sum(counts[g] for g in range(min(a, b), max(a, b) + 1)) - (counts[a] + counts[b]) / 2) ** 2

    assert alpha(ratings).value == approx(slow_alpha(units, lambda a, b: a != b))
    assert ordinal_alpha(ratings).value == approx(slow_alpha(units, ordinal))
    assert alpha(ratings, Quadratic(STEPS)).value == approx(slow_alpha(units, lambda a, b: (a - b) ** 2))
    ratio = slow_alpha(units, lambda a, b: ((a - b) / (a + b or 1)) ** 2)
    assert alpha(ratings, RatioDistance(STEPS)).value == approx(ratio)
    for label, figures in enumerate(label_figures(ratings, len(STEPS))):
        if counts[label]:
            binary = [{who: value == label for who, value in unit.items()} for unit in units]
            assert figures["alpha"].value == approx(slow_alpha(binary, lambda a, b: a != b))


@quick
@given(complete("abc"))
def test_cohen_for_many_is_conger(units):
    assume(varied(units))
    shares = {who: np.bincount([unit[who] for unit in units], minlength=4) / len(units) for who in "abc"}
    chance = np.mean([shares[one] @ shares[other] for one, other in combinations("abc", 2)])
    ratings = Ratings.of(units, values=STEPS)
    assert Pairs(ratings).kappa().value == approx((percent(ratings).value - chance) / (1 - chance))


@quick
@given(sparse)
def test_confusion_counts_each_pair_of_people_once(units):
    met = Counter(tuple(sorted(pair)) for unit in units for pair in combinations(unit.values(), 2))
    assert confusion(Ratings.of(units, values=STEPS)) == {**met, **{(b, a): n for (a, b), n in met.items()}}


def test_set_distances():
    wide = set(range(70))
    sets = [set(), {1}, {1, 2}, {2, 3}, wide, wide - {69}]
    first, second = np.array([0, 0, 1, 2, 1, 4]), np.array([0, 1, 2, 3, 3, 5])
    assert Jaccard(sets).between(first, second) == approx([0, 1, 1 / 2, 2 / 3, 1, 1 / 70])
    assert Masi(sets).between(first, second) == approx([0, 1, 2 / 3, 8 / 9, 1, 1 - 2 / 3 * 69 / 70])


def test_shortcuts_for_large_tables_keep_the_values_and_nearly_the_intervals(monkeypatch):
    steps = list(range(12))
    ratings = Ratings.of(crowd(300, 4, 12), values=steps)

    def figures():
        pairs, quadratic = Pairs(ratings), Quadratic(steps)
        each = pairs.each({"plain": NOMINAL, "linear": Linear(steps)}, 1).popitem()[1]
        whole = alpha(ratings, quadratic), ordinal_alpha(ratings), gwet_ac(ratings), pairs.kappa(quadratic)
        return [*whole, *each.values()]

    exact = figures()
    monkeypatch.setattr(coefficients, "MAX_RESAMPLED_VALUES", 0)
    monkeypatch.setattr("ls_consensus.agreement.alpha._MAX_RESAMPLED_RANKS", 0)
    monkeypatch.setattr(cohen, "_MAX_RESAMPLED", 0)
    monkeypatch.setattr(cohen, "_MAX_RESAMPLED_IN_PAIRS", 0)
    for short, full in zip(figures(), exact, strict=True):
        assert short.value == approx(full.value)
        assert short.interval == approx(full.interval, abs=0.005)


def test_a_sampled_chance_term_is_close(monkeypatch):
    steps = list(range(1500))
    ratings = Ratings.of([{**unit, "x": at} for at, unit in enumerate(crowd(1500, 3, 1500))], values=steps)
    exact = alpha(ratings, RatioDistance(steps)).value
    monkeypatch.setattr(distances, "MAX_COMPARISONS", 1)
    assert alpha(ratings, RatioDistance(steps)).value == approx(exact, abs=0.002)


def test_intervals_cover_the_true_value():
    true = alpha(Ratings.of(crowd(20_000, 3, 4, seed=999))).value
    intervals = [alpha(Ratings.of(crowd(100, 3, 4, seed))).interval for seed in range(100)]
    assert 88 <= sum(low <= true <= high for low, high in intervals) < 100


def test_units_of_one_task_are_drawn_together():
    units = crowd(40, 3, 4)
    alone = percent(Ratings.of(units))
    repeated = percent(Ratings.of([unit for unit in units for _ in range(5)], np.repeat(range(40), 5)))
    assert repeated.n == 40
    assert repeated.interval == approx(alone.interval)


@pytest.mark.parametrize(
    ("units", "reason"),
    [
        ([], "no shared tasks"),
        ([{"a": 1}, {"b": 2}], "no shared tasks"),
        ([{"a": 1}, {"a": 2}], "one annotator"),
        ([{"a": 1, "b": 1}] * 3, "one label only"),
    ],
)
def test_undefined_figures_say_why(units, reason):
    ratings = Ratings.of(units)
    figures = (
        alpha(ratings),
        ordinal_alpha(ratings),
        fleiss_kappa(ratings),
        gwet_ac(ratings),
        Pairs(ratings).kappa(),
    )
    assert {(figure.value, figure.interval, figure.reason) for figure in figures} == {(None, None, reason)}
