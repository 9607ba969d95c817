"""One geometry from several people's, which a minority cannot drag far."""

import math
from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import shapely

from ls_consensus.align.outlines import box_outline, mask_outline, painted
from ls_consensus.kinds.regions.codec.masks import encode_mask, mask_numbers
from ls_consensus.kinds.regions.codec.vectors import POINTS, edges_of, vector_numbers, vector_outline
from ls_consensus.kinds.regions.region import SEGMENT, Region, Size, outline_of, turned
from ls_consensus.stats.arrays import Floats

_DIGITS = 8


def fuse(regions: Sequence[Region], weights: Sequence[float]) -> Region:
    """The regions come with the most central first. The result keeps the commonest shape."""
    shape = Counter(region.shape for region in regions).most_common(1)[0][0]
    alike = [region.shape == shape for region in regions]
    regions, weights = list(compress(regions, alike)), list(compress(weights, alike))
    size = Counter(region.size for region in regions).most_common(1)[0][0]
    frame = next(region for region in regions if region.size == size)
    if all(region.numbers == frame.numbers for region in regions):
        return frame
    if shape == SEGMENT:
        return _segment(regions, weights)
    if shape == "vector":
        return _vector(regions, weights, size)
    if shape == "brush":
        return _mask(frame, regions, weights)
    geometry = _FUSERS[shape](regions, weights, size)
    numbers = tuple(np.ravel(geometry["points"]).tolist() if shape == "polygon" else geometry.values())
    outline = outline_of(shape, numbers, size)
    if not outline.area > 0:
        return regions[0]
    return replace(frame, numbers=numbers, geometry={**frame.geometry, **geometry}, outline=outline)


def middle(values: Sequence[float], weights: Sequence[float]) -> float:
    """The weighted mean of the middle half. Of three or more, the extremes never count."""
    ranked = sorted(zip(values, weights, strict=True))
    if len(ranked) > 2:
        cut = max(1, len(ranked) // 4)
        ranked = ranked[cut:-cut]
    low = ranked[0][0]
    if low == ranked[-1][0]:
        return low
    return round(low + sum((value - low) * w for value, w in ranked) / sum(w for _, w in ranked), _DIGITS)


def _middles(rows: Sequence[Sequence[float]], weights: Sequence[float]) -> list[float]:
    return [middle(column, weights) for column in zip(*rows, strict=True)]


def _segment(regions: Sequence[Region], weights: Sequence[float]) -> Region:
    central = regions[0]
    start, end = _middles([region.numbers for region in regions], weights)
    if "ranges" in central.geometry:
        start, end = round(start), round(end)
        geometry, outline = {"ranges": [{"start": start, "end": end}]}, box_outline(start, 0, end + 1, 1)
        return replace(central, numbers=(start, end), geometry=geometry, outline=outline)
    if central.is_audio:
        return central.between(start, end)
    # A series has values at its samples only, so each end is the nearest that somebody gave.
    first = min(regions, key=lambda region: abs(region.numbers[0] - start))
    last = min(regions, key=lambda region: abs(region.numbers[1] - end))
    written = {"start": first.geometry["start"], "end": last.geometry["end"]}
    written |= {"instant": False} if "instant" in central.geometry else {}
    start, end = first.numbers[0], last.numbers[1]
    return central.between(start, end, **written) if start < end else first


def _keypoint(regions: Sequence[Region], weights: Sequence[float], size: Size) -> dict[str, Any]:
    return dict(zip("xy", _middles([region.numbers for region in regions], weights), strict=True))


def _rectangle(regions: Sequence[Region], weights: Sequence[float], size: Size) -> dict[str, Any]:
    if not any(region.numbers[4] for region in regions):
        left, top, right, bottom = _middles([region.outline[:4] for region in regions], weights)
        x, y, width, height, rotation = left, top, right - left, bottom - top, 0.0
    else:
        x, y, width, height, rotation = _turned_middle(regions, weights, size)
        back = turned(width / 2, height / 2, rotation, size)
        x, y = x - back[0], y - back[1]
    sides = (round(number, _DIGITS) for number in (x, y, width, height, rotation))
    return dict(zip(("x", "y", "width", "height", "rotation"), sides, strict=True))


def _ellipse(regions: Sequence[Region], weights: Sequence[float], size: Size) -> dict[str, Any]:
    keys = ("x", "y", "radiusX", "radiusY", "rotation")
    return dict(zip(keys, _turned_middle(regions, weights, size), strict=True))


def _turned_middle(regions: Sequence[Region], weights: Sequence[float], size: Size) -> list[float]:
    """Centre, sides and angle. A shape is the same after a quarter turn that swaps its sides."""
    rows, aspect = [], size[0] / size[1]
    for region in regions:
        _, _, across, down, rotation = region.numbers
        left, top, right, bottom = region.outline[:4]
        quarters = round((rotation - regions[0].numbers[4]) / 90)
        if quarters % 2:
            across, down = down / aspect, across * aspect
        rows.append(((left + right) / 2, (top + bottom) / 2, across, down, rotation - 90 * quarters))
    *sides, rotation = _middles(rows, weights)
    return [*(round(number, _DIGITS) for number in sides), rotation % 360]


def _polygon(regions: Sequence[Region], weights: Sequence[float], size: Size) -> dict[str, Any]:
    """Each vertex of the most central polygon moves to the middle of its counterparts on the others."""
    corners = [np.reshape(region.numbers, (-1, 2)) * size for region in regions]
    slacks = [0.1 * math.sqrt(shapely.area(shapely.polygons(points))) for points in corners]
    moved = _moved(corners, list(map(shapely.linearrings, corners)), slacks, weights, size)
    simple = shapely.is_valid(shapely.polygons(moved))
    return {"points": moved if simple else regions[0].geometry["points"]}


def _vector(regions: Sequence[Region], weights: Sequence[float], size: Size) -> Region:
    """As for a polygon. The most central path keeps its joints, and its curves' handles move along."""
    central, paths = regions[0], [(r.geometry["vertices"], bool(r.numbers[-1])) for r in regions]
    corners = [np.array([(v["x"], v["y"]) for v in vertices]) * size for vertices, _ in paths]
    lines = [shapely.MultiLineString([edge * size for edge in edges_of(*path)]) for path in paths]
    vertices, closed = deepcopy(paths[0])
    slacks = [math.hypot(*size)] * len(paths)  # a hundredth of the diagonal
    for vertex, (x, y) in zip(vertices, _moved(corners, lines, slacks, weights, size), strict=True):
        for handle in filter(None, map(vertex.get, POINTS)):
            handle.update(x=handle["x"] + x - vertex["x"], y=handle["y"] + y - vertex["y"])
        vertex.update(x=x, y=y)
    outline, geometry = vector_outline(vertices, closed, size), {**central.geometry, "vertices": vertices}
    fused = replace(central, numbers=vector_numbers(vertices, closed), geometry=geometry, outline=outline)
    return fused if outline.area > 0 else central


def _moved(
    corners: Sequence[Floats],
    lines: Sequence[Any],
    slacks: Sequence[float],
    weights: Sequence[float],
    size: Size,
) -> list[list[float]]:
    """The first outline's corners, each at the middle of its counterparts on all the outlines."""
    vertices, counterparts = shapely.points(corners[0]), []
    for points, line, slack in zip(corners, lines, slacks, strict=True):
        on_edge, on_corner = (
            shapely.get_coordinates(shapely.shortest_line(vertices, target))[1::2]
            for target in (line, shapely.multipoints(points))
        )
        # The nearest point of an edge always lies inside a corner, which would shrink the shape.
        near = np.hypot(*(on_corner - corners[0]).T) <= 2 * np.hypot(*(on_edge - corners[0]).T) + slack
        counterparts.append(np.where(near[:, None], on_corner, on_edge) / size)
    return [_middles(rows, weights) for rows in np.stack(counterparts, axis=1).round(_DIGITS).tolist()]


def _mask(frame: Region, regions: Sequence[Region], weights: Sequence[float]) -> Region:
    """The pixels that most people painted. Where exactly half did, the heavier half decides."""
    width, height = int(frame.size[0]), int(frame.size[1])
    bounds = np.array([region.outline[:4] for region in regions]) * (width, height, width, height) / 100
    left, top = np.floor(bounds[:, :2].min(axis=0)).astype(int)
    right, bottom = np.minimum(np.ceil(bounds[:, 2:].max(axis=0)).astype(int), (width, height))
    columns, rows = np.arange(left, right), np.arange(top, bottom)
    votes = np.zeros((len(rows), len(columns)))
    for region, weight in zip(regions, weights, strict=True):
        votes += painted(region.outline, columns, rows, width, height) * (1 + weight / sum(weights) / 2)
    pixels = np.zeros((height, width), dtype=bool)
    pixels[top:bottom, left:right] = votes >= (len(regions) + 0.5) / 2 - 1e-9
    if not pixels.any():
        return regions[0]
    outline = mask_outline(pixels)
    geometry = {"format": "rle", "rle": encode_mask(pixels)}
    return replace(frame, numbers=mask_numbers(outline), geometry=geometry, outline=outline)


_FUSERS = {"rectangle": _rectangle, "ellipse": _ellipse, "polygon": _polygon, "keypoint": _keypoint}
