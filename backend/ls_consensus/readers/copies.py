"""A project that holds a copy of each task for each person, as teams do to get around its overlap."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ls_consensus.readers.duplicates import joined
from ls_consensus.readers.matching import TASK_ID, Fields, TaskIndex, person
from ls_consensus.readers.task_records import ParsedInput
from ls_consensus.records import Control, Problem


def with_copies_joined(
    source: ParsedInput, controls: Sequence[Control] | None, key: str | None
) -> ParsedInput:
    """With a key, tasks that share it and have different annotators become one. Without, they get a note."""
    index, project = TaskIndex(source, controls), source.project
    fields = index.key_field(key) if key else _content_fields(index)
    groups = list(_copies(index, fields)) if fields and TASK_ID not in fields and not source.is_table else []
    count = sum(map(len, groups))
    if key and groups:
        merged = {group[0]: joined([project.tasks[at] for at in group]) for group in groups}
        first_of = {project.tasks[at].id: project.tasks[group[0]].id for group in groups for at in group}
        dropped = {at for group in groups for at in group[1:]}
        tasks = tuple(merged.get(at, task) for at, task in enumerate(project.tasks) if at not in dropped)
        problems = [replace(p, task=first_of.get(p.task or "", p.task)) for p in project.problems]
        message = f"{count:,} tasks that share their {key} were joined into {len(groups):,}."
        project = replace(project, tasks=tasks, problems=(*problems, Problem("joined_tasks", message)))
    elif len(groups) > 1:
        message = (
            f"{count:,} tasks repeat one another, and different people did the copies. They count as "
            f"separate tasks: to join them, name the field that identifies one, as in --key {index.shown[0]}."
        )
        project = replace(project, problems=(*project.problems, Problem("repeated_tasks", message)))
    return replace(source, project=project)


def _content_fields(index: TaskIndex) -> Fields:
    """Empty, after a quick look, if no task shows what another does."""
    shown = {tuple(str(task.data.get(name)) for name in index.shown) for task in index.tasks}
    if not index.shown or len(shown) == len(index.tasks):
        return ()
    return tuple(sorted((name for name in index.fields if not index.is_bookkeeping(name)), key=str))


def _copies(index: TaskIndex, fields: Fields) -> Iterator[list[int]]:
    for content, positions in index.index(fields).items():
        if len(positions) > 1 and any(content):
            people = [{person(a.annotator) for a in index.tasks[at].annotations} for at in positions]
            if sum(map(bool, people)) > 1 and sum(map(len, people)) == len(set().union(*people)):
                yield positions
