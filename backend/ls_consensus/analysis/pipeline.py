"""From a project's records to its result."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ls_consensus.analysis.annotators import assess_annotators
from ls_consensus.analysis.controls import counted_kinds, has_regions
from ls_consensus.analysis.models import assess_models
from ls_consensus.analysis.per_region import region_answer_sets
from ls_consensus.analysis.scoring import (
    gold_rows,
    per_region_gold_rows,
    reference_answers,
    score_figures,
    true_annotations,
)
from ls_consensus.analysis.votes import VoteRules, prefill_warning, vote_rules
from ls_consensus.kinds.base import Kind
from ls_consensus.kinds.decoding import Decoder, task_answer_sets
from ls_consensus.options import Options
from ls_consensus.records import Figure, Problem, Project, Task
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
    kinds: Sequence[Kind[Any, Any]]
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
    kind_of = {name: result.kind for name, result in control_results.items()}
    truths = {} if reference is None else true_annotations(reference)
    references = {
        name: reference_answers(kind, reference, problems)
        for name, kind in kind_of.items()
        if reference is not None and not kind.control.per_region
    }
    region_rows = {
        name: per_region_gold_rows(Decoder(kind, problems), tasks, truths)
        for name, kind in kind_of.items()
        if reference is not None and kind.control.per_region
    }

    def reference_scores() -> dict[str, dict[str, Figure]]:
        rows = region_rows | {
            name: gold_rows(kind_of[name], tasks, given) for name, given in references.items()
        }
        return {name: score_figures(kind, rows[name]) for name, kind in kind_of.items() if name in rows}

    return fitted, Result(
        project,
        options,
        control_results,
        tasks,
        problems,
        reference=reference,
        references=references,
        annotators=lambda: assess_annotators(project, control_results, tasks, references),
        models=lambda: assess_models(control_results, tasks, references, truths),
        reference_scores=reference_scores,
    )


def _by_id(project_votes: Sequence[TaskVotes]) -> list[TaskVotes]:
    """So that neither sums nor samples depend on the order of a file or a page."""
    return sorted(
        project_votes, key=lambda task_votes: (isinstance(task_votes.task.id, str), task_votes.task.id)
    )


def _control_results(
    kinds: Sequence[Kind[Any, Any]],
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
        if control.per_region:
            on_target = (
                control_result
                for control_result in control_results.values()
                if control_result.kind.control.target == control.target
            )
            parents = [
                control_result for control_result in on_target if has_regions(control_result.kind.control)
            ]
            answer_sets = region_answer_sets(kind, parents, project_votes, problems)
        else:
            answer_sets = task_answer_sets(kind, project_votes, problems)
        if models is None:
            model, consensuses = kind.fit(answer_sets)
        else:
            model = models[control.name]
            consensuses = kind.judge(answer_sets, model)
        control_results[control.name] = ControlResult(kind.informed(model), model, answer_sets, consensuses)
    return control_results
