"""A result as web pages: one offline file, or the body of the live dashboard.

Pages about the project are written by templates. The task list and the task pages are too many for
that, so they travel as packed JSON and are drawn in the browser.
"""

from functools import partial
from typing import NamedTuple, Protocol

from ls_consensus.analysis.pseudonyms import with_pseudonyms
from ls_consensus.records import Json
from ls_consensus.report import summary
from ls_consensus.report.packing import Chunks, as_json, pack
from ls_consensus.report.sections import Section, tasks_of
from ls_consensus.report.task_data import TaskData
from ls_consensus.report.task_list import TaskList
from ls_consensus.report.templating import render
from ls_consensus.results import Result

MOST_BYTES = 14_500_000
_SHELL_BYTES = 200_000  # styles, scripts and the frame of the page


class Pages(NamedTuple):
    """Everything but the tasks' own pages."""

    title: str
    signature: str
    tasks: int
    warned: int  # annotators
    body: str  # HTML
    packed_index: str

    def render(self, **context: object) -> str:
        return render("report.html", pages=self, **context)


class PageBuffer(Protocol):
    """Takes the tasks' own pages, worst first, until it is full."""

    @property
    def full(self) -> bool: ...

    def add(self, page: Json) -> None: ...


def render_report(result: Result, pseudonyms: bool = False) -> str:
    """One HTML file that needs no network. Past its size limit, the best tasks lose their pages."""
    if pseudonyms:
        result = with_pseudonyms(result)
    chunks = Chunks(MOST_BYTES)
    pages = build_pages(result, chunks)
    kept = chunks.within(MOST_BYTES - _SHELL_BYTES - len(pages.body.encode()) - len(pages.packed_index))
    return pages.render(chunks=kept, detailed=sum(chunk.tasks for chunk in kept), live=None)


def build_pages(result: Result, buffer: PageBuffer) -> Pages:
    overview, data = summary.summarize(result), TaskData(result)
    tasks = TaskList(overview.ranked, data)
    sections = [Section(result, name, tasks) for name in result.controls]
    for position, task in enumerate(overview.ranked):
        slotted = data.slotted(task)
        tasks.add(task, slotted)
        for section in sections:
            section.add(position, task, slotted)
        if not buffer.full and position < tasks.listed:
            buffer.add(data.to_json(task, slotted))
    body = render(
        "pages.html",
        result=result,
        summary=overview,
        sections=sections,
        tasks=tasks,
        tasks_of=tasks_of,
        name_of=partial(summary.display_name, result),
    )
    # After the body, whose links name the sets of tasks that the index must hold.
    index = pack(as_json(_index(result, tasks, data)))
    return Pages(result.project.title, result.signature, len(result.tasks), len(overview.warned), body, index)


def _index(result: Result, tasks: TaskList, data: TaskData) -> Json:
    people = {annotator.id for annotator in result.annotators}
    people.update(task.task_votes.truth.annotator for task in result.tasks if task.task_votes.truth)
    people.update(other.annotator for task in result.tasks for other in task.task_votes.uncounted)
    return {
        **tasks.to_json(),
        "names": [[who, summary.display_name(result, who)] for who in sorted(people)],
        "controls": [
            {
                "name": name,
                "kind": t.kind.name,
                "field": t.kind.control.data_key,
                "labels": t.kind.control.labels,
            }
            for name, t in result.controls.items()
        ],
        "project": result.project.id,
        "taskLink": data.content.task_link,
    }
