"""Regions in reading order."""

import math
from collections.abc import Sequence
from itertools import groupby
from statistics import median_low

import numpy as np

from ls_consensus.align.outlines import border
from ls_consensus.align.reading_order import Bounds, reading_order
from ls_consensus.kinds.regions.region import SEGMENT, Region, content


def in_reading_order(regions: Sequence[Region], whole: str = "") -> list[Region]:
    return [regions[place] for place in reading_places(regions, whole)]


def reading_places(regions: Sequence[Region], whole: str = "") -> list[int]:
    """The regions' indexes in reading order. `whole` is their text in one piece, if somebody typed it so."""
    ordered: list[int] = []
    by_content = sorted(range(len(regions)), key=lambda place: content(regions[place]))
    for _, group in groupby(by_content, key=lambda place: regions[place].layer):
        places = list(group)
        layer = [regions[place] for place in places]
        if len(layer) > 1 and layer[0].shape != SEGMENT and any(region.text for region in layer):
            places = [places[at] for at in reading_order(_upright(layer), [r.text for r in layer], whole)]
        ordered += places
    return ordered


def _upright(regions: Sequence[Region]) -> list[Bounds]:
    """Bounds on the page once it is turned so that most rectangles stand upright."""
    angles = [(region.numbers[4] + 180) % 360 - 180 for region in regions if region.shape == "rectangle"]
    angle = math.radians(median_low(angles)) if angles else 0
    if not angle:
        return [region.outline[:4] for region in regions]
    back = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    corners = (np.multiply(border(region.outline), regions[0].size) @ back for region in regions)
    return [(*points.min(axis=0).tolist(), *points.max(axis=0).tolist()) for points in corners]
