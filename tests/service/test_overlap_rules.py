"""The arithmetic of requeueing. test_requeue.py shows that the server acts on it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ls_consensus.labelstudio.mirror import TaskOverlap
from ls_consensus.labelstudio.state import ProjectState
from ls_consensus.labelstudio.writeback import requeue
from ls_consensus.labelstudio.writeback.desired_state import DesiredState
from ls_consensus.options import Options

CLAIMS = st.builds(requeue.BudgetRequest, *[st.integers(0, 3)] * 3, st.floats(0, 1))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.dictionaries(st.integers(1, 9), CLAIMS), st.integers(0, 25))
def test_the_budget_is_used_but_never_passed_and_new_grants_go_by_gain(requests, budget):
    grants = requeue.allocate(requests, budget)

    left = max(0, budget - sum(claim.spent for claim in requests.values()))
    assert sum(grants.values()) == min(left, sum(claim.asked for claim in requests.values()))
    for id, granted in grants.items():
        assert granted <= requests[id].asked
        if granted > requests[id].held:
            others = [other for other in grants if grants[other] < requests[other].asked]
            assert all(requests[other].gain <= requests[id].gain for other in others)
            assert all(grants[other] >= requests[other].held for other in others)


def mark(original, set, project, before=2):
    return {"original": original, "set": set, "project": project, "before": before}


@pytest.mark.parametrize(
    ("task_overlap", "decision", "project", "expected"),
    [
        (TaskOverlap(2, True, (1, 2), (), None), "more", {}, 4),
        (TaskOverlap(2, True, (1, 2), (3,), None), "more", {}, 4),
        (TaskOverlap(2, True, (1, 2), (3,), None), "more", {"skip_queue": "IGNORE_SKIPPED"}, 5),
        (TaskOverlap(5, False, (1, 2), (), None), "more", {}, 5),
        (TaskOverlap(9, False, (1, 2), (), None), "more", {}, 6),
        (TaskOverlap(5, False, (1, 2), (), None), "review", {}, 2),
        (TaskOverlap(1, True, (1, 2), (), None), "done", {}, 1),
        (TaskOverlap(1, True, (9,), (), None), None, {}, 3),
        (TaskOverlap(4, False, (), (), mark(2, 4, 2)), None, {}, 2),
        (TaskOverlap(1, False, (), (), mark(2, 1, 2)), None, {"maximum_annotations": 3}, 3),
    ],
    ids=[
        "asks two at once",
        "a skip does not count",
        "unless the project says so",
        "the project overlap stays open",
        "but not past the cap",
        "closes early",
        "a closed task is left alone",
        "closed by an excluded annotator",
        "its annotations were deleted",
        "the server passed over a task at 1",
    ],
)
def test_a_tasks_overlap(task_overlap, decision, project, expected):
    state = ProjectState({"maximum_annotations": 2, "skip_queue": "REQUEUE_FOR_OTHERS", **project})
    want = DesiredState(
        decision, None, None, 0.5, votes=2 if decision else 0, people=2, gain=0.1, by_votes=True
    )

    overlap = requeue.target_overlap(
        requeue.overlap_status(task_overlap, state), want, Options(max_annotators=6), granted=2
    )

    assert overlap == expected
