"""Removing what we wrote and restoring the settings. It needs no store, and can be run again to resume."""

import shlex
from collections.abc import Callable, Iterator
from dataclasses import replace
from http import HTTPStatus
from itertools import chain

from ls_consensus import marks
from ls_consensus.errors import InputError, ServerError
from ls_consensus.labelstudio.backends import detach_backend
from ls_consensus.labelstudio.client import Client, RefusedError
from ls_consensus.labelstudio.label_registry import delete_labels, our_labels
from ls_consensus.labelstudio.mirror import CachedTask
from ls_consensus.labelstudio.own_items import audit_order, meta_with, our_columns, our_predictions, own_data
from ls_consensus.labelstudio.pull import Puller
from ls_consensus.labelstudio.state import (
    OVERLAP,
    PREFILL,
    SHOWN_VERSION,
    ProjectState,
    change_settings,
    migrated,
    read_state,
)
from ls_consensus.labelstudio.stored_settings import delete_settings, save_settings
from ls_consensus.labelstudio.sync_options import as_text, parse_sync_options, stored_values
from ls_consensus.labelstudio.tabs import listed_columns, recount_columns, remove_tabs
from ls_consensus.labelstudio.tasks import patch_task
from ls_consensus.labelstudio.writeback import requeue
from ls_consensus.labelstudio.writeback.accept import accepted_annotation, compare_acceptance, send_acceptance
from ls_consensus.labelstudio.writeback.sync import Progress
from ls_consensus.records import Json
from ls_consensus.report.formatting import count

# A writer that was in mid-request when we began may leave something behind the first round.
_ROUNDS = 4


def disconnect(
    client: Client,
    project: int,
    say: Callable[[str], None],
    *,
    keep_columns: bool = False,
    remove_accepted: bool = False,
    progress: Progress = lambda *_: None,
) -> bool:
    """False if there was nothing to undo."""
    state = read_state(client, project)
    connected = state.record.location is not None or state.our_backend is not None
    for line in _forgotten_options(state):
        say(line)
    state = migrated(client, state)
    # Other writers stop when they see this.
    leaving = replace(state.record, stage="disconnecting")
    state = replace(state, record=save_settings(client, project, leaving))
    for backend in state.backends:
        if backend.looks_ours:
            detach_backend(client, project, backend)
            say(f"Removed the backend at {backend.url}, and its webhook.")
    if tabs := remove_tabs(client, state):
        say(f"Removed {count(tabs, 'tab')}.")
    if _restore_overlap(client, state):
        say(f"Set the project's overlap back to {state.record.original[OVERLAP]}.")
    cleanup = _Cleanup(client, read_state(client, project, state), progress)
    # Until our predictions are gone, pre-fill might show them.
    if withdrawn := cleanup.run("Removing predictions", _has_prediction, cleanup.withdraw):
        say(f"Removed our predictions from {count(withdrawn, 'task')}.")
    if restore_prefill(client, read_state(client, project, state)):
        say("Turned pre-fill back on.")
    removed = kept = 0
    if remove_accepted:
        removed = cleanup.run("Removing accepted annotations", _has_accepted, cleanup.unaccept)
        say(f"Removed {count(removed, 'accepted annotation')}.")
    elif kept := sum(
        accepted_annotation(entry.task) is not None for entry in cleanup.puller.mirror.cached.values()
    ):
        say(f"Kept {count(kept, 'annotation')} written by `sync --accept`. --remove-accepted removes them.")
    cleanup.keep_columns = keep_columns
    what = "overlap" if keep_columns else "columns and overlap"
    if restored := cleanup.run("Restoring tasks", cleanup.fields, cleanup.restore):
        say(f"Restored the {what} of {count(restored, 'task')}.")
    cleanup.run("Removing predictions", _has_prediction, cleanup.withdraw)
    if not keep_columns and listed_columns(client, project):
        recount_columns(client, project)
    delete_labels(client, our_labels(client, project))  # an open editor may have saved a copy meanwhile
    delete_settings(client, project)
    return connected or any((tabs, withdrawn, removed, kept, restored))


def _forgotten_options(state: ProjectState) -> Iterator[str]:
    """What is lost with the project's options, to be said before anything is changed."""
    try:
        values = {**state.record.defaults, **stored_values(state)}
        reviewers = parse_sync_options(values).options.reviewers
    except InputError:  # options that cannot be used are no loss
        return
    if reviewers:
        yield (
            f"Warning: this forgets the reviewers {', '.join(reviewers)}. Their annotations stay, but will "
            "count as votes, or as nothing where they began as a copy. For those to be the gold, give "
            f"--reviewers {shlex.quote(','.join(reviewers))} to any later `analyze`, `sync` or `connect`."
        )
    if values:
        yield f"Forgetting the options {as_text(values)}."


def restore_prefill(client: Client, state: ProjectState) -> bool:
    """Restore what we changed, unless the admin has chosen something else since. True if it is on again."""
    original = state.record.original
    turn_on = bool(original.get(PREFILL)) and not state.prefill
    settings: Json = {PREFILL: True} if turn_on else {}
    version = original.get(SHOWN_VERSION) or ""
    if state.shown_version == marks.MODEL_VERSION or (turn_on and not state.shown_version):
        settings[SHOWN_VERSION] = version
    if settings:
        try:
            change_settings(client, state.id, **settings)
        except RefusedError as error:
            if error.status != HTTPStatus.BAD_REQUEST or not version:
                raise
            # It named a backend or predictions that are gone now.
            change_settings(client, state.id, **{**settings, SHOWN_VERSION: ""})
    return turn_on


def _restore_overlap(client: Client, state: ProjectState) -> bool:
    record = state.record
    if OVERLAP not in record.original or state.settings[OVERLAP] != record.changed[OVERLAP]:
        return False
    change_settings(client, state.id, **{OVERLAP: record.original[OVERLAP]})
    return True


def _has_prediction(entry: CachedTask) -> bool:
    return bool(entry.predictions and our_predictions(entry.task))


def _has_accepted(entry: CachedTask) -> bool:
    return compare_acceptance(entry.task, None) is not None


class _Cleanup:
    """Goes through the tasks that need something, one by one, until none does."""

    def __init__(self, client: Client, state: ProjectState, progress: Progress) -> None:
        self.client, self.state, self.progress = client, state, progress
        self.puller = Puller(client, state.id)
        self.keep_columns = False

    def run(self, name: str, needs: Callable[[CachedTask], object], mend: Callable[[int], None]) -> int:
        mended: set[int] = set()
        errors: dict[int, str] = {}
        for _ in range(_ROUNDS):
            self._pull()
            ids = [id for id, entry in self.puller.mirror.cached.items() if needs(entry)]
            if not ids and not self.puller.unreadable:
                return len(mended)
            for done, id in enumerate(ids):
                self.progress(name, done, len(ids))
                try:
                    mend(id)
                    mended.add(id)
                except RefusedError as error:
                    errors[id] = str(error)
        errors |= self.puller.unreadable
        reason = "".join(f" Task {id}: {reason}" for id, reason in list(errors.items())[:1])
        raise ServerError(f"{name} did not finish.{reason} Run `disconnect` again to resume.")

    def withdraw(self, id: int) -> None:
        self.puller.stale.add(id)
        for prediction in our_predictions(self.puller.mirror.cached[id].task):
            self.client.delete("predictions.delete", prediction["id"])

    def unaccept(self, id: int) -> None:
        if (entry := self._fresh(id)) and (acceptance := compare_acceptance(entry.task, None)):
            self.puller.stale.add(id)
            send_acceptance(self.client, self.state, entry.task, acceptance)

    def restore(self, id: int) -> None:
        if (entry := self._fresh(id)) and (fields := self.fields(entry)):
            self.puller.stale.add(id)
            self.puller.keep(id, patch_task(self.client, self.state, entry.task, fields))

    def fields(self, entry: CachedTask) -> Json:
        task, record = entry.task, self.state.record
        fields: Json = {}
        if not self.keep_columns and our_columns(task):
            fields["data"] = own_data(task)
        now = requeue.overlap_status(entry.task_overlap, self.state)
        overlap = now.original
        if record.original.get(OVERLAP) == self.state.settings[OVERLAP]:
            overlap = record.odd_overlaps.get(str(task["id"]), int(record.original[OVERLAP]))
        held_open = audit_order(task) is not None and task["is_labeled"] != (now.people >= overlap)
        if entry.task_overlap.mark or overlap != task["overlap"] or held_open:
            meta = meta_with(task, overlap=None)
            fields |= {"overlap": overlap, "is_labeled": now.people >= overlap, "meta": meta}
        # Deleting a prediction can leave the task's count of them as it was.
        if fields and task["total_predictions"] != len(task["predictions"]):
            fields["total_predictions"] = len(task["predictions"])
        return fields

    def _fresh(self, id: int) -> CachedTask | None:
        self.puller.read([id])
        return None if id in self.puller.unreadable else self.puller.mirror.cached.get(id)

    def _pull(self) -> None:
        self.puller.stale.update(self.puller.unreadable)
        for _ in chain(self.puller.scan_all(), self.puller.read_stale()):
            self.progress("Reading tasks", *self.puller.progress)
