"""A JSON export flattened into a table, with headers such as `annotations.result.value.choices`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ls_consensus.readers.cells import as_id, entries_of, folded, is_blank, is_missing, is_number, literal
from ls_consensus.readers.results import type_of
from ls_consensus.readers.tables import Table
from ls_consensus.records import Json

_SEPARATOR = re.compile(r"\]?[./]|__|\[|\]$")
_LISTS = ("choices", "taxonomy")  # and every key that ends in "labels"
_ANNOTATION_KEYS = ("completed_by", "was_cancelled", "ground_truth", "lead_time", "created_at", "updated_at")
_ITEM_KEYS = ("from_name", "to_name", "type", "value", "original_width", "original_height")

_OWN_KEYS = frozenset(
    ("id", "task", "data", "annotation", "annotations", "result", *_LISTS, *_ANNOTATION_KEYS, *_ITEM_KEYS)
)


def is_normalized(header: Iterable[Any]) -> bool:
    """Whether the columns are paths into an export's tasks."""
    paths = [_path(name) for name in header]
    steps = {step for path in paths for step in path}
    if ["annotations"] in paths and any(path[:1] == ["data"] for path in paths):
        return True
    return "completed_by" in steps and ("result" in steps or any("value" in path[:-1] for path in paths))


def normalized_tasks(table: Table) -> list[Json]:
    """The tasks again. A row may hold a task, one of its annotations, or one item of that."""
    paths = {name: _path(name) for name in table.header}
    tasks: dict[Any, Json] = {}
    annotations: dict[Any, Json] = {}
    for number, row in enumerate(table.rows):
        record = _nested((paths[name], cell) for name, cell in row.items() if paths[name])
        given = record.get("task", record.get("task_id"))
        task = given if isinstance(given, dict) else record if given is None else {**record, "id": given}
        id = as_id(task.get("id"))
        data = task.get("data") or record.get("data") or {"task": id}
        key = repr(data) if id is None else id
        entries = [(entry, list(_items(entry, record))) for entry in _annotations(record, given is not None)]
        if not any(items for _, items in entries) and isinstance(id, str) and "data" not in task:
            continue  # a total or a note
        own = tasks.setdefault(key, {"id": id, "data": data, "meta": task.get("meta"), "annotations": []})
        for entry, items in entries:
            who = entry.get("completed_by")
            who = who if isinstance(who, dict) else as_id(who)
            name = key, repr(who) if who is not None else number, as_id(entry.get("id"))
            if name not in annotations:
                annotations[name] = {**entry, "id": name[2], "completed_by": who, "result": []}
                own["annotations"].append(annotations[name])
            annotations[name]["result"] += items
    return list(tasks.values())


def _path(name: Any) -> list[str]:
    steps = filter(None, _SEPARATOR.split(str(name).strip()))
    return [folded(step) if folded(step) in _OWN_KEYS else step for step in steps]


def _nested(cells: Iterable[tuple[Sequence[str], Any]]) -> Json:
    record: Json = {}
    for path, cell in cells:
        if is_blank(cell) or is_missing(cell):
            continue
        inner = record
        for step in path[:-1][:20]:
            if not isinstance(inner.get(step), dict):
                inner[step] = {}
            inner = inner[step]
        inner[path[-1]] = _value(path, cell)
    return {key: _listed(value) for key, value in record.items()}


def _value(path: Sequence[str], cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    key = next((step for step in reversed(path) if not step.isdecimal()), "")
    if isinstance(parsed := literal(cell), list | dict) and (key != "text" or cell[1:2] in "'\""):
        return parsed
    if "data" in path or key in ("text", "from_name", "to_name", *_LISTS) or key.endswith("labels"):
        return cell
    if cell.lower() in ("true", "false"):
        return cell.lower() == "true"
    if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", cell) and is_number(cell):
        return int(number) if (number := float(cell)).is_integer() else number
    return cell


def _listed(value: Any) -> Any:
    """With each object whose keys are positions as a list."""
    if not isinstance(value, dict):
        return value
    if value and all(isinstance(key, str) and key.isdecimal() for key in value):
        return [_listed(value[key]) for key in sorted(value, key=int)]
    return {key: _listed(inner) for key, inner in value.items()}


def _annotations(record: Json, is_annotation: bool) -> Iterator[Json]:
    listed = record.get("annotations", record.get("annotation"))
    if listed is not None:
        yield from (entry for entry in entries_of(listed) if isinstance(entry, dict))
    elif "completed_by" in record:
        id = record.get("annotation_id", record.get("id") if is_annotation else None)
        yield {"id": id, **{key: record[key] for key in _ANNOTATION_KEYS if key in record}}


def _items(annotation: Json, record: Json) -> Iterator[Any]:
    result = annotation.get("result", record.get("result"))
    if result is None and "value" in (holder := annotation if "value" in annotation else record):
        result = {key: holder[key] for key in _ITEM_KEYS if key in holder}
    for item in entries_of(result):
        if isinstance(item, dict) and isinstance(item.get("value"), dict):
            value = dict(item["value"])
            for key in value:
                if key in _LISTS or str(key).endswith("labels") or (key == "text" and "start" not in value):
                    value[key] = entries_of(value[key])
            yield {"from_name": type_of(value) or "answer", "to_name": "task", **item, "value": value}
        elif not isinstance(item, dict) or item.get("type") == "relation":
            yield item
