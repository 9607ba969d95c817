"""One pull and write-back, with no disk and no service."""

import os
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from ls_consensus import marks
from ls_consensus.analysis.controls import supported_controls
from ls_consensus.errors import InputError
from ls_consensus.labelstudio.client import Client, UnavailableError
from ls_consensus.labelstudio.pull import finish
from ls_consensus.labelstudio.state import ProjectState, migrated, read_state
from ls_consensus.labelstudio.sync_options import parse_sync_options, project_values
from ls_consensus.labelstudio.writeback import visibility
from ls_consensus.labelstudio.writeback.changes import Change
from ls_consensus.labelstudio.writeback.reconciler import Reconciler
from ls_consensus.options import given_in
from ls_consensus.readers.config import parse_config
from ls_consensus.records import Problem

Progress = Callable[[str, int, int], None]  # a step's name, how much of it is done, and of how much

# After the server has fallen silent, the work carries on from what was read.
_persisting = retry(
    retry=retry_if_exception_type(UnavailableError),
    stop=stop_after_attempt(3),
    wait=wait_exponential(exp_base=3),
    reraise=True,
)


@dataclass
class SyncSummary:
    tasks: int = 0
    decisions: Counter[str] = field(default_factory=Counter)
    written: Counter[str] = field(default_factory=Counter)
    planned: list[str] = field(default_factory=list)  # by a dry run
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failures: dict[int, str] = field(default_factory=dict)


def sync(
    client: Client,
    project: int,
    given: Mapping[str, Any] | None = None,
    *,
    accept: bool = False,
    dry_run: bool = False,
    progress: Progress = lambda *_: None,
) -> SyncSummary:
    state = read_state(client, project)
    reconciler = Reconciler(client, state if dry_run else migrated(client, state), given=given, accept=accept)
    if not reconciler.state.leaks:  # otherwise there is something to withdraw, whatever else is wrong
        supported_controls(parse_config(reconciler.state.config), reconciler.sync_options.options)
    planned = []
    if dry_run:
        _pull(reconciler, progress)
        reconciler.refit()
        planned = _describe(reconciler.preview())
        if visibility.lacks_scores(reconciler):
            planned.append(f"Project: show the scores of {marks.MODEL_VERSION} in the Data Manager")
        if visibility.lacks_columns(reconciler):
            planned.append("Project: list our columns in the Data Manager again")
    else:
        converge(reconciler, progress)
    return _summarize(reconciler, planned)


def sync_task(client: Client, state: ProjectState, task: int) -> dict[int, str]:
    """Write back one task whose gold needs no project-wide fit. Returns the failures."""
    reconciler = Reconciler(client, state)
    reconciler.puller.read([task])
    reconciler.refit()
    _persisting(lambda: finish(reconciler.push([task])))()
    return reconciler.failures


def _pull(reconciler: Reconciler, progress: Progress) -> None:
    for _ in reconciler.pull():
        progress("Reading tasks", *reconciler.puller.progress)


@_persisting
def converge(reconciler: Reconciler, progress: Progress) -> None:
    """Pull, fit and write until every task is as desired, and again if the settings change meanwhile."""
    while reconciler.needs_scan or reconciler.planner.fit is None or reconciler.mirror.due:
        _pull(reconciler, progress)
        try:
            if reconciler.planner.fit is None:
                progress("Analyzing", 0, 0)
                reconciler.refit()
        except InputError:
            finish(reconciler.push())
            raise
        for _ in reconciler.push():
            done = len(reconciler.puller.stale)
            progress("Writing" if reconciler.pending else "Reading back", done, len(reconciler.pending))
    visibility.restore_scores(reconciler)
    visibility.restore_columns(reconciler)


def _describe(changes: Mapping[int, Change]) -> list[str]:
    return [f"Task {id}: {'; '.join(change.describe())}" for id, change in changes.items()]


def _summarize(reconciler: Reconciler, planned: list[str]) -> SyncSummary:
    state, fit = reconciler.state, reconciler.planner.fit
    summary = SyncSummary(len(reconciler.mirror.cached), written=reconciler.sender.written, planned=planned)
    summary.failures = reconciler.failures
    if fit is not None:
        summary.decisions.update(desired.decision for _, desired in fit.desired.values() if desired.decision)
        summary.problems = fit.problems
    summary.warnings = reconciler.warnings
    if state.our_backend and reconciler.sync_options != parse_sync_options(project_values(state)):
        summary.warnings.append(
            "These flags differ from the project's options, which the service will go on using. "
            "Give them to `ls-consensus connect` to change them for every writer."
        )
    if state.our_backend and (unused := given_in(os.environ).keys() - project_values(state).keys()):
        names = ", ".join(f"CONSENSUS_{name.upper()}" for name in sorted(unused))
        summary.warnings.append(
            f"Ignored {names}: a project with a backend takes its defaults from the service."
        )
    return summary
