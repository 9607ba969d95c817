"""The work that a webhook names. Nothing else in it is believed."""

from collections.abc import Mapping
from typing import Any

from ls_consensus.errors import InputError
from ls_consensus.limits import LARGEST_ID
from ls_consensus.service.store import Job, JobKind

_KINDS: Mapping[str, JobKind] = {
    "ANNOTATION_CREATED": "task",
    "ANNOTATION_UPDATED": "task",
    "ANNOTATIONS_CREATED": "changes",
    "ANNOTATIONS_DELETED": "changes",  # it does not say from which task
    "ANNOTATION_DELETED": "changes",
    "TASKS_CREATED": "changes",
    "TASKS_DELETED": "changes",
    "PROJECT_UPDATED": "settings",
    "PROJECT_DELETED": "settings",
    "START_TRAINING": "resync",
}


def named_job(event: Mapping[str, Any]) -> Job | None:
    """None for an event that does not concern us."""
    action = event.get("action")
    if not isinstance(action, str):
        raise InputError("A webhook needs an `action`, such as ANNOTATION_CREATED.")
    kind = _KINDS.get(action)
    if kind is None:
        return None
    project = project_id(event.get("project"))
    if project is None:
        raise InputError("A webhook needs a `project` with an `id`.")
    if kind != "task":
        return Job(project, kind)
    annotation = event.get("annotation")
    task = _id(event.get("task")) or _id(annotation.get("task") if isinstance(annotation, dict) else None)
    return Job(project, "task", task) if task else Job(project, "changes")


def project_id(project: Any) -> int | None:
    """From an object with an id, a number, or the `<id>.<created>` of /setup and /predict."""
    if isinstance(project, str):
        digits = project.partition(".")[0]
        return _id(int(digits)) if digits.isdecimal() and len(digits) < 20 else None
    return _id(project)


def _id(value: Any) -> int | None:
    value = value.get("id") if isinstance(value, dict) else value
    return value if type(value) is int and 0 < value <= LARGEST_ID else None
