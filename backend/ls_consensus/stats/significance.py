"""Student's t-test, and a correction for making many tests."""

import math

import numpy as np

from ls_consensus.stats.arrays import Bools, Floats


def student_t_below(t: float, freedom: int) -> float:
    """The distribution function, by the finite series that whole degrees of freedom allow."""
    angle, odd = math.atan(t / math.sqrt(freedom)), freedom % 2
    steps = np.arange(2 + odd, freedom - 1, 2)
    series = 1 + float(np.cumprod((steps - 1) / steps * math.cos(angle) ** 2).sum())
    if odd:
        within = (angle + (freedom > 1) * math.sin(angle) * math.cos(angle) * series) * 2 / math.pi
    else:
        within = math.sin(angle) * series
    return min(max((1 + within) / 2, 0.0), 1.0)


def p_mean_below(sample: Floats, bound: float) -> float:
    """The p-value of a one-sided t-test that the mean of two or more values is below `bound`."""
    gap, spread = float(sample.mean()) - bound, float(sample.std(ddof=1))
    if not spread:
        return float(gap >= 0)
    return student_t_below(gap / spread * math.sqrt(len(sample)), len(sample) - 1)


def benjamini_yekutieli(p_values: Floats, rate: float) -> Bools:
    """Which tests reject at this false discovery rate, however they depend on each other."""
    ranks = np.arange(1, len(p_values) + 1)
    ordered = np.sort(p_values)
    passing = ordered[ordered <= ranks / len(ranks) * rate / (1 / ranks).sum()]
    return p_values <= float(passing.max(initial=-1.0))
