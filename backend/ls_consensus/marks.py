"""How our own writing is recognised when it comes back from Label Studio.

These names are stored on users' servers: changing one takes a new FORMAT and a migration.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from ls_consensus.records import NOTHING, Item, Json, Task

FORMAT = 1
MODEL_VERSION = "ls-consensus"
META_KEY = "ls_consensus"  # in a result item's meta and in task.meta

FLAG = "needs_more_annotators"
STATUS = "consensus_status"
AGREEMENT = "consensus_agreement"
COLUMNS = (FLAG, STATUS, AGREEMENT)

# Keys of our entry in task.meta, each holding an annotation's id.
RESOLVED = "resolved"
ACCEPTED = "accepted"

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


def task_mark(task: Task) -> Mapping[str, Any]:
    """Our bookkeeping in task.meta."""
    mark = task.meta.get(META_KEY)
    return mark if isinstance(mark, dict) else NOTHING
