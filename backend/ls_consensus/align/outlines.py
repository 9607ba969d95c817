"""Shapes in one frame, and which of them overlap by how much."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ls_consensus.stats.arrays import Floats, Ints

Pixels = NDArray[np.bool_]

SIDE = 100.0  # Images are measured in percent, whatever size was recorded.
FARTHEST = 1000.0  # No outline reaches further than this from the image's corner.
# An instant has no length, so it is given this share of the time that the marks around it cover.
INSTANT_WIDTH = 0.03
_EPOCH_TIMES = 1e8  # A series whose times are below this is taken to count from zero.
_BATCH = 4096
_MOST_RUNS = 500  # A mask with more runs of pixels is traced on a coarser grid, which bounds time and size.


class Mask(NamedTuple):
    pixels: Pixels  # cropped to what is painted
    column: int  # of the crop's corner
    row: int
    width: int  # of the whole image
    height: int


class KeypointArea(NamedTuple):
    """A keypoint's surroundings: the ellipse inside its outline's bounds."""


class Outline(NamedTuple):
    """A stretch of time runs from `left` to `right`, and is one unit high."""

    left: float
    top: float
    right: float
    bottom: float
    area: float
    form: shapely.Geometry | Mask | KeypointArea | None = None  # None fills its bounds


class Overlaps(NamedTuple):
    """One row for each two outlines that share some area, with `first < second`."""

    first: Ints
    second: Ints
    iou: Floats
    of_first: Floats  # the share of the first that lies in the second
    of_second: Floats

    def where(self, kept: Pixels | Ints) -> "Overlaps":
        rows = np.flatnonzero(kept) if kept.dtype == bool else kept
        return Overlaps(*(column.take(rows) for column in self))  # type: ignore[arg-type]


def box_outline(left: float, top: float, right: float, bottom: float) -> Outline:
    return Outline(left, top, right, bottom, (right - left) * (bottom - top))


def polygon_outline(points: Sequence[tuple[float, float]] | Floats) -> Outline:
    """A polygon that crosses itself encloses all its loops."""
    form: shapely.Geometry = shapely.Polygon(np.asarray(points, dtype=float))
    if not shapely.is_valid(form):
        form = shapely.buffer(shapely.make_valid(form), 0)
    left, top, right, bottom = shapely.bounds(form).tolist()
    return Outline(left, top, right, bottom, float(shapely.area(form)), form)


def disc_outline(x: float, y: float, radius_x: float, radius_y: float) -> Outline:
    area = np.pi * radius_x * radius_y
    return Outline(x - radius_x, y - radius_y, x + radius_x, y + radius_y, area, KeypointArea())


def mask_outline(pixels: Pixels) -> Outline:
    """`pixels` covers the whole image, and has something painted."""
    height, width = pixels.shape
    rows, columns = np.flatnonzero(pixels.any(axis=1)), np.flatnonzero(pixels.any(axis=0))
    top, bottom, left, right = int(rows[0]), int(rows[-1]) + 1, int(columns[0]), int(columns[-1]) + 1
    mask = Mask(pixels[top:bottom, left:right].copy(), left, top, width, height)
    across, down = SIDE / width, SIDE / height
    area = int(np.count_nonzero(mask.pixels)) * across * down
    return Outline(left * across, top * down, right * across, bottom * down, area, mask)


def painted(outline: Outline, columns: Ints, rows: Ints, width: int, height: int) -> Pixels:
    """Whether the outline holds the centres of these pixels of an image of that size."""
    xs, ys = (columns + 0.5) * SIDE / width, (rows + 0.5) * SIDE / height
    form = outline.form
    if isinstance(form, shapely.Geometry):
        return np.asarray(shapely.contains_xy(form, xs[None, :], ys[:, None]))
    across, down = (xs > outline.left) & (xs < outline.right), (ys > outline.top) & (ys < outline.bottom)
    inside: Pixels = down[:, None] & across[None, :]
    if isinstance(form, Mask):
        own_columns = (xs * form.width / SIDE).astype(int) - form.column
        own_rows = (ys * form.height / SIDE).astype(int) - form.row
        inside &= form.pixels.take(own_rows, axis=0, mode="clip").take(own_columns, axis=1, mode="clip")
    return inside


def overlaps(outlines: Sequence[Outline], groups: Ints, firsts: int | None = None) -> Overlaps:
    """Outlines meet only within their group, and discs meet only discs.

    With `firsts`, only the pairs that have one of that many leading outlines are wanted.
    """
    table = np.array([outline[:5] for outline in outlines], dtype=float).reshape(-1, 5)
    _widen_instants(table, groups)
    discs = np.array([isinstance(outline.form, KeypointArea) for outline in outlines], dtype=bool)
    plain = np.array([outline.form is None for outline in outlines], dtype=bool)
    batches = [Overlaps(np.zeros(0, int), np.zeros(0, int), *np.zeros((3, 0)))]
    for first, second in _neighbours(table, 2 * groups + discs, firsts):
        one, other = table[first], table[second]
        sides = np.minimum(one[:, 2:4], other[:, 2:4]) - np.maximum(one[:, :2], other[:, :2])
        shared = sides.clip(0).prod(axis=1)
        round_ = discs[first]
        if round_.any():
            shared[round_] = _shared_by_discs(one[round_], other[round_])
        odd = np.flatnonzero(~(plain[first] & plain[second]) & ~round_ & (shared > 0))
        shared[odd] = [
            _shared(outlines[i], outlines[j]) for i, j in zip(first[odd], second[odd], strict=True)
        ]
        shared = np.minimum(shared, np.minimum(one[:, 4], other[:, 4]))
        # Rounding keeps an IoU of exactly one half, or of one, from falling just short.
        iou = (shared / (one[:, 4] + other[:, 4] - shared)).round(9)
        batches.append(Overlaps(first, second, iou, shared / one[:, 4], shared / other[:, 4]).where(iou > 0))
    return Overlaps(*map(np.concatenate, zip(*batches, strict=True)))


def _widen_instants(table: Floats, groups: Ints) -> None:
    instants = np.flatnonzero(table[:, 0] == table[:, 2])
    if not len(instants):
        return
    earliest, latest = np.full(groups.max() + 1, np.inf), np.full(groups.max() + 1, -np.inf)
    np.minimum.at(earliest, groups, table[:, 0])
    np.maximum.at(latest, groups, table[:, 2])
    earliest[(earliest > 0) & (earliest < _EPOCH_TIMES)] = 0
    covered = (latest - earliest)[groups[instants]]
    half = np.where(covered > 0, covered * INSTANT_WIDTH / 2, 1)
    table[instants, 0] -= half
    table[instants, 2] += half
    table[instants, 4] = table[instants, 2] - table[instants, 0]


def _neighbours(table: Floats, groups: Ints, firsts: int | None) -> Iterator[tuple[Ints, Ints]]:
    """The pairs whose bounds meet. One tree serves all groups, which are moved apart in it."""
    shift = groups * 4 * FARTHEST
    boxes = shapely.box(table[:, 0], table[:, 1] + shift, table[:, 2], table[:, 3] + shift)
    tree = shapely.STRtree(boxes)
    asking = boxes[:firsts]
    for start in range(0, len(asking), _BATCH):
        first, second = tree.query(asking[start : start + _BATCH])
        once = first + start < second
        yield first[once] + start, second[once]


def _shared_by_discs(one: Floats, other: Floats) -> Floats:
    diameters = (one[:, 2:4] - one[:, :2] + other[:, 2:4] - other[:, :2]) / 2
    offsets = (one[:, :2] + one[:, 2:4] - other[:, :2] - other[:, 2:4]) / 2
    apart = np.hypot(*(offsets / diameters).T).clip(0, 1)
    lens = (np.arccos(apart) - apart * np.sqrt(1 - apart**2)) * 2 / np.pi
    shared: Floats = lens * np.minimum(one[:, 4], other[:, 4])
    return shared


def _shared(one: Outline, other: Outline) -> float:
    for mask, rest in ((one.form, other), (other.form, one)):
        if isinstance(mask, Mask):
            rows, columns = (np.arange(length) for length in mask.pixels.shape)
            both = mask.pixels & painted(
                rest, columns + mask.column, rows + mask.row, mask.width, mask.height
            )
            return int(np.count_nonzero(both)) * SIDE**2 / (mask.width * mask.height)
    return float(shapely.area(shapely.intersection(_geometry(one), _geometry(other))))


def _geometry(outline: Outline) -> shapely.Geometry:
    return outline.form if isinstance(outline.form, shapely.Geometry) else shapely.box(*outline[:4])


def border(outline: Outline) -> list[list[float]]:
    """Points around it. A mask or a shape in several pieces gives its hull, and a disc its centre."""
    form = outline.form
    if isinstance(form, KeypointArea):
        return [[(outline.left + outline.right) / 2, (outline.top + outline.bottom) / 2]]
    if isinstance(form, Mask):
        rows = np.flatnonzero(form.pixels.any(axis=1))
        starts = form.pixels[rows].argmax(axis=1)
        ends = form.pixels.shape[1] - form.pixels[rows, ::-1].argmax(axis=1)
        corners = np.vstack([np.column_stack([xs, rows + step]) for xs in (starts, ends) for step in (0, 1)])
        scale = SIDE / np.array([form.width, form.height])
        form = shapely.multipoints((corners + np.array([form.column, form.row])) * scale)
    elif form is None:
        left, top, right, bottom = outline[:4]
        return [[left, top], [right, top], [right, bottom], [left, bottom]]
    whole = form if isinstance(form, shapely.Polygon) else shapely.convex_hull(form)
    points: list[list[float]] = shapely.get_coordinates(shapely.get_exterior_ring(whole))[:-1].tolist()
    return points


def rings(outline: Outline) -> list[list[list[float]]]:
    """Points to draw: the edge of each piece and of each hole. A disc gives its centre."""
    form = _traced(outline.form) if isinstance(outline.form, Mask) else outline.form
    if not isinstance(form, shapely.Geometry):
        return [border(outline)]
    return [
        shapely.get_coordinates(ring)[:-1].tolist() for ring in shapely.get_rings(shapely.get_parts(form))
    ]


def _traced(mask: Mask) -> shapely.Geometry:
    cells, step = mask.pixels, 1
    while np.count_nonzero(changes := np.diff(cells, prepend=False, append=False)) > 2 * _MOST_RUNS:
        for axis in (0, 1):  # A cell is painted if any of its pixels is, so thin strokes survive.
            cells = np.logical_or.reduceat(cells, np.arange(0, cells.shape[axis], 2), axis)
        step *= 2
    rows, columns = np.nonzero(changes)
    runs = shapely.box(columns[::2], rows[::2], columns[1::2], rows[::2] + 1)
    # This drops the stairs, and keeps a line one cell wide.
    smooth = shapely.simplify(shapely.union_all(runs), 0.9)
    crop, corner = mask.pixels.shape[::-1], np.array([mask.column, mask.row])
    scale = SIDE / np.array([mask.width, mask.height])
    return shapely.transform(smooth, lambda points: (np.minimum(points * step, crop) + corner) * scale)
