"""Making one annotation its task's gold."""

from ls_consensus import marks
from ls_consensus.analysis.approvals import approval_of
from ls_consensus.analysis.votes import vote_rules
from ls_consensus.errors import InputError, ServerError
from ls_consensus.labelstudio.client import Client
from ls_consensus.labelstudio.mirror import ProjectInfo
from ls_consensus.labelstudio.own_items import meta_with, our_mark
from ls_consensus.labelstudio.pull import Puller
from ls_consensus.labelstudio.state import ProjectState
from ls_consensus.labelstudio.sync_options import parse_sync_options, project_values
from ls_consensus.labelstudio.tasks import patch_task, read_task
from ls_consensus.labelstudio.writeback.accept import accepted_annotation
from ls_consensus.records import Json

_ATTEMPTS = 3
_TICK_SECONDS = 0.001


def resolve(client: Client, state: ProjectState, task_id: int, annotation_id: int) -> Json:
    """Mark it as ground truth, and keep on the task what was approved. Returns that approval."""
    puller = _with_task(client, state, task_id)
    task: Json | None = puller.mirror.cached[task_id].task
    entries = _approve(puller, state, task_id, annotation_id)
    # An annotator's edit at the same moment can overwrite the note.
    for _ in range(_ATTEMPTS):
        if task is not None:
            patch_task(client, state, task, {"meta": meta_with(task, **entries)})
        _mark(client, annotation_id, ground_truth=True)
        task = read_task(client, state.id, task_id)
        if task is not None and all(our_mark(task).get(key) == entry for key, entry in entries.items()):
            return dict(entries[marks.APPROVED])
    raise ServerError(f"Task {task_id} did not keep the decision. Someone may be editing it: try again.")


def unresolve(client: Client, state: ProjectState, task_id: int) -> None:
    """Undo `resolve`, so that the votes decide the task again."""
    task = _with_task(client, state, task_id).mirror.cached[task_id].task
    picked = our_mark(task).get(marks.RESOLVED)
    if picked is None:
        raise InputError(f"Task {task_id} was not resolved, so there is nothing to undo.")
    if any(annotation["id"] == picked for annotation in task["annotations"]):
        _mark(client, picked, ground_truth=False)
    entries = {marks.RESOLVED: None, marks.APPROVED: None, marks.PICKED: _picked(task) or None}
    if fresh := read_task(client, state.id, task_id):
        patch_task(client, state, fresh, {"meta": meta_with(fresh, **entries)})


def missing_approval(task: Json, info: ProjectInfo) -> Json | None:
    """For a pick that was noted by its id alone, the approval that keeps it as it now stands."""
    mark = our_mark(task)
    picked, kept = mark.get(marks.RESOLVED), mark.get(marks.APPROVED)
    if picked is None or (isinstance(kept, dict) and kept.get("annotation") == picked):
        return None
    pick = next((a for a in info.project([task]).tasks[0].annotations if a.id == picked), None)
    return pick and approval_of(pick, pick.updated_at or 0)


def _with_task(client: Client, state: ProjectState, task_id: int) -> Puller:
    state.refuse_if_leaving()
    puller = Puller(client, state.id)
    puller.read([task_id])
    if task_id in puller.unreadable:
        raise ServerError(puller.unreadable[task_id])
    if task_id not in puller.mirror.cached:
        raise InputError(f"Project {state.id} has no task {task_id}.")
    return puller


def _mark(client: Client, annotation: int, ground_truth: bool) -> None:
    client.call("annotations.update", annotation, ground_truth=ground_truth)


def _picked(task: Json, new: int | None = None) -> Json:
    """Earlier picks' digests, with the standing and the new pick's, unless somebody else edited those."""
    mark = our_mark(task)
    picked = dict(mark[marks.PICKED]) if isinstance(mark.get(marks.PICKED), dict) else {}
    for annotation in task["annotations"]:
        id, is_own = annotation["id"], annotation.get("updated_by") in (None, annotation["completed_by"])
        if (id == new and is_own) or (id == mark.get(marks.RESOLVED) and (is_own or str(id) not in picked)):
            picked[str(id)] = marks.digest(annotation["result"] or [])
    return picked


def _approve(puller: Puller, state: ProjectState, task_id: int, annotation_id: int) -> Json:
    """The entries for our mark. Refuses an annotation that would not become the gold."""
    task = puller.mirror.cached[task_id].task
    chosen = next((a for a in task["annotations"] if a["id"] == annotation_id), None)
    if chosen is None:
        ids = ", ".join(str(annotation["id"]) for annotation in task["annotations"]) or "none"
        raise InputError(f"Task {task_id} has no annotation {annotation_id}. It has: {ids}.")
    if chosen["was_cancelled"]:
        raise InputError(f"Annotation {annotation_id} is a skip, so it holds no answer.")
    accepted = chosen == accepted_annotation(task)
    if accepted and not marks.was_edited(chosen["result"]):
        raise InputError(f"Annotation {annotation_id} was written by `sync --accept`. Pick a person's.")
    project = puller.info(state).project([task])
    annotations = project.tasks[0].annotations
    pick = next((annotation for annotation in annotations if annotation.id == annotation_id), None)
    if pick is None:
        raise InputError(f"Annotation {annotation_id} cannot be read, so it cannot be the gold.")
    rules = vote_rules(project, parse_sync_options(project_values(state)).options, [])
    if (pick.updated_by if accepted else pick.annotator) in rules.excluded:
        raise InputError(f"Annotation {annotation_id} is by an annotator whom this project excludes.")
    # Later than every review so far, by the server's own stamps.
    at = max(annotation.updated_at or 0 for annotation in annotations) + _TICK_SECONDS
    picked = _picked(task, annotation_id)
    return {marks.RESOLVED: annotation_id, marks.APPROVED: approval_of(pick, at), marks.PICKED: picked}
