"""An audit's sample on the server: a mark on each task, and a tab in which the expert answers them."""

from collections.abc import Sequence
from dataclasses import replace

from ls_consensus import marks
from ls_consensus.analysis.audit.sample import Sample, draw_sample
from ls_consensus.errors import InputError, ServerError
from ls_consensus.labelstudio.client import Client
from ls_consensus.labelstudio.own_items import audit_order, meta_with, our_mark
from ls_consensus.labelstudio.state import migrated, read_state
from ls_consensus.labelstudio.stored_settings import save_settings
from ls_consensus.labelstudio.tabs import add_audit_tab, remove_audit_tab
from ls_consensus.labelstudio.tasks import patch_task
from ls_consensus.labelstudio.writeback.reconciler import Reconciler
from ls_consensus.labelstudio.writeback.requeue import overlap_status
from ls_consensus.labelstudio.writeback.sync import Progress, converge
from ls_consensus.records import Json

_ATTEMPTS = 3  # an annotator's edit at the same moment can overwrite a mark


def start_audit(
    client: Client, project: int, size: int, seed: int | None, progress: Progress
) -> tuple[Sample, int]:
    """Draw a sample and open it to the project's reviewers. Gives the sample and its tab's id."""
    reconciler = Reconciler(client, migrated(client, read_state(client, project)))
    options = reconciler.sync_options.options
    if not options.reviewers:
        raise InputError(
            "Name the expert first, so that their answers are not taken for votes: "
            f"`ls-consensus connect --project {project} --reviewers ADDRESS`. "
            "Or write the sample to a file with --out."
        )
    converge(reconciler, progress)
    fit, cached = reconciler.planner.fit, reconciler.mirror.cached
    if fit is None or reconciler.puller.unreadable:
        raise ServerError("Not every task could be read, so a sample would not be random. `sync` says why.")
    result = fit.model.analyze(fit.info.project(cached[id].task for id in sorted(cached)))
    sample = draw_sample(result, size, options.seed if seed is None else seed, client.clock or 0)
    # A task of an earlier draw keeps its mark, and with it any answer that it has.
    new = [int(id) for id in sample.ids if marks.AUDIT not in our_mark(cached[int(id)].task)]
    earlier = max((audit_order(entry.task) or 0 for entry in cached.values()), default=0)
    _set_marks(
        reconciler, new, [{**sample.mark, "order": earlier + n} for n in range(1, len(new) + 1)], progress
    )
    converge(reconciler, progress)
    state = read_state(client, project, reconciler.state)
    tab = add_audit_tab(client, state)
    if tab not in state.record.tabs:
        save_settings(client, project, replace(state.record, tabs=[*state.record.tabs, tab]))
    return sample, tab


def cancel_audit(client: Client, project: int, progress: Progress) -> int:
    """Forget the sample. The expert's annotations stay, as a reviewer's. Gives the number of its tasks."""
    reconciler = Reconciler(client, migrated(client, read_state(client, project)))
    converge(reconciler, progress)
    remove_audit_tab(client, reconciler.state)
    ids = [id for id, entry in reconciler.mirror.cached.items() if marks.AUDIT in our_mark(entry.task)]
    _set_marks(reconciler, ids, [None] * len(ids), progress)
    converge(reconciler, progress)
    return len(ids)


def _set_marks(
    reconciler: Reconciler, ids: Sequence[int], entries: Sequence[Json | None], progress: Progress
) -> None:
    puller, state = reconciler.puller, reconciler.state
    for done, (id, entry) in enumerate(zip(ids, entries, strict=True)):
        progress("Marking the sample", done, len(ids))
        puller.read([id])
        for _ in range(_ATTEMPTS):
            cached = puller.mirror.cached.get(id)
            if cached is None or our_mark(cached.task).get(marks.AUDIT) == entry:
                break
            fields = {"meta": meta_with(cached.task, **{marks.AUDIT: entry})}
            if entry is None:
                fields["is_labeled"] = (
                    overlap_status(cached.task_overlap, state).people >= cached.task["overlap"]
                )
            puller.keep(id, patch_task(puller.client, state, cached.task, fields))
        else:
            raise ServerError(f"Task {id} did not keep its mark. Run the same command again.")
    reconciler.planner.fit = None
