import numpy as np
from pytest import approx

from ls_consensus.stats.leave_one_out import KeyedRows, LeaveOneOutSums, hash_keys
from ls_consensus.stats.shrinkage import shrink


def test_sums_leave_out_the_task_that_asks():
    rng = np.random.default_rng(0)
    task, key, amount = rng.integers(8, size=60), rng.integers(5, size=60), rng.random(60)
    asking, about = rng.integers(-1, 10, size=40), rng.integers(-1, 7, size=40)
    expected = [amount[(key == k) & (task != t)].sum() for t, k in zip(asking, about, strict=True)]

    in_two_batches = [(task[part], key[part], amount[part]) for part in (slice(20), slice(20, None))]
    assert LeaveOneOutSums.of(in_two_batches, 1).elsewhere(asking, about)[0] == approx(expected, abs=1e-9)

    def hashed(*columns):
        return KeyedRows(*(hash_keys(map(str, column)) for column in columns))

    assert LeaveOneOutSums(hashed(task, key), amount).elsewhere_for(hashed(asking, about))[0] == approx(
        expected
    )


def test_a_shrunk_mean_starts_at_the_prior_and_ends_at_the_data():
    assert shrink(np.array([0, 4, 4e9]), np.array([0, 4, 4e9]), 0.5, 4) == approx([0.5, 0.75, 1])
