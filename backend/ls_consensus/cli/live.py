"""What the commands on a live project share."""

from contextlib import closing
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


def server() -> "closing[Server]":
    from ls_consensus.labelstudio.client import Server

    return closing(Server.from_environment())


def say(line: str) -> None:
    """Titles and server messages are other people's text, and must not drive the terminal."""
    print("".join(letter if letter.isprintable() else " " for letter in line), flush=True)
