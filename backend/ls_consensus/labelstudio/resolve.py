"""Making one annotation its task's gold."""

from ls_consensus import marks
from ls_consensus.analysis.votes import vote_rules
from ls_consensus.errors import InputError, ServerError
from ls_consensus.labelstudio.client import Client
from ls_consensus.labelstudio.own_items import meta_with, our_mark
from ls_consensus.labelstudio.pull import Puller
from ls_consensus.labelstudio.state import ProjectState
from ls_consensus.labelstudio.sync_options import parse_policy, project_values
from ls_consensus.labelstudio.tasks import patch_task, read_task
from ls_consensus.labelstudio.writeback.accept import accepted_annotation
from ls_consensus.records import Json

_ATTEMPTS = 3


def resolve(client: Client, state: ProjectState, task_id: int, annotation_id: int) -> None:
    """Mark it as ground truth, and note on the task that a reviewer did, since imports mark everything."""
    state.refuse_if_leaving()
    puller = Puller(client, state.id)
    puller.read([task_id])
    if task_id in puller.unreadable:
        raise ServerError(puller.unreadable[task_id])
    if task_id not in puller.mirror.copies:
        raise InputError(f"Project {state.id} has no task {task_id}.")
    task: Json | None = puller.mirror.copies[task_id].task
    _check(puller, state, task_id, annotation_id)
    # An annotator's edit at the same moment can overwrite the note.
    for _ in range(_ATTEMPTS):
        if task is not None and our_mark(task).get(marks.RESOLVED) != annotation_id:
            patch_task(client, state, task, {"meta": meta_with(task, **{marks.RESOLVED: annotation_id})})
        client.request("PATCH", f"api/annotations/{annotation_id}/", {"ground_truth": True})
        task = read_task(client, state.id, task_id)
        if task is not None and our_mark(task).get(marks.RESOLVED) == annotation_id:
            return
    raise ServerError(f"Task {task_id} did not keep the decision. Someone may be editing it: try again.")


def _check(puller: Puller, state: ProjectState, task_id: int, annotation_id: int) -> None:
    """Refuse an annotation that would not become the gold."""
    task = puller.mirror.copies[task_id].task
    chosen = next((a for a in task["annotations"] if a["id"] == annotation_id), None)
    if chosen is None:
        ids = ", ".join(str(annotation["id"]) for annotation in task["annotations"]) or "none"
        raise InputError(f"Task {task_id} has no annotation {annotation_id}. It has: {ids}.")
    if chosen["was_cancelled"]:
        raise InputError(f"Annotation {annotation_id} is a skip, so it holds no answer.")
    if chosen == accepted_annotation(task):
        raise InputError(f"Annotation {annotation_id} was written by `sync --accept`. Pick a person's.")
    project = puller.heading(state).project([task])
    if all(annotation.id != annotation_id for annotation in project.tasks[0].annotations):
        raise InputError(f"Annotation {annotation_id} cannot be read, so it cannot be the gold.")
    rules = vote_rules(project, parse_policy(project_values(state)).options, [])
    if str(chosen["completed_by"]) in rules.excluded:
        raise InputError(f"Annotation {annotation_id} is by an annotator whom this project excludes.")
