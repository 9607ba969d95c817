"""A control's gold as a plain value, without Label Studio's wrapping."""

from collections.abc import Mapping, Sequence
from typing import Any

from ls_consensus.records import Control, Item, Json, value_key

_BESIDE = ("original_width", "original_height", "item_index")


def plain_value(control: Control, items: Sequence[Item]) -> Any:
    """Text, a label, a number or a list of labels; for regions and their answers, a list of objects."""
    if control.per_region:
        regions = _regions([item for item in items if item.type.endswith(("labels", "videorectangle"))])
        return [_region_answer(control, item, regions) for item in items if item.control == control.name]
    own = [item for item in items if item.control == control.name]
    if any("item_index" in item.extra for item in own):
        return [
            {"item_index": item.extra.get("item_index"), "value": _answer(control, [item])} for item in own
        ]
    return _answer(control, own)


def plain_regions(control: Control, items: Sequence[Item]) -> list[Json]:
    """Each span or shape with its labels, and the relations that start at it."""
    parts = {part.name for part in (control, *control.companions)}
    drawn = {item.id for item in items if item.control in parts and item.type != "labels"}
    # Separate Labels may serve another drawing tool too.
    regions = _regions(
        [
            i
            for i in items
            if i.control == control.name or (i.control in parts and (i.id in drawn or not drawn))
        ]
    )
    by_id = {region["id"]: region for region in regions.values()}
    for item in items:
        if item.type == "relation" and (source := by_id.get(item.extra.get("from_id"))):
            link = {"to": item.extra.get("to_id"), "direction": item.extra.get("direction", "right")}
            source.setdefault("relations", []).append({**link, "labels": item.extra.get("labels") or []})
    return list(regions.values())


def _regions(items: Sequence[Item]) -> dict[object, Json]:
    """The items of one region share its id and its place."""
    regions: dict[object, Json] = {}
    for item in items:
        place = _without(item.value, item.type)
        empty = {"id": item.id, **place, "labels": [], **_beside(item)}
        labelling = item.type.endswith("labels") or item.type == "taxonomy"
        labels = item.value.get(item.type if labelling else "labels")
        regions.setdefault(_identity(item), empty)["labels"] += (
            labels if isinstance(labels, list) else [labels] * bool(labels)
        )
    return regions


def _region_answer(control: Control, item: Item, regions: Mapping[object, Json]) -> Json:
    labels = regions.get(_identity(item), {}).get("labels", [])
    place = _without(item.value, value_key(control.tag))
    return {"id": item.id, **place, "labels": labels, **_beside(item), "value": _answer(control, [item])}


def _identity(item: Item) -> object:
    return item.id, repr([item.value.get(key) for key in ("x", "y", "points", "start", "end", "startOffset")])


def _answer(control: Control, items: Sequence[Item]) -> Any:
    values = [item.value.get(value_key(control.tag)) for item in items]
    if control.tag == "textarea":
        entries = (entry for value in values for entry in (value if isinstance(value, list) else [value]))
        return "\n".join(str(entry) for entry in entries if entry is not None)
    if control.tag == "ranker" and values and isinstance(lists := values[0], Mapping):
        return next(iter(lists.values())) if list(lists) == [items[0].control] else lists
    if control.tag == "pairwise" and not values:
        return "neither"
    if control.tag not in ("choices", "taxonomy"):
        return values[0] if values else None
    chosen = values[0] if values and values[0] else []
    chosen = chosen if isinstance(chosen, list) else [chosen]
    several = control.tag == "taxonomy" or control.attributes.get("choice", "").lower() == "multiple"
    return chosen if several or len(chosen) > 1 else next(iter(chosen), None)


def _without(value: Mapping[str, Any], key: str) -> Json:
    return {name: entry for name, entry in value.items() if name != key}


def _beside(item: Item) -> Json:
    return {key: item.extra[key] for key in _BESIDE if item.extra.get(key) is not None}
