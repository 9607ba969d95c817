"""Tables whose headers do not say where the answers are: their cells decide."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath

from ls_consensus.readers.cells import are_free_text, as_id, folded, is_blank
from ls_consensus.readers.fingerprint import comparable
from ls_consensus.readers.headers import Columns, annotator_column, task_column
from ls_consensus.readers.long_table import LongTable
from ls_consensus.readers.tables import Table
from ls_consensus.readers.wide_table import wide_table
from ls_consensus.records import Json

# People never agree on every one of this many tasks, so a column that does describes the task.
MOST_UNANIMOUS_TASKS = 20
_ABOUT_THE_ROW = re.compile(
    r"(.*[\W_])?(id|at|date|time|timestamp|seconds|duration|email|unnamed: 0)", re.IGNORECASE
)


def by_content(tables: Mapping[PurePath, Table], given: Columns | None) -> dict[PurePath, LongTable]:
    """Those of the tables that can be read: as answers to several questions, or else as wide tables."""
    if not given and (columns := _answer_columns(list(tables.values()))):
        return {path: LongTable(str(path), table, columns) for path, table in tables.items()}
    found = {path: wide_table(str(path), table, given) for path, table in tables.items()}
    return {path: long for path, long in found.items() if long}


def shows_its_text(table: Table, columns: Columns) -> bool:
    """Whether a `text` column, taken for the answers, is what people read while they answered in others."""
    if columns.annotator is None or list(map(folded, columns.answers)) != ["text"]:
        return False
    found = _answer_columns([table])
    return found is not None and found.answers.keys().isdisjoint(columns.answers)


def _answer_columns(tables: Sequence[Table]) -> Columns | None:
    """The columns that people filled in, where each has a row for a task, in one table or their own."""
    names = [name for name in tables[0].header if all(name in table.header for table in tables)]
    annotator = annotator_column(names)
    task = task_column(tables[0], is_unique=annotator is None)
    if task not in names:
        return None
    by_task: dict[object, list[Json]] = {}
    for row in (row for table in tables for row in table.rows):
        by_task.setdefault(as_id(row.get(task or "")), []).append(row)
    shared = {id: rows for id, rows in by_task.items() if len(rows) > 1 and id is not None}
    if not shared or (annotator is None and max(map(len, shared.values())) > len(tables)):
        return None
    if annotator is None and len(tables) == 1:
        return None
    spare = [name for name in names if name not in (task, annotator) and not _ABOUT_THE_ROW.fullmatch(name)]
    differ = [name for name in spare if any(_differ(name, rows) for rows in shared.values())]
    few = len(shared) < MOST_UNANIMOUS_TASKS
    answers = [name for name in spare if name in differ or (differ and few and _are_choices(name, shared))]
    return Columns(task, annotator, dict.fromkeys(answers)) if answers else None


def _differ(name: str, rows: Iterable[Json]) -> bool:
    return len({comparable(row.get(name)) for row in rows}) > 1


def _are_choices(name: str, by_task: Mapping[object, Sequence[Json]]) -> bool:
    """Several values, each of which recurs on other tasks."""
    answers = {(id, str(rows[0][name])) for id, rows in by_task.items() if not is_blank(rows[0].get(name))}
    return 1 < len({answer for _, answer in answers}) <= len(answers) / 2 and not are_free_text(answers)
