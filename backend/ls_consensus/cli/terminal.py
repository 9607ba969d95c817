"""A result on one screen."""

from rich.console import Console
from rich.text import Text

from ls_consensus.analysis.result import Result


def print_result(result: Result, console: Console | None = None) -> None:
    console = console or Console()
    for name in result.controls:
        measure, figure = result.headline(name)
        console.print(Text(f"{name}: {measure} {figure.reason if figure.value is None else figure.value}"))
