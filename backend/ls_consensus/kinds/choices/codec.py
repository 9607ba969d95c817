"""What a control allows, and the choices in its result items."""

import math
import reprlib
from collections.abc import Sequence
from typing import Any

from ls_consensus.errors import BadAnswerError, LimitError
from ls_consensus.records import Control, Item

Path = tuple[str, ...]  # from the root; a plain choice is a path of one

MAX_CHOICES = 10_000
MAX_DEPTH = 100
PATH_SEPARATOR = " > "


def takes_several(control: Control) -> bool:
    return control.tag == "taxonomy" or control.attributes.get("choice", "").lower() == "multiple"


def is_tree(control: Control) -> bool:
    """Whether the editor writes this control's choices as paths."""
    if control.tag == "taxonomy" or control.is_on("allownested"):
        return True
    # Without allowNested the editor does not show a config's inner choices.
    return control.inferred and any(len(path) > 1 for path in control.paths)


def listed_paths(control: Control) -> Sequence[Path]:
    """All that can be chosen, in the config's order. Empty without a config, or if tasks add choices."""
    if (
        control.inferred
        or control.attributes.get("value", "").startswith("$")
        or "apiurl" in control.attributes
    ):
        return ()
    paths = control.paths or [(label,) for label in control.labels]
    return paths if is_tree(control) else [path for path in paths if len(path) == 1]


def paths_in(item: Item, key: str) -> list[Path]:
    given = item.value.get(key)
    if given is None:
        if key not in item.value:
            raise BadAnswerError(f"The value has no {key!r}")
        return []
    entries = given if isinstance(given, list | tuple) else [given]
    if len(entries) > MAX_CHOICES:
        raise LimitError(f"There are {len(entries):,} choices, over the limit of {MAX_CHOICES:,}")
    paths = [entry if isinstance(entry, list | tuple) else [entry] for entry in entries if entry != ""]
    if any(len(path) > MAX_DEPTH for path in paths):
        raise LimitError(f"A choice is nested deeper than the limit of {MAX_DEPTH}")
    return list(dict.fromkeys(tuple(map(_label, path)) for path in paths if path))


def _label(given: Any) -> str:
    """A table may hold a label as a number."""
    if isinstance(given, str):
        return given
    if type(given) is int or (isinstance(given, float) and math.isfinite(given)):
        return str(given).removesuffix(".0")
    raise BadAnswerError(f"A choice must be text, not {reprlib.repr(given)}")
