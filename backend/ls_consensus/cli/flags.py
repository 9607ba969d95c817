"""The analysis options as command-line flags."""

import functools
import inspect
import os
from collections.abc import Callable
from typing import Annotated, Any

import typer

from ls_consensus.options import SPECS, Options, Spec, flag, given_in, with_style_read

Command = Callable[..., None]
Given = dict[str, Any]
AsJson = Annotated[
    bool, typer.Option("--json", help="Print one JSON document and nothing else.", rich_help_panel="Output")
]


def with_analysis_flags(command: Command) -> Command:
    """Give a command a flag for each option. Its `given` argument gets those that were typed."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        flags = {name: arguments.pop(name) for name in SPECS}
        typed = {name: value for name, value in flags.items() if value not in (None, [])}
        command(**arguments, given=with_style_read(typed))

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "given"]
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in own] + [
        _parameter(*entry) for entry in SPECS.items()
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def options_from(given: Given, stored: Given | None = None) -> Options:
    """Flags come first, then a project's stored options, then CONSENSUS_* variables."""
    return Options().updated({**given_in(os.environ), **(stored or {}), **given})


def _parameter(name: str, spec: Spec) -> inspect.Parameter:
    default = getattr(Options, name)
    declaration, metavar = flag(name), spec.metavar
    value_type: Any = str | None
    if spec.shape == "switch":
        value_type, declaration = bool | None, f"{flag(name)}/{flag('no_' + name)}"
        default = "on" if default else "off"
    elif spec.shape in ("names", "texts"):
        value_type, metavar = list[str] | None, metavar or "NAME"
    else:
        metavar = metavar or "|".join(spec.choices) or ("N" if spec.shape == "whole" else "X")
    help = spec.help if default in (None, ()) else f"{spec.help} Default: {default}."
    option = typer.Option(
        declaration, help=help, metavar=metavar, show_default=False, rich_help_panel=spec.group
    )
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[value_type, option]
    )
