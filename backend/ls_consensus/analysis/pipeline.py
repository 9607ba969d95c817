"""From a project's records to its result."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ls_consensus.analysis.audit.answers import audit_answers
from ls_consensus.analysis.audit.measure import is_answered, measure
from ls_consensus.analysis.by_field import assess_subsets, why_no_subsets
from ls_consensus.analysis.consolidate import Progress, consolidate
from ls_consensus.analysis.controls import counted_kinds, hold_unread, unsupported_controls
from ls_consensus.analysis.drafts import Editors, find_editors, shared_id_warnings, with_drafts
from ls_consensus.analysis.models import assess_models
from ls_consensus.analysis.overlap import is_partial, with_cohort
from ls_consensus.analysis.scoring import ScoredPairs, reference_side, score
from ls_consensus.analysis.votes import VoteRules, people_named, prefill_warning, vote_rules
from ls_consensus.analysis.witnesses import Witness, beside_people, choose_witnesses, tasks_by_people
from ls_consensus.annotators.scores import assess_annotators
from ls_consensus.audits import ControlAudit
from ls_consensus.kinds.base import AnyKind
from ls_consensus.options import Options
from ls_consensus.records import Annotation, Control, Problem, Project, RecordId, Task
from ls_consensus.results import ControlResult, Result, Scores, TaskResult
from ls_consensus.review.choices import settle
from ls_consensus.slots import TaskVotes
from ls_consensus.stats.recalibration import Recalibration
from ls_consensus.stopping.decision import decide
from ls_consensus.stopping.rule import StoppingRule


@dataclass(frozen=True)
class ProjectModel:
    """What a project taught us: enough to assess a new or changed task at once."""

    options: Options
    rules: VoteRules
    names: Mapping[str, str]  # of the annotators, for messages
    kinds: Sequence[AnyKind]
    unsupported: Sequence[Control]
    editors: Editors  # who always starts from which model
    partial_overlap: bool
    witnesses: Sequence[Witness]  # the models whose predictions vote
    people_models: Mapping[str, Any]  # by control, with no witness voting
    models: Mapping[str, Any]  # and with them
    stopping: Mapping[str, StoppingRule]
    problems: Sequence[Problem]  # with the options, the controls and the audit
    audits: Mapping[str, ControlAudit] = field(default_factory=dict)
    audit_gold: Mapping[RecordId, Annotation] = field(default_factory=dict)  # the answers in an audit's file

    def assess(self, tasks: Iterable[Task], problems: list[Problem] | None = None) -> list[TaskResult]:
        """Results for tasks with distinct ids, in their order."""
        problems = [] if problems is None else problems
        return self._assess([self._task_votes(task, problems) for task in tasks], problems)[1]

    def analyze(self, project: Project, reference: Project | None = None) -> Result:
        """The whole result of a project with the same controls, without fitting again."""
        problems = [*project.problems, *(reference.problems if reference else ()), *self.problems]
        project_votes = [self._task_votes(task, problems) for task in project.tasks]
        problems += prefill_warning(project_votes) + shared_id_warnings(project_votes, project.names)
        return _result(project, self, *self._assess(project_votes, problems), problems, reference)

    def _task_votes(self, task: Task, problems: list[Problem]) -> TaskVotes:
        votes = with_drafts(self.rules.task_votes(task, problems), self.editors)
        votes = with_cohort(votes, self.partial_overlap)
        expert = self.audit_gold.get(task.id)
        return votes if expert is None else votes._replace(truth=expert, source="reviewer")

    def _assess(
        self, project_votes: Sequence[TaskVotes], problems: list[Problem]
    ) -> tuple[dict[str, ControlResult], list[TaskResult]]:
        by_id = _by_id(project_votes)
        controls = consolidate(self.kinds, by_id, self.models, problems, self.names, self.witnesses)
        if self.witnesses:
            controls = beside_people(
                controls, consolidate(self.kinds, by_id, self.people_models, [], self.names)
            )
        return controls, self._decide(project_votes, controls, problems)

    def _decide(
        self,
        project_votes: Sequence[TaskVotes],
        controls: Mapping[str, ControlResult],
        problems: list[Problem],
        scalings: Mapping[str, Recalibration] | None = None,
    ) -> list[TaskResult]:
        scalings = scalings or {name: a.recalibration for name, a in self.audits.items() if a.recalibration}
        tasks = decide(project_votes, controls, self.stopping, self.options, scalings)
        problems += settle(tasks, controls, self.options.min_annotators, self.names)
        hold_unread(tasks, controls, self.unsupported)
        return tasks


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
    audit = audit_answers(project, people_named(project, options.reviewers, "reviewers", []))
    if audit is None:
        return _fit(project, options, reference, progress)
    # The expert's answers teach the fit nothing, so that the sample stays a fair test of it.
    fitted, before = _fit(audit.project, options, None, progress)
    votes = [task.task_votes for task in before.tasks]
    audits = measure(before, audit, partial(fitted._decide, votes, before.controls, []))
    # A task's gold is one person's whole answer or none of it.
    is_whole = all(is_answered(control, audit) for control in before.controls.values())
    gold = {task: audit.answers[task] for task in audit.from_file if is_whole}
    fitted = replace(fitted, problems=[*fitted.problems, *audit.problems], audits=audits, audit_gold=gold)
    return fitted, fitted.analyze(project, reference)


def _fit(
    project: Project, options: Options, reference: Project | None, progress: Progress | None
) -> tuple[ProjectModel, Result]:
    problems = [*project.problems, *(reference.problems if reference else ())]
    of_options: list[Problem] = []
    of_controls: list[Problem] = []
    rules = vote_rules(project, options, of_options)
    problems += of_options
    project_votes = [rules.task_votes(task, problems) for task in project.tasks]
    editors = find_editors(project_votes)
    partial_overlap = is_partial(project_votes, options, of_controls)
    project_votes = [with_cohort(with_drafts(votes, editors), partial_overlap) for votes in project_votes]
    kinds = counted_kinds(project.controls, project_votes, options, of_controls)
    by_id = _by_id(project_votes)
    of_answers: list[Problem] = []
    controls = people = consolidate(kinds, by_id, None, of_answers, project.names, (), progress)
    if witnesses := choose_witnesses(by_id, people, options, of_controls):
        of_answers.clear()  # they are found again
        controls = beside_people(
            consolidate(kinds, by_id, None, of_answers, project.names, witnesses, progress), people
        )
    problems += (
        prefill_warning(project_votes)
        + shared_id_warnings(project_votes, project.names)
        + of_controls
        + of_answers
    )
    fitted = ProjectModel(
        options,
        rules,
        project.names,
        kinds,
        unsupported_controls(project.controls, options),
        editors,
        partial_overlap,
        witnesses,
        {name: control.model for name, control in people.items()},
        {name: control.model for name, control in controls.items()},
        {name: StoppingRule(control, by_id) for name, control in controls.items()},
        of_options + of_controls,
    )
    tasks = fitted._decide(project_votes, controls, problems)
    return fitted, _result(project, fitted, controls, tasks, problems, reference)


def _result(
    project: Project,
    fitted: ProjectModel,
    controls: Mapping[str, ControlResult],
    tasks: Sequence[TaskResult],
    problems: list[Problem],
    reference: Project | None,
) -> Result:
    truth = reference_side(reference, problems) if reference else None
    references = {
        name: truth.answers(control.kind)
        for name, control in controls.items()
        if truth and control.kind.control.is_whole
    }
    # Scored now, as that may find problems in the reference.
    voted = [task for task in tasks if task.consensuses] if truth else []
    scored = {name: score(control, voted, None, truth) for name, control in controls.items() if truth}
    left_out = fitted.rules.excluded | fitted.rules.reviewers
    people = {name: control.by_people for name, control in controls.items()}
    theirs = tasks_by_people([task.task_votes for task in tasks], people) if fitted.witnesses else tasks
    by = fitted.options.by
    if refusal := why_no_subsets(project, by):
        problems.append(Problem("no_subsets", refusal))
    return Result(
        project,
        fitted.options,
        controls,
        tasks,
        problems,
        reference=reference,
        references=references,
        audits=fitted.audits,
        annotators=partial(assess_annotators, project, people, theirs, references, left_out),
        models=partial(assess_models, people, theirs, truth, tasks),
        reference_scores=partial(_reference_scores, controls, scored),
        subsets=partial(assess_subsets, by, controls, tasks) if by and not refusal else dict,
    )


def _reference_scores(controls: Mapping[str, ControlResult], scored: Mapping[str, ScoredPairs]) -> Scores:
    return {name: pairs.figures(controls[name].kind) for name, pairs in scored.items()}


def _by_id(project_votes: Sequence[TaskVotes]) -> list[TaskVotes]:
    """So that neither sums nor samples depend on the order of a file or a page, or on ids being text."""

    def place(task_votes: TaskVotes) -> tuple[bool, int, str]:
        id = task_votes.task.id
        is_number = isinstance(id, int) or (id.isascii() and id.isdecimal() and len(id) < 20)
        return not is_number, int(id) if is_number else 0, str(id)

    return sorted(project_votes, key=place)
