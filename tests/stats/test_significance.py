import numpy as np
import pytest
from scipy import stats

from ls_consensus.stats.significance import benjamini_yekutieli, p_mean_below, student_t_below


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 5, 29, 30, 1001, 100_000])
def test_the_distribution_matches_scipy(freedom):
    for t in (-40, -4.2, -1.7, -0.01, 0, 0.6, 3, 1e9):
        assert student_t_below(t, freedom) == pytest.approx(stats.t.cdf(t, freedom), abs=1e-10)


def test_the_t_test_and_the_correction_match_scipy():
    rng = np.random.default_rng(0)
    for _ in range(30):
        samples = rng.choice([-1.0, 0.0, 1.0], (rng.integers(1, 9), 40))
        p_values = np.array([p_mean_below(sample, 0.2) for sample in samples])
        assert p_values == pytest.approx(stats.ttest_1samp(samples, 0.2, axis=1, alternative="less").pvalue)
        expected = stats.false_discovery_control(p_values, method="by") <= 0.05
        assert benjamini_yekutieli(p_values, 0.05).tolist() == expected.tolist()


def test_a_sample_that_does_not_vary_is_decided_by_its_mean():
    assert [p_mean_below(np.zeros(30), bound) for bound in (0.2, 0.0, -0.2)] == [0, 1, 1]
