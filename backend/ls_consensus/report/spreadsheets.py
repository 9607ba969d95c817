"""tasks.csv and annotators.csv, made to be opened in a spreadsheet."""

import csv
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TextIO

from ls_consensus import marks
from ls_consensus.records import Control, Json, value_key
from ls_consensus.results import AnnotatorResult, Result, TaskResult, score_columns

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_NEGATIVE = re.compile(r"-[0-9]+(\.[0-9]+)?")
# Excel spills a longer cell into the next row.
MAX_CELL = 32_000
_EMBEDDED = re.compile(r"data:([\w.+/-]{1,100})(?:;[\w=.-]{1,100}){0,5};base64,([A-Za-z0-9+/=]+)")
_MAX_DATA_COLUMNS = 50
_NUMBERS = int, float
_ANNOTATOR_COLUMNS = ("id", "name", "tasks", "skips", "median_seconds", "warnings")
_TASK_COLUMNS = ("id", "annotators", "agreement", "confidence", "decision", marks.FLAG, "wanted", "reason")


def write_tasks(result: Result, stream: TextIO) -> None:
    controls = [replace(control.kind.control, companions=()) for control in result.controls.values()]
    names = dict.fromkeys(name for task in result.project.tasks for name in task.data)
    fields = [name for name in names if name not in marks.COLUMNS][:_MAX_DATA_COLUMNS]
    header = [
        *_TASK_COLUMNS,
        "source",
        "tied",
        *(f"gold.{name}" for name in result.controls),
        *(f"data.{name}" for name in fields),
    ]
    write_rows(header, (_task_row(task, controls, fields) for task in result.tasks), stream)


def write_annotators(result: Result, stream: TextIO) -> None:
    rows = [_annotator_row(annotator) for annotator in result.annotators]
    header = list(dict.fromkeys([*_ANNOTATOR_COLUMNS, *(name for row in rows for name in row)]))
    totals = (annotator.total_seconds for annotator in result.annotators)
    cells = ([*map(row.get, header), total] for row, total in zip(rows, totals, strict=True))
    write_rows([*header, "total_seconds"], cells, stream)


def _annotator_row(annotator: AnnotatorResult) -> Json:
    warnings = " ".join(warning.message for warning in annotator.warnings)
    cells = (
        annotator.id,
        annotator.name,
        annotator.tasks,
        annotator.skips,
        _rounded(annotator.seconds),
        warnings,
    )
    scores = {name: _rounded(value) for name, value in score_columns(annotator.controls).items()}
    return dict(zip(_ANNOTATOR_COLUMNS, cells, strict=True)) | scores


def _task_row(task: TaskResult, controls: Sequence[Control], fields: Sequence[str]) -> list[Any]:
    gold, data = task.gold, task.task_votes.task.data
    return [
        task.id,
        task.annotators,
        _rounded(task.agreement),
        _rounded(task.confidence),
        task.decision,
        task.needs_more_annotators,
        task.wanted,
        task.reason,
        task.task_votes.source,
        task.tied,
        *[_answer([item for item in gold if own.gave(item.get("from_name", ""))]) for own in controls],
        *map(data.get, fields),
    ]


def _rounded(figure: float | None) -> float | None:
    return None if figure is None else round(figure, 4)


def _answer(items: Sequence[Json]) -> Any:
    """One control's gold in a cell: plain where it is text, choices or a number, and JSON for regions."""
    values = [_plain(item["type"], item["value"]) for item in items]
    if len(values) == 1 and not isinstance(values[0], dict):
        return values[0]
    return values or None


def _plain(tag: str, value: Mapping[str, Any]) -> Any:
    answer = value.get(value_key(tag))
    if answer is None or tag.endswith("labels"):
        return {key: entry for key, entry in value.items() if key != "rle"}
    if not isinstance(answer, list):
        return answer
    entries = [" > ".join(map(str, entry)) if isinstance(entry, list) else str(entry) for entry in answer]
    return ("\n" if tag == "textarea" else "; ").join(entries)


def write_rows(
    header: Sequence[str], rows: Iterable[Sequence[Any]], stream: TextIO, longest: int | None = MAX_CELL
) -> None:
    """CSV in which no text can run as a formula. Text over `longest` characters is cut."""
    stream.write("\ufeff")  # without it, Excel reads UTF-8 as a Windows code page
    # Text is quoted, so that a spreadsheet set to split at semicolons cannot start a cell inside it.
    writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC)
    csv.writer(stream).writerow(_cell(name, longest) for name in header)
    writer.writerows([_cell(value, longest) for value in row] for row in rows)


def looks_like_formula(text: str) -> bool:
    if _NEGATIVE.fullmatch(text):  # such as the label -1
        return False
    return text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS)


def _cell(value: Any, longest: int | None) -> str | float:
    if isinstance(value, str):
        text = value
    elif isinstance(value, _NUMBERS):
        return ("yes" if value else "no") if isinstance(value, bool) else value
    elif value is None:
        return ""
    else:
        is_nested = isinstance(value, Mapping | list | tuple)
        text = json.dumps(value, ensure_ascii=False, default=str) if is_nested else str(value)
    if ";base64," in text:
        text = _EMBEDDED.sub(lambda found: f"({found[1]}, {len(found[2]) * 3 // 4:,} bytes embedded)", text)
    if longest and len(text) > longest:
        text = text[:longest] + "…"
    text = text.replace("\0", "")
    return f"'{text}" if looks_like_formula(text) else text
