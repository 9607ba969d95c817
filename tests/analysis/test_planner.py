"""The backward induction, on made-up dynamics whose best policy can be worked out by hand."""

import numpy as np
import pytest

from ls_consensus.kinds.registry import KINDS
from ls_consensus.stopping.belief import Belief
from ls_consensus.stopping.dynamics import KNOTS, Dynamics, Transition, dynamics_for
from ls_consensus.stopping.policy import PolicyState, StoppingPolicy


def step(*left):
    """One more answer leaves one of these shares of the error, each as likely."""
    return Transition(KNOTS * (1 - np.mean(left)), np.clip(np.outer(KNOTS, left), 0, 1), np.zeros(5))


def plan(steps, error, answers=1, room=2, cost=0.01, pace=1.0, answer_rate=1.0):
    question = PolicyState(Belief(answers, error, None, 10, 0), 0.0, room, answer_rate)
    return StoppingPolicy(Dynamics(steps), cost, pace).plans([question])[0]


def test_an_answer_is_bought_exactly_when_it_removes_more_than_it_costs():
    assert plan([step(0.5)], 0.021, room=1).wanted == 1
    assert plan([step(0.5)], 0.019, room=1).wanted == 0


def test_a_useless_second_answer_is_bought_for_the_sake_of_the_third():
    steps = [step(1.0), step(0.5)]
    assert plan(steps, 0.1, room=1).wanted == 0
    assert plan(steps, 0.1, room=2) == (2, pytest.approx(0.05 / 2))
    assert plan(steps, 0.039, room=2).wanted == 0


def test_one_is_asked_at_a_time_where_their_answer_may_settle_the_task():
    assert plan([step(0.0, 1.0), step(0.5)], 0.2).wanted == 1


def test_never_more_are_asked_than_there_is_room_for():
    assert [plan([step(0.7)] * 9, 0.9, room=room, cost=0).wanted for room in (1, 2, 3)] == [1, 2, 3]


def test_a_slow_project_or_an_optional_control_makes_an_answer_worth_less():
    assert plan([step(0.5)], 0.03, room=1).wanted == 1
    assert plan([step(0.5)], 0.03, room=1, pace=0.5).wanted == 0
    assert plan([step(0.5)], 0.03, room=1, answer_rate=0.5).wanted == 0


def test_gains_fade_beyond_the_fitted_steps():
    assert plan([step(0.5)], 0.1, answers=2, room=1).wanted == 1
    assert plan([step(0.5)], 0.1, answers=30, room=900).wanted == 0


@pytest.mark.parametrize("kind", KINDS)
def test_the_shipped_tables_buy_for_a_doubtful_gold_and_not_for_a_sure_one(kind):
    planner = StoppingPolicy(dynamics_for(kind), cost=0.01)
    doubtful, sure = Belief(2, 0.4, 0.3, 4, 3), Belief(2, 0.004, 1.0, 4, 0)
    plans = planner.plans([PolicyState(doubtful, 0.3, 3, 1.0), PolicyState(sure, 0.0, 3, 1.0)])
    assert [each.wanted > 0 for each in plans] == [True, False]
