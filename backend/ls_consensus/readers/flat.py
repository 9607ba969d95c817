"""JSON-MIN, CSV and TSV exports, which have a row for each annotation."""

import json
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ls_consensus.errors import BadAnswerError, InputError
from ls_consensus.readers.cells import as_id, entries_of, folded, is_blank, parse_column
from ls_consensus.readers.flat_columns import DATA_PREFIX, OWN_COLUMNS, flat_controls
from ls_consensus.readers.infer import WHOLE_TASK_TYPES
from ls_consensus.readers.results import type_of
from ls_consensus.readers.spellings import spelling_problems, usual_spellings
from ls_consensus.readers.tables import Table
from ls_consensus.readers.tasks import TaskParser
from ls_consensus.records import Control, Json, Problem, Project, RecordId

_BESIDE_VALUE = ("original_width", "original_height")
_NOT_GEOMETRY = ("text", "choices", "taxonomy", "rating", "number", "datetime", "id", "parentID")
_NOBODY = ("", "{}", "None")  # the annotator of a task that has no annotation


def flat_projects(tables: Sequence[Table], configured: Sequence[Control] | None) -> list[Project]:
    """One project for each table. They are read together, as one person's file alone tells too little."""
    named = {folded(control.name) for control in configured or ()}
    tables = [_normalized(table, named) for table in tables]
    controls = flat_controls(tables, configured)
    if configured and not controls and any(table.rows for table in tables):
        raise InputError(
            f"no column is named after a control ({', '.join(control.name for control in configured)}). "
            "Give this project's own config, or leave out --config."
        )
    if not controls and any(
        str(row.get("annotator")).strip() not in _NOBODY for t in tables for row in t.rows
    ):
        raise InputError(
            f"no column holds answers: {', '.join(_fields(tables[0], {})[:8]) or 'the rest'} look like "
            "task data. Export the project as JSON, or give --config if one of them is a control."
        )
    respelt = [problem for name, control in controls.items() for problem in _respell(name, control, tables)]
    projects = [_project(table, controls) for table in tables]
    message = (
        "JSON-MIN, CSV and TSV exports carry no ground-truth marks, no skips and no sign of copied "
        "annotations, so every row counts as a vote. Export JSON where those matter."
    )
    problems = [Problem("flat_export", message), *respelt]
    if configured is None:
        fields = dict.fromkeys(name for table in tables for name in _fields(table, controls))
        message = (
            f"Columns taken for answers: {', '.join(controls) or 'none'}. Taken for task data: "
            f"{', '.join(fields) or 'none'}. If that is wrong, give --config."
        )
        problems.append(Problem("inferred_columns", message))
    return [replace(projects[0], problems=(*problems, *projects[0].problems)), *projects[1:]]


def _normalized(table: Table, controls: Collection[str]) -> Table:
    """The export's own columns under their usual names, without an index, and JSON in cells parsed."""
    names = {}
    for name in table.header:
        own = folded(name) in OWN_COLUMNS and folded(name) not in table.header
        if folded(name) in controls or not _is_extra_column(name, table):
            names[name] = folded(name) if own else name
    rows = [{names[name]: cell for name, cell in row.items() if name in names} for row in table.rows]
    for name in names.values() if table.in_cells else ():
        parse_column(rows, name)
    return replace(table, header=list(names.values()), rows=rows)


def _is_extra_column(name: str, table: Table) -> bool:
    """An index, or what the paid edition adds. A control may be called "agreement" too."""
    if folded(name) == "agreement":
        cells = {(str(row.get("id")), str(row.get(name) or 0).removesuffix(".0")) for row in table.rows}
        values = {cell for _, cell in cells} - {"0"}
        is_answer = len(cells) > len({id for id, _ in cells}) or (
            len(values) > 1 and all(re.fullmatch(r"[1-9]|10", value) for value in values)
        )
        return not is_answer and all(value.replace(".", "").isdigit() for value in values)
    if name == "history":
        return any("annotation_id" in str(row.get(name)) for row in table.rows[:100])
    return folded(name) in ("", "unnamed:_0")


def _respell(name: str, control: Control, tables: Sequence[Table]) -> list[Problem]:
    """A CSV file may have been edited by hand."""
    if control.tag != "choices":
        return []
    rows = [row for table in tables if table.in_cells for row in table.rows if isinstance(row.get(name), str)]
    spellings = usual_spellings(Counter(row[name] for row in rows if row[name].strip()), control.labels)
    for row in rows:
        row[name] = spellings.get(row[name], row[name])
    return spelling_problems(name, spellings)


def _fields(table: Table, controls: Mapping[str, Control]) -> list[str]:
    return [name for name in table.header if name not in controls and name not in OWN_COLUMNS]


def _project(table: Table, controls: Mapping[str, Control]) -> Project:
    fields = _fields(table, controls)
    tasks: dict[RecordId, Json] = {}
    problems: list[Problem] = []
    numbered = bool(table.rows) and isinstance(as_id(table.rows[0].get("id")), int)
    for line, row in zip(table.lines, table.rows, strict=True):
        id = as_id(row.get("id"))
        # An export's ids are numbers, so a word there with no answer beside it is a total or a note.
        if id is None or (
            isinstance(id, str) and all(is_blank(row.get(name)) for name in controls) and numbered
        ):
            problems.append(Problem("bad_row", f"Row {line} has no task id, and is left out."))
            continue
        if id not in tasks:
            data = {name.removeprefix(DATA_PREFIX): row[name] for name in fields if name in row}
            tasks[id] = {"id": id, "data": data, "annotations": []}
        try:
            tasks[id]["annotations"] += _annotations(row, controls, id, problems)
        except BadAnswerError as error:
            problems.append(Problem("bad_annotation", f"Row {line} is left out: {error}.", id))
    parser = TaskParser()
    for task in tasks.values():
        parser.add(task)
    project = parser.project()
    return replace(project, problems=(*problems, *project.problems))


def _annotations(
    row: Json, controls: Mapping[str, Control], task: RecordId, problems: list[Problem]
) -> list[Json]:
    id, user = as_id(row.get("annotation_id")), row.get("annotator")
    who = user if user and isinstance(user, dict) else None if str(user).strip() in _NOBODY else as_id(user)
    if id is None and who is None:
        return []
    result, unpaired = _result(row, controls)
    for name in unpaired:
        message = (
            f"The answers of annotator {who} to {name!r} cannot be tied to their regions, as a flat export "
            "keeps only their order, and are left out. Export JSON to count them."
        )
        problems.append(Problem("unpaired_answers", message, task))
    seconds = row.get("lead_time")
    return [
        {
            "id": id,
            "completed_by": who,
            "result": result,
            "created_at": row.get("created_at"),
            "updated_at": row.get("updated_at"),
            "lead_time": None if is_blank(seconds) else str(seconds).replace(",", "."),
        }
    ]


def _result(row: Json, controls: Mapping[str, Control]) -> tuple[list[Json], list[str]]:
    """The row's result items, and the per-region controls whose answers could not be placed."""
    columns = [
        (control, [_item(control, entry) for entry in entries])
        for name, control in controls.items()
        if (entries := entries_of(row.get(name)))
    ]
    drawn = [items for control, items in columns if control.tag not in WHOLE_TASK_TYPES]
    _assign_region_ids(drawn)
    result, unpaired = [], []
    for control, items in columns:
        if (
            control.per_region
            and control.tag in WHOLE_TASK_TYPES
            and not _attach_to_regions(control, items, drawn)
        ):
            unpaired.append(control.name)
        else:
            result += items
    return result, unpaired


def _item(control: Control, entry: Any) -> Json:
    item = {"from_name": control.name, "to_name": control.target, "type": control.tag}
    if isinstance(entry, dict):
        if control.inferred:
            item["type"] = type_of(entry) or control.tag
        value = {key: part for key, part in entry.items() if key not in _BESIDE_VALUE}
        return {**item, "value": value, **{key: entry[key] for key in _BESIDE_VALUE if key in entry}}
    if control.tag == "choices":
        return {**item, "value": {"choices": [entry if isinstance(entry, list) else str(entry)]}}
    if control.tag == "textarea":
        return {**item, "value": {"text": [str(entry)]}}
    if control.tag in ("rating", "number") and isinstance(entry, int | float):
        return {**item, "value": {control.tag: entry}}
    raise BadAnswerError(f"the cell for {control.name!r} is not JSON as an export writes it")


def _geometry(item: Json) -> Json:
    return {k: v for k, v in item["value"].items() if k not in _NOT_GEOMETRY and not k.endswith("labels")}


def _geometry_key(item: Json) -> str:
    return json.dumps([item["to_name"], _geometry(item)], sort_keys=True, default=str)


def _assign_region_ids(columns: Sequence[Sequence[Json]]) -> None:
    """Items of different controls in one place, as a Rectangle and its Labels, are one region."""
    ids: dict[tuple[str, int], str] = {}
    for items in columns:
        met: Counter[str] = Counter()
        for item in items:
            place = _geometry_key(item)
            met[place] += 1
            item["id"] = ids.setdefault((place, met[place]), f"r{len(ids) + 1}")


def _attach_to_regions(control: Control, answers: Sequence[Json], drawn: Sequence[Sequence[Json]]) -> bool:
    """Give each answer its region's id and geometry, if that is certain."""
    columns = [items for items in drawn if items[0]["to_name"] == control.target]
    everywhere = [item for items in columns for item in items]
    regions = max(columns, key=len, default=())
    if all(map(_geometry, answers)):
        free = list({item["id"]: item for item in everywhere}.values())
        places = [_geometry_key(region) for region in free]
        if not all(_geometry_key(answer) in places for answer in answers):
            return False
        in_order = places == [_geometry_key(answer) for answer in answers]
        regions = free if in_order else [free[places.index(_geometry_key(answer))] for answer in answers]
    elif len({item["id"] for item in everywhere}) != len(regions):
        return False  # the order of regions from different columns is lost
    elif len(regions) != len(answers) and (wanted := control.attributes.get("whenlabelvalue")):
        shown = {item["id"] for item in everywhere if set(_labels(item)) & set(wanted.split(","))}
        regions = [region for region in regions if region["id"] in shown]
    if len(regions) != len(answers):
        return False
    for answer, region in zip(answers, regions, strict=True):
        answer.update({key: region[key] for key in ("id", *_BESIDE_VALUE) if key in region})
        answer["value"] = {**_geometry(region), **answer["value"]}
    return True


def _labels(item: Json) -> list[str]:
    return [str(label) for label in entries_of(item["value"].get(item["type"]))]
