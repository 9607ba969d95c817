"""An annotation's items read as regions."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from ls_consensus.align.outlines import FARTHEST, Outline, box_outline, mask_outline
from ls_consensus.errors import BadAnswerError, LimitError
from ls_consensus.kinds.dates import epoch_seconds, parse_date
from ls_consensus.kinds.decoding import Note, readable
from ls_consensus.kinds.grouping import typed_text
from ls_consensus.kinds.regions.codec.masks import decode_mask, mask_numbers
from ls_consensus.kinds.regions.codec.vectors import read_vertices, vector_numbers, vector_outline
from ls_consensus.kinds.regions.region import (
    SEGMENT,
    SQUARE,
    Region,
    Regions,
    Size,
    content,
    outline_of,
    turned,
)
from ls_consensus.kinds.registry import SHAPES
from ls_consensus.kinds.relations import decode_relations
from ls_consensus.limits import MAX_REGIONS
from ls_consensus.records import Control, Item, Task

# Matching looks at every two regions that overlap. This bounds their number in one answer.
MAX_OVERLAPS = 1_000_000
_BESIDE = ("original_width", "original_height", "image_rotation", "original_length", "item_index")
_SIDES = {"rectangle": ("width", "height"), "ellipse": ("radiusX", "radiusY")}
_TELLING_KEYS = {
    "rle": "brush",
    "vertices": "vector",
    "points": "polygon",
    "radiusX": "ellipse",
    "height": "rectangle",
}
PAGE_SHARES = ("x", "y", "width", "height")
_LEAST_AREA = 1e-9


class Geometry(NamedTuple):
    numbers: tuple[float, ...]
    geometry: Mapping[str, Any]
    outline: Outline | None  # None if it encloses nothing


def shape_of(tag: str) -> str | None:
    """What a control tag draws on an image."""
    shape = "rectangle" if tag == "ocrlabels" else tag.removesuffix("labels")
    return shape if shape in SHAPES else None


def decode_regions(control: Control, items: Sequence[Item], task: Task, note: Note) -> Regions:
    parts = {part.name: part for part in (control, *control.companions)}
    by_id: dict[str | int, list[Item]] = defaultdict(list)
    for place, item in enumerate(items):
        if item.target == control.target:
            by_id[place if item.id is None else item.id].append(item)
    if len(by_id) > MAX_REGIONS:
        raise LimitError(f"{len(by_id):,} regions are past the limit of {MAX_REGIONS:,}")
    regions = readable(by_id.values(), lambda tied: _regions(control, parts, tied, note), note)
    # Of a region drawn twice, the copy with the most text counts.
    distinct = {region: region for region in sorted(regions, key=lambda r: (len(r.text), content(r)))}
    answer = tuple(sorted(distinct.values(), key=content))
    _check_pile(answer)
    _check_size(answer, control.target, task, note)
    starting = defaultdict(list)
    for arrow in decode_relations(items, {region.id: region.id for region in answer if region.id}, note):
        starting[arrow.source].append(arrow)
    return tuple(replace(r, relations=tuple(starting.pop(r.id))) if r.id in starting else r for r in answer)


def _regions(lead: Control, parts: Mapping[str, Control], tied: list[Item], note: Note) -> Iterator[Region]:
    """The region that the items with one id describe. Imports may repeat an id for several."""
    own = [item for item in tied if item.control in parts]
    if shape_of(lead.tag):
        drawn = [item for item in own if shape_of(parts[item.control].tag)]
        if not drawn and not any(shape_of(item.type) for item in tied):
            drawn = own
    else:
        drawn = [item for item in own if item.control == own[0].control]
    for item in drawn:
        same = tied if len(drawn) == 1 else [other for other in tied if _same_place(item, other)]
        drawer = parts[item.control]
        shape = shape_of(drawer.tag) or (_guess_shape(item) if shape_of(lead.tag) else SEGMENT)
        if shape != SEGMENT and not shape_of(drawer.tag):
            drawer = next((part for part in parts.values() if shape_of(part.tag) == shape), drawer)
        naming = (other for other in same if other is item or (other in own and other not in drawn))
        labels = sorted({label for other in naming for label in _labels(other, parts[other.control].tag)})
        beside = {key: item.extra[key] for key in _BESIDE if item.extra.get(key) is not None}
        page = _index(item.value["pageIndex"]) - 1 if "pageIndex" in item.value else beside.get("item_index")
        layer, size = (_index(page), _index(item.value.get("channel"))), _size(item)
        reading = str(item.value.get("ocrtext") or "").strip()
        for numbers, geometry, outline in _places(shape, item.value, size, drawer):
            if outline is None:
                name = f"{shape} {item.id}" if item.id else shape
                note("degenerate_region", f"The {name} encloses nothing, and is left out with its answers.")
                continue
            yield Region(
                layer, shape, numbers, tuple(labels), reading, outline, geometry, drawer.name, beside,
                size or SQUARE, item.id or "", typed_text(same),
            )  # fmt: skip


def _same_place(item: Item, other: Item) -> bool:
    keys = ("x", "y", "points", "vertices", "rle", "start", "end", "ranges")
    return all(item.value.get(key) == other.value.get(key) for key in keys)


def _guess_shape(item: Item) -> str:
    return next((shape for key, shape in _TELLING_KEYS.items() if key in item.value), "keypoint")


def _labels(item: Item, tag: str) -> list[str]:
    labels = item.value.get(tag if tag in item.value else "labels") or []
    labels = labels if isinstance(labels, list) else [labels]
    if not all(isinstance(label, str | int) for label in labels):
        raise BadAnswerError("A region's labels are not a list of names")
    return [str(label) for label in labels]


def _index(value: Any) -> int:
    return value if isinstance(value, int) else -1


def _size(item: Item) -> Size | None:
    width, height = item.extra.get("original_width"), item.extra.get("original_height")
    if isinstance(width, int | float) and isinstance(height, int | float):
        return (width, height) if 1 <= width < 1e9 and 1 <= height < 1e9 else None
    return None


def _places(shape: str, value: Mapping[str, Any], size: Size | None, control: Control) -> list[Geometry]:
    if shape == SEGMENT:
        return _frames(value["ranges"]) if "ranges" in value else [_segment(value, control)]
    if shape == "brush":
        return [_mask(value, size)]
    if shape == "vector":
        return [_vector(value, size or SQUARE)]
    if control.tag == "ocrlabels":  # whose geometry runs from 0 to 1
        scaled = {key: 100 * _number(value.get(key), key) for key in PAGE_SHARES}
        numbers, geometry = _sided(shape, {**value, **scaled}, size or SQUARE)
        geometry |= _kept(value, "pageIndex")
    elif shape == "polygon":
        numbers, geometry = _polygon(value)
        if len(numbers) < 6:
            return [Geometry(numbers, geometry, None)]
    elif shape == "keypoint":
        numbers = (_percent(value.get("x"), "x"), _percent(value.get("y"), "y"))
        geometry = {"x": numbers[0], "y": numbers[1], **_kept(value, "width")}
    else:
        numbers, geometry = _sided(shape, value, size or SQUARE)
    outline = outline_of(shape, numbers, size or SQUARE)
    if outline.area > _LEAST_AREA and max(-outline.top, outline.bottom) > FARTHEST:
        raise BadAnswerError(f"A {shape} reaches far outside the image")
    return [Geometry(numbers, geometry, outline if outline.area > _LEAST_AREA else None)]


def _sided(shape: str, value: Mapping[str, Any], size: Size) -> tuple[tuple[float, ...], dict[str, Any]]:
    keys = ("x", "y", *_SIDES[shape])
    x, y, across, down = (_percent(value.get(key), key) for key in keys)
    rotation = _number(value.get("rotation") or 0, "rotation")
    if shape == "rectangle" and min(across, down) < 0:  # dragged up or to the left
        back = turned(min(across, 0), min(down, 0), rotation, size)
        x, y = x + back[0], y + back[1]
    numbers = (x, y, abs(across), abs(down), rotation % 360)
    return numbers, dict(zip(keys, numbers, strict=False), rotation=rotation)


def _polygon(value: Mapping[str, Any]) -> tuple[tuple[float, ...], dict[str, Any]]:
    points = value.get("points")
    if not isinstance(points, list) or not all(isinstance(p, list | tuple) and len(p) == 2 for p in points):
        raise BadAnswerError("A polygon's points are not a list of [x, y]")
    points = [[_percent(x, "x"), _percent(y, "y")] for x, y in points]
    closed = {"closed": True} if "closed" in value else {}
    return tuple(number for point in points for number in point), {"points": points, **closed}


def _vector(value: Mapping[str, Any], size: Size) -> Geometry:
    vertices, closed = read_vertices(value, _percent), value.get("closed") is True
    if not vertices:
        return Geometry((), {}, None)
    outline, geometry = (
        vector_outline(vertices, closed, size),
        {"vertices": vertices, **_kept(value, "closed")},
    )
    return Geometry(
        vector_numbers(vertices, closed), geometry, outline if outline.area > _LEAST_AREA else None
    )


def _mask(value: Mapping[str, Any], size: Size | None) -> Geometry:
    if size is None:
        raise BadAnswerError("A mask has no original_width and original_height")
    pixels = decode_mask(value.get("rle"), int(size[0]), int(size[1]))
    if not pixels.any():
        return Geometry((), {}, None)
    outline = mask_outline(pixels)
    return Geometry(mask_numbers(outline), {"format": "rle", "rle": value["rle"]}, outline)


def _segment(value: Mapping[str, Any], control: Control) -> Geometry:
    pattern = control.target_attributes.get("timeformat")
    (start, first), (end, last) = sorted(
        ((_time(value.get(key), key, pattern), value[key]) for key in ("start", "end")), key=lambda t: t[0]
    )
    if not pattern and control.tag != "timeserieslabels" and control.target_tag != "timeseries":
        first, last = start, end
    geometry = {"start": first, "end": last, **_kept(value, "channel", "instant")}
    marked = end > start or bool(value.get("instant"))
    return Geometry((start, end), geometry, box_outline(start, 0, end, 1) if marked else None)


def _frames(ranges: Any) -> list[Geometry]:
    if not isinstance(ranges, list) or not all(isinstance(frames, dict) for frames in ranges):
        raise BadAnswerError("A timeline region's ranges are not a list of {start, end}")
    ends = (sorted(_number(frames.get(key), key) for key in ("start", "end")) for frames in ranges)
    return [
        Geometry((start, end), {"ranges": [{"start": start, "end": end}]}, box_outline(start, 0, end + 1, 1))
        for start, end in ends
    ]


def _kept(value: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value[key] for key in keys if key in value}


def _time(value: Any, key: str, pattern: str | None) -> float:
    if not isinstance(value, str):
        return _number(value, key)
    date = parse_date(value.strip(), pattern) if pattern else None
    if date is None:
        with suppress(ValueError):
            return _number(float(value), key)
    if date := date or parse_date(value):
        return epoch_seconds(date)
    raise BadAnswerError(f"A segment's {key}, {value[:40]!r}, is not a time in the config's timeFormat")


def _number(value: Any, key: str) -> float:
    try:
        number = value if type(value) in (int, float) else float(value)
        if abs(number) < 1e30:
            return number
    except (TypeError, ValueError):
        pass
    raise BadAnswerError(f"A region's {key} is not a number")


def _percent(value: Any, key: str) -> float:
    number = _number(value, key)
    if abs(number) > FARTHEST / 3:
        raise BadAnswerError(f"A region's {key} is {number:g}, but is meant in percent of the image")
    return number


def _check_pile(regions: Regions) -> None:
    """Estimates the overlaps from how deep the regions lie on their common bounds."""
    if len(regions) ** 2 <= MAX_OVERLAPS:
        return
    layers = defaultdict(list)
    for region in regions:
        layers[region.layer].append(region.outline[:4])
    for bounds in layers.values():
        lefts, tops, rights, bottoms = zip(*bounds, strict=True)
        ground = (max(rights) - min(lefts)) * (max(bottoms) - min(tops))
        area = math.fsum((right - left) * (bottom - top) for left, top, right, bottom in bounds)
        if len(bounds) * area > MAX_OVERLAPS * ground:
            raise LimitError(f"{len(bounds):,} regions lie {area / ground:,.0f} deep, too many to match")


def _check_size(regions: Regions, target: str, task: Task, note: Note) -> None:
    """Percent makes up for another resolution, but other proportions suggest another image."""
    sizes = {region.layer[0]: region.size for region in regions if "original_width" in region.beside}
    passed = None
    for annotation in task.annotations if sizes else ():
        if not annotation.items or (
            (first := annotation.items[0]).extra == passed and first.target == target
        ):
            continue  # Most people's sizes are the same, and a large team makes many pairs.
        item = next((item for item in annotation.items if item.target == target and _size(item)), None)
        if item is None or annotation.skipped:
            continue
        passed = item.extra
        own, other = sizes.get(_index(item.extra.get("item_index"))), _size(item)
        if own and other and not math.isclose(own[0] / own[1], other[0] / other[1], rel_tol=0.02):
            note(
                "image_size_differs",
                f"The image is recorded as {own[0]:g} by {own[1]:g}, but as {other[0]:g} by {other[1]:g} "
                f"for annotator {annotation.annotator}. Regions are compared in percent of the image.",
            )
            return
