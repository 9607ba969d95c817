"""The gold of done tasks as annotations, for teams that export from Label Studio."""

import uuid
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import NamedTuple

from ls_consensus import marks
from ls_consensus.labelstudio.client import Client, RefusedError
from ls_consensus.labelstudio.own_items import meta_with, our_mark
from ls_consensus.labelstudio.state import ProjectState
from ls_consensus.labelstudio.tasks import check_unchanged, patch_task, read_task
from ls_consensus.labelstudio.writeback.desired_state import DesiredState
from ls_consensus.records import Json


class Acceptance(NamedTuple):
    """A write to a task's accepted annotation."""

    annotation: int | None  # ours, if the task has one
    result: list[Json] | None  # None removes it

    def describe(self) -> str:
        if self.result is None:
            return f"remove accepted annotation {self.annotation}"
        return (
            "accept the gold" if self.annotation is None else f"update accepted annotation {self.annotation}"
        )


def compare_acceptance(task: Json, desired: DesiredState | None) -> Acceptance | None:
    """What to do about the task's accepted annotation. Without a desired state, it is removed."""
    prediction = desired.prediction if desired and desired.decision == "done" and desired.by_votes else None
    result = None if prediction is None else marks.signed(prediction["result"])
    ours = accepted_annotation(task)
    if ours is None:
        return None if result is None else Acceptance(None, result)
    # A person's correction of our annotation is their work, and stays as it is.
    if marks.was_edited(ours["result"]) or ours["result"] == result:
        return None
    return Acceptance(ours["id"], result)


def accepted_annotation(task: Json) -> Json | None:
    noted = our_mark(task).get(marks.ACCEPTED)
    for annotation in task["annotations"]:
        signed = annotation.get("parent_annotation") is None and marks.signatures(annotation["result"])
        if signed or annotation["id"] == noted:
            return dict(annotation)
    return None


def send_acceptance(client: Client, state: ProjectState, task: Json, acceptance: Acceptance) -> None:
    """Carry it out on a freshly read task. An empty result has no item to mark, so the task gets a note."""
    id, result = acceptance
    check = partial(check_unchanged, client, state, task)
    if id is None:
        id, is_marked = _create(client, task, result or [], check)
        if not is_marked:
            _note(client, state, task["id"], id)
        return
    if result == []:
        _note(client, state, task["id"], id)
    if result is None:
        client.delete("annotations.delete", id, if_delayed=check)
    else:
        client.call("annotations.update", id, result=result, if_delayed=check)
    if result != [] and marks.ACCEPTED in our_mark(task):
        _note(client, state, task["id"], None)


def _create(client: Client, task: Json, result: list[Json], check: Callable[[], None]) -> tuple[int, bool]:
    """The accepted annotation's id, and whether its items tell that it is one."""
    body: Json = {
        "result": result,
        # Marking ours would clear every other mark on the task.
        "ground_truth": not any(annotation["ground_truth"] for annotation in task["annotations"]),
        # The server refuses a second annotation with this id, whoever sends it.
        "unique_id": str(uuid.uuid5(uuid.NAMESPACE_URL, f"{marks.MODEL_VERSION}/{task['id']}")),
    }
    try:
        return int(client.call("annotations.create", task["id"], **body, if_delayed=check)["id"]), bool(
            result
        )
    except RefusedError as error:
        if error.status != HTTPStatus.CONFLICT:
            raise
        # It is there without our marks: it is empty and was never noted, or a person has typed it anew.
        me = client.call("users.whoami")["id"]
        for annotation in reversed(task["annotations"]):
            if annotation["completed_by"] == me and not annotation["was_cancelled"]:
                return int(annotation["id"]), False
        raise


def _note(client: Client, state: ProjectState, task_id: int, annotation: int | None) -> None:
    if task := read_task(client, state.id, task_id):
        patch_task(client, state, task, {"meta": meta_with(task, **{marks.ACCEPTED: annotation})})
