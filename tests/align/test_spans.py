import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from ls_consensus.align.spans import clusters, match_overlapping

INTERVALS = st.lists(
    st.tuples(st.integers(0, 15), st.integers(1, 6)).map(lambda x: (x[0], sum(x))), max_size=7
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(INTERVALS, INTERVALS)
def test_the_matching_is_one_to_one_and_as_large_as_any(first, second):
    overlap = np.array([[a < d and c < b for c, d in second] for a, b in first]).reshape(
        len(first), len(second)
    )
    pairs = match_overlapping(first, second)
    assert all(overlap[pair] for pair in pairs)
    assert len({i for i, _ in pairs}) == len({j for _, j in pairs}) == len(pairs)
    assert len(pairs) == overlap[linear_sum_assignment(overlap, maximize=True)].sum()


def test_clusters_chain_by_overlap_but_not_by_touch():
    assert clusters([(0, 9), (1, 2), (8, 12), (12, 14)]) == [range(3), range(3, 4)]
    assert clusters([]) == []
