"""What an analysis gives: the result of a project, and its entries."""

from ls_consensus.results.project import SCHEMA, Result
from ls_consensus.results.sources import (
    MIN_TASKS,
    AnnotatorResult,
    AnnotatorWarning,
    ModelResult,
    Scores,
    figures_json,
    score_columns,
    scores_json,
)
from ls_consensus.results.tasks import ControlResult, Decision, TaskResult

__all__ = [
    "MIN_TASKS",
    "SCHEMA",
    "AnnotatorResult",
    "AnnotatorWarning",
    "ControlResult",
    "Decision",
    "ModelResult",
    "Result",
    "Scores",
    "TaskResult",
    "figures_json",
    "score_columns",
    "scores_json",
]
