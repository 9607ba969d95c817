"""How each annotator did."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ls_consensus.analysis.answer_table import AnswerTable
from ls_consensus.analysis.concerns.copying import shared_mistakes
from ls_consensus.analysis.concerns.guessing import constant_answers, near_chance
from ls_consensus.analysis.concerns.haste import Timings
from ls_consensus.analysis.concerns.record import MIN_TASKS, Concern
from ls_consensus.analysis.outcome import TaskResult
from ls_consensus.analysis.track import Track
from ls_consensus.analysis.votes import vote_rules
from ls_consensus.records import Figure, Json, Project, RecordId

# By what they are compared with ("gold", "ground_truth" or "reference"), then by score.
Scores = dict[str, dict[str, Figure]]


@dataclass(frozen=True, slots=True)
class AnnotatorResult:
    id: str
    name: str
    tasks: int
    skips: int
    seconds: float | None  # the median on a task
    controls: Mapping[str, Scores]
    warnings: tuple[Concern, ...]

    @property
    def judged(self) -> bool:
        """Whether they did enough tasks to be ranked or warned about."""
        return self.tasks >= MIN_TASKS

    def to_json(self) -> Json:
        return {
            "id": self.id,
            "name": self.name,
            "tasks": self.tasks,
            "skips": self.skips,
            "seconds": self.seconds,
            "judged": self.judged,
            "controls": {name: scores_json(scores) for name, scores in self.controls.items()},
            "warnings": [warning.to_json() for warning in self.warnings],
        }


def scores_json(scores: Scores) -> Json:
    return {
        basis: {score: figure.to_json() for score, figure in figures.items()}
        for basis, figures in scores.items()
    }


def assess_annotators(
    project: Project,
    tracks: Mapping[str, Track],
    tasks: Sequence[TaskResult],
    references: Mapping[str, Mapping[RecordId, Any]],
) -> list[AnnotatorResult]:
    """`references` has the answers of --reference by control and task."""
    votes = Counter([vote.annotator for task in tasks for vote in task.ballot.votes])
    skips = _skips(project, tracks)
    people = sorted(votes.keys() | skips.keys())
    timings = Timings(tasks, people)
    scores: dict[str, dict[str, Scores]] = {who: {} for who in people}
    concerns: list[Concern] = []
    for name, track in tracks.items():
        table = AnswerTable(track, people)
        for basis, figures_of in _scores(table, references.get(name, {})).items():
            for who, figures in figures_of.items():
                scores[who].setdefault(name, {})[basis] = figures
        concerns += _concerns(table, project.names)
    warnings: dict[str, list[Concern]] = {who: [] for who in people}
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


def _skips(project: Project, tracks: Mapping[str, Track]) -> Counter[str]:
    skipped = {(a.annotator, task.id) for task in project.tasks for a in task.annotations if a.skipped}
    if not skipped or not tracks:
        return Counter()
    rules = vote_rules(project, next(iter(tracks.values())).kind.options, [])
    left_out = rules.excluded | rules.reviewers
    return Counter(who for who, _ in skipped if who not in left_out)


def _scores(table: AnswerTable, reference: Mapping[RecordId, Any]) -> dict[str, dict[str, dict[str, Figure]]]:
    """By basis, person and score."""
    sheets = table.track.sheets
    return {
        "gold": table.against_others(),
        "ground_truth": table.against({i: s.truth for i, s in enumerate(sheets) if s.truth is not None}),
        "reference": table.against(
            {i: reference[s.task.id] for i, s in enumerate(sheets) if s.task.id in reference}
        ),
    }


def _concerns(table: AnswerTable, names: Mapping[str, str]) -> list[Concern]:
    if not table.answers:
        return []
    constant = list(constant_answers(table))
    # Always giving one answer already explains a score at chance, and mistakes in common.
    explained = {concern.annotator for concern in constant}
    others = (*near_chance(table), *shared_mistakes(table, names))
    return constant + [c for c in others if not explained & {c.annotator, c.evidence.get("with")}]
