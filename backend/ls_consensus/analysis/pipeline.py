"""From a project's records to its result."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ls_consensus.analysis.controls import counted_kinds, has_regions
from ls_consensus.analysis.decision import decide
from ls_consensus.analysis.outcome import TaskResult
from ls_consensus.analysis.per_region import region_sheets
from ls_consensus.analysis.result import Result
from ls_consensus.analysis.sheets import task_sheets
from ls_consensus.analysis.stopping import StoppingRule
from ls_consensus.analysis.track import Track
from ls_consensus.analysis.votes import Ballot, VoteRules, prefill_warning, vote_rules
from ls_consensus.kinds.base import Kind
from ls_consensus.options import Options
from ls_consensus.records import Problem, Project, Task

Progress = Callable[[str], None]  # told the name of each step as it begins


@dataclass(frozen=True)
class Fitted:
    """What a project taught us: enough to assess a new or changed task at once."""

    options: Options
    rules: VoteRules
    kinds: Sequence[Kind[Any, Any]]
    models: Mapping[str, Any]  # by control
    stopping: Mapping[str, StoppingRule]

    def assess(self, tasks: Iterable[Task], problems: list[Problem] | None = None) -> list[TaskResult]:
        """Results for tasks with distinct ids, in their order."""
        problems = [] if problems is None else problems
        ballots = [self.rules.ballot(task, problems) for task in tasks]
        return decide(
            ballots, _tracks(self.kinds, _by_id(ballots), self.models, problems), self.stopping, self.options
        )


def analyze(
    project: Project,
    options: Options | None = None,
    *,
    reference: Project | None = None,
    progress: Progress | None = None,
) -> Result:
    """Agreement, gold and decisions. `reference` holds true answers for tasks with the same ids."""
    return fit(project, options, reference=reference, progress=progress)[1]


def fit(
    project: Project,
    options: Options | None = None,
    *,
    reference: Project | None = None,
    progress: Progress | None = None,
) -> tuple[Fitted, Result]:
    """Analyze, and keep what was learnt. The result's project-wide figures are computed on first use."""
    options = options or Options()
    problems = [*project.problems, *(reference.problems if reference else ())]
    rules = vote_rules(project, options, problems)
    ballots = [rules.ballot(task, problems) for task in project.tasks]
    problems += prefill_warning(ballots)
    kinds = counted_kinds(project.controls, ballots, options, problems)
    by_id = _by_id(ballots)
    tracks = _tracks(kinds, by_id, None, problems, progress)
    stopping = {name: StoppingRule(track, by_id) for name, track in tracks.items()}
    fitted = Fitted(options, rules, kinds, {name: track.model for name, track in tracks.items()}, stopping)
    tasks = decide(ballots, tracks, stopping, options)
    return fitted, Result(project, options, tracks, tasks, problems, reference)


def _by_id(ballots: Sequence[Ballot]) -> list[Ballot]:
    """So that neither sums nor samples depend on the order of a file or a page."""
    return sorted(ballots, key=lambda ballot: (isinstance(ballot.task.id, str), ballot.task.id))


def _tracks(
    kinds: Sequence[Kind[Any, Any]],
    ballots: Sequence[Ballot],
    models: Mapping[str, Any] | None,
    problems: list[Problem],
    progress: Progress | None = None,
) -> dict[str, Track]:
    tracks: dict[str, Track] = {}
    for kind in sorted(kinds, key=lambda kind: kind.control.per_region):
        control = kind.control
        if progress:
            progress(f"Consolidating {control.name}")
        if control.per_region:
            on_target = (track for track in tracks.values() if track.kind.control.target == control.target)
            parents = [track for track in on_target if has_regions(track.kind.control)]
            sheets = region_sheets(kind, parents, ballots, problems)
        else:
            sheets = task_sheets(kind, ballots, problems)
        if models is None:
            model, verdicts = kind.fit(sheets)
        else:
            model = models[control.name]
            verdicts = kind.judge(sheets, model)
        tracks[control.name] = Track(kind.informed(model), model, sheets, verdicts)
    return tracks
