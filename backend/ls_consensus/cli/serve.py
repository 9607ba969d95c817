"""`ls-consensus serve`, which is also `python _wsgi.py`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from ls_consensus.cli import live
from ls_consensus.cli.flags import Given, with_analysis_flags
from ls_consensus.options import given_in


@with_analysis_flags
def serve(
    given: Given,
    port: Annotated[int | None, typer.Option("--port", "-p", metavar="N", help="Default: 9090.")] = None,
    host: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Default: 127.0.0.1. Any other needs a password.")
    ] = None,
    allow_no_password: Annotated[
        bool, typer.Option("--allow-no-password", help="Serve other machines without a password.")
    ] = False,
    basic_auth_user: live.User = None,
    basic_auth_pass: live.Password = None,
    model_dir: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to keep the store.")] = None,
    log_level: Annotated[
        str | None, typer.Option(metavar="LEVEL", help="DEBUG, INFO, WARNING or ERROR.")
    ] = None,
    debug: Annotated[bool, typer.Option("--debug", "-d", help="The same as --log-level DEBUG.")] = False,
    workers: Annotated[int | None, typer.Option(metavar="N", help="Web processes. Default: 1.")] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Check the settings and the store, then exit.")
    ] = False,
) -> None:
    """Run the ML backend and the dashboard. Analysis flags are defaults for every project."""
    from ls_consensus.service.database import check_store
    from ls_consensus.service.logs import start_logging
    from ls_consensus.service.server import serve as run
    from ls_consensus.service.settings import load_settings

    settings = load_settings(
        port=port,
        consensus_host=host,
        consensus_allow_no_password=allow_no_password or None,
        basic_auth_user=basic_auth_user,
        basic_auth_pass=basic_auth_pass,
        model_dir=model_dir,
        log_level="DEBUG" if debug else log_level,
        consensus_workers=workers,
        consensus_defaults={**given_in(os.environ), **given},
    )
    settings.check_host()
    start_logging(settings)
    check_store(settings.folder, needed=settings.has_server)
    if not check:
        run(settings)
        return
    from ls_consensus.service.app import create_app

    create_app(settings, with_worker=False)
    live.say(
        "The settings and the store are in order. The server was not asked: `sync --dry-run` tries the token."
    )
