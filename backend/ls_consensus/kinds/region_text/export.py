"""Text in segments and boxes as text files and subtitles."""

import html
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ls_consensus.kinds.delivery import Delivery, Exporter, File, GoldTask, ignore
from ls_consensus.kinds.file_names import task_stems
from ls_consensus.kinds.plain import plain_value
from ls_consensus.kinds.regions.alignment.order import in_reading_order
from ls_consensus.kinds.regions.codec.decode import decode_regions
from ls_consensus.kinds.regions.export.rttm import is_on_recording
from ls_consensus.kinds.regions.region import SEGMENT, Region
from ls_consensus.kinds.registry import parents_of
from ls_consensus.records import Control


class Passage(NamedTuple):
    region: Region
    lines: list[str]  # none is blank, which would end a subtitle
    speaker: str


def text_files(delivery: Delivery) -> Iterator[File]:
    for stem, passages in _passages(delivery):
        texts = (f"{speaker}: " * bool(speaker) + "\n".join(lines) for _, lines, speaker in passages)
        yield f"{stem}.txt", "".join(f"{text}\n" for text in texts)


def srt_files(delivery: Delivery) -> Iterator[File]:
    for stem, passages in _passages(delivery):
        cues = (
            "\n".join([str(number), _times(region, ","), *lines, "", ""])
            for number, (region, lines, _) in enumerate(passages, 1)
        )
        yield f"{stem}.srt", "".join(cues)


def vtt_files(delivery: Delivery) -> Iterator[File]:
    escape = partial(html.escape, quote=False)
    for stem, passages in _passages(delivery):
        cues = (
            f"\n{_times(region, '.')}\n" + f"<v {escape(speaker)}>" * bool(speaker) + escape("\n".join(lines))
            for region, lines, speaker in passages
        )
        yield f"{stem}.vtt", "WEBVTT\n" + "".join(f"{cue}\n" for cue in cues)


def _passages(delivery: Delivery) -> Iterator[tuple[str, list[Passage]]]:
    """Segments' labels are taken for speakers, unless all the text has one label, such as "Speech"."""
    [control] = delivery.controls
    by_task = [_own_passages(control, delivery.beside, gold) for gold in delivery.tasks]
    several = len({passage.speaker for passages in by_task for passage in passages}) > 1
    stems = task_stems([gold.task for gold in delivery.tasks], control)
    for stem, passages in zip(stems, by_task, strict=True):
        yield stem, passages if several else [passage._replace(speaker="") for passage in passages]


def _own_passages(control: Control, beside: Sequence[Control], gold: GoldTask) -> list[Passage]:
    texts = {entry["id"]: entry["value"] for entry in plain_value(control, gold.items)}
    parents = parents_of(control, beside)
    regions = [region for each in parents for region in decode_regions(each, gold.items, gold.task, ignore)]
    if all(region.shape == SEGMENT for region in regions):
        regions.sort(key=lambda region: region.numbers)  # channels take turns
    else:
        regions = in_reading_order(regions)
    passages = []
    for region in regions:
        if lines := [line.strip() for line in texts.get(region.id, "").splitlines() if line.strip()]:
            speaker = " ".join(", ".join(region.labels).split()) if region.shape == SEGMENT else ""
            passages.append(Passage(region, lines, speaker))
    return passages


def _times(region: Region, point: str) -> str:
    def stamp(time: float) -> str:
        seconds, milliseconds = divmod(max(round(time * 1000), 0), 1000)
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{point}{milliseconds:03}"

    return " --> ".join(map(stamp, region.numbers))


def _is_timed(control: Control, beside: Sequence[Control]) -> bool:
    return all(is_on_recording(parent, beside) for parent in parents_of(control, beside))


_NEEDS = "text typed in the segments of a recording, as a whole transcript has no times"
FORMATS = {
    "text": Exporter("Text", "txt", "a transcript", text_files, folder=True),
    "srt": Exporter("SRT subtitles", "srt", _NEEDS, srt_files, _is_timed, folder=True),
    "vtt": Exporter("WebVTT subtitles", "vtt", _NEEDS, vtt_files, _is_timed, folder=True),
}
