"""A plain table with a row for each task, annotator and answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ls_consensus.errors import InputError
from ls_consensus.readers.cells import MISSING, are_free_text, as_id, as_numbers, folded, is_blank
from ls_consensus.readers.headers import Columns
from ls_consensus.readers.people import UNNAMED
from ls_consensus.readers.results import type_of
from ls_consensus.readers.tables import Table
from ls_consensus.records import Annotation, Control, Item, Json, Problem, Project, RecordId, Task

TASK_FIELD = "task"

_KEY_OF_TAG = {"textarea": "text", "pairwise": "selected"}
_PLAIN_TAGS = ("choices", "taxonomy", "rating", "number", "datetime", "textarea", "pairwise")
_TEXT_NAMES = ("text", "transcript", "transcription")
_LABEL_NAMES = ("label", "true_label", "class", "category", "choice")
_NUMBER_NAMES = ("rating", "score", "number")
_MOST_NUMBERED_CHOICES = 10
_KIND_WORDS = {"choices": "choices", "number": "numbers", "textarea": "text"}


@dataclass
class LongTable:
    name: str
    table: Table
    columns: Columns


def long_projects(tables: Sequence[LongTable], configured: Sequence[Control] | None) -> list[Project]:
    """One project for each table. They are read together, so that all take their answers for one kind."""
    first = tables[0].columns
    if any(len(entry.columns.answers) != len(first.answers) for entry in tables):
        raise InputError("The tables differ in their number of answer columns. Name them with --columns.")
    readers = [_AnswerReader(tables, position, configured) for position in range(len(first.answers))]
    projects = [_project(entry, readers) for entry in tables]
    answers = ", ".join(
        f"answers in {folded(name)!r} as {_KIND_WORDS.get(reader.control.tag, reader.control.tag)}"
        for name, reader in zip(first.answers, readers, strict=True)
    )
    who = f"annotators in {folded(first.annotator)!r}, " if first.annotator else ""
    message = (
        f"Read as a long table: tasks in {folded(first.task)!r}, {who}{answers}. To change that, use "
        "--columns task=NAME,annotator=NAME,choice=NAME (or number=, text=)."
    )
    problems = (Problem("inferred_columns", message), *projects[0].problems)
    return [replace(projects[0], problems=problems), *projects[1:]]


class _AnswerReader:
    """Turns one answer column's cells into items."""

    def __init__(
        self, tables: Sequence[LongTable], position: int, configured: Sequence[Control] | None
    ) -> None:
        name, tag = list(tables[0].columns.answers.items())[position]
        answers = {
            (as_id(row.get(entry.columns.task or "")), _text(cell))
            for entry in tables
            for column in [list(entry.columns.answers)[position]]
            for row in entry.table.rows
            if not is_blank(cell := row.get(column)) and not isinstance(cell, list | dict)
        }
        texts = {text for _, text in answers if text.casefold() not in MISSING}
        control = _configured(name, configured, tables[0].name)
        tag = control.tag if control else tag
        try:
            comma = any(entry.table.decimal_comma for entry in tables)
            self._numbers = {} if tag == "textarea" else as_numbers(texts, comma) or {}
        except InputError as error:
            raise InputError(f"{tables[0].name}, column {name!r}: {error}") from None
        self.control = control or Control(folded(name), tag or self._tag(folded(name), answers), TASK_FIELD)
        self._items: dict[str, tuple[Item, ...]] = {}

    def _tag(self, name: str, answers: set[tuple[Any, str]]) -> str:
        if name in _TEXT_NAMES:
            return "textarea"
        if not self._numbers:
            return "textarea" if are_free_text(answers) else "choices"
        values = set(self._numbers.values())
        if name in _NUMBER_NAMES or not all(value.is_integer() for value in values):
            return "number"
        few = len(values) <= _MOST_NUMBERED_CHOICES
        return "choices" if few or (name in _LABEL_NAMES and _count_up(values)) else "number"

    def items(self, cell: Any) -> tuple[Item, ...]:
        if is_blank(cell):
            return ()
        if isinstance(cell, list | dict):
            return self._structured(cell)
        text = _text(cell)
        if text not in self._items:
            missing = self._numbers and text not in self._numbers
            self._items[text] = () if missing else (self._item(self._value(text)),)
        return self._items[text]

    def _structured(self, cell: list[Any] | Json) -> tuple[Item, ...]:
        """Records may hold several choices, or Label Studio's own values."""
        entries = cell if isinstance(cell, list) else [cell]
        if all(isinstance(entry, dict) for entry in entries):
            return tuple(
                self._item(entry)._replace(type=type_of(entry) or self.control.tag) for entry in entries
            )
        tag = self.control.tag
        return (self._item({_KEY_OF_TAG.get(tag, tag): [_text(entry) for entry in entries]}),)

    def _value(self, text: str) -> Json:
        tag, number = self.control.tag, self._numbers.get(text)
        answer: Any = text
        if number is not None and tag != "datetime":
            answer = int(number) if number.is_integer() else number
            if tag not in ("rating", "number"):
                answer = text if text in self.control.labels else str(answer)
        if tag in ("choices", "textarea"):
            answer = [answer]
        elif tag == "taxonomy":
            answer = [list(next((path for path in self.control.paths if path[-1] == answer), [answer]))]
        return {_KEY_OF_TAG.get(tag, tag): answer}

    def _item(self, value: Json) -> Item:
        return Item(self.control.name, self.control.target, self.control.tag, value)


def _count_up(values: set[float]) -> bool:
    """Class numbers start at 0 or 1 and leave few gaps."""
    return min(values) in (0, 1) and max(values) < 1.25 * len(values)


def _text(cell: Any) -> str:
    return str(cell).strip()


def _configured(column: str, configured: Sequence[Control] | None, table: str) -> Control | None:
    if configured is None:
        return None
    usable = [control for control in configured if control.tag in _PLAIN_TAGS and not control.per_region]
    fitting = [control for control in configured if folded(control.name) == folded(column)] or usable
    if len(fitting) != 1:
        names = ", ".join(control.name for control in configured) or "none"
        raise InputError(
            f"{table}: the column {column!r} is named after no control (they are: {names}). "
            "Give it the name of the one that it answers."
        )
    return fitting[0]


def _project(entry: LongTable, readers: Sequence[_AnswerReader]) -> Project:
    table, columns = entry.table, entry.columns
    annotations: dict[RecordId, list[Annotation]] = {}
    rows_of: dict[RecordId, list[Json]] = {}
    people: dict[RecordId, str] = {}
    problems = []
    for line, row in zip(table.lines, table.rows, strict=True):
        task = as_id(row.get(columns.task or ""))
        who = as_id(row.get(columns.annotator)) if columns.annotator else f"{UNNAMED} 1"
        if task is None or who is None:
            message = f"Row {line} names no {'task' if task is None else 'annotator'}, and is left out."
            problems.append(Problem("bad_row", message))
            continue
        rows_of.setdefault(task, []).append(row)
        given = annotations.setdefault(task, [])
        items: tuple[Item, ...] = ()
        for column, reader in zip(columns.answers, readers, strict=True):
            items += reader.items(row.get(column))
        if items:
            given.append(Annotation(None, people.get(who) or people.setdefault(who, str(who)), items))
    fields = _task_fields(table.header, columns, rows_of)
    # Label Studio refuses to import a task that lacks the field which the config shows.
    shown = [reader.control.data_key for reader in readers if reader.control.data_key]
    tasks = []
    for id, rows in rows_of.items():
        data = {
            **dict.fromkeys(shown, str(id)),
            **{name: rows[0].get(name) for name in fields},
            TASK_FIELD: id,
        }
        tasks.append(Task(id, data, tuple(annotations[id])))
    return Project(tuple(tasks), (), problems=tuple(problems))


def _task_fields(
    header: Sequence[str], columns: Columns, rows_of: Mapping[RecordId, list[Json]]
) -> list[str]:
    """The other columns that describe a task rather than a row."""
    return [
        name
        for name in header
        if name not in columns.names
        and folded(name) != "unnamed:_0"
        and all(row.get(name) == rows[0].get(name) for rows in rows_of.values() for row in rows)
    ]
