"""The gold of done tasks as annotations, for teams that export from Label Studio."""

import hashlib
import json
import uuid
from http import HTTPStatus
from typing import NamedTuple

from ls_consensus import marks
from ls_consensus.labelstudio.client import Client, RefusedError
from ls_consensus.labelstudio.own_items import meta_with, our_mark
from ls_consensus.labelstudio.state import ProjectState
from ls_consensus.labelstudio.tasks import patch_task, read_task
from ls_consensus.labelstudio.writeback.desired_state import DesiredState
from ls_consensus.records import Json


class Acceptance(NamedTuple):
    annotation: int | None  # ours, if the task has one
    result: list[Json] | None  # None removes it

    def describe(self) -> str:
        if self.result is None:
            return f"remove accepted annotation {self.annotation}"
        return (
            "accept the gold" if self.annotation is None else f"update accepted annotation {self.annotation}"
        )


def compare_acceptance(task: Json, want: DesiredState | None) -> Acceptance | None:
    """What to do about the task's accepted annotation. Without a want, it is removed."""
    prediction = want.prediction if want and want.decision == "done" and want.by_votes else None
    result = None if prediction is None else _signed(prediction["result"])
    ours = accepted_annotation(task)
    if ours is None:
        return None if result is None else Acceptance(None, result)
    if _edited(ours) or ours["result"] == result:
        return None
    return Acceptance(ours["id"], result)


def accepted_annotation(task: Json) -> Json | None:
    noted = our_mark(task).get(marks.ACCEPTED)
    for annotation in task["annotations"]:
        signed = annotation.get("parent_annotation") is None and _signatures(annotation)
        if signed or annotation["id"] == noted:
            return dict(annotation)
    return None


def send_acceptance(client: Client, state: ProjectState, task: Json, acceptance: Acceptance) -> None:
    """Carry it out on a freshly read task. An empty result has no item to mark, so the task gets a note."""
    id, result = acceptance
    if id is None:
        id = _create(client, state, task, result or [])
    if result == []:
        _note(client, state, task["id"], id)
    if result is None:
        client.delete(f"api/annotations/{id}/")
    elif acceptance.annotation is not None:
        client.request("PATCH", f"api/annotations/{id}/", {"result": result})
    if result != [] and marks.ACCEPTED in our_mark(task):
        _note(client, state, task["id"], None)


def _create(client: Client, state: ProjectState, task: Json, result: list[Json]) -> int:
    body = {
        "result": result,
        # Marking ours would clear every other mark on the task.
        "ground_truth": not any(annotation["ground_truth"] for annotation in task["annotations"]),
        # The server refuses a second annotation with this id, whoever sends it.
        "unique_id": str(uuid.uuid5(uuid.NAMESPACE_URL, f"{marks.MODEL_VERSION}/{task['id']}")),
    }
    try:
        return int(client.request("POST", f"api/tasks/{task['id']}/annotations/", body)["id"])
    except RefusedError as error:
        if error.status != HTTPStatus.CONFLICT:
            raise
        # An earlier run made an empty one, and did not get to note it.
        me = client.get("api/current-user/whoami")["id"]
        for annotation in reversed(task["annotations"]):
            if annotation["completed_by"] == me and not (
                result or annotation["result"] or annotation["was_cancelled"]
            ):
                return int(annotation["id"])
        raise


def _note(client: Client, state: ProjectState, task_id: int, annotation: int | None) -> None:
    if task := read_task(client, state.id, task_id):
        patch_task(client, state, task, {"meta": meta_with(task, **{marks.ACCEPTED: annotation})})


def _signed(items: list[Json]) -> list[Json]:
    mark = {**marks.item_mark("accepted")[marks.META_KEY], "digest": _digest(items)}
    return [{**item, "meta": {**item["meta"], marks.META_KEY: mark}} for item in items]


def _edited(annotation: Json) -> bool:
    """A person's correction of our annotation is their work, and stays as it is."""
    result = annotation["result"]
    return bool(result) and _signatures(annotation) != [_digest(result)] * len(result)


def _signatures(annotation: Json) -> list[object]:
    result = annotation["result"] if isinstance(annotation["result"], list) else []
    metas = (item.get("meta") for item in result if isinstance(item, dict))
    found = (meta.get(marks.META_KEY) for meta in metas if isinstance(meta, dict))
    return [mark.get("digest") for mark in found if isinstance(mark, dict) and mark.get("role") == "accepted"]


def _digest(items: list[Json]) -> str:
    values = [item.get("value") if isinstance(item, dict) else item for item in items]
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]
