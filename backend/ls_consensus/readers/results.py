"""A Label Studio `result` list as items, with repeated names and values held once."""

from collections.abc import Mapping, Sequence
from typing import Any

from ls_consensus.errors import BadAnswerError
from ls_consensus.records import NOTHING, Item

_OWN_KEYS = frozenset(("from_name", "to_name", "type", "value", "id", "origin"))
_TYPE_OF_KEY = {
    **{key: key for key in ("choices", "taxonomy", "rating", "number", "datetime", "ranker")},
    "selected": "pairwise",
    "sequence": "videorectangle",
}
_SHAPE_OF_KEY = {"rle": "brush", "points": "polygon", "radiusX": "ellipse", "height": "rectangle"}

# Skips the named tuple's own __new__, a Python call that would be made for every item.
_new = tuple.__new__


def type_of(value: Mapping[str, Any]) -> str | None:
    """The result type that a value's keys give away."""
    for key in value:
        if key in _TYPE_OF_KEY:
            return _TYPE_OF_KEY[key]
    if isinstance(value.get("text"), list):
        return "textarea"
    for key in value:
        if isinstance(key, str) and key.endswith("labels"):
            return key
    if "rle" in value or "points" in value or ("x" in value and "y" in value):
        return next((shape for key, shape in _SHAPE_OF_KEY.items() if key in value), "keypoint")
    return None


class ResultParser:
    """Turns `result` lists into items, sharing equal names and values between them to save memory."""

    def __init__(self) -> None:
        self._names: dict[tuple[Any, Any, Any], tuple[str, str, str]] = {}
        self._choices: dict[str, Mapping[str, Any]] = {}
        self._texts: dict[str, Mapping[str, Any]] = {}
        self._extras: dict[tuple[Any, ...], Mapping[str, Any]] = {}

    def items(self, result: Any) -> tuple[Item, ...]:
        """Raises BadAnswerError for a wrong shape."""
        if not isinstance(result, list | tuple):
            if result is None:
                return ()
            raise BadAnswerError(f"its result is {describe(result)}, not a list")
        items: list[Item] = []
        for entry in result:
            try:
                control, target, kind = self._names[entry["from_name"], entry["to_name"], entry["type"]]
                value = entry["value"]
                given = value.get("choices") or value.get("text")
            except (KeyError, TypeError, AttributeError):
                items += self._checked_items(entry)
                continue
            if type(given) is list and len(given) == 1 == len(value) and type(given[0]) is str:
                value = (self._choices if "choices" in value else self._texts).setdefault(given[0], value)
            id = entry.get("id")
            if id is not None and type(id) is not str:
                id = str(id)
            extra = NOTHING if len(entry) == 4 or _OWN_KEYS.issuperset(entry) else self._extra(entry)
            items.append(_new(Item, (control, target, kind, value, id, extra)))
        return tuple(items)

    def _checked_items(self, entry: Any) -> tuple[Item, ...]:
        """The first item of a control, a relation, an old form, or a mistake."""
        if isinstance(entry, list) and not any(isinstance(inner, list) for inner in entry):
            return self.items(entry)  # old files nest result lists
        if not isinstance(entry, dict):
            raise BadAnswerError(f"its result holds {describe(entry)}, not an object")
        control, target, kind, value = map(entry.get, ("from_name", "to_name", "type", "value"))
        id = None if entry.get("id") is None else str(entry["id"])
        if kind == "relation":
            return (Item("", "", "relation", NOTHING, id, self._extra(entry)),)
        if not control or not isinstance(control, str):
            raise BadAnswerError("an item of its result has no from_name")
        if not isinstance(value, dict):
            raise BadAnswerError(f"the value for {control!r} is {describe(value)}, not an object")
        named = kind or type_of(value)
        if not isinstance(named, str) or not isinstance(target, str | None):
            raise BadAnswerError(f"the item for {control!r} has no usable type or to_name")
        names = control, target or "", named.lower()
        self._names[control, target, named] = names
        return (Item(*names, value, id, self._extra(entry)),)

    def _extra(self, entry: Mapping[str, Any]) -> Mapping[str, Any]:
        extra = {key: value for key, value in entry.items() if key not in _OWN_KEYS}
        if all(type(value) is int for value in extra.values()):  # an image's size, as a rule
            return self._extras.setdefault(tuple(extra.items()), extra or NOTHING)
        return extra


def first_few(names: Sequence[object], most: int = 8) -> str:
    """A list for a message, cut short if it is long."""
    return ", ".join(map(str, names[:most])) + (
        f" and {len(names) - most:,} more" if len(names) > most else ""
    )


def describe(value: Any) -> str:
    """A JSON value's sort, for messages."""
    sorts = {dict: "an object", list: "a list", str: "text", bool: "true or false", type(None): "missing"}
    return sorts.get(type(value), "a number" if isinstance(value, int | float) else type(value).__name__)
