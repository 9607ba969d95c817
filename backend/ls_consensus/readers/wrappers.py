"""Lists of tasks or rows that a script has wrapped in an object, beside metadata of its own."""

from typing import Any

from ls_consensus.records import Json

_DEEPEST = 3


def wrapped_lists(record: Json, depth: int = 1) -> dict[str, list[Any]]:
    """The lists of tasks in a record, by key. Empty if it is itself a task, an annotation or a row."""
    if _is_task(record) or "result" in record or "annotator" in record:
        return {}
    if record and all(map(_is_task, record.values())):  # tasks by their ids
        return {"tasks": [{"id": id, **task} for id, task in record.items()]}
    found = {}
    for key, value in record.items():
        if isinstance(value, list) and value and (_is_task(value[0]) or _is_row(value[0])):
            found[str(key)] = value
        elif isinstance(value, dict) and depth < _DEEPEST:
            found |= {f"{key}.{inner}": tasks for inner, tasks in wrapped_lists(value, depth + 1).items()}
    if not found and "id" not in record and isinstance(page := record.get("tasks"), list):
        return {"tasks": page}
    return found


def _is_task(value: Any) -> bool:
    if not isinstance(value, dict) or "result" in value:
        return False
    listed = value.get("annotations", value.get("completions"))
    if isinstance(listed, list) and listed:
        first = listed[0]
        return not isinstance(first, dict) or not first.keys() & {"annotations", "completions", "data"}
    data = value.get("data")
    return isinstance(data, dict) and ("id" in value or listed is not None) and "tasks" not in data


def _is_row(value: Any) -> bool:
    """Of a JSON-MIN export or a long table."""
    return (
        isinstance(value, dict) and len(value) > 2 and bool(value.keys() & {"annotator", "worker", "rater"})
    )
