"""Reviewers' choices on single disputes, as our mark in task.meta keeps them.

A change is a choice, or names a slot and has no `value`, which undoes the choice there.
"""

from collections.abc import Iterable
from typing import Any

from ls_consensus import marks
from ls_consensus.errors import InputError
from ls_consensus.labelstudio.own_items import our_mark
from ls_consensus.records import Json

_LONGEST_TEXT, _LONGEST_NAME = 100_000, 200


def choices_of(task: Json) -> list[Json]:
    return marks.choices_in(our_mark(task))


def slot_of(choice: Json) -> object:
    """What a choice, a change or a dispute is about."""
    return str(choice.get("control")), str(choice.get("region")), str(choice.get("key"))


def with_changes(choices: Iterable[Json], changes: Iterable[Json]) -> list[Json]:
    """Applying the same changes a second time alters nothing."""
    latest = {slot_of(choice): choice for choice in (*choices, *changes)}
    return sorted((choice for choice in latest.values() if "value" in choice), key=_order)


def checked_change(given: Any, by: Any, at: float) -> Json:
    """A change from a request, with only the keys that we store."""
    if not isinstance(by, str) or not 0 < len(by.strip()) <= _LONGEST_NAME:
        raise InputError("`by` must name the reviewer.")
    if not isinstance(given, dict) or not all(isinstance(given.get(key), str) for key in ("control", "key")):
        raise InputError("Each choice needs a `control` and a `key`, as its dispute gives them.")
    change = {"region": None} | {
        key: given[key] for key in ("control", "region", "key", "value", "text") if key in given
    }
    for key, value in change.items():
        if value is not None and not (isinstance(value, str) and _is_storable(value)):
            raise InputError(
                f"A choice's `{key}` must be null or text, of at most {_LONGEST_TEXT} characters."
            )
    return {**change, "by": by.strip(), "at": round(at, 3)}


def _is_storable(text: str) -> bool:
    """PostgreSQL refuses a NUL or half of a surrogate pair in JSON."""
    return len(text) <= _LONGEST_TEXT and "\0" not in text and text == text.encode(errors="replace").decode()


def _order(choice: Json) -> tuple[float, str]:
    at = choice.get("at")
    return at if isinstance(at, int | float) else 0, str(slot_of(choice))
