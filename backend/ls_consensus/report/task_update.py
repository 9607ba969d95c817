"""Single tasks for the live dashboard, which shows them ahead of the next build of all its pages."""

from collections.abc import Iterator

from ls_consensus.records import Json
from ls_consensus.report.summary import display_name
from ls_consensus.report.task_data import TaskData
from ls_consensus.report.task_list import TaskList
from ls_consensus.results import Result


def entries_and_pages(result: Result) -> Iterator[tuple[Json, Json]]:
    """For each task, its entry in the task list with the names of its people, and its page."""
    data = TaskData(result)
    for task in result.tasks:
        listed, slotted, votes = TaskList([task], data), data.slotted(task), task.task_votes
        listed.add(task, slotted)
        row = {name: value for name, [value] in listed.to_json()["columns"].items()}
        people = {answer.annotator for answer in (*votes.votes, *votes.uncounted, votes.truth) if answer}
        names = [[who, display_name(result, who)] for who in sorted(people)]
        yield {"id": row["id"], "row": row, "names": names}, data.to_json(task, slotted)
