"""What the commands on a live project share."""

import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from ls_consensus.errors import one_line
from ls_consensus.limits import LARGEST_ID

if TYPE_CHECKING:
    from ls_consensus.labelstudio.client import Client

_INTERRUPTED = 130
_SHORT_WAIT_SECONDS = 3


def checked_id(id: int | None) -> int | None:
    """A range on the option itself would fill the help with digits."""
    if id is not None and not 0 < id <= LARGEST_ID:
        raise typer.BadParameter(f"{id} is not an id.")
    return id


ProjectId = Annotated[
    int,
    typer.Option(
        "--project", metavar="ID", callback=checked_id, help="The number after /projects/ in its address."
    ),
]
User = Annotated[str | None, typer.Option("--basic-auth-user", metavar="NAME", help="The backend's user.")]
Password = Annotated[
    str | None,
    typer.Option(
        "--basic-auth-pass", metavar="TEXT", help="Its password. BASIC_AUTH_PASS keeps it out of `ps`."
    ),
]


def client() -> "closing[Client]":
    from ls_consensus.labelstudio.client import Client

    opened = Client.from_environment()
    opened.wait = _wait
    return closing(opened)


def _wait(reason: Exception, seconds: float) -> None:
    if seconds > _SHORT_WAIT_SECONDS:
        print(f"{reason} The next goes in {seconds:.0f} s.", file=sys.stderr, flush=True)
    time.sleep(seconds)


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print("\nInterrupted halfway. Run the same command again to finish.", file=sys.stderr)
        raise typer.Exit(_INTERRUPTED) from None


def say(line: str) -> None:
    """Titles and server messages are other people's text, and must not drive the terminal."""
    print(one_line(line), flush=True)
