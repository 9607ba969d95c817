import numpy as np
import pytest

from ls_consensus.stats.bootstrap import MAX_BLOCKS, Bootstrap


def mean_of(values, tasks=None, seed=0):
    tasks = np.arange(len(values)) if tasks is None else tasks
    return Bootstrap(tasks, seed).ratio(np.array(values, dtype=float), np.ones(len(values)), "no tasks")


@pytest.mark.parametrize("tasks", [200, 20 * MAX_BLOCKS])
def test_the_interval_of_a_mean_matches_its_standard_error(tasks):
    values = np.random.default_rng(1).normal(size=tasks)
    figure = mean_of(values)
    assert (figure.value, figure.n) == (pytest.approx(values.mean()), tasks)
    assert np.ptp(figure.interval) == pytest.approx(2 * 1.96 * values.std() / tasks**0.5, rel=0.12)


def test_rows_of_one_task_are_drawn_together():
    values = np.random.default_rng(1).normal(size=50)
    repeated = mean_of(np.repeat(values, 10), np.repeat(np.arange(50), 10))
    assert (repeated.n, repeated.interval) == (50, pytest.approx(mean_of(values).interval))


def test_the_seed_alone_moves_the_interval():
    values = np.random.default_rng(1).normal(size=50)
    assert mean_of(values).interval == mean_of(values).interval != mean_of(values, seed=1).interval


def test_too_little_data_gives_a_reason_or_no_interval():
    assert (mean_of([]).value, mean_of([]).reason) == (None, "no tasks")
    assert (mean_of([0.5]).value, mean_of([0.5]).interval) == (0.5, None)
