"""The commands that work on a live server."""

import typer


def register(app: typer.Typer) -> None:
    pass
