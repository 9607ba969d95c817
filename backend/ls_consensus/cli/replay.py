"""`ls-consensus replay`: annotations against error for each cost, as tables or JSON."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from ls_consensus.cli import inputs
from ls_consensus.cli.flags import AsJson, Given, options_from, with_analysis_flags
from ls_consensus.cli.progress import steps

if TYPE_CHECKING:
    from ls_consensus.analysis.replay import Replay

Costs = Annotated[
    str | None,
    typer.Option(
        metavar="X,Y,...", help="The costs to try. Default: --cost, and from a quarter to four times it."
    ),
]


@with_analysis_flags
def replay(
    given: Given,
    files: inputs.Files = None,
    projects: inputs.Projects = None,
    config: inputs.Config = None,
    key: inputs.Key = None,
    columns: inputs.Columns = None,
    files_are: inputs.FilesAre = inputs.FileContents.auto,
    reference: inputs.Reference = None,
    costs: Costs = None,
    as_json: AsJson = False,
) -> None:
    """What the stopping rule would have saved on finished work, by cost."""
    from ls_consensus.analysis import replay as replaying

    project, stored = inputs.load(
        files, projects, config=config, key=key, columns=columns, files_are=files_are
    )
    truth = inputs.load_reference(reference, project, key=key, columns=columns)
    options = options_from(given, stored)
    tried = [options.updated({"cost": cost}).cost for cost in costs.split(",")] if costs else None
    with steps() as step:
        replayed = replaying.replay(project, options, costs=tried, reference=truth, progress=step)
    if as_json:
        print(json.dumps(replayed.to_json()))
    else:
        _print_tables(replayed)


def _print_tables(replayed: "Replay") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    def table(title: str, *headers: str) -> Table:
        columns = (Column(header, justify="right") for header in headers)
        return Table(*columns, title=title, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD)

    rule = table(
        "With the stopping rule",
        *("Cost", "Annotations\na task", "Saved", "Error", "Fixed overlap,\nsame spend", "Left for\nreview"),
    )
    for row in replayed.rule:
        shares = (1 - row.annotations / replayed.annotations, row.error, row.fixed_error, row.review)
        rule.add_row(
            f"{row.cost:g}", f"{row.annotations:.2f}", *map(format, shares, (".0%", ".2%", ".2%", ".0%"))
        )
    fixed = table("With a fixed overlap", "Overlap", "Annotations a task", "Error")
    for overlap, point in replayed.fixed.items():
        fixed.add_row(str(overlap), f"{point.annotations:.2f}", f"{point.error:.2%}")

    console = Console(highlight=False)
    console.print(f"{replayed.tasks:,} tasks, which got {replayed.annotations:.2f} annotations each.\n")
    console.print(rule, fixed)
    if replayed.against == "reference":
        console.print("Error is measured against the reference.")
    else:
        console.print(
            "Error is the distance from the gold of all annotations, which has errors of its own, "
            "so it flatters a large overlap. Give --reference for the true error."
        )
