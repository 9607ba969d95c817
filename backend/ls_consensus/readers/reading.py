"""Reads files, folders, records and DataFrames as one project, or as its reference."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path, PurePath
from typing import Any

from ls_consensus import marks
from ls_consensus.errors import InputError, LimitError
from ls_consensus.readers.answer_column import TASK_FIELD
from ls_consensus.readers.config import parse_config
from ls_consensus.readers.duplicates import with_unique_ids
from ls_consensus.readers.file_roles import short_name
from ls_consensus.readers.files import EXPECTED, files_at, from_path
from ls_consensus.readers.fingerprint import comparable
from ls_consensus.readers.headers import ColumnsGiven, parse_columns
from ls_consensus.readers.infer import answered_controls, with_controls, without_lone_controls
from ls_consensus.readers.limits import MAX_SOURCES
from ls_consensus.readers.matching import TaskIndex, TaskMatching, match
from ls_consensus.readers.merge import merge
from ls_consensus.readers.results import first_few
from ls_consensus.readers.sources import InputLoader, Progress
from ls_consensus.readers.task_records import ParsedInput
from ls_consensus.records import Control, Problem, Project, Task


def read(
    source: Any,
    *more: Any,
    config: str | os.PathLike[str] | None = None,
    key: str | None = None,
    columns: ColumnsGiven | None = None,
    files_are: str = "auto",
    progress: Progress | None = None,
) -> Project:
    """Read Label Studio exports, or tables of task, annotator and answer, as one project.

    >>> project = read("examples/sample/export.json", config="examples/sample/config.xml")
    >>> len(project.tasks)
    60
    >>> [control.name for control in read([(1, "anna", "cat"), (1, "ben", "dog")]).controls]
    ['answer']

    Args:
        source: The path of a file, an archive or a folder; "-" for standard input; an open file; a list of
            tasks, of rows or of `(task, annotator, answer)` tuples; a pandas DataFrame; or a list of any
            of these. docs/files.md lists the formats.
        *more: Further sources, such as one file for each annotator.
        config: The labeling config, as a path or as XML. Without it, controls are inferred from the results.
        key: The field of a task's data that identifies it across sources. By default, all fields do.
        columns: A table's columns, where their headers do not tell: "doc,initials,verdict", a list in that
            order, or a mapping such as `{"annotator": "initials"}`.
        files_are: "parts" of one project or "annotators", one to a source. "auto" works it out.
        progress: Called with a file's name and the share of it that has been read.

    Returns:
        The project. Its `problems` list whatever was inferred, skipped or left unmatched.

    Raises:
        InputError: A source cannot be used. The message names it, the place and the remedy.
    """
    controls = None if config is None else read_config(config)
    with _collector_paused():
        loader = _loaded([source, *more], columns, controls, progress)
        if controls is None and len(loader.configs) == 1:
            [(xml, path)] = loader.configs.items()
            controls = _parsed_config(xml, path)
            loader.problems.append(Problem("found_config", f"{path.name} is the labeling config."))
        sources = _annotated(loader, controls)
        if loader.ignores_columns:
            message = "--columns names the columns of a plain table, and was not applied to the export."
            loader.problems.append(Problem("columns_ignored", message))
        project = merge(sources, controls, key, files_are)
        title = " + ".join(dict.fromkeys(short_name(source.path.name) for source in sources[:4]))
        project = replace(project, problems=(*loader.problems, *project.problems), title=title)
        project = replace(project, paths=(*loader.paths, *(each.path.as_posix() for each in sources)))
        project = with_controls(project, controls)
        if controls is None and len(sources) > 1:
            project = without_lone_controls(project)
    if controls is not None and any(problem.code == "removed_control" for problem in project.problems):
        _check_fit(project, sources, "Give this project's own config, or leave out --config.")
    return project


def read_reference(
    source: Any, project: Project, *, key: str | None = None, columns: ColumnsGiven | None = None
) -> Project:
    """True answers, under the ids of the project's tasks. Tasks that it lacks are listed in `problems`."""
    with _collector_paused():
        try:
            loader = _loaded([source], columns, project.controls, None, lambda: _task_names(project))
            sources = _annotated(loader, project.controls)
        except InputError:
            if columns is None or str(source) == "-":
                raise
            return read_reference(source, project, key=key)  # the columns were meant for the project's table
        reference = merge(sources, project.controls, key, "parts")
        tasks = with_unique_ids(list(map(_as_drawn, reference.tasks)), [])  # a task may be drawn twice
        reference = replace(reference, tasks=tasks, problems=(*loader.problems, *reference.problems))
        _check_fit(replace(reference, controls=project.controls), sources, "Give this project's reference.")
        is_table = all(task.data.get(TASK_FIELD) == task.id for task in project.tasks)
        ours = TaskIndex(ParsedInput(PurePath("the project"), project, is_table), project.controls)
        theirs = TaskIndex(replace(sources[0], project=reference), project.controls)
        found = match(ours, theirs, key, ids_break_ties=True)
    return replace(_under_own_ids(reference, sources[0].path, project, found), paths=loader.paths)


def _as_drawn(task: Task) -> Task:
    """A task of an audit's sample under its first id, which tells apart tasks with the same data."""
    id = marks.audit_mark(task).get("task")
    return task._replace(id=id) if isinstance(id, int | str) else task


def _task_names(project: Project) -> set[str]:
    """Whatever a reference table may call the project's tasks by."""
    return {comparable(value) for task in project.tasks for value in (task.id, *task.data.values())} - {""}


def _under_own_ids(reference: Project, path: PurePath, project: Project, found: TaskMatching) -> Project:
    pairs = found.pairs
    if not pairs:
        rounded = (problem.message for problem in reference.problems if problem.code == "rounded_ids")
        remedy = next(rounded, "Name the field that identifies a task with --key FIELD.")
        raise InputError(f"{path}: no task of the reference matches a task of the project. {remedy}")
    problems = [
        Problem(problem.code, f"{path}: {problem.message}")
        for problem in reference.problems
        if problem.code.startswith(("bad_", "rounded_ids", "guessed_encoding"))
    ]
    if found.note:
        message = f"The tasks of {path.name} were matched by {found.note}. Use --key FIELD to choose."
        problems.append(Problem("matched_by_field", message))
    matched = {position for _, position in pairs}
    if left := [str(task.id) for position, task in enumerate(reference.tasks) if position not in matched]:
        message = (
            f"{len(left)} of the {len(reference.tasks)} tasks in {path} match no task of the project "
            f"(ids {first_few(left)})."
        )
        problems.append(Problem("unmatched_reference", message))
    tasks = tuple(reference.tasks[at]._replace(id=project.tasks[position].id) for position, at in pairs)
    return Project(tasks, project.controls, problems=tuple(problems))


def read_config(config: str | os.PathLike[str]) -> tuple[Control, ...]:
    """The controls of a labeling config, given as XML or as a path."""
    if not isinstance(config, str | os.PathLike):
        raise InputError(f"config takes a path or XML text, not {type(config).__name__}.")
    if isinstance(config, str) and config.lstrip("\ufeff \t\r\n").startswith("<"):
        return parse_config(config)
    return _parsed_config(from_path(Path(config)).take_text([]), Path(config))


def _parsed_config(xml: str, path: PurePath) -> tuple[Control, ...]:
    try:
        return parse_config(xml)
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Records hold no cycles, and looking for some among millions of them would double the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _loaded(
    sources: Sequence[Any],
    columns: ColumnsGiven | None,
    controls: Sequence[Control] | None,
    progress: Progress | None,
    task_names: Callable[[], set[str]] | None = None,
) -> InputLoader:
    loader = InputLoader(None if columns is None else parse_columns(columns), controls, progress, task_names)
    numbers, streams = count(1), count(1)
    for source in _each(sources):
        if isinstance(source, list):
            loader.add_records(PurePath(f"records {next(numbers)}"), source)
            continue
        loader.given.append(str(source))
        empty = True
        place = next(streams) if hasattr(source, "read") else 1
        for file in files_at(source, "stream" if place == 1 else f"stream {place}"):
            loader.add_file(file)
            empty = False
        if empty:
            raise InputError(f"{source} holds no JSON, CSV, TSV or xlsx file. {EXPECTED}")
    return loader


def _each(sources: Iterable[Any], nested: bool = False) -> Iterator[Any]:
    """Each source as a path, a stream or a list of records."""
    for source in sources:
        if isinstance(source, str | os.PathLike):
            yield source
        elif hasattr(source, "reset_index"):
            yield _frame_records(source)
        elif hasattr(source, "read"):
            yield source
        elif isinstance(source, Mapping):
            yield [source]
        elif isinstance(source, Iterable) and not isinstance(source, bytes):
            entries = list(source)
            if nested or not entries or isinstance(entries[0], Mapping):
                yield entries
            elif isinstance(entries[0], tuple) and len(entries[0]) == 3:
                yield [dict(zip(("task", "annotator", "answer"), row, strict=False)) for row in entries]
            else:
                yield from _each(entries, nested=True)
        else:
            raise InputError(f"Cannot read {type(source).__name__}: give a path, records or a DataFrame.")


def _frame_records(frame: Any) -> list[Any]:
    """A pandas DataFrame's rows, with None for whatever is missing."""
    if not hasattr(frame, "columns") or set(frame.index.names) - {None, *frame.columns}:
        frame = frame.reset_index()
    return list(frame.astype(object).where(frame.notna(), None).to_dict("records"))


def _annotated(loader: InputLoader, controls: Sequence[Control] | None) -> list[ParsedInput]:
    """The sources that hold annotations. The others are noted as skipped."""
    sources = loader.sources(controls)
    annotated = [source for source in sources if any(task.annotations for task in source.project.tasks)]
    if not sources:
        if len(loader.skipped) == 1:
            raise InputError(*loader.skipped.values())
        if not loader.skipped:
            path = next(iter(loader.configs.values()))
            raise InputError(f"{path} is a labeling config, which goes after --config. {EXPECTED}")
        raise InputError(f"{first_few(loader.given, 5)}: no file there holds annotations. {EXPECTED}")
    if len(annotated) > MAX_SOURCES:
        raise LimitError(
            f"{first_few(loader.given, 5)}: {len(annotated):,} separate exports are over the limit of "
            f"{MAX_SOURCES}. Export each project as one file."
        )
    if not annotated:
        return sources[:1]
    kept = {source.path for source in annotated}
    skipped = [*loader.skipped, *(source.path for source in sources if source.path not in kept)]
    if skipped:
        names = first_few([path.name for path in skipped])
        loader.problems.append(
            Problem("skipped_file", f"Skipped, as no annotations were found there: {names}.")
        )
    return annotated


def _check_fit(project: Project, sources: Sequence[ParsedInput], remedy: str) -> None:
    answered, known = answered_controls(project.tasks), [control.name for control in project.controls]
    if answered and not any(control.gave(name) for control in project.controls for name in answered):
        raise InputError(
            f"{sources[0].path} has answers to {', '.join(sorted(answered))}, "
            f"but the controls are: {', '.join(known) or 'none'}. {remedy}"
        )


def require_overlap(project: Project, names: str) -> None:
    """Raises InputError where no task was done by two people, unless a team seems to have split the work."""
    team: set[str] = set()
    for task in project.tasks:
        team |= (
            people := {annotation.annotator for annotation in task.annotations if not annotation.skipped}
        )
        if len(people) > 1:
            return
    codes = {problem.code: problem for problem in reversed(project.problems)}
    if bad := codes.get("bad_annotation") or codes.get("bad_task") or codes.get("bad_row"):
        where = "" if bad.task is None else f", first in task {bad.task}"
        remedy = f"Mend what could not be read{where}: {bad.message}"
    elif not any(task.annotations for task in project.tasks):
        remedy = "There are no annotations at all: export the project once people have worked on it."
    elif "repeated_tasks" in codes:
        remedy = codes["repeated_tasks"].message
    elif codes.keys() & {"unmatched_tasks", "ambiguous_tasks"}:
        remedy = "Their tasks do not match: name the field that identifies a task with --key FIELD."
    elif "files_as_parts" in codes:
        remedy = (
            "They were read as parts of one project. If each is one annotator, use --files-are annotators; "
            "if their tasks should match, name the field that identifies one with --key FIELD."
        )
    elif len(team) > 1:
        return
    else:
        remedy = "Give every annotator's file in one command, or have a second person annotate some tasks."
    raise InputError(
        f"{names}: no task was annotated by two people, so there is no agreement to measure. {remedy}"
    )
