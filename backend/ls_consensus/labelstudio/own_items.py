"""Which parts of a task, as the server sends it, are ours."""

from collections.abc import Container
from datetime import datetime
from typing import Any

from ls_consensus import marks
from ls_consensus.records import Json

_OVERLAP_MARK = ("original", "set", "before", "project")


def our_predictions(task: Json) -> list[Json]:
    return [p for p in task["predictions"] if p["model_version"] == marks.MODEL_VERSION]


def our_columns(task: Json) -> Json:
    data = task["data"]
    return {name: data[name] for name in marks.COLUMNS if name in data} if isinstance(data, dict) else {}


def own_data(task: Json) -> Any:
    if not isinstance(task["data"], dict):  # the server takes a list too
        return task["data"]
    return marks.without_columns(task["data"])


def our_mark(task: Json) -> Json:
    mark = task["meta"].get(marks.META_KEY) if isinstance(task["meta"], dict) else None
    return mark if isinstance(mark, dict) else {}


def overlap_mark(task: Json) -> Json | None:
    """What we noted when we last changed the task's overlap."""
    mark = our_mark(task).get("overlap")
    whole = isinstance(mark, dict) and all(type(mark.get(key)) is int for key in _OVERLAP_MARK)
    return mark if whole else None


def audit_order(task: Json) -> int | None:
    """The task's place in an audit's sample, from 1."""
    mark = our_mark(task).get(marks.AUDIT)
    return mark["order"] if isinstance(mark, dict) and type(mark.get("order")) is int else None


def awaits_expert(task: Json, reviewers: Container[str]) -> bool:
    """Whether it is in an audit's sample, and no reviewer has answered or skipped it since the draw."""
    if audit_order(task) is None:
        return False
    drawn_at = our_mark(task)[marks.AUDIT].get("at") or 0
    theirs = (a for a in task["annotations"] if str(a["completed_by"]) in reviewers)
    return all(datetime.fromisoformat(a["created_at"]).timestamp() < drawn_at for a in theirs)


def meta_with(task: Json, **entries: Any) -> Any:
    """The task's meta with these entries of our mark set, or removed where they are None."""
    if not isinstance(task["meta"], dict | None):
        return task["meta"]
    mark = {key: value for key, value in {**our_mark(task), **entries}.items() if value is not None}
    meta = {key: value for key, value in (task["meta"] or {}).items() if key != marks.META_KEY}
    return {**meta, marks.META_KEY: {**mark, "format": marks.FORMAT}} if mark.keys() - {"format"} else meta
