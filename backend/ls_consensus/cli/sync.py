"""`ls-consensus sync` and `resolve`."""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

import typer

from ls_consensus.cli import live
from ls_consensus.cli.flags import Given, with_analysis_flags
from ls_consensus.cli.progress import counted_steps
from ls_consensus.errors import InputError, ServerError
from ls_consensus.report.formatting import count

if TYPE_CHECKING:
    from ls_consensus.labelstudio.writeback.sync import SyncSummary


@with_analysis_flags
def sync(
    given: Given,
    project: live.ProjectId,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List what would change, and change nothing.")
    ] = False,
    accept: Annotated[
        bool, typer.Option("--accept", help="Also write the gold of done tasks as annotations.")
    ] = False,
) -> None:
    """One pull and write-back with no service running, for cron."""
    from ls_consensus.labelstudio.writeback import sync as syncing

    with live.client() as client, counted_steps() as progress:
        summary = syncing.sync(client, project, given, accept=accept, dry_run=dry_run, progress=progress)
    _report(project, summary)
    _raise_for(summary.failures)


def resolve(
    project: live.ProjectId,
    task: Annotated[int, typer.Option(metavar="ID", callback=live.checked_id, help="The task to settle.")],
    annotation: Annotated[
        int | None, typer.Option(metavar="ID", callback=live.checked_id, help="The answer that is right.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let the votes decide the task again.")] = False,
) -> None:
    """Make an annotation its task's ground truth, and so its gold."""
    from ls_consensus.labelstudio import resolve as resolving
    from ls_consensus.labelstudio.state import migrated, read_state
    from ls_consensus.labelstudio.writeback.sync import sync_task

    if undo == (annotation is not None):
        raise InputError("Give either --annotation ID or --undo.")
    with live.client() as client:
        state = migrated(client, read_state(client, project))
        if annotation is None:
            resolving.unresolve(client, state, task)
            live.say(
                f"The votes decide task {task} again. The service or the next `sync` updates its prediction."
            )
            return
        resolving.resolve(client, state, task, annotation)
        live.say(f"Annotation {annotation} is now the gold of task {task}.")
        _raise_for(sync_task(client, state, task))


def _report(project: int, summary: "SyncSummary") -> None:
    decisions = ", ".join(f"{summary.decisions[name]} {name}" for name in ("done", "more", "review"))
    live.say(f"Project {project}: {count(summary.tasks, 'task')}; {decisions}.")
    examples = {problem.code: problem for problem in reversed(summary.problems)}
    for code, number in Counter(problem.code for problem in summary.problems).items():
        problem = examples[code]
        where = "" if problem.task is None else f"Task {problem.task}: "
        live.say(f"Note: {where}{problem.message}" + (f" ({number - 1} more like it)" if number > 1 else ""))
    for warning in summary.warnings:
        live.say(f"Warning: {warning}")
    for line in summary.planned:
        live.say(line)
    if summary.planned:
        live.say("This was a dry run, so nothing was written.")
    elif summary.written:
        live.say(
            ", ".join(f"{what}: {number}" for what, number in summary.written.items()).capitalize() + "."
        )
    elif not summary.failures:
        live.say("Nothing to change.")


def _raise_for(failures: Mapping[int, str]) -> None:
    if failures:
        task, reason = min(failures.items())
        others = f" So did {len(failures) - 1} more; the rest are up to date." if len(failures) > 1 else ""
        raise ServerError(f"Task {task} failed. {reason}{others}")
