"""Writing the outbox's changes into their tasks on the server."""

from collections.abc import Iterator
from contextlib import suppress

from ls_consensus import marks
from ls_consensus.labelstudio.choices import choices_of, with_changes
from ls_consensus.labelstudio.client import RefusedError
from ls_consensus.labelstudio.own_items import meta_with
from ls_consensus.labelstudio.tasks import patch_task
from ls_consensus.labelstudio.writeback.reconciler import Reconciler
from ls_consensus.records import Json
from ls_consensus.service.database import StoreError
from ls_consensus.service.outbox import Outbox


def write_choices(outbox: Outbox, reconciler: Reconciler) -> Iterator[int]:
    """Yields each task that was written. A change that did not stick is written again at the next call."""
    project, puller = reconciler.state.id, reconciler.puller
    with suppress(StoreError):  # the reviewer's page still counts them as unsaved
        for id, changes in outbox.changes(project).items():
            try:
                if not _holds(reconciler, id, changes):
                    puller.read([id])
                    if id in puller.unreadable:
                        continue
                    if id not in puller.mirror.cached:
                        outbox.finish(project, id, changes, f"Task {id} has been deleted.")
                        continue
                    task = puller.mirror.cached[id].task
                    meta = meta_with(task, **{marks.CHOICES: with_changes(choices_of(task), changes) or None})
                    puller.keep(id, patch_task(puller.client, reconciler.state, task, {"meta": meta}))
                    yield id
            except RefusedError as error:
                if not error.is_fault:
                    outbox.finish(project, id, changes, f"Task {id}: {error}")
            if _holds(reconciler, id, changes):
                outbox.finish(project, id, changes)


def _holds(reconciler: Reconciler, id: int, changes: list[Json]) -> bool:
    entry = reconciler.mirror.cached.get(id)
    if entry is None or id in reconciler.puller.unverified:
        return False
    choices = choices_of(entry.task)
    return with_changes(choices, ()) == with_changes(choices, changes)
