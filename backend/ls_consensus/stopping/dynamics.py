"""What one more answer does to a belief: the transition and reward of the stopping POMDP.

The tables are fitted by benchmarks/fit_dynamics.py, and docs/stopping.md states the model.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ls_consensus.kinds.registry import stopping_tables
from ls_consensus.stats.arrays import Floats
from ls_consensus.stopping.belief import Belief

FORMAT = 1
# Expected errors at which the tables are given, and between which they are interpolated.
KNOTS = np.array(
    [0, 0.002, 0.005, 0.01, 0.02, 0.03, 0.045, 0.065, 0.09, 0.12, 0.16, 0.22, 0.3, 0.4, 0.5, 0.7, 1]
)


@dataclass(frozen=True)
class Transition:
    """From n answers to n + 1."""

    gain: Floats  # the true error removed, on average, at each knot
    after: Floats  # equally likely expected errors afterwards, one row a knot
    weights: Floats  # on `observed`, to correct the gain by what this task shows

    def mean_after(self, errors: Floats) -> Floats:
        return np.asarray(np.interp(errors, KNOTS, self.after.mean(axis=1)))

    def gain_given(self, beliefs: Sequence[Belief], changes: Floats) -> Floats:
        errors = np.array([belief.error for belief in beliefs])
        usual = np.interp(errors, KNOTS, self.gain)
        gains: Floats = np.clip(usual + observed(beliefs, changes, usual) @ self.weights, 0, errors)
        return gains


@dataclass(frozen=True)
class Dynamics:
    """How expected error moves with each further answer."""

    steps: Sequence[Transition]  # the first starts from one answer

    def step(self, answers: int) -> Transition:
        fitted = len(self.steps)
        last = self.steps[min(answers, fitted) - 1]
        if answers <= fitted:
            return last
        # Beyond the data, an answer's effect fades as it does for a mean.
        fade = (fitted / answers) ** 1.5
        after = KNOTS[:, None] + fade * (last.after - KNOTS[:, None])
        return Transition(fade * last.gain, after, fade * last.weights)


def observed(beliefs: Sequence[Belief], changes: Floats, usual_gains: Floats) -> Floats:
    """A task's observations, each scaled by the usual gain so that a correction stays in proportion."""
    shown = [
        (0.0 if b.agreement is None else 1 - b.agreement, b.disputed / max(b.size, 1), max(b.size, 1) ** -0.5)
        for b in beliefs
    ]
    columns = np.column_stack(
        [np.ones(len(beliefs)), np.sqrt(np.clip([*zip(*shown, strict=True), changes], 0, 1)).T]
    )
    scaled: Floats = columns * usual_gains[:, None]
    return scaled


@cache
def dynamics_for(kind: str) -> Dynamics:
    steps = json.loads(stopping_tables(kind))["steps"]
    return Dynamics([Transition(**{name: np.array(table) for name, table in step.items()}) for step in steps])
