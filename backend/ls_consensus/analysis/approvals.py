"""An annotation as it stood when a reviewer picked it with `resolve`. Its author can still edit it."""

from collections.abc import Iterable

from ls_consensus import marks
from ls_consensus.records import Annotation, Item, Json, Task


def approval_of(annotation: Annotation, at: float) -> Json:
    """The entry of our mark in task.meta that keeps what was approved, and when."""
    return {"annotation": annotation.id, "result": [item.to_json() for item in annotation.items], "at": at}


def as_approved(annotation: Annotation, task: Task) -> Annotation:
    """The picked annotation with the items that were approved, or as it is where none were kept."""
    try:
        approval = marks.task_mark(task)[marks.APPROVED]
        if approval["annotation"] == annotation.id:
            items = tuple(map(Item.from_json, approval["result"]))
            return annotation._replace(items=items, updated_at=float(approval["at"]))
    except (KeyError, TypeError, ValueError):
        pass
    return annotation


def was_only_marked(annotation: Annotation, task: Task) -> bool:
    """Whether it is as it was when `resolve` picked it, so that its last editor edited nothing."""
    picked = marks.task_mark(task).get(marks.PICKED)
    kept = picked.get(str(annotation.id)) if isinstance(picked, dict) else None
    return kept is not None and kept == marks.digest([item.to_json() for item in annotation.items])


def same_answer(one: Annotation, other: Annotation) -> bool:
    """Whether they say the same. Saving in the editor rewrites other parts of an item."""
    return _content(one.items) == _content(other.items)


def _content(items: Iterable[Item]) -> list[object]:
    links = "from_id", "to_id", "direction", "labels"
    return [(item.control, item.value, *map(item.extra.get, links)) for item in items]
