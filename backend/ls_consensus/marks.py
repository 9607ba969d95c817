"""How our own writing is recognised when it comes back from Label Studio.

These names are stored on users' servers: changing one takes a new FORMAT and a migration.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from ls_consensus.records import NOTHING, Item, Json, Task

FORMAT = 1
MODEL_VERSION = "ls-consensus"
META_KEY = "ls_consensus"  # in a result item's meta and in task.meta

FLAG = "needs_more_annotators"
STATUS = "consensus_status"
AGREEMENT = "consensus_agreement"
AUDIT_ORDER = "consensus_audit_order"  # only on the tasks of an audit's sample
COLUMNS = (FLAG, STATUS, AGREEMENT, AUDIT_ORDER)

# Keys of our entry in task.meta, each holding an annotation's id.
RESOLVED = "resolved"
ACCEPTED = "accepted"
# And the resolved annotation as it was approved: {"annotation": id, "result": [...], "at": seconds}.
APPROVED = "approved"
# Picks, by id, each with its digest. The server takes whoever marks an annotation for its last editor.
PICKED = "picked"
# Reviewers' choices on single disputes: a list of {"control", "region", "key", "value", "by", "at"}.
CHOICES = "choices"
# The draw that a task of an audit's sample came from: {"draw", "seed", "size", "of", "at": seconds}.
AUDIT = "audit"

Role = Literal["prediction", "accepted"]


def item_mark(role: Role) -> Json:
    """The entry to merge into the meta of each result item that we write."""
    return {META_KEY: {"format": FORMAT, "role": role}}


def role_of(items: Iterable[Item]) -> Role | None:
    """What we wrote these items as. Label Studio copies meta along, so a copy tells too."""
    for item in items:
        meta = item.extra.get("meta")
        if not isinstance(meta, dict):
            continue
        mark = meta.get(META_KEY)
        if isinstance(mark, dict) and mark.get("role") == "accepted":
            return "accepted"
        if mark is not None or FLAG in meta:
            return "prediction"
    return None


def without_columns(data: Mapping[str, Any]) -> Json:
    """A task's own data."""
    return {name: value for name, value in data.items() if name not in COLUMNS}


def task_mark(task: Task) -> Mapping[str, Any]:
    """Our bookkeeping in task.meta."""
    mark = task.meta.get(META_KEY)
    return mark if isinstance(mark, dict) else NOTHING


def choices_in(mark: Mapping[str, Any]) -> list[Json]:
    """The well-formed choices in our entry of task.meta, the oldest first."""
    choices = mark.get(CHOICES)
    return [
        choice
        for choice in (choices if isinstance(choices, list) else ())
        if isinstance(choice, dict)
        and all(isinstance(choice.get(name), str) for name in ("control", "key"))
        and isinstance(choice.get("value", 0), str | None)
    ]


def audit_mark(task: Task) -> Mapping[str, Any]:
    """The record of the draw, if the task is in an audit's sample."""
    mark = task_mark(task).get(AUDIT)
    return mark if isinstance(mark, dict) else NOTHING


def signed(result: Sequence[Json]) -> list[Json]:
    """A result marked as accepted, with a digest by which a later edit shows."""
    mark = {**item_mark("accepted")[META_KEY], "digest": digest(result)}
    return [{**item, "meta": {**item["meta"], META_KEY: mark}} for item in result]


def signatures(result: object) -> list[object]:
    """The digest in each item that is marked as accepted."""
    items = result if isinstance(result, list) else []
    metas = (item.get("meta") for item in items if isinstance(item, dict))
    found = (meta.get(META_KEY) for meta in metas if isinstance(meta, dict))
    return [mark.get("digest") for mark in found if isinstance(mark, dict) and mark.get("role") == "accepted"]


def was_edited(result: list[Json]) -> bool:
    """Whether a person has changed an accepted annotation's result since we signed it."""
    found = signatures(result)
    return bool(result) and None not in found and found != [digest(result)] * len(result)


def digest(result: Sequence[Json]) -> str:
    """Of a result's values, which saving in the editor leaves as they are unless a person changes them."""
    values = [item.get("value") if isinstance(item, dict) else item for item in result]
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]
