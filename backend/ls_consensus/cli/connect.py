"""`ls-consensus connect` and `disconnect`."""

import os
from typing import Annotated

import typer

from ls_consensus.cli import live
from ls_consensus.cli.flags import Given, with_analysis_flags
from ls_consensus.cli.progress import counted_steps
from ls_consensus.errors import InputError
from ls_consensus.options import MOST_ANNOTATORS, given_in


@with_analysis_flags
def connect(
    given: Given,
    project: live.ProjectId,
    backend_url: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="The backend's address as the server sees it. Default: this machine, at $PORT.",
        ),
    ] = None,
    no_backend: Annotated[
        bool, typer.Option("--no-backend", help="Prepare for `sync` from cron alone.")
    ] = False,
    overlap: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=MOST_ANNOTATORS, help="Give each task to N people.")
    ] = None,
    requeue: Annotated[
        bool | None,
        typer.Option(
            "--requeue/--no-requeue",
            show_default=False,
            help="Send a task that needs more to another person, and close a settled one early.",
        ),
    ] = None,
    budget: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Requeue for at most N extra annotations in all.")
    ] = None,
    reset_options: Annotated[
        bool, typer.Option("--reset-options", help="Forget the options of an earlier connect.")
    ] = False,
    basic_auth_user: live.User = None,
    basic_auth_pass: live.Password = None,
) -> None:
    """Check, then set up a project: backend, webhook, overlap, no leak, Data Manager tabs."""
    from ls_consensus.labelstudio import connect as setting_up
    from ls_consensus.labelstudio.addresses import checked_url
    from ls_consensus.service.settings import load_settings

    if no_backend and backend_url:
        raise InputError("--no-backend and --backend-url contradict each other.")
    settings = load_settings(basic_auth_user=basic_auth_user, basic_auth_pass=basic_auth_pass)
    url = backend_url or settings.consensus_backend_url
    acting = {name: value for name, value in (("requeue", requeue), ("budget", budget)) if value is not None}
    request = setting_up.ConnectRequest(
        backend_url=checked_url(url, "--backend-url") if url else None,
        default_url=f"http://127.0.0.1:{settings.port}",
        no_backend=no_backend,
        login=settings.login,
        overlap=overlap,
        options={**given, **acting},
        defaults=given_in(os.environ),
        reset_options=reset_options,
    )
    with live.resumable(), live.client() as client:
        setting_up.connect(client, project, request, live.say)


def disconnect(
    project: live.ProjectId,
    keep_columns: Annotated[
        bool,
        typer.Option(
            "--keep-columns", "--skip-columns", help="Skip the slow step: removing our columns, task by task."
        ),
    ] = False,
    remove_accepted: Annotated[
        bool, typer.Option("--remove-accepted", help="Also delete the annotations of `sync --accept`.")
    ] = False,
) -> None:
    """Remove what was written and restore the settings. Run it again to resume."""
    from ls_consensus.labelstudio import disconnect as undoing

    with live.resumable(), live.client() as client, counted_steps(announce=True) as progress:
        found = undoing.disconnect(
            client,
            project,
            live.say,
            keep_columns=keep_columns,
            remove_accepted=remove_accepted,
            progress=progress,
        )
    live.say(
        f"Project {project} {'is disconnected' if found else 'was not connected, and held nothing of ours'}."
    )
