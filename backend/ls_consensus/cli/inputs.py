"""The flags that say what to read, and the reading of it."""

import gc
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ls_consensus.cli.progress import ProgressStep, steps
from ls_consensus.errors import InputError

if TYPE_CHECKING:
    from ls_consensus.records import Project

_PANEL = "Input"


class FileContents(StrEnum):
    """The values of --files-are."""

    auto = "auto"
    parts = "parts"
    annotators = "annotators"


Files = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="FILE...",
        help="Exports (JSON, JSON-MIN, CSV, TSV), tables, archives or folders; - for standard input.",
        show_default=False,
    ),
]
Projects = Annotated[
    list[int] | None,
    typer.Option(
        "--project",
        metavar="ID",
        help="Read a live project instead of files. Repeat it for one project per annotator.",
        rich_help_panel=_PANEL,
    ),
]
Config = Annotated[
    str | None,
    typer.Option(
        "--config",
        metavar="XML",
        help="The labeling config's file. Without it, controls are inferred from the results.",
        rich_help_panel=_PANEL,
    ),
]
Key = Annotated[
    str | None,
    typer.Option(
        "--key",
        metavar="FIELD",
        help="The field of the task data that identifies a task across files. By default, all of them.",
        rich_help_panel=_PANEL,
    ),
]
Columns = Annotated[
    str | None,
    typer.Option(
        "--columns",
        metavar="TASK,ANNOTATOR,ANSWER",
        help="A long table's columns, in this order or as task=...,annotator=...,answer=... "
        "In place of answer=, choice=, number= or text= also sets the kind. For a table with a column "
        "for each person, repeat annotator=.",
        rich_help_panel=_PANEL,
    ),
]
FilesAre = Annotated[
    FileContents,
    typer.Option(
        "--files-are",
        help="Whether several files or projects are parts of one project, or one annotator each.",
        rich_help_panel=_PANEL,
    ),
]
Reference = Annotated[
    Path | None,
    typer.Option(
        "--reference",
        metavar="FILE",
        help="True answers to score against: an export, or a table of task and answer.",
        rich_help_panel=_PANEL,
    ),
]
Audit = Annotated[
    Path | None,
    typer.Option(
        "--audit",
        metavar="FILE",
        help="An expert's answers to a sample that `audit` drew. They measure the gold's error.",
        rich_help_panel=_PANEL,
    ),
]


def load(
    files: Sequence[Path] | None,
    projects: Sequence[int] | None = None,
    *,
    config: str | None = None,
    key: str | None = None,
    columns: str | None = None,
    files_are: str = "auto",
    has_reference: bool = False,
) -> "tuple[Project, dict[str, Any]]":
    """The project, and the analysis options that are stored with it on the server."""
    from ls_consensus.readers.reading import read, require_overlap
    from ls_consensus.readers.results import first_few

    if bool(files) == bool(projects):
        raise InputError("Name export files or a live project with --project ID, one or the other.")
    # The command keeps its records to the end, and searching them for cycles would take a third of its time.
    gc.disable()
    with steps() as step:
        if not files:
            return _load_live(list(dict.fromkeys(projects or ())), config, key, files_are, step)
        project = read(
            files,
            config=config,
            key=key,
            columns=columns,
            files_are=files_are,
            progress=lambda name, done: step(f"Reading {name}", done),
        )
    names = ["standard input" if str(file) == "-" else str(file) for file in files]
    if not (has_reference and any(task.annotations for task in project.tasks)):
        require_overlap(project, first_few(names, 5))
    return project, {}


def _load_live(
    ids: Sequence[int], config: str | None, key: str | None, files_are: str, step: ProgressStep
) -> "tuple[Project, dict[str, Any]]":
    from dataclasses import replace

    from ls_consensus.labelstudio.pull import read_project
    from ls_consensus.readers.merge import merge_projects
    from ls_consensus.readers.reading import read_config, require_overlap

    controls = None if config is None else read_config(config)
    projects: dict[str, Project] = {}
    stored: dict[str, Any] = {}
    for id in ids:
        step(f"Reading project {id}")
        projects[f"project {id}"], options = read_project(id)
        stored = {**options, **stored}
    project = merge_projects(projects, key, files_are)
    if len(projects) > 1:
        require_overlap(project, ", ".join(projects))
    return (project if controls is None else replace(project, controls=controls)), stored


def load_reference(
    path: Path | None, project: "Project", *, key: str | None = None, columns: str | None = None
) -> "Project | None":
    """The reference under the ids of the project's tasks."""
    from ls_consensus.readers.reading import read_reference

    return None if path is None else read_reference(path, project, key=key, columns=columns)


def named(files: Sequence[Path] | None, *others: str | Path | None) -> list[Path]:
    """The paths that were given, which no output may replace."""
    return [*(files or ()), *(Path(other) for other in others if other)]
