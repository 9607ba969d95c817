"""Records that are tasks or annotations, from one export or from a file each, as sources."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from ls_consensus.readers.fingerprint import fingerprint
from ls_consensus.readers.tasks import TaskParser
from ls_consensus.records import Json, Project, RecordId, Task

_NUMBERED = re.compile(r"(task|annotation|completion)?[-_]?\d+", re.IGNORECASE)


@dataclass(frozen=True)
class ParsedInput:
    """One source (an export, a table or a folder of per-task files) as a project of its own."""

    path: PurePath
    project: Project
    is_table: bool = False  # a long table, whose tasks are names rather than content


def is_task_or_annotation(record: Json) -> bool:
    if "annotations" in record or "completions" in record or _is_annotation(record):
        return True
    return isinstance(record.get("data"), dict) and "annotator" not in record


def is_half_flat(record: Json) -> bool:
    """As `json_normalize` leaves a task: its annotations whole, and its data in columns."""
    return "data" not in record and any(str(name).startswith("data.") for name in record)


def _is_annotation(record: Json) -> bool:
    return "task" in record and isinstance(record.get("result"), list)


def _as_task(record: Json) -> Json:
    """Storage sync writes each annotation with its task inside."""
    if not _is_annotation(record):
        return record
    task = record["task"]
    return {**(task if isinstance(task, dict) else {"id": task}), "annotations": [record]}


def parsed_tasks(records: Iterable[Json]) -> Project:
    """Tasks or annotations as a project, which has the server's id if they all name the same."""
    parser = TaskParser()
    project_ids = set()
    for record in records:
        task = _as_task(record)
        parser.add(task)
        project_id = task.get("project")
        project_ids.add(project_id if type(project_id) is int else None)
    project = parser.project()
    renumbered = any(problem.code == "renumbered_tasks" for problem in project.problems)
    return replace(project, id=project_ids.pop()) if len(project_ids) == 1 and not renumbered else project


def pooled(pool: PurePath, files: Sequence[tuple[PurePath, Json]]) -> list[ParsedInput]:
    """A folder's one-record files are one source, unless they are separate projects' files of one task."""
    if not all(_is_annotation(record) or _NUMBERED.fullmatch(path.stem) for path, record in files):
        apart = [ParsedInput(path, parsed_tasks([record])) for path, record in files]
        if _need_matching([source.project.tasks[0] for source in apart]):
            return apart
    in_order = sorted(files, key=lambda file: (len(file[0].name), file[0].name))
    folder = pool.parent if pool.parent.name else files[0][0]
    return [ParsedInput(folder, parsed_tasks(record for _, record in in_order))]


def _need_matching(tasks: Sequence[Task]) -> bool:
    """Whether all have one content, or some content comes again under another id or by the same user."""
    met: dict[object, tuple[RecordId, set[str]]] = {}
    for task in tasks:
        id, people = met.setdefault(fingerprint(task.data), (task.id, set()))
        annotators = {annotation.annotator for annotation in task.annotations}
        if id != task.id or people & annotators:
            return True
        people |= annotators
    return len(met) == 1
