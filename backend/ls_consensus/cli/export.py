"""`ls-consensus export`: the gold in a format to train on or deliver."""

import sys
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ls_consensus.cli import inputs
from ls_consensus.cli.analyze import Pseudonyms
from ls_consensus.cli.flags import Given, options_from, with_analysis_flags
from ls_consensus.cli.progress import steps
from ls_consensus.errors import InputError, one_line

_PANEL = "Output"
_ALIASES = {"txt": "text", "webvtt": "vtt", "pairwise": "preference", "dpo": "preference"}


class WhichTasks(StrEnum):
    """The values of --only."""

    done = "done"
    all = "all"


def _option(name: str, metavar: str | None, help: str) -> object:
    return typer.Option(name, metavar=metavar, help=help, rich_help_panel=_PANEL)


Format = Annotated[
    str,
    _option(
        "--format",
        "F",
        "jsonl or csv for any project; text, srt, vtt or rttm for speech; conll or spacy for spans; "
        "coco or yolo for shapes; mot for video; preference for pairwise.",
    ),
]
Out = Annotated[
    Path | None,
    _option("--out", "PATH", "A file, a folder or a .zip. Without it, a single file is printed."),
]
Only = Annotated[WhichTasks, _option("--only", None, "The tasks that are done, or all that have a gold.")]
SoftLabels = Annotated[
    bool, _option("--soft-labels", None, "Add each label's votes and probability, in jsonl and csv.")
]
OneControl = Annotated[
    str | None, _option("--control", "NAME", "Which to write, if the format fits several.")
]
Prompt = Annotated[
    str | None, _option("--prompt", "FIELD", "For preference: the field that holds the prompt.")
]
Sides = Annotated[
    str | None, _option("--sides", "LEFT,RIGHT", "For preference without a config: the two fields compared.")
]


@with_analysis_flags
def export(
    given: Given,
    files: inputs.Files = None,
    projects: inputs.Projects = None,
    config: inputs.Config = None,
    key: inputs.Key = None,
    columns: inputs.Columns = None,
    files_are: inputs.FilesAre = inputs.FileContents.auto,
    audit: inputs.Audit = None,
    format: Format = "jsonl",
    out: Out = None,
    only: Only = WhichTasks.done,
    soft_labels: SoftLabels = False,
    control: OneControl = None,
    prompt: Prompt = None,
    sides: Sides = None,
    pseudonyms: Pseudonyms = False,
) -> None:
    """The gold, to train on or deliver. Changes nothing in the project."""
    from ls_consensus.analysis.pipeline import analyze
    from ls_consensus.analysis.pseudonyms import analyze_with_pseudonyms
    from ls_consensus.report.export.formats import check_format, export_gold
    from ls_consensus.report.export.saving import encoded, save
    from ls_consensus.report.files import check_not_read

    format = _ALIASES.get(format.lower(), format.lower())
    fields, read = _fields(prompt, sides), inputs.named(files, config, audit)
    if out is not None:
        check_not_read(out, read)  # before the analysis; a folder's files are known only after it
    project, stored = inputs.load(
        files, projects, config=config, key=key, columns=columns, files_are=files_are
    )
    project = replace(project, audit=inputs.load_reference(audit, project, key=key, columns=columns))
    options = options_from(given, stored)
    check_format(project.controls, options, format)
    with steps() as step:
        result = (analyze_with_pseudonyms if pseudonyms else analyze)(project, options, progress=step)
        step("Writing the gold")
        made = export_gold(
            result, format, only.value, soft_labels=soft_labels, control=control, fields=fields
        )
    notes = list(made.notes)
    if out is not None and str(out) != "-":
        notes += save(made, out, read)
    elif len(made.files) > 1:
        raise InputError(f"{format} comes to {len(made.files):,} files. Name a folder or a .zip with --out.")
    else:
        sys.stdout.buffer.write(encoded("".join(made.files.values())))
        sys.stdout.flush()
    unfinished = only == "done" and any(task.decision not in ("done", None) for task in result.tasks)
    _say(f"Exported {made.summary}" + " `--only all` adds those that are not done." * unfinished)
    for note in notes:
        _say(f"Note: {note}")


def _fields(prompt: str | None, sides: str | None) -> dict[str, str]:
    names = [name.strip() for name in sides.split(",")] if sides is not None else []
    if sides is not None and (len(set(names)) != 2 or len(names) != 2):
        raise InputError(f"--sides takes two fields, such as answer1,answer2, not {sides!r}.")
    return dict(zip(("left", "right"), names, strict=False)) | ({"prompt": prompt} if prompt else {})


def _say(line: str) -> None:
    print(one_line(line), file=sys.stderr)
