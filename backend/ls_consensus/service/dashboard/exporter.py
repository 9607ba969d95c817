"""Exports a project from the store. Reads its orders as JSON, and writes a line of JSON and then the file."""

import json
import sys
from pathlib import Path

from ls_consensus import marks
from ls_consensus.analysis.isolation import fit_around_faults
from ls_consensus.errors import ConsensusError, InputError
from ls_consensus.labelstudio.choices import choices_of, with_changes
from ls_consensus.labelstudio.own_items import meta_with
from ls_consensus.options import Options
from ls_consensus.records import Json
from ls_consensus.report.export.formats import export_gold
from ls_consensus.report.export.saving import as_download
from ls_consensus.service.outbox import Outbox
from ls_consensus.service.store import Store


def _export(folder: str, project: int, options: Json, export: Json) -> tuple[Json, bytes]:
    store, unsaved = Store(Path(folder)), Outbox(Path(folder)).changes(project)

    def with_unsaved(task: Json) -> Json:
        """A reviewer may download a moment after their last decision."""
        if task["id"] in unsaved:
            task["meta"] = meta_with(
                task, **{marks.CHOICES: with_changes(choices_of(task), unsaved[task["id"]])}
            )
        return task

    info = store.info(project)
    if info is None:
        raise InputError("The store is being rebuilt. Try again in a moment.")
    _, result = fit_around_faults(
        info.project(map(with_unsaved, store.tasks(project))), Options().updated(options)
    )
    made = export_gold(result, **export)
    failed = [f"Task {p.task}: {p.message}" for p in result.problems if p.code == "analysis_failed"]
    if not made.tasks:
        raise InputError(f"There is nothing to download: {made.summary}")
    name, content = as_download(made)
    return {"name": name, "summary": " ".join([made.summary, *failed, *made.notes])}, content


if __name__ == "__main__":
    try:
        head, content = _export(**json.load(sys.stdin))
    except ConsensusError as error:
        head, content = {"error": str(error)}, b""
    sys.stdout.buffer.write(json.dumps(head).encode() + b"\n" + content)
