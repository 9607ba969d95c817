"""One shape or segment, and the outline that it has."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ls_consensus.align.outlines import SIDE, Outline, box_outline, disc_outline, polygon_outline
from ls_consensus.kinds.base import stable_id
from ls_consensus.kinds.relations import Relation
from ls_consensus.records import NOTHING

Size = tuple[float, float]  # an image's width and height in pixels

SEGMENT = "segment"
UNLABELLED = "region"
SQUARE: Size = (SIDE, SIDE)  # stands in for a size that was not recorded
# Two discs of this radius, as a share of the image's diagonal, have IoU 0.5 at 2% apart.
KEYPOINT_RADIUS = 0.03775
_TURNS = np.linspace(0, 2 * np.pi, 64, endpoint=False)


@dataclass(slots=True, unsafe_hash=True)
class Region:
    """Regions are equal if they have the same place and labels. Never change one."""

    layer: tuple[int, int]  # item_index and channel, -1 for none: only regions of one layer meet
    shape: str  # rectangle, ellipse, polygon, keypoint, brush, vector, or SEGMENT
    numbers: tuple[float, ...]  # the geometry, in Label Studio's units
    labels: tuple[str, ...]  # sorted
    reading: str  # the text that an OcrLabels region holds itself
    outline: Outline = field(compare=False)
    geometry: Mapping[str, Any] = field(compare=False)  # its keys of an item's value
    control: str = field(compare=False)  # that drew it
    beside: Mapping[str, Any] = field(default_factory=lambda: NOTHING, compare=False)  # the value
    size: Size = field(default=SQUARE, compare=False)
    id: str = field(default="", compare=False)
    text: str = field(default="", compare=False)  # what its per-region text areas hold
    relations: tuple[Relation, ...] = field(default=(), compare=False)  # that start here, between ids

    @property
    def name(self) -> str:
        return ", ".join(self.labels) or UNLABELLED

    @property
    def key(self) -> str:
        """Names its place and labels, the same on every run."""
        return stable_id(
            repr((self.layer, self.shape, [*map(float, self.numbers)], self.labels, self.reading))
        )

    def between(self, start: float, end: float, /, **written: Any) -> "Region":
        """This segment with other ends. `written` overrides how its geometry gives them."""
        geometry = {**self.geometry, "start": start, "end": end, **written}
        return replace(self, numbers=(start, end), geometry=geometry, outline=box_outline(start, 0, end, 1))

    @property
    def is_audio(self) -> bool:
        """Whether it is a segment that can be cut anywhere, as frames and a series' samples cannot."""
        ends_anywhere = "instant" not in self.geometry and isinstance(self.geometry.get("end"), int | float)
        return self.shape == SEGMENT and ends_anywhere

    @property
    def tiles(self) -> bool:
        """Whether it is a stretch of something that another person could have cut elsewhere."""
        return self.shape == SEGMENT or (bool(self.text) and self.shape != "keypoint")


Regions = tuple[Region, ...]  # an answer, sorted by `content`


def content(region: Region) -> tuple[Any, ...]:
    return (
        region.layer,
        region.shape,
        region.numbers,
        region.labels,
        region.text or region.reading,
        region.size,
        region.control,
    )


def outline_of(shape: str, numbers: tuple[float, ...], size: Size) -> Outline:
    """For every shape on an image but a mask. Rotation is in pixels, where angles are true."""
    if shape == "polygon":
        return polygon_outline(np.reshape(numbers, (-1, 2)))
    if shape == "keypoint":
        radius = KEYPOINT_RADIUS * math.hypot(*size) * SIDE
        return disc_outline(numbers[0], numbers[1], radius / size[0], min(radius / size[1], SIDE))
    x, y, across, down, rotation = numbers
    if shape == "ellipse":
        offsets = np.column_stack([across * np.cos(_TURNS), down * np.sin(_TURNS)])
    elif rotation:
        offsets = np.array([(0, 0), (across, 0), (across, down), (0, down)])
    else:
        return box_outline(x, y, x + across, y + down)
    xs, ys = turned(offsets[:, 0], offsets[:, 1], rotation, size)
    return polygon_outline(np.column_stack([x + xs, y + ys]))


def turned(across: Any, down: Any, degrees: float, size: Size) -> tuple[Any, Any]:
    """An offset in percent, turned clockwise on the screen."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    aspect = size[0] / size[1]
    return across * cos - down * sin / aspect, across * sin * aspect + down * cos
