"""Answers scored against a reference."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ls_consensus.analysis.outcome import TaskResult
from ls_consensus.analysis.region_scoring import REFERENCE, reference_annotation
from ls_consensus.analysis.sheets import Decoder
from ls_consensus.analysis.track import Track
from ls_consensus.kinds.base import Kind
from ls_consensus.records import Figure, Problem, Project, RecordId
from ls_consensus.stats.arrays import Floats
from ls_consensus.stats.bootstrap import Bootstrap


def score_figures(
    kind: Kind[Any, Any], task_of_row: Sequence[Hashable] | NDArray[Any], tallies: Floats
) -> dict[str, Figure]:
    """Each of the kind's scores from rows of `Kind.tally`."""
    bootstrap = Bootstrap(task_of_row, kind.options.seed)
    tallies = tallies.reshape(-1, 2 * len(kind.scores))
    return {
        score: bootstrap.ratio(tallies[:, 2 * column], tallies[:, 2 * column + 1], "nothing to compare with")
        for column, score in enumerate(kind.scores)
    }


def reference_answers(
    kind: Kind[Any, Any], reference: Project, problems: list[Problem]
) -> dict[RecordId, Any]:
    decoder = Decoder(kind, problems)
    answers = {}
    for task in reference.tasks:
        truth = reference_annotation(task)
        if truth and (answer := decoder.answer(truth.items, task, REFERENCE)) is not None:
            answers[task.id] = answer
    return answers


def score_gold(track: Track, tasks: Sequence[TaskResult], truths: dict[RecordId, Any]) -> dict[str, Figure]:
    ids, tallies = [], []
    for task in tasks:
        for kind, sheet, verdict in task.parts:
            if kind is track.kind and task.id in truths:
                ids.append(task.id)
                tallies.append(
                    kind.tally(verdict.gold if sheet.truth is None else sheet.truth, truths[task.id])
                )
    return score_figures(track.kind, ids, np.array(tallies, dtype=float))
