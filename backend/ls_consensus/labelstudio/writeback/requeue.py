"""Making the flag act: each task's overlap, within the cap and the budget.

Overlap is always worked out from the annotations themselves, so a lost update is repaired by the next pass.
"""

from collections.abc import Mapping
from typing import NamedTuple

from ls_consensus.labelstudio.mirror import TaskOverlap
from ls_consensus.labelstudio.own_items import meta_with
from ls_consensus.labelstudio.state import COHORT, OVERLAP, ProjectState
from ls_consensus.labelstudio.writeback.desired_state import DesiredState
from ls_consensus.options import Options
from ls_consensus.records import Json


class BudgetRequest(NamedTuple):
    """What one task needs of the budget, in annotations beyond those that it was due anyway."""

    spent: int
    held: int  # granted earlier, and not yet made
    asked: int
    gain: float


class OverlapStatus(NamedTuple):
    """A task's overlap, against the annotations that the server counts towards it."""

    task_overlap: TaskOverlap
    people: int  # as the server counts them for is_labeled
    taken: int  # as it counts them for the stream, where one person's second annotation counts too
    original: int  # the overlap that the task would have without us
    before: int  # what `taken` was when we first changed the overlap

    @property
    def free(self) -> int:
        """The overlap up to which no budget is needed."""
        return max(self.original, self.before, self.taken)


def overlap_status(task_overlap: TaskOverlap, state: ProjectState) -> OverlapStatus:
    counted = task_overlap.submitted + task_overlap.skipped if state.skips_count else task_overlap.submitted
    before = task_overlap.mark["before"] if task_overlap.mark else len(counted)
    original = original_overlap(task_overlap.overlap, task_overlap.mark, state)
    return OverlapStatus(task_overlap, len(set(counted)), len(counted), original, before)


def original_overlap(overlap: int, mark: Json | None, state: ProjectState) -> int:
    if mark is None or mark["set"] != overlap:  # the admin has changed it since
        return overlap
    # A change of the project's overlap passes over tasks at 1, and may coincide with ours.
    return int(mark["original"] if mark["project"] == state.settings[OVERLAP] else state.settings[OVERLAP])


def is_single(task: OverlapStatus, desired: DesiredState, state: ProjectState) -> bool:
    """Whether the project means the task for one person, and has that answer. Only a budget buys a second."""
    outside_cohort = state.settings[COHORT] < 100 and state.settings[OVERLAP] > 1 and task.original == 1
    return desired.votes == 1 and desired.by_votes and (desired.single or outside_cohort)


def budget_requests(
    tasks: Mapping[int, tuple[OverlapStatus, DesiredState]], state: ProjectState
) -> dict[int, BudgetRequest]:
    # Second opinions wait until every task has its first, or the earliest tasks would take them all.
    all_answered = all(task.taken for task, _ in tasks.values())
    requests = {}
    for id, (task, desired) in tasks.items():
        held, people = (
            max(0, task.task_overlap.overlap - task.free),
            desired.people * _needs_people(task, desired),
        )
        if is_single(task, desired, state):
            people = int((all_answered or held > 0) and desired.gain > 0)
        spent = max(0, task.taken - max(task.original, task.before))
        requests[id] = BudgetRequest(
            spent, held, people and max(0, task.taken + people - task.free), desired.gain
        )
    return requests


def allocate(requests: Mapping[int, BudgetRequest], budget: int) -> dict[int, int]:
    """Extra annotations by task. Earlier grants stand, since someone may be at work on them."""
    left = budget - sum(request.spent for request in requests.values())
    ranked = sorted((id for id in requests if requests[id].asked), key=lambda id: (-requests[id].gain, id))
    grants = dict.fromkeys(ranked, 0)
    for only_held in (True, False):
        for id in ranked:
            asked, held = requests[id].asked, requests[id].held
            more = max(0, min(left, (min(held, asked) if only_held else asked) - grants[id]))
            grants[id] += more
            left -= more
    return grants


def target_overlap(task: OverlapStatus, desired: DesiredState, options: Options, granted: int) -> int:
    if granted and desired.single and desired.decision == "done":  # a second opinion that the budget bought
        return task.taken + 1
    if not _needs_people(task, desired):
        return (
            task.original if desired.decision is None else min(task.task_overlap.overlap, max(task.people, 1))
        )
    cap = min(options.max_annotators, options.team_size or options.max_annotators)
    # The project's own overlap stays open: the task closes early once it settles.
    offered = min(task.original, task.taken + cap - desired.votes)
    target = max(offered, min(task.taken + desired.people, task.free + granted))
    return target if target > task.taken else min(task.task_overlap.overlap, max(task.people, 1))


def overlap_fields(
    task: Json, now: OverlapStatus, overlap: int, state: ProjectState, in_audit: bool = False
) -> Json:
    """The fields to patch, if any, so that the stream offers the task to that many people.

    A task that is full but not closed is served from a filtered tab alone, which is how the expert gets it.
    """
    overlap = max(overlap, now.taken) if in_audit else overlap
    closed = now.people >= overlap and not in_audit
    if overlap == now.task_overlap.overlap:
        return {} if closed == now.task_overlap.is_labeled else {"is_labeled": closed}
    mark = {
        "original": now.original,
        "set": overlap,
        "before": now.before,
        "project": state.settings[OVERLAP],
    }
    needed = overlap != now.original or now.taken > max(now.original, now.before)
    return {
        "overlap": overlap,
        "is_labeled": closed,
        "meta": meta_with(task, overlap=mark if needed else None),
    }


def _needs_people(task: OverlapStatus, desired: DesiredState) -> bool:
    """Copies and excluded annotators can close a task that has no vote yet."""
    return desired.decision == "more" or (desired.decision is None and task.taken >= task.original)
