"""Reading and patching tasks."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

from ls_consensus.labelstudio.client import Client, UnavailableError
from ls_consensus.labelstudio.mirror import STAMP_FIELDS
from ls_consensus.labelstudio.state import ProjectState
from ls_consensus.records import Json

_BARE_FIELDS = (*STAMP_FIELDS, "data", "meta", "total_annotations")
# `include` also filters the fields of each annotation.
_FIELDS = (
    *_BARE_FIELDS,
    *("annotations", "predictions"),
    *("result", "completed_by", "updated_by", "was_cancelled", "ground_truth", "created_at", "lead_time"),
    *("parent_prediction", "parent_annotation", "last_action"),
)
_PREDICTION_FIELDS = ("id", "model_version", "result", "score", "updated_at")
_SCAN_PAGE = 1000


def scan(
    client: Client,
    project: int,
    since: float | None = None,
    fields: Sequence[str] = STAMP_FIELDS,
    after: int = 0,
) -> Iterator[list[Json]]:
    """Pages of a few fields of every task. Paging by id skips nothing when tasks are deleted meanwhile."""
    filters = []
    if since is not None:
        filters.append(_greater("updated_at", "Datetime", timestamp(since)))
    while True:
        query = _after(after, *filters)
        reply = _list(client, project, query, page_size=_SCAN_PAGE, include=",".join(fields))
        yield reply["tasks"]
        if not reply["tasks"] or len(reply["tasks"]) >= reply["total"]:
            return
        after = reply["tasks"][-1]["id"]


def read_next(client: Client, project: int, after: int, size: int) -> tuple[list[Json], int]:
    """The tasks that follow this id, in full, and how many more there are."""
    reply = _list(client, project, _after(after), page_size=size, fields="all", include=",".join(_FIELDS))
    return [_normalized(task) for task in reply["tasks"]], reply["total"] - len(reply["tasks"])


def read_tasks(client: Client, project: int, ids: Sequence[int], bare: bool = False) -> list[Json]:
    """Those of the tasks that exist in this project.

    A bare task lacks its annotations and predictions, which take most of the server's time.
    """
    fields = ",".join(_BARE_FIELDS if bare else _FIELDS)
    tasks: list[Json] = []
    while ids:  # an empty selection would mean every task
        query = {"selectedItems": {"all": False, "included": list(ids)}}
        reply = _list(client, project, query, page_size=len(ids), fields="all", include=fields)
        page = reply["tasks"]
        tasks += map(_normalized, page)
        # The server may cap the size of a page.
        ids = [id for id in ids if id > page[-1]["id"]] if 0 < len(page) < reply["total"] else []
    return tasks


def read_task(client: Client, project: int, id: int) -> Json | None:
    return next(iter(read_tasks(client, project, [id])), None)


def patch_task(client: Client, state: ProjectState, task: Json, fields: Json) -> Json | None:
    """Change a freshly read task, and return it as it then stands.

    The server saves the whole row, which can undo the counters of a submit at the same moment.
    """
    client.call(
        "tasks.update", task["id"], **fields, if_delayed=partial(check_unchanged, client, state, task)
    )
    after = read_task(client, state.id, task["id"])
    if after is None or after["annotations"] == task["annotations"]:
        return after
    counted = [a for a in after["annotations"] if state.skips_count or not a["was_cancelled"]]
    right = {
        "is_labeled": len({annotation["completed_by"] for annotation in counted}) >= after["overlap"],
        "total_annotations": sum(not annotation["was_cancelled"] for annotation in after["annotations"]),
    }
    wrong = {name: value for name, value in right.items() if after[name] != value}
    return patch_task(client, state, after, wrong) if wrong else after


def check_unchanged(client: Client, state: ProjectState, task: Json) -> None:
    """Stop a write that was built on this read of a task, if somebody has changed the task since."""
    now = read_task(client, state.id, task["id"])
    if now is not None and any(now[name] != task[name] for name in ("data", "meta", "annotations")):
        raise UnavailableError(f"Task {task['id']} changed while we waited for Label Studio. Try again.")


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def _list(client: Client, project: int, query: Json, **more: Any) -> Any:
    # Resolved storage links must never be written back. `review` skips the Data Manager's computed
    # columns, and keeps the server from calling /predict for tasks without a prediction.
    text = json.dumps(query, separators=(",", ":"))
    return client.call("tasks.list", project=project, query=text, resolve_uri=False, review=True, **more)


def _after(id: int, *filters: Json) -> Json:
    return {"filters": {"conjunction": "and", "items": [*filters, _greater("id", "Number", id)]}}


def _greater(field: str, type: str, value: Any) -> Json:
    return {"filter": f"filter:tasks:{field}", "operator": "greater", "type": type, "value": value}


def _normalized(task: Json) -> Json:
    """Without what differs between two reads of an unchanged task."""
    predictions = ({name: p.get(name) for name in _PREDICTION_FIELDS} for p in task.get("predictions", ()))
    return {
        **task,
        "annotations": sorted(task.get("annotations", ()), key=lambda annotation: annotation["id"]),
        "predictions": sorted(predictions, key=lambda prediction: prediction["id"] or 0),
    }
