"""The gold's tracks as MOTChallenge sequences."""

from collections.abc import Iterator

import numpy as np

from ls_consensus.kinds.delivery import Delivery, Exporter, File, ignore
from ls_consensus.kinds.file_names import task_stems
from ls_consensus.kinds.tracks.codec import decode_tracks, seconds_a_frame
from ls_consensus.kinds.tracks.track import Track, bounds
from ls_consensus.records import Task

_NO_SIZE = (
    "Without `width` and `height` in the task's data, a video's boxes are in percent, as on 100 by 100 pixels"
)


def mot_files(delivery: Delivery) -> Iterator[File]:
    """A folder for each video. A line is frame, track, left, top, width, height, 1, class and 1."""
    [control] = delivery.controls
    golds = [decode_tracks(control, gold.items, ignore) for gold in delivery.tasks]
    listed = [label for part in control.companions for label in part.labels]
    classes = list(dict.fromkeys([*listed, *sorted({track.name for gold in golds for track in gold})]))
    yield "labels.txt", "".join(" ".join(name.split()) + "\n" for name in classes)
    stems = task_stems([gold.task for gold in delivery.tasks], control)
    for stem, (task, _, _), tracks in zip(stems, delivery.tasks, golds, strict=True):
        delivery.notes[_NO_SIZE] += _size(task) is None
        delivery.notes["Turned boxes are written as their bounds"] += any(
            k.rotation for t in tracks for k in t.keys
        )
        size = _size(task) or (100, 100)
        rows = sorted(
            row for n, t in enumerate(tracks, 1) for row in _rows(t, n, classes.index(t.name) + 1, size)
        )
        yield (
            f"{stem}/gt/gt.txt",
            "".join("{},{},{:.2f},{:.2f},{:.2f},{:.2f},1,{},1\n".format(*row) for row in rows),
        )
        counts = (track.value.get("framesCount") for track in tracks)
        length = max([0, *(n for n in counts if isinstance(n, int)), *(track.last for track in tracks)])
        info = {"name": stem, "seqLength": length, "imWidth": size[0], "imHeight": size[1]}
        if seconds := next(filter(None, map(seconds_a_frame, tracks)), None):
            info["frameRate"] = round(1 / seconds)
        yield (
            f"{stem}/seqinfo.ini",
            "[Sequence]\n" + "".join(f"{key}={value}\n" for key, value in info.items()),
        )


def _size(task: Task) -> tuple[int, int] | None:
    sides = [str(task.data.get(key)) for key in ("width", "height")]
    return (
        (int(sides[0]), int(sides[1])) if all(side.isdecimal() and len(side) < 7 for side in sides) else None
    )


def _rows(track: Track, number: int, label: int, size: tuple[int, int]) -> Iterator[tuple[float, ...]]:
    """MOT counts pixels from 1."""
    sides = bounds(track.boxes(track.first, track.last + 1)).T * np.tile(size, 2) / 100
    for frame, (left, top, right, bottom) in enumerate(sides.tolist(), track.first):
        if right > left:
            yield frame, number, left + 1, top + 1, right - left, bottom - top, label


FORMATS = {"mot": Exporter("MOT", "txt", "boxes on a video", mot_files, folder=True)}
