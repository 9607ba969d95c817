"""What the commands on a live project share."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from ls_consensus.labelstudio.client import Server

LARGEST_ID = 2**63 - 1
ProjectId = Annotated[
    int,
    typer.Option(
        "--project", metavar="ID", min=1, max=LARGEST_ID, help="The number after /projects/ in its address."
    ),
]
User = Annotated[str | None, typer.Option("--basic-auth-user", metavar="NAME", help="The backend's user.")]
Password = Annotated[
    str | None,
    typer.Option(
        "--basic-auth-pass", metavar="TEXT", help="Its password. BASIC_AUTH_PASS keeps it out of `ps`."
    ),
]

_LINE_SECONDS = 10


def server() -> "closing[Server]":
    from ls_consensus.labelstudio.client import Server

    return closing(Server.from_environment())


def say(line: str) -> None:
    """Titles and server messages are other people's text, and must not drive the terminal."""
    print("".join(letter if letter.isprintable() else " " for letter in line), flush=True)


@contextmanager
def progress(announce: bool = False) -> Iterator[Callable[[str, int, int], None]]:
    """A bar on a terminal. Elsewhere a line now and then, and with `announce` one as each step begins."""
    if not sys.stderr.isatty():
        yield _lines(announce)
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        row = bar.add_task("Starting", total=None)
        yield lambda step, done, total: bar.update(row, description=step, completed=done, total=total or None)


def _lines(announce: bool) -> Callable[[str, int, int], None]:
    last_step, last_time = "", time.monotonic()

    def report(step: str, done: int, total: int) -> None:
        nonlocal last_step, last_time
        if (announce and step != last_step) or time.monotonic() - last_time > _LINE_SECONDS:
            print(f"{step}: {done} of {total}" if total else step, file=sys.stderr, flush=True)
            last_step, last_time = step, time.monotonic()

    return report
