"""Whether more answers are worth their cost: backward induction over beliefs, up to a horizon."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ls_consensus.stats.arrays import Floats
from ls_consensus.stopping.belief import Belief
from ls_consensus.stopping.dynamics import KNOTS, Dynamics, Transition

_GRID = np.interp(np.arange(0, len(KNOTS) - 0.9, 0.25), np.arange(len(KNOTS)), KNOTS)
_LARGEST_BATCH = 5
# Several people are asked at once if that wastes at most this share of one annotation's cost.
_BATCH_WASTE = 0.02


class PolicyState(NamedTuple):
    belief: Belief
    change: float  # how far the last answer moved the gold
    room: int  # how many more people may be asked; at least one
    answer_rate: float  # the share of those asked so far who answered this control


class Action(NamedTuple):
    wanted: int  # 0 to stop
    gain: float  # the error expected to go with each further annotation, if one is asked for


class _ValueTable(NamedTuple):
    """What follows the next answer, at each expected error on the grid."""

    value: Floats  # row k: error removed less its cost, if k more are bought blind and the rest by the rule
    spend: Floats  # annotations that the rule goes on to buy


class StoppingPolicy:
    """How many more people to ask, so that the error removed exceeds their cost."""

    def __init__(self, dynamics: Dynamics, cost: float, pace: float = 1.0) -> None:
        """`pace` is how fast error falls in this project, relative to the fitted sets."""
        self.dynamics = dynamics
        self.cost = cost
        self.pace = pace
        self._by_horizon: dict[int, dict[int, _ValueTable]] = {}

    def plans(self, states: Sequence[PolicyState]) -> list[Action]:
        alike: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
        for index, state in enumerate(states):
            alike[state.belief.answers, state.room].append(index)
        plans: dict[int, Action] = {}
        for (answers, room), indexes in alike.items():
            plans.update(zip(indexes, self._plans(answers, room, [states[i] for i in indexes]), strict=True))
        return [plans[index] for index in range(len(states))]

    def _plans(self, answers: int, room: int, states: Sequence[PolicyState]) -> list[Action]:
        beliefs, changes, _, rates = zip(*states, strict=True)
        errors = np.array([belief.error for belief in beliefs])
        ahead = self._value_tables(answers + room)[answers]
        later = np.array([np.interp(errors, _GRID, value) for value in ahead.value[:room]])
        first = self.pace * self.dynamics.step(answers).gain_given(beliefs, np.array(changes))
        worth = np.array(rates) * (first + later[0]) - self.cost
        batch = (later[0] - later <= _BATCH_WASTE * self.cost).sum(axis=0)
        gains = self.cost + worth / (1 + np.interp(errors, _GRID, ahead.spend))
        return list(map(Action, np.where(worth > 0, batch, 0).tolist(), gains.tolist()))

    def _value_tables(self, horizon: int) -> dict[int, _ValueTable]:
        """By the number of answers so far."""
        if horizon not in self._by_horizon:
            tables = {}
            value, spend = np.zeros((_LARGEST_BATCH, len(_GRID))), np.zeros(len(_GRID))
            for answers in range(horizon - 1, 0, -1):
                step = self.dynamics.step(answers)
                moves = _transition(step)
                ahead = tables[answers] = _ValueTable(value @ moves.T, moves @ spend)
                asked = self.pace * np.interp(_GRID, KNOTS, step.gain) - self.cost + ahead.value
                value = np.vstack([np.maximum(asked[0], 0), asked[:-1]])
                spend = np.where(asked[0] > 0, 1 + ahead.spend, 0)
            self._by_horizon[horizon] = tables
        return self._by_horizon[horizon]


def _transition(step: Transition) -> Floats:
    """The chance of moving from each grid point (row) to each other, keeping the mean."""
    moves = np.zeros((len(_GRID), len(_GRID)))
    rows = np.arange(len(_GRID))
    for outcome in step.after.T:
        position = np.interp(np.interp(_GRID, KNOTS, outcome), _GRID, rows)
        below = np.minimum(position.astype(int), len(_GRID) - 2)
        moves[rows, below] += 1 - (position - below)
        moves[rows, below + 1] += position - below
    return moves / len(step.after.T)
