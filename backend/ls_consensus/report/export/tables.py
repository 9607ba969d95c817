"""The formats that hold every kind: a line of JSON or a row of CSV for each task."""

import io
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ls_consensus import marks
from ls_consensus.kinds.plain import plain_regions, plain_value
from ls_consensus.kinds.registry import draws_regions, parents_of
from ls_consensus.kinds.repeats import answered_copies
from ls_consensus.records import Control, Item, Json
from ls_consensus.report.spreadsheets import MAX_CELL, looks_like_formula, write_rows
from ls_consensus.results import Result, TaskResult

_NESTED = ("data", "gold", "soft_labels")


def jsonl_text(result: Result, tasks: Sequence[TaskResult], soft: bool, notes: Counter[str]) -> str:
    lines = "".join(
        f"{json.dumps(row, ensure_ascii=False, default=str)}\n" for row in _rows(result, tasks, soft)
    )
    # Python's splitlines and some other readers end a line at these.
    return lines.translate({point: f"\\u{point:04x}" for point in (0x85, 0x2028, 0x2029)})


def csv_text(result: Result, tasks: Sequence[TaskResult], soft: bool, notes: Counter[str]) -> str:
    rows = [
        {name: value for name, value in row.items() if name not in _NESTED}
        | {f"{part}.{name}": value for part in _NESTED for name, value in row.get(part, {}).items()}
        for row in _rows(result, tasks, soft)
    ]
    first = ["id", "decision", "confidence", *(f"gold.{name}" for name in result.controls)]
    header = list(dict.fromkeys([*first, *(name for row in rows for name in row)]))
    for text in (value for row in rows for value in row.values() if isinstance(value, str)):
        notes["Text that a spreadsheet would run as a formula has a ' before it"] += looks_like_formula(text)
        too_long = len(text) > MAX_CELL and not text.startswith("data:")
        notes["A cell is longer than a spreadsheet can show"] += too_long
    stream = io.StringIO(newline="")
    write_rows(header, ([row.get(name) for name in header] for row in rows), stream, longest=None)
    return stream.getvalue()


def is_answered(task: TaskResult, control: Control, beside: Sequence[Control]) -> bool:
    """Whether an empty gold says "nothing here", and not that nobody was asked or could be read."""
    if task.task_votes.truth is not None:
        return True
    names = {each.name for each in (control, *parents_of(control, beside))}
    return any(kind.control.name in names for kind in task.consensuses)


def _plain(control: Control, items: Sequence[Item]) -> Any:
    """In a Repeater, an object with each copy's value under the name that its results bear."""
    plain = plain_regions if draws_regions(control) else plain_value
    if not control.repeaters:
        return plain(control, items)
    return {copy.name: plain(copy, items) for copy in answered_copies(control, items)}


def _rows(result: Result, tasks: Sequence[TaskResult], soft: bool) -> Iterator[Json]:
    controls = [control.kind.control for control in result.controls.values()]
    for task in tasks:
        items, data = [Item.from_json(item) for item in task.gold], task.task_votes.task.data
        yield {
            "id": task.id,
            "data": marks.without_columns(data),
            "decision": task.decision,
            "confidence": task.confidence,
            "gold": {
                control.name: _plain(control, items) if is_answered(task, control, controls) else None
                for control in controls
            },
            **({"soft_labels": task.soft_labels} if soft else {}),
        }
