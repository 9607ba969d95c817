"""From a project's records to its result."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

from ls_consensus.analysis.annotators import assess_annotators
from ls_consensus.analysis.controls import counted_kinds
from ls_consensus.analysis.models import assess_models
from ls_consensus.analysis.scoring import reference_side, score
from ls_consensus.analysis.votes import VoteRules, prefill_warning, vote_rules
from ls_consensus.kinds.base import AnyKind, Parent
from ls_consensus.kinds.decoding import Decoder
from ls_consensus.kinds.registry import parents_of
from ls_consensus.options import Options
from ls_consensus.records import Problem, Project, Task
from ls_consensus.results import ControlResult, Result, TaskResult
from ls_consensus.slots import TaskVotes
from ls_consensus.stopping.decision import decide
from ls_consensus.stopping.rule import StoppingRule

Progress = Callable[[str], None]  # told the name of each step as it begins


@dataclass(frozen=True)
class ProjectModel:
    """What a project taught us: enough to assess a new or changed task at once."""

    options: Options
    rules: VoteRules
    kinds: Sequence[AnyKind]
    models: Mapping[str, Any]  # by control
    stopping: Mapping[str, StoppingRule]

    def assess(self, tasks: Iterable[Task], problems: list[Problem] | None = None) -> list[TaskResult]:
        """Results for tasks with distinct ids, in their order."""
        problems = [] if problems is None else problems
        project_votes = [self.rules.task_votes(task, problems) for task in tasks]
        return decide(
            project_votes,
            _control_results(self.kinds, _by_id(project_votes), self.models, problems),
            self.stopping,
            self.options,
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
) -> tuple[ProjectModel, Result]:
    """Analyze, and keep what was learnt. The result's project-wide figures are computed on first use."""
    options = options or Options()
    problems = [*project.problems, *(reference.problems if reference else ())]
    rules = vote_rules(project, options, problems)
    project_votes = [rules.task_votes(task, problems) for task in project.tasks]
    problems += prefill_warning(project_votes)
    kinds = counted_kinds(project.controls, project_votes, options, problems)
    by_id = _by_id(project_votes)
    control_results = _control_results(kinds, by_id, None, problems, progress)
    stopping = {name: StoppingRule(control_result, by_id) for name, control_result in control_results.items()}
    fitted = ProjectModel(
        options,
        rules,
        kinds,
        {name: control_result.model for name, control_result in control_results.items()},
        stopping,
    )
    tasks = decide(project_votes, control_results, stopping, options)
    truth = reference_side(reference, problems) if reference else None
    references = {
        name: truth.answers(control.kind)
        for name, control in control_results.items()
        if truth and not control.kind.control.per_region
    }
    # Scored now, as that may find problems in the reference.
    voted = [task for task in tasks if task.consensuses] if truth else []
    scored = {name: score(control, voted, None, truth) for name, control in control_results.items() if truth}
    return fitted, Result(
        project,
        options,
        control_results,
        tasks,
        problems,
        reference=reference,
        references=references,
        annotators=lambda: assess_annotators(project, control_results, tasks, references),
        models=lambda: assess_models(control_results, tasks, truth),
        reference_scores=lambda: {
            name: pairs.figures(control_results[name].kind) for name, pairs in scored.items()
        },
    )


def _by_id(project_votes: Sequence[TaskVotes]) -> list[TaskVotes]:
    """So that neither sums nor samples depend on the order of a file or a page."""
    return sorted(
        project_votes, key=lambda task_votes: (isinstance(task_votes.task.id, str), task_votes.task.id)
    )


def _control_results(
    kinds: Sequence[AnyKind],
    project_votes: Sequence[TaskVotes],
    models: Mapping[str, Any] | None,
    problems: list[Problem],
    progress: Progress | None = None,
) -> dict[str, ControlResult]:
    control_results: dict[str, ControlResult] = {}
    for kind in sorted(kinds, key=lambda kind: kind.control.per_region):
        control = kind.control
        if progress:
            progress(f"Consolidating {control.name}")
        decoder = Decoder(kind, problems)
        answer_sets = [
            answer_set
            for votes, parent in _places(kind, project_votes, control_results)
            for answer_set in kind.collect(votes, parent, decoder)
        ]
        if models is None:
            model, consensuses = kind.learn(answer_sets)
        else:
            model, consensuses = models[control.name], kind.consolidate(answer_sets, models[control.name])
        control_results[control.name] = ControlResult(kind, model, consensuses)
    return control_results


def _places(
    kind: AnyKind, project_votes: Sequence[TaskVotes], done: Mapping[str, ControlResult]
) -> Iterable[tuple[TaskVotes, Parent | None]]:
    """Where a control may be answered: on each task, or on what each parent control drew there."""
    if not kind.control.per_region:
        return zip(project_votes, repeat(None))
    votes = {task_votes.task.id: task_votes for task_votes in project_votes}
    parents = (
        done[c.name] for c in parents_of(kind.control, [other.kind.control for other in done.values()])
    )
    return (
        (votes[c.answer_set.task.id], Parent(parent.kind, c))
        for parent in parents
        for c in parent.consensuses
    )
