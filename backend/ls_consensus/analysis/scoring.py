"""The gold and other answers, scored against a reference."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ls_consensus.analysis.region_scoring import GOLD, region_tallies
from ls_consensus.kinds.base import Kind, ScoreCounts
from ls_consensus.kinds.decoding import Decoder
from ls_consensus.records import Annotation, Figure, Problem, Project, RecordId
from ls_consensus.results import TaskResult
from ls_consensus.stats.bootstrap import Bootstrap

REFERENCE = "(reference)"
Rows = list[tuple[RecordId, ScoreCounts]]  # a per-region control can have several for one task


def score_figures(kind: Kind[Any, Any], rows: Rows) -> dict[str, Figure]:
    """Each of the kind's scores."""
    bootstrap = Bootstrap([task for task, _ in rows], kind.options.seed)
    tallies = np.array([tally for _, tally in rows], dtype=float).reshape(-1, 2 * len(kind.scores))
    return {
        score: bootstrap.ratio(tallies[:, 2 * column], tallies[:, 2 * column + 1], "nothing to compare with")
        for column, score in enumerate(kind.scores)
    }


def true_annotations(reference: Project) -> dict[RecordId, Annotation]:
    """Each task's ground-truth annotation, else its last one."""
    truths = {}
    for task in reference.tasks:
        if given := [annotation for annotation in task.annotations if not annotation.skipped]:
            truths[task.id] = max(reversed(given), key=lambda annotation: annotation.ground_truth)
    return truths


def reference_answers(
    kind: Kind[Any, Any], reference: Project, problems: list[Problem]
) -> dict[RecordId, Any]:
    """To a whole-task control."""
    decoder, truths = Decoder(kind, problems), true_annotations(reference)
    answers = {
        t.id: decoder.answer(truths[t.id].items, t, REFERENCE) for t in reference.tasks if t.id in truths
    }
    return {task: answer for task, answer in answers.items() if answer is not None}


def gold_rows(kind: Kind[Any, Any], tasks: Sequence[TaskResult], truths: Mapping[RecordId, Any]) -> Rows:
    return [
        (
            task.id,
            kind.score(consensus.gold if answer_set.truth is None else answer_set.truth, truths[task.id]),
        )
        for task in tasks
        for own, answer_set, consensus in task.parts
        if own is kind and task.id in truths
    ]


def per_region_gold_rows(
    decoder: Decoder, tasks: Sequence[TaskResult], truths: Mapping[RecordId, Annotation]
) -> Rows:
    return [
        (task.id, tally)
        for task in tasks
        if task.id in truths
        for tally in region_tallies(decoder, task, {REFERENCE: truths[task.id].items}, GOLD, REFERENCE)
    ]
