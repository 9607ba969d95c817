"""The `ls-consensus` command. Commands import what they need when they run, so that --help is instant."""

import gc
import os
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from ls_consensus.cli.streams import outlive_readers
from ls_consensus.errors import ConsensusError, ServerError
from ls_consensus.version import __version__

BAD_INPUT, SERVER_ERROR = 2, 3

# Each command's module.
_COMMANDS = {
    **{name: name for name in ("analyze", "export", "audit", "replay", "serve", "connect", "sync")},
    "disconnect": "connect",
    "resolve": "sync",
}


def _app(commands: Iterable[str]) -> typer.Typer:
    # Rich tracebacks can show local variables, and some of ours hold tokens.
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_root)
    for name in commands:
        app.command()(getattr(import_module(f"ls_consensus.cli.{_COMMANDS[name]}"), name))
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"ls-consensus {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Agreement, a consolidated gold and a more-annotators flag for Label Studio."""


def main(arguments: list[str] | None = None) -> None:
    # Our matrices are small: BLAS threads only wait for each other, most of all on a busy machine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    outlive_readers()
    named = _COMMANDS.keys() & (sys.argv[1:] if arguments is None else arguments)[:1]
    try:
        _app(named or _COMMANDS)(args=arguments, prog_name="ls-consensus")
    except ConsensusError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(SERVER_ERROR if isinstance(error, ServerError) else BAD_INPUT)
    finally:
        if arguments is None:  # the process ends here, and Python would first search everything for cycles
            gc.freeze()
