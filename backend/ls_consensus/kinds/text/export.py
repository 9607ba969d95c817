"""Transcripts as text files."""

from collections.abc import Iterator

from ls_consensus.kinds.delivery import Delivery, Exporter, File
from ls_consensus.kinds.file_names import task_stems
from ls_consensus.kinds.plain import plain_value


def text_files(delivery: Delivery) -> Iterator[File]:
    [control] = delivery.controls
    stems = task_stems([gold.task for gold in delivery.tasks], control)
    for stem, gold in zip(stems, delivery.tasks, strict=True):
        value = plain_value(control, gold.items)
        text = value if isinstance(value, str) else "\n".join(entry["value"] for entry in value)
        yield f"{stem}.txt", text and f"{text}\n"


FORMATS = {
    "text": Exporter(
        "Text", "txt", "a transcript", text_files, lambda control, _: not control.per_region, folder=True
    )
}
