import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from ls_consensus.stats.wilson import group_shares


def share_of(values, sizes=None):
    sizes = np.ones(len(values)) if sizes is None else np.array(sizes, dtype=float)
    return group_shares(np.zeros(len(values), dtype=np.intp), 1, np.array(values, float), sizes, "none")[0]


@pytest.mark.parametrize(("right", "n"), [(0, 5), (3, 10), (20, 20), (81, 263)])
def test_right_or_wrong_answers_get_wilsons_interval(right, n):
    figure = share_of([1] * right + [0] * (n - right))
    assert figure.interval == pytest.approx(proportion_confint(right, n, method="wilson"), abs=1e-6)


def test_intervals_for_partial_credit_cover_the_true_mean():
    rng = np.random.default_rng(0)
    people, tasks = 2000, 20
    values = rng.beta(2, 0.4, people * tasks)
    figures = group_shares(np.repeat(np.arange(people), tasks), people, values, np.ones(len(values)), "")
    assert 0.93 < np.mean([low <= 2 / 2.4 <= high for low, high in (f.interval for f in figures)]) < 0.995


def test_counts_are_pooled_before_dividing():
    assert share_of([1, 0, 0], [1, 9, 0]).value == 0.1


def test_nothing_to_count_is_undefined_and_one_task_has_no_interval():
    assert share_of([0], [0]).to_json() == {"value": None, "interval": None, "n": 0, "reason": "none"}
    assert share_of([1]).interval is None


def test_a_rate_above_one_keeps_its_value_inside_its_interval():
    low, high = share_of([8, 10, 12]).interval
    assert 1 < low < 10 < high
