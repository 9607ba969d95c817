"""A plain table with a row for each task, annotator and answer."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ls_consensus.errors import BadAnswerError, InputError
from ls_consensus.readers.annotator_directory import UNNAMED
from ls_consensus.readers.answer_column import TASK_FIELD, AnswerColumn
from ls_consensus.readers.cells import as_id, entries_of, folded, parse_column
from ls_consensus.readers.headers import Columns
from ls_consensus.readers.tables import Table
from ls_consensus.records import Annotation, Control, Item, Json, Problem, Project, RecordId, Task

_SCIENTIFIC = re.compile(r"\d([.,]\d+)?[Ee]\+\d\d")
_NO_ID = re.compile(r"N/A|n/a|#[A-Z/0]+[!?]")  # as spreadsheets fill a gap
_KIND_WORDS = {"choices": "choices", "number": "numbers", "textarea": "text"}


@dataclass
class LongTable:
    """A table with a row for each answer, and which of its columns hold task, annotator and answer."""

    name: str
    table: Table
    columns: Columns
    layout: tuple[str, str] | None = (
        None  # if it was not long at first: what it was, and how to overrule that
    )


def long_projects(tables: Sequence[LongTable], configured: Sequence[Control] | None) -> list[Project]:
    """One project for each table. They are read together, so that all take their answers for one kind."""
    first = tables[0].columns
    if any(len(entry.columns.answers) != len(first.answers) for entry in tables):
        raise InputError("The tables differ in their number of answer columns. Name them with --columns.")
    order = [folded(name) for name in first.answers]
    for entry in tables:
        if sorted(map(folded, entry.columns.answers)) == sorted(order):  # else they go by position
            answers_in_order = sorted(entry.columns.answers.items(), key=lambda a: order.index(folded(a[0])))
            entry.columns = replace(entry.columns, answers=dict(answers_in_order))
        for name in entry.columns.answers:
            parse_column(entry.table.rows, name)
    readers = [_column(tables, position, configured) for position in range(len(first.answers))]
    projects = [_project(entry, readers) for entry in tables]
    answers = ", ".join(
        f"answers in {folded(name)!r} as {_KIND_WORDS.get(reader.control.tag, reader.control.tag)}"
        for name, reader in zip(first.answers, readers, strict=True)
    )
    who = f"annotators in {folded(first.annotator)!r}, " if first.annotator else ""
    layout, remedy = tables[0].layout or (
        f"a long table: tasks in {folded(first.task)!r}, {who}".removesuffix(", "),
        "--columns task=NAME,annotator=NAME,choice=NAME (or number=, text=)",
    )
    message = f"Read as {layout}, {answers}. To change that, use {remedy}."
    problems = (
        Problem("inferred_columns", message),
        *(p for r in readers for p in r.problems),
        *projects[0].problems,
    )
    return [replace(projects[0], problems=problems), *projects[1:]]


def _column(tables: Sequence[LongTable], position: int, configured: Sequence[Control] | None) -> AnswerColumn:
    name, tag = list(tables[0].columns.answers.items())[position]
    cells = []
    for entry in tables:
        task, answer = entry.columns.task or "", list(entry.columns.answers)[position]
        cells += [(str(row.get(task)), row.get(answer)) for row in entry.table.rows]
    try:
        return AnswerColumn(name, tag, cells, configured, any(entry.table.decimal_comma for entry in tables))
    except InputError as error:
        raise InputError(f"{tables[0].name}, column {name!r}: {error}") from None


def _project(entry: LongTable, readers: Sequence[AnswerColumn]) -> Project:
    table, columns = entry.table, entry.columns
    annotations: dict[RecordId, list[Annotation]] = {}
    rows_of: dict[RecordId, list[Json]] = {}
    people: dict[RecordId, str] = {}
    problems = []
    for line, row in zip(table.lines, table.rows, strict=True):
        task = as_id(row.get(columns.task or ""))
        if isinstance(task, str) and _NO_ID.fullmatch(task):
            task = None
        who = as_id(row.get(columns.annotator)) if columns.annotator else f"{UNNAMED} 1"
        if task is None or who is None:
            message = f"Row {line} names no {'task' if task is None else 'annotator'}, and is left out."
            problems.append(Problem("bad_row", message))
            continue
        rows_of.setdefault(task, []).append(row)
        given = annotations.setdefault(task, [])
        items: tuple[Item, ...] = ()
        for column, reader in zip(columns.answers, readers, strict=True):
            try:
                items += reader.items(row.get(column))
            except BadAnswerError as error:
                problems.append(Problem("bad_row", f"The answer in row {line} is left out: {error}.", task))
        if items:
            given.append(Annotation(None, people.get(who) or people.setdefault(who, str(who)), items))
    problems += _rounded_ids([*rows_of, *people])
    fields = _task_fields(table.header, columns, rows_of)
    # Label Studio refuses to import a task that lacks the field which the config shows.
    shown = [reader.control.data_key for reader in readers if reader.control.data_key]
    multiple = [reader.control.attributes.get("choice") for reader in readers] == ["multiple"]
    tasks = []
    for id, rows in rows_of.items():
        data = {
            **dict.fromkeys(shown, str(id)),
            **{name: rows[0].get(name) for name in fields},
            TASK_FIELD: id,
        }
        tasks.append(
            Task(id, data, _one_answer_each(annotations[id]) if multiple else tuple(annotations[id]))
        )
    return Project(tuple(tasks), (), problems=tuple(problems))


def _rounded_ids(ids: Iterable[RecordId]) -> list[Problem]:
    rounded = next((id for id in ids if isinstance(id, str) and _SCIENTIFIC.fullmatch(id)), None)
    message = (
        f"A spreadsheet has rounded ids such as {rounded}, so different ones may have become equal. "
        "Use the original file, or open it with that column as text."
    )
    return [] if rounded is None else [Problem("rounded_ids", message)]


def _one_answer_each(annotations: Sequence[Annotation]) -> tuple[Annotation, ...]:
    """Where several choices are allowed, a person's rows on a task are one answer."""
    chosen: dict[str, list[Any]] = {}
    for annotation in annotations:
        for item in annotation.items:
            chosen.setdefault(annotation.annotator, []).extend(entries_of(item.value.get("choices")))
    return tuple(
        Annotation(None, who, (annotations[0].items[0]._replace(value={"choices": labels}),))
        for who, labels in chosen.items()
    )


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
