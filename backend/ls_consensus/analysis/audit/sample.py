"""Draws the tasks of an audit."""

import hashlib
from typing import NamedTuple

from ls_consensus import marks
from ls_consensus.errors import InputError
from ls_consensus.records import Json, RecordId
from ls_consensus.results import Result


class Sample(NamedTuple):
    """The tasks that were drawn, and the record of the draw that each of them carries in its `meta`."""

    ids: list[RecordId]  # in random order, so that the first so many are a random sample too
    mark: Json


def draw_sample(result: Result, size: int, seed: int, at: float) -> Sample:
    """Draw from the tasks that have a gold, each with the same chance, whatever its confidence.

    With the same seed, a larger sample begins with the smaller one.

    Args:
        result: The project's.
        size: How many tasks. If there are fewer, all are taken.
        seed: Decides the draw, together with the tasks' ids.
        at: The time of the draw, in seconds since the epoch.
    """
    if size < 1:
        raise InputError(f"--sample takes a whole number from 1 up, not {size}.")
    population = [task.id for task in result.tasks if task.consensuses]
    if not population:
        raise InputError("No task has an answer yet, so there is no gold to audit.")
    ids = sorted(population, key=lambda id: hashlib.sha256(ascii(f"{seed}/{id}").encode()).digest())[:size]
    return Sample(
        ids, {"draw": f"seed {seed}", "seed": seed, "size": len(ids), "of": len(population), "at": at}
    )


def import_tasks(result: Result, sample: Sample) -> list[Json]:
    """The sample in Label Studio's import format, with nothing of anybody's answers or of our figures."""
    tasks = {task.id: task for task in result.project.tasks}
    return [
        {
            "id": id,
            "data": marks.without_columns(tasks[id].data),
            # An import gives a task a new id.
            "meta": {marks.META_KEY: {"format": marks.FORMAT, marks.AUDIT: {**sample.mark, "task": id}}},
        }
        for id in sample.ids
    ]
