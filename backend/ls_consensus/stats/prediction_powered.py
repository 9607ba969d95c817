"""A mean error over all tasks, from a random sample of true errors and a prediction for every task.

Prediction-powered inference (Angelopoulos et al., Science 2023), with the tuned weight of PPI++.
"""

import math
from typing import NamedTuple

import numpy as np

from ls_consensus.stats.arrays import Floats
from ls_consensus.stats.wilson import wilson

# A sample may hold no large error by luck, so its spread is blended with this many all-or-nothing tasks:
# always with the first number, and with up to the second out of what the predictions saved.
_PRIOR_TASKS = 1.0, 4.0
_LEAST_FOR_WEIGHT = 10  # tasks, below which a tuned weight would only fit noise


class MeanError(NamedTuple):
    """An estimate from 0 to 1, with its 95% interval."""

    value: float
    low: float
    high: float


def mean_error(errors: Floats, predicted: Floats, all_predicted: Floats) -> MeanError:
    """Estimate the mean error of all tasks. It is unbiased however poor the predictions are.

    The interval is Wilson's, with as many tasks as all-or-nothing errors would need for the same variance.
    It does not shrink to nothing when the sample is the whole project.

    Args:
        errors: The true error of each sampled task, from 0 to 1. At least one.
        predicted: The error that was expected on each of those.
        all_predicted: The error that was expected on every task, the sampled ones included.
    """
    n, share = len(errors), len(errors) / len(all_predicted)
    weight = 0.0
    if n >= _LEAST_FOR_WEIGHT and predicted.var() > 1e-12:
        # Over all tasks, as a sample that happens to hold few doubtful ones would overrate the weight.
        variance = max(predicted.var(), all_predicted.var())
        weight = float(np.clip(np.cov(errors, predicted, bias=True)[0, 1] / variance, 0, 1))
    value = float(np.clip(errors.mean() + weight * (all_predicted.mean() - predicted.mean()), 0, 1))
    residual = (errors - weight * predicted).var() * n / max(n - 2, 1)
    spread = (1 - share) * residual + share * errors.var()
    most = float(errors.mean() * (1 - errors.mean()))
    dispersion = 1.0
    if most > 1e-12:
        least, cautious = ((n * min(spread / most, 1) + prior) / (n + prior) for prior in _PRIOR_TASKS)
        dispersion = max(least, min(cautious, errors.var() / most))
    low, high = wilson(np.array(value), np.array(n / dispersion))
    return MeanError(value, float(low), float(high))


def tasks_for_margin(estimate: MeanError, n: int, margin: float) -> int:
    """How many tasks in all would make the interval's half-width `margin`, if they are like these `n`."""
    return math.ceil(n * ((estimate.high - estimate.low) / 2 / margin) ** 2)


def rank_shift(sampled: Floats, everything: Floats) -> float:
    """How many standard errors a sample's mean rank lies above that of a random sample (Wilcoxon's test)."""
    ordered = np.sort(everything.round(9))

    def ranks(values: Floats) -> Floats:
        return np.add(*(np.searchsorted(ordered, values.round(9), side) for side in ("left", "right"))) / 2

    all_ranks, n, size = ranks(ordered), len(sampled), len(ordered)
    variance = all_ranks.var() / n * (size - n) / max(size - 1, 1)
    return float((ranks(sampled).mean() - all_ranks.mean()) / math.sqrt(variance)) if variance > 0 else 0.0
