"""Maps expected errors to those that an audit found, by logistic (Platt) scaling."""

import math
from typing import NamedTuple

import numpy as np

from ls_consensus.stats.arrays import Floats

_EDGE = 1e-3  # expected errors nearer than this to 0 or 1 are not told apart
_LEAST_SLOPE = 0.1  # so that tasks keep their order
# The prior's precisions: the level may well be off by a factor of seven, and the slope by a half.
_PRIOR = np.array([0.25, 4.0])


class Recalibration(NamedTuple):
    """logit(error) = intercept + slope * logit(expected error)."""

    intercept: float
    slope: float

    def error(self, expected: float) -> float:
        """An expected error of exactly 0 is a person's decision, and stays."""
        if expected <= 0:
            return 0.0
        clipped = min(max(expected, _EDGE), 1 - _EDGE)
        return 1 / (1 + math.exp(-self.intercept - self.slope * math.log(clipped / (1 - clipped))))


def fit_recalibration(expected: Floats, errors: Floats) -> Recalibration:
    """The most probable scaling, under a prior that leaves expected errors as they are.

    Args:
        expected: The error that was expected on each audited task.
        errors: The true error of each, from 0 to 1.
    """
    open_ = expected > 0
    if not open_.any():
        return Recalibration(0.0, 1.0)
    clipped, errors = expected[open_].clip(_EDGE, 1 - _EDGE), errors[open_]
    logits = np.log(clipped / (1 - clipped))
    centre = float(logits.mean())
    features = np.column_stack([np.ones(len(logits)), logits - centre])
    change = np.zeros(2)  # of the level at the centre, and of the slope
    for _ in range(50):
        fitted = 1 / (1 + np.exp(-logits - features @ change))
        gradient = features.T @ (errors - fitted) - _PRIOR * change
        curvature = features.T * (fitted * (1 - fitted)) @ features + np.diag(_PRIOR)
        if change[1] <= _LEAST_SLOPE - 1 and gradient[1] < 0:
            step = np.array([gradient[0] / curvature[0, 0], 0.0])
        else:
            step = np.linalg.solve(curvature, gradient)
        change += step / max(1.0, 2 * np.abs(step).max())
        change[1] = max(change[1], _LEAST_SLOPE - 1)
        if np.abs(step).max() < 1e-9:
            break
    return Recalibration(float(change[0] - change[1] * centre), float(1 + change[1]))
