"""One object's box through a video, as key frames and frame by frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ls_consensus.kinds.base import stable_id
from ls_consensus.stats.arrays import Floats

_TOLERANCE = 0.1  # percent of the picture, or degrees, by which key frames may miss the boxes between them


class KeyFrame(NamedTuple):
    frame: int  # from 1
    enabled: bool  # whether the box goes on to the next key frame
    x: float
    y: float
    width: float
    height: float
    rotation: float


@dataclass(frozen=True, order=True)
class Track:
    keys: tuple[KeyFrame, ...]  # in order
    labels: tuple[str, ...]
    last: int  # the frame on which it ends: after an enabled last key frame, the video's last
    value: Mapping[str, Any] = field(compare=False, repr=False)  # of the item that it came from
    id: str = field(default="", compare=False)

    @property
    def first(self) -> int:
        return self.keys[0].frame

    @property
    def name(self) -> str:
        return ", ".join(self.labels) or "track"

    @cached_property
    def key(self) -> str:
        """Names its boxes and labels, the same on every run."""
        return stable_id(repr((self.keys, self.labels)))

    @cached_property
    def frames(self) -> int:
        """How many have a box."""
        ends = [*(key.frame for key in self.keys[1:]), self.last + 1]
        return sum(end - key.frame if key.enabled else 1 for key, end in zip(self.keys, ends, strict=True))

    def boxes(self, start: int, stop: int) -> Floats:
        """A row of x, y, width, height and rotation for each frame from `start` up to `stop`, or of NaN."""
        keys, frames = self._table, np.arange(start, stop, dtype=float)
        boxes = np.array([np.interp(frames, keys[0], row) for row in keys[2:]])
        hidden = [(key.frame + 1, after.frame) for key, after in pairwise(self.keys) if not key.enabled]
        for first, end in (*hidden, (start, self.first), (self.last + 1, stop)):
            boxes[:, max(first - start, 0) : max(end - start, 0)] = np.nan
        return boxes.T

    @cached_property
    def _table(self) -> Floats:
        keys = np.array(self.keys, dtype=float).T.copy()
        keys[6] = np.unwrap(keys[6], period=360)
        return keys


Tracks = tuple[Track, ...]  # an answer, sorted


def bounds(boxes: Floats) -> Floats:
    """Left, top, right and bottom along the first axis. No size is recorded, so boxes turn as on a square."""
    x, y, width, height, rotation = np.moveaxis(boxes, -1, 0)
    if not (np.abs(rotation) > 0).any():
        return np.array([x, y, x + width, y + height])
    cos, sin = np.cos(np.radians(rotation)), np.sin(np.radians(rotation))
    xs, ys = np.array([width * cos, -height * sin]), np.array([width * sin, height * cos])
    lows, highs = (
        np.array([x + side(xs, 0).sum(0), y + side(ys, 0).sum(0)]) for side in (np.minimum, np.maximum)
    )
    return np.concatenate([lows, highs])


def iou(one: Floats, other: Floats) -> Floats:
    """Of two arrays of `bounds`; zero where either has no box."""
    across, down = (np.minimum(one[n + 2], other[n + 2]) - np.maximum(one[n], other[n]) for n in (0, 1))
    shared = np.fmax(across, 0) * np.fmax(down, 0)
    areas = (one[2] - one[0]) * (one[3] - one[1]) + (other[2] - other[0]) * (other[3] - other[1])
    ratio: Floats = (shared / np.fmax(areas - shared, 1e-12)).round(9)
    return ratio


def key_frames(boxes: Floats, start: int) -> tuple[KeyFrame, ...]:
    """Few key frames that give these boxes again (Douglas and Peucker 1973)."""
    shown = ~np.isnan(boxes[:, 0])
    frames, rows = np.flatnonzero(shown), boxes[shown].T.copy()
    ends = np.diff(frames, append=-1) != 1
    kept = ends | np.roll(ends, 1)
    bends = kept | (np.abs(np.diff(rows, 2, prepend=0, append=0)) > 1e-9).any(axis=0)
    frames, rows, ends, kept = frames[bends], rows[:, bends], ends[bends], kept[bends]
    while True:  # Each pass adds the worst frame between every two key frames.
        keys = np.flatnonzero(kept)
        off = np.max([np.abs(np.interp(frames, frames[keys], row[keys]) - row) for row in rows], axis=0)
        worst = np.flatnonzero(
            (off > _TOLERANCE) & (off == np.maximum.reduceat(off, keys)[kept.cumsum() - 1])
        )
        if not len(worst):
            break
        kept[worst] = True
    rows[4] %= 360
    return tuple(
        map(
            KeyFrame,
            (start + frames[keys]).tolist(),
            (~ends[keys]).tolist(),
            *rows[:, keys].round(4).tolist(),
        )
    )
