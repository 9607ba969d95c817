"""`ls-consensus analyze`: reads a project, and prints or writes its result."""

import os
import sys
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ls_consensus.cli import inputs
from ls_consensus.cli.flags import AsJson, Given, options_from, with_analysis_flags
from ls_consensus.cli.progress import steps
from ls_consensus.errors import InputError

if TYPE_CHECKING:
    from ls_consensus.results import Result

UNDER_THRESHOLD = 1


class TableFormat(StrEnum):
    """The values of --table."""

    markdown = "markdown"
    latex = "latex"


Out = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="Write report.html, result.json, gold.json, tasks.csv and annotators.csv here.",
        rich_help_panel="Output",
    ),
]
FailUnder = Annotated[
    list[str] | None,
    typer.Option(
        metavar="[CONTROL=]X",
        help="Exit with status 1 if a control's headline figure is under X. Repeat it for several controls.",
        rich_help_panel="Output",
    ),
]
Table = Annotated[
    TableFormat | None,
    typer.Option(
        help="Print the agreement table with the signature, and nothing else.", rich_help_panel="Output"
    ),
]
MaxError = Annotated[
    list[str] | None,
    typer.Option(
        metavar="[CONTROL=]X",
        help="Exit with status 1 unless an audit shows that the gold's error is at most X.",
        rich_help_panel="Output",
    ),
]
Pseudonyms = Annotated[
    bool,
    typer.Option("--pseudonyms", help="Replace people's names, for sharing.", rich_help_panel="Output"),
]


@with_analysis_flags
def analyze(
    given: Given,
    files: inputs.Files = None,
    projects: inputs.Projects = None,
    config: inputs.Config = None,
    key: inputs.Key = None,
    columns: inputs.Columns = None,
    files_are: inputs.FilesAre = inputs.FileContents.auto,
    reference: inputs.Reference = None,
    audit: inputs.Audit = None,
    as_json: AsJson = False,
    table: Table = None,
    out: Out = None,
    fail_under: FailUnder = None,
    max_error: MaxError = None,
    pseudonyms: Pseudonyms = False,
) -> None:
    """Agreement, gold and decisions from exports or a live project. Changes nothing."""
    from ls_consensus.analysis import pipeline
    from ls_consensus.analysis.audit.gate import excesses, parse_limits
    from ls_consensus.analysis.by_field import why_no_subsets
    from ls_consensus.analysis.threshold import parse_thresholds, shortfalls

    if as_json and table:
        raise InputError("--json and --table each print one thing. Give one, and --out for the rest.")
    thresholds = parse_thresholds(fail_under or ())
    limits = parse_limits(max_error or ())
    project, stored = inputs.load(
        files,
        projects,
        config=config,
        key=key,
        columns=columns,
        files_are=files_are,
        has_reference=reference is not None,
    )
    truth = inputs.load_reference(reference, project, key=key, columns=columns)
    project = replace(project, audit=inputs.load_reference(audit, project, key=key, columns=columns))
    options = options_from(given, stored)
    if project.url is None and (url := os.environ.get("LABEL_STUDIO_URL")):
        from ls_consensus.labelstudio.addresses import public_url

        project = replace(project, url=public_url(url))
    if refusal := why_no_subsets(project, options.by):
        raise InputError(refusal)
    with steps() as step:
        if pseudonyms:
            from ls_consensus.analysis.pseudonyms import analyze_with_pseudonyms

            result = analyze_with_pseudonyms(project, options, reference=truth, progress=step)
        else:
            result = pipeline.analyze(project, options, reference=truth, progress=step)
        if out is not None:
            from ls_consensus.report.files import write_outputs

            step("Writing the report")
            write_outputs(result, out, inputs.named(files, config, reference, audit))
    _print(result, as_json, table)
    if out is not None:
        print(f"Wrote {out / 'report.html'} and the files beside it.", file=sys.stderr)
    if reasons := shortfalls(result, thresholds) + excesses(result, limits):
        print(*(f"Failed: {reason}" for reason in reasons), sep="\n", file=sys.stderr)
        raise typer.Exit(UNDER_THRESHOLD)


def _print(result: "Result", as_json: bool, table: TableFormat | None) -> None:
    if as_json:
        from ls_consensus.report.documents import write_document

        write_document(result, sys.stdout)
    elif table:
        from ls_consensus.report.agreement_table import latex_table, markdown_table

        sys.stdout.buffer.write((latex_table if table == "latex" else markdown_table)(result).encode())
        sys.stdout.flush()
    else:
        from ls_consensus.cli.terminal import print_result

        print_result(result)
