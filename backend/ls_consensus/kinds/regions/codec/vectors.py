"""Vector paths: vertices joined by `prevPointId`, with straight or Bézier edges."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import shapely

from ls_consensus.align.outlines import SIDE, Outline, polygon_outline
from ls_consensus.errors import BadAnswerError
from ls_consensus.kinds.regions.region import Size
from ls_consensus.records import Json
from ls_consensus.stats.arrays import Floats

# An open path is compared as a band. Two of this half-width, as a share of the image's diagonal,
# have IoU 0.5 at 2% apart, as keypoints do.
BAND = 0.03
POINTS = ("controlPoint1", "controlPoint2")
_STEPS = np.linspace(0, 1, 9)[:, None]


def read_vertices(value: Mapping[str, Any], percent: Callable[[Any, str], float]) -> list[Json]:
    """Checked, and in the order of the path."""
    given = value.get("vertices")
    if not isinstance(given, list) or not all(isinstance(vertex, dict) for vertex in given):
        raise BadAnswerError("A vector's vertices are not a list of points")

    def point(given: Any) -> Json:
        given = given if isinstance(given, dict) else {}
        return {key: percent(given.get(key), key) for key in "xy"}

    vertices = [{**v, **point(v), **{key: point(v[key]) for key in POINTS if v.get(key)}} for v in given]
    ids, following = {str(v.get("id")) for v in vertices}, dict[str | None, list[Json]]()
    for vertex in vertices:
        before = vertex.get("prevPointId")
        following.setdefault(str(before) if before is not None and str(before) in ids else None, []).append(
            vertex
        )
    ordered, waiting = [], following.pop(None, vertices[:1])[::-1]
    while waiting:
        ordered.append(vertex := waiting.pop())
        waiting += [v for v in following.pop(str(vertex.get("id")), [])[::-1] if v is not ordered[0]]
    if len(ordered) < len(vertices):
        raise BadAnswerError("Some of a vector's vertices are joined only to each other")
    return ordered


def edges_of(vertices: Sequence[Json], closed: bool) -> list[Floats]:
    """Each edge as points along it. Vertices that name no predecessor at all are joined in their order."""
    by_id = {str(vertex["id"]): vertex for vertex in vertices if vertex.get("id") is not None}
    ends = [(by_id[before], v) for v in vertices[1:] if (before := str(v.get("prevPointId"))) in by_id]
    ends = ends or list(pairwise(vertices))
    return [_edge(*pair) for pair in (*ends, *[(vertices[-1], vertices[0])] * (closed or not ends))]


def vector_outline(vertices: Sequence[Json], closed: bool, size: Size) -> Outline:
    edges = edges_of(vertices, closed)
    if closed and len(vertices) > 2:
        return polygon_outline(np.concatenate(edges))
    lines = shapely.MultiLineString([(edge * size).tolist() for edge in edges])
    band = shapely.buffer(lines, BAND * math.hypot(*size) * SIDE, quad_segs=4)
    form = shapely.transform(band, lambda points: points / size)
    left, top, right, bottom = shapely.bounds(form).tolist()
    return Outline(left, top, right, bottom, float(shapely.area(form)), form)


def vector_numbers(vertices: Sequence[Json], closed: bool) -> tuple[float, ...]:
    """Numbers that tell paths apart: their edges' points, then whether they are closed."""
    return *np.concatenate(edges_of(vertices, False)).ravel().tolist(), float(closed)


def _edge(start: Json, end: Json) -> Floats:
    handles = (start.get("isBezier") and start.get(POINTS[1])), (end.get("isBezier") and end.get(POINTS[0]))
    a, b, c, d = (
        np.array([p["x"], p["y"]], float) for p in (start, handles[0] or start, handles[1] or end, end)
    )
    if not any(handles):
        return np.array([a, d])
    t = _STEPS
    curve: Floats = (1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d
    return curve
