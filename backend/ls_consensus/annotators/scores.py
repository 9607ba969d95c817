"""How each annotator did."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from typing import Any

from ls_consensus.annotators.answer_table import AnswerTable
from ls_consensus.annotators.copying import shared_mistakes
from ls_consensus.annotators.editing import Edits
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
    controls: Mapping[str, ControlResult],
    tasks: Sequence[TaskResult],
    references: Mapping[str, Mapping[RecordId, Any]],
    left_out: Container[str],
) -> list[AnnotatorResult]:
    """`references` has the answers of --reference by control and task. `left_out` may not vote."""
    votes = Counter([vote.annotator for task in tasks for vote in task.task_votes.votes])
    skipped = {(a.annotator, task.id) for task in project.tasks for a in task.annotations if a.skipped}
    skips = Counter(who for who, _ in skipped if who not in left_out)
    people = sorted(votes.keys() | skips.keys())
    timings = Timings(tasks, people)
    scores: dict[str, dict[str, Scores]] = {who: {} for who in people}
    found: list[AnnotatorWarning] = []
    for name, control in controls.items():
        table = AnswerTable(control, people)
        for basis, figures_of in _scores(table, references.get(name, {})).items():
            for who, figures in figures_of.items():
                scores[who].setdefault(name, {})[basis] = figures
        idle: list[AnnotatorWarning] = []
        if any(answer_set.drafts for answer_set in control.answer_sets):
            edits = Edits(table, references.get(name, {}))
            for who, figures in edits.figures().items():
                scores[who].setdefault(name, {})["draft"] = figures
            idle += edits.rubber_stamps()
        found += idle + _warnings(table, project.names)
    warnings: dict[str, list[AnnotatorWarning]] = {who: [] for who in people}
    for warning in (*found, *timings.too_fast()):
        warnings[warning.annotator].append(warning)
    return [
        AnnotatorResult(
            id=who,
            name=project.names.get(who, who),
            tasks=votes[who],
            skips=skips[who],
            seconds=timings.median(index),
            total_seconds=timings.total(index),
            controls=scores[who],
            warnings=tuple(warnings[who]),
        )
        for index, who in enumerate(people)
    ]


def _scores(table: AnswerTable, reference: Mapping[RecordId, Any]) -> dict[str, dict[str, dict[str, Figure]]]:
    """By basis, person and score."""
    answer_sets = table.control.answer_sets
    return {
        "gold": table.against_others(),
        "ground_truth": table.against({i: s.truth for i, s in enumerate(answer_sets) if s.truth is not None}),
        "reference": table.against(
            {i: reference[s.task.id] for i, s in enumerate(answer_sets) if s.task.id in reference}
        ),
    }


def _warnings(table: AnswerTable, names: Mapping[str, str]) -> list[AnnotatorWarning]:
    if not table.answers:
        return []
    constant = list(constant_answers(table))
    # Always giving one answer already explains a score at chance, and mistakes in common.
    explained = {warning.annotator for warning in constant}
    others = (*near_chance(table), *shared_mistakes(table, names))
    return constant + [c for c in others if not explained & {c.annotator, c.evidence.get("with")}]
