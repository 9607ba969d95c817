"""Which columns of a JSON-MIN, CSV or TSV export are controls, and of what type."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ls_consensus import marks
from ls_consensus.readers.cells import are_free_text, entries_of, folded, is_blank
from ls_consensus.readers.fingerprint import comparable
from ls_consensus.readers.infer import ANSWER_TYPES, WHOLE_TASK_TYPES, main_field, quoted_field
from ls_consensus.readers.layouts import MOST_UNANIMOUS_TASKS
from ls_consensus.readers.results import type_of
from ls_consensus.readers.tables import Table
from ls_consensus.records import Control, Json

OWN_COLUMNS = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")
DATA_PREFIX = "_data_"  # a CSV export's, on a field that has a control's name

_LEAST_CONSTANT_ROWS = 5
_LEAST_TYPED_ALIKE = 3  # tasks


def flat_controls(tables: Sequence[Table], configured: Sequence[Control] | None) -> dict[str, Control]:
    """The control for each column that holds one."""
    names = [
        name
        for name in dict.fromkeys(name for table in tables for name in table.header)
        if name not in OWN_COLUMNS and name not in marks.COLUMNS and not name.startswith(DATA_PREFIX)
    ]
    if configured is not None:
        return _configured(names, configured)
    rows = [row for table in tables for row in table.rows]
    types = {name: _types(row.get(name) for row in rows) for name in names}
    groups = _same_task_rows(tables, [name for name in names if not types[name]])
    answered = _answered(tables, types, groups)
    fields = [name for name in names if name not in answered]
    target = main_field([{name: row.get(name) for name in fields} for row in rows[:200]])
    if not answered and len(groups) < MOST_UNANIMOUS_TASKS:
        answered = {name for name in fields if name != target and _could_answer(name, rows, groups)}
    regions = any(tag not in WHOLE_TASK_TYPES for tags in types.values() for tag in tags)
    controls = {
        name: _control(name, types[name], rows, target or "task", regions)
        for name in names
        if name in answered
    }
    return _on_their_texts(controls, rows, fields)


def _on_their_texts(
    controls: dict[str, Control], rows: Sequence[Json], fields: Sequence[str]
) -> dict[str, Control]:
    """Spans lie on the field that holds their own text, and a per-region answer where its spans do."""
    places: dict[str, set[tuple[int, Any, Any]]] = {}
    for name, control in controls.items():
        spans = [
            (number, entry)
            for number, row in enumerate(rows)
            for entry in entries_of(row.get(name))
            if isinstance(entry, dict) and type(entry.get("start")) is int and type(entry.get("end")) is int
        ]
        places[name] = {(number, span["start"], span["end"]) for number, span in spans}
        quotes = (
            (span, {field: rows[number].get(field) for field in fields}) for number, span in spans[:200]
        )
        if control.tag == "labels" and (field := quoted_field(quotes)):
            controls[name] = replace(control, target=field.removeprefix(DATA_PREFIX))
    drawn = [name for name, control in controls.items() if control.tag not in WHOLE_TASK_TYPES]
    for name, control in controls.items():
        if control.per_region and drawn:
            parent = max(drawn, key=lambda other: len(places[other] & places[name]))
            controls[name] = replace(control, target=controls[parent].target)
    return controls


def _configured(names: Sequence[str], configured: Sequence[Control]) -> dict[str, Control]:
    known = {folded(control.name): control for control in configured}
    exact = {control.name: control for control in configured}
    # Another case is taken for the control only where no column has its exact name.
    return {
        name: control
        for name in names
        if (control := exact.get(name) or known.get(folded(name)))
        and (name == control.name or (control.name not in names and name != control.data_key))
    }


def _answered(
    tables: Sequence[Table], types: Mapping[str, Sequence[str]], groups: Sequence[Sequence[Json]]
) -> set[str]:
    """The columns that have the shape of results, or differ between people on one task."""
    plain = [name for name in types if not types[name]]
    answered = {name for name in types if types[name]} | {name for name in plain if _varies(name, groups)}
    answered -= {name for name in plain if _is_constant_in_each_file(name, tables)}
    answered |= _by_position(tables, answered, len(groups))
    if groups and len(plain) > 1 and answered.issuperset(types):
        # A task shows something, so a stray edit of its text is likelier than a task with no data.
        steadiest = min(plain, key=lambda name: sum(_varies(name, [group]) for group in groups))
        if 2 * sum(_varies(steadiest, [group]) for group in groups) < len(groups):
            answered.remove(steadiest)
    return answered


def _types(cells: Iterable[Any]) -> list[str]:
    entries = (entry for cell in cells for entry in entries_of(cell) if isinstance(entry, dict))
    return list(dict.fromkeys(filter(None, map(type_of, entries))))


def _same_task_rows(tables: Sequence[Table], plain: Sequence[str]) -> list[list[Json]]:
    """Groups of rows that are about one task: by id within a file, or else by content across files."""
    by_id: dict[tuple[int, Any], list[Json]] = {}
    for number, table in enumerate(tables):
        for row in table.rows:
            by_id.setdefault((number, str(row.get("id"))), []).append(row)
    groups = [rows for rows in by_id.values() if len(rows) > 1]
    if len(tables) == 1 or 2 * len(groups) > len(by_id):
        return groups
    candidates = (list(_rows_sharing(name, tables)) for name in plain)
    return groups + max(candidates, key=lambda shared: (len(shared), _size(shared)), default=[])


def _rows_sharing(name: str, tables: Sequence[Table]) -> Iterator[list[Json]]:
    """Rows of different files with a value in this column that no other row of their files has."""
    found: dict[str, list[tuple[int, Json]]] = {}
    for number, table in enumerate(tables):
        for row in table.rows:
            if value := comparable(row.get(name)):
                found.setdefault(value, []).append((number, row))
    for rows in found.values():
        if 1 < len(rows) == len({number for number, _ in rows}):
            yield [row for _, row in rows]


def _size(groups: Sequence[Sequence[Json]]) -> int:
    return sum(map(len, groups))


def _varies(name: str, groups: Sequence[Sequence[Json]]) -> bool:
    for rows in groups:
        cells = [row.get(name) for row in rows]
        if any(cell != cells[0] for cell in cells) and len(set(map(comparable, cells))) > 1:
            return True
    return False


def _is_constant_in_each_file(name: str, tables: Sequence[Table]) -> bool:
    """An assignee or a batch is the same all through each file."""
    return all(
        len(table.rows) >= _LEAST_CONSTANT_ROWS and len({str(row.get(name)) for row in table.rows}) == 1
        for table in tables
    )


def _by_position(tables: Sequence[Table], answered: set[str], compared: int) -> set[str]:
    """JSON-MIN writes the data, then `id` (unless the data has its own), the controls, and `annotator`."""
    found = {
        name.removeprefix(DATA_PREFIX) for t in tables for name in t.header if name.startswith(DATA_PREFIX)
    }
    for table in tables:
        for keys in () if table.in_cells else {tuple(row) for row in table.rows}:
            if "id" in keys and "annotator" in keys and keys[0] != "id" and compared < MOST_UNANIMOUS_TASKS:
                between = keys[keys.index("id") + 1 : keys.index("annotator")]
                found.update(name for name in between if _holds_text(name, table))
    return found


def _holds_text(name: str, table: Table) -> bool:
    return all(isinstance(entry, str) for row in table.rows for entry in entries_of(row.get(name)))


def _could_answer(name: str, rows: Sequence[Json], groups: Sequence[Sequence[Json]]) -> bool:
    """Where nobody ever differs. People who type do not agree to the letter, task after task."""
    if len(groups) >= _LEAST_TYPED_ALIKE and are_free_text(
        {(at, str(g[0].get(name))) for at, g in enumerate(groups)}
    ):
        return False
    cells = [row[name] for row in rows if not is_blank(row.get(name))]
    return bool(cells) and all(isinstance(cell, str) for cell in cells)


def _control(name: str, types: Sequence[str], rows: Sequence[Json], target: str, regions: bool) -> Control:
    if types:
        tag = types[0]
    else:
        # Ids differ between files, so a task is told by what it shows.
        answers = {
            (comparable(row.get(target, row.get("id"))), entry)
            for row in rows
            for entry in entries_of(row.get(name))
            if isinstance(entry, str)
        }
        tag = "textarea" if are_free_text(answers) else "choices"
    per_region = regions and tag in ANSWER_TYPES and any(_is_per_region(row.get(name)) for row in rows)
    return Control(name, tag, target, per_region=per_region, inferred=True)


def _is_per_region(cell: Any) -> bool:
    entries = entries_of(cell)
    return len(entries) > 1 or any(isinstance(entry, dict) and len(entry) > 1 for entry in entries)
