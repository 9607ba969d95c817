"""The commands that work on a live server."""

import typer

from ls_consensus.cli import connect, serve, sync


def register(app: typer.Typer) -> None:
    for command in (serve.serve, connect.connect, sync.sync, connect.disconnect, sync.resolve):
        app.command()(command)
