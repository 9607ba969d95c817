"""Partial overlap: projects that label a cohort of tasks twice, and the others once on purpose."""

from collections.abc import Sequence

from ls_consensus import marks
from ls_consensus.options import Options
from ls_consensus.records import Problem, Task
from ls_consensus.slots import TaskVotes

LEAST_SHARED = 10  # tasks; with fewer, nothing is known of how far one person can be trusted


def is_partial(project_votes: Sequence[TaskVotes], options: Options, problems: list[Problem]) -> bool:
    """By the tasks' own overlap. A file has none, so there most tasks must have one vote."""
    shared = sum(len(votes.votes) > 1 for votes in project_votes)
    if not options.partial_overlap or options.min_annotators == 1 or shared < LEAST_SHARED:
        return False
    if overlaps := {_own_overlap(votes.task) for votes in project_votes} - {None}:
        return 1 in overlaps and len(overlaps) > 1
    single = sum(len(votes.votes) == 1 for votes in project_votes)
    if single < shared or options.min_annotators > 2:
        return False
    message = (
        f"{single:,} of {single + shared:,} annotated tasks have one annotator. That is taken to be the "
        "plan, so such a task is done if its confidence is high enough. If each is meant to get a second "
        "annotator, use --no-partial-overlap."
    )
    problems.append(Problem("partial_overlap", message))
    return True


def with_cohort(votes: TaskVotes, partial: bool) -> TaskVotes:
    return votes._replace(single=True) if partial and _own_overlap(votes.task) in (None, 1) else votes


def _own_overlap(task: Task) -> int | None:
    """What the project gave the task, before any requeueing of ours."""
    mark = marks.task_mark(task).get("overlap")
    is_ours = isinstance(mark, dict) and task.overlap is not None and mark.get("set") == task.overlap
    original = mark.get("original") if isinstance(mark, dict) and is_ours else None
    return original if isinstance(original, int) else task.overlap
