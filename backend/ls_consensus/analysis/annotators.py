"""How each annotator did."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ls_consensus.analysis.votes import vote_rules
from ls_consensus.annotators.answer_table import AnswerTable
from ls_consensus.annotators.copying import shared_mistakes
from ls_consensus.annotators.guessing import constant_answers, near_chance
from ls_consensus.annotators.speed import Timings
from ls_consensus.records import Figure, Project, RecordId
from ls_consensus.results import (
    AnnotatorResult,
    AnnotatorWarning,
    ControlResult,
    Scores,
    TaskResult,
)


def assess_annotators(
    project: Project,
    control_results: Mapping[str, ControlResult],
    tasks: Sequence[TaskResult],
    references: Mapping[str, Mapping[RecordId, Any]],
) -> list[AnnotatorResult]:
    """`references` has the answers of --reference by control and task."""
    votes = Counter([vote.annotator for task in tasks for vote in task.task_votes.votes])
    skips = _skips(project, control_results)
    people = sorted(votes.keys() | skips.keys())
    timings = Timings(tasks, people)
    scores: dict[str, dict[str, Scores]] = {who: {} for who in people}
    concerns: list[AnnotatorWarning] = []
    for name, control_result in control_results.items():
        table = AnswerTable(control_result, people)
        for basis, figures_of in _scores(table, references.get(name, {})).items():
            for who, figures in figures_of.items():
                scores[who].setdefault(name, {})[basis] = figures
        concerns += _concerns(table, project.names)
    warnings: dict[str, list[AnnotatorWarning]] = {who: [] for who in people}
    for concern in (*concerns, *timings.too_fast()):
        warnings[concern.annotator].append(concern)
    return [
        AnnotatorResult(
            id=who,
            name=project.names.get(who, who),
            tasks=votes[who],
            skips=skips[who],
            seconds=timings.median(index),
            controls=scores[who],
            warnings=tuple(warnings[who]),
        )
        for index, who in enumerate(people)
    ]


def _skips(project: Project, control_results: Mapping[str, ControlResult]) -> Counter[str]:
    skipped = {(a.annotator, task.id) for task in project.tasks for a in task.annotations if a.skipped}
    if not skipped or not control_results:
        return Counter()
    rules = vote_rules(project, next(iter(control_results.values())).kind.options, [])
    left_out = rules.excluded | rules.reviewers
    return Counter(who for who, _ in skipped if who not in left_out)


def _scores(table: AnswerTable, reference: Mapping[RecordId, Any]) -> dict[str, dict[str, dict[str, Figure]]]:
    """By basis, person and score."""
    answer_sets = table.control_result.answer_sets
    return {
        "gold": table.against_others(),
        "ground_truth": table.against({i: s.truth for i, s in enumerate(answer_sets) if s.truth is not None}),
        "reference": table.against(
            {i: reference[s.task.id] for i, s in enumerate(answer_sets) if s.task.id in reference}
        ),
    }


def _concerns(table: AnswerTable, names: Mapping[str, str]) -> list[AnnotatorWarning]:
    if not table.answers:
        return []
    constant = list(constant_answers(table))
    # Always giving one answer already explains a score at chance, and mistakes in common.
    explained = {concern.annotator for concern in constant}
    others = (*near_chance(table), *shared_mistakes(table, names))
    return constant + [c for c in others if not explained & {c.annotator, c.evidence.get("with")}]
