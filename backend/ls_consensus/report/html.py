"""A result as web pages: one offline file, or the body of the live dashboard.

Pages about the project are written by templates. The task list and the task pages are too many for
that, so they travel as packed JSON and are drawn in the browser.
"""

from functools import partial

from markupsafe import Markup

from ls_consensus.analysis.pseudonyms import with_pseudonyms
from ls_consensus.analysis.result import Result
from ls_consensus.records import Json
from ls_consensus.report import summary
from ls_consensus.report.packing import Chunks, as_json, pack
from ls_consensus.report.sections import Section, tasks_of
from ls_consensus.report.task_data import TaskData
from ls_consensus.report.task_list import TaskList
from ls_consensus.report.templating import render

MOST_BYTES = 14_500_000
_SHELL_BYTES = 200_000  # styles, scripts and the frame of the page


def render_report(result: Result, pseudonyms: bool = False) -> str:
    """One HTML file that needs no network. Past its size limit, the best tasks lose their pages."""
    if pseudonyms:
        result = with_pseudonyms(result)
    chunks = Chunks(MOST_BYTES)
    pages = Pages(result, chunks)
    kept = chunks.within(MOST_BYTES - _SHELL_BYTES - len(pages.body.encode()) - len(pages.index))
    return pages.render(chunks=kept, detailed=sum(chunk.tasks for chunk in kept), live=None)


class Pages:
    """Everything but the tasks' own pages, which go into `chunks` or are asked for one by one."""

    def __init__(self, result: Result, chunks: Chunks | None = None) -> None:
        self.result = result
        self.summary = summary.summarize(result)
        self._data = TaskData(result)
        self._by_id = {str(task.id): task for task in result.tasks}
        self.tasks = TaskList(self.summary.ranked, self._data)
        sections = [Section(result, name, self.tasks) for name in result.controls]
        for position, task in enumerate(self.summary.ranked):
            slotted = self._data.slotted(task)
            self.tasks.add(task, slotted)
            for section in sections:
                section.add(position, task, slotted)
            if chunks is not None and not chunks.full and position < self.tasks.listed:
                chunks.add(self._data.to_json(task, slotted))
        self.body = Markup(
            render(
                "pages.html",
                result=result,
                summary=self.summary,
                sections=sections,
                tasks=self.tasks,
                tasks_of=tasks_of,
                name_of=partial(summary.display_name, result),
            )
        )
        # After the body, whose links name the sets of tasks that the index must hold.
        self.index = pack(as_json(self._index()))

    def render(self, **context: object) -> str:
        return render("report.html", pages=self, result=self.result, **context)

    def task(self, id: str) -> Json | None:
        task = self._by_id.get(id)
        return None if task is None else self._data.to_json(task, self._data.slotted(task))

    def _index(self) -> Json:
        result = self.result
        people = {annotator.id for annotator in result.annotators}
        people.update(task.ballot.truth.annotator for task in result.tasks if task.ballot.truth)
        return {
            **self.tasks.to_json(),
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
            "taskLink": self._data.content.task_link,
        }
