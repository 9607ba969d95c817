"""Keeping what we wrote visible in the Data Manager, which can lose sight of it."""

from ls_consensus import marks
from ls_consensus.labelstudio.client import RefusedError
from ls_consensus.labelstudio.own_items import our_columns, our_predictions
from ls_consensus.labelstudio.state import SHOWN_VERSION, change_settings
from ls_consensus.labelstudio.tabs import listed_columns, recount_columns
from ls_consensus.labelstudio.writeback.reconciler import Reconciler


def lacks_scores(reconciler: Reconciler) -> bool:
    """It shows the scores of the project's model version, which saving the project's settings blanks."""
    state = reconciler.state
    if not state.lacks_our_version or state.record.stage != "ready":
        return False
    cached = (entry for entry in reconciler.mirror.cached.values() if entry.predictions)
    return any(our_predictions(entry.task) for entry in cached)


def restore_scores(reconciler: Reconciler) -> None:
    if lacks_scores(reconciler):
        reconciler.check_settings()
    if lacks_scores(reconciler):
        try:
            change_settings(
                reconciler.puller.client, reconciler.state.id, **{SHOWN_VERSION: marks.MODEL_VERSION}
            )
        except RefusedError:  # our last prediction has just been deleted
            return
        reconciler.sender.written["settings restored"] += 1
        reconciler.check_settings()


def lacks_columns(reconciler: Reconciler) -> bool:
    """Bulk writes are undercounted, so deleting a few tasks can unlist a column that others still have."""
    unlisted = set(marks.COLUMNS) - listed_columns(reconciler.puller.client, reconciler.state.id)
    cached = reconciler.mirror.cached.values()
    return bool(unlisted) and any(unlisted & our_columns(entry.task).keys() for entry in cached)


def restore_columns(reconciler: Reconciler) -> None:
    if lacks_columns(reconciler):
        recount_columns(reconciler.puller.client, reconciler.state.id)
        reconciler.sender.written["column lists restored"] += 1
