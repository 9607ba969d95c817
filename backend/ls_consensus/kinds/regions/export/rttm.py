"""Segments as RTTM, the format of speaker diarization."""

from collections.abc import Iterator, Sequence

from ls_consensus.errors import InputError
from ls_consensus.kinds.delivery import Delivery, File, ignore
from ls_consensus.kinds.file_names import task_stems
from ls_consensus.kinds.regions.codec.decode import decode_regions
from ls_consensus.records import Control


def is_on_recording(control: Control, beside: Sequence[Control]) -> bool:
    return control.tag == "labels" and control.target_tag in ("audio", "audioplus")


def rttm_files(delivery: Delivery) -> Iterator[File]:
    [control] = delivery.controls
    stems = task_stems([gold.task for gold in delivery.tasks], control)
    lines: list[str] = []
    labels: set[str] = set()
    for stem, (task, items, _) in zip(stems, delivery.tasks, strict=True):
        regions = sorted(decode_regions(control, items, task, ignore), key=lambda region: region.numbers)
        if not regions:
            delivery.left_out[task.id] = "without a segment, for which RTTM has no line"
        for region in regions:
            start, end = (round(time, 3) for time in region.numbers)
            head = f"SPEAKER {_word(stem)} {max(region.layer[1], 0) + 1} {start:.3f} {end - start:.3f}"
            lines += (
                f"{head} <NA> <NA> {_word(label)} <NA> <NA>\n" for label in region.labels or [region.name]
            )
            labels.update(region.labels)
    for names in (stems, labels):
        if len(set(map(_word, names))) < len(names):
            raise InputError("two labels or files differ only in their spaces, which RTTM cannot write")
    yield "gold.rttm", "".join(lines)


def _word(name: str) -> str:
    return "_".join(name.replace('"', " ").split()) or "_"
