"""The result document and the gold as JSON, written a batch of tasks at a time."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TextIO

import ujson

from ls_consensus import marks
from ls_consensus.records import Json
from ls_consensus.report.packing import as_json
from ls_consensus.results import Result, TaskResult

_BATCH = 100


def write_document(result: Result, stream: TextIO) -> None:
    """The same JSON as `result.to_json()`, without ever holding all of it. ASCII, so any console takes it."""
    encode = partial(ujson.dumps, escape_forward_slashes=False)
    for position, (name, value) in enumerate(result.to_json(with_tasks=False).items()):
        stream.write(f"{',' if position else '{'}\n{encode(name)}: ")
        if name == "tasks":
            _write_list(result.tasks, TaskResult.to_json, encode, stream)
        else:
            stream.write(encode(value))
    stream.write("\n}\n")


def write_gold(result: Result, stream: TextIO) -> None:
    """Label Studio's import format: each annotated task, with the gold as its one annotation.

    Only the gold of a `done` task is marked as ground truth.
    """
    _write_list([task for task in result.tasks if task.decision is not None], _gold_task, as_json, stream)
    stream.write("\n")


def _gold_task(task: TaskResult) -> Json:
    return {
        "id": task.id,
        "data": marks.without_columns(task.task_votes.task.data),
        "annotations": [{"result": task.gold, "ground_truth": task.decision == "done"}],
        "meta": {
            "decision": task.decision,
            "confidence": task.confidence,
            "agreement": task.agreement,
            "annotators": task.annotators,
        },
    }


def _write_list(
    tasks: Sequence[TaskResult],
    to_json: Callable[[TaskResult], Json],
    encode: Callable[[object], str],
    stream: TextIO,
) -> None:
    stream.write("[")
    for start in range(0, len(tasks), _BATCH):
        batch = encode([to_json(task) for task in tasks[start : start + _BATCH]])
        stream.write(f"{',' if start else ''}\n{batch[1:-1]}")
    stream.write("\n]")
