"""Which choices form a scale, and in what order."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ls_consensus.errors import InputError
from ls_consensus.kinds.choices.codec import listed_paths
from ls_consensus.kinds.choices.scale_words import worded_order
from ls_consensus.options import Options
from ls_consensus.records import Control

_LEADING_NUMBER = re.compile(r"\s*[(\[]?([-+−]?\d{1,15}(?:[.,]\d{1,15})?)(?![^\W_]|[.,]\d)")
_OFF_SCALE = re.compile(
    r"n/?a|not applicable|unknown|unclear|other|skip|no opinion"
    r"|(i )?(don.?t|do not|can.?t|cannot) (know|tell|say|judge|decide)",
    re.IGNORECASE,
)


class Scale(NamedTuple):
    positions: Mapping[str, float]  # ascending; a label such as "N/A" has none
    level: str
    source: str  # what gave the order


def find_scale(control: Control, options: Options, seen: Collection[str]) -> Scale | None:
    """None for plain classes. `seen` are the labels in the answers."""
    level = options.level_of(control.name)
    if level == "nominal" or control.tag == "pairwise":
        return None
    order = _asked_order(control, options)
    if order:
        return _scale(order, level, "--scale")
    listed = [path[-1] for path in listed_paths(control)]
    graded = [label for label in listed or sorted(seen) if not _OFF_SCALE.fullmatch(label.strip())]
    asked = order is not None or level is not None
    numbers = _numbers(graded)
    if numbers and (asked or len(numbers) > 2):
        return _scale(sorted(graded, key=numbers.__getitem__), level, "their numbers")
    if asked and listed:
        return _scale(graded, level, "the config")
    if worded := worded_order(graded, in_order=bool(listed)):
        return _scale(worded, level, "their wording")
    if asked and graded and (order is not None or f"{control.name}={level}" in options.level):
        raise InputError(
            f"The order of the choices of {control.name!r} is not known. "
            f"Give --config, or --scale '{control.name}=low<mid<high'."
        )
    return None


def _asked_order(control: Control, options: Options) -> list[str] | None:
    """Empty if the option names the control alone."""
    for entry in reversed(options.scale):
        if entry == control.name:
            return []
        if entry.startswith(f"{control.name}="):
            return _listed_order(control, entry.removeprefix(f"{control.name}="))
    return None


def _listed_order(control: Control, listed: str) -> list[str]:
    # A label may itself hold the sign, as "<10" does.
    order = [label.strip() for label in re.split(r"(?<=[^<])<", listed)]
    if len(order) < 2 or len(set(order)) < len(order) or not all(order):
        raise InputError(f"--scale takes two or more different choices, as '{control.name}=low<mid<high'.")
    unknown = [label for label in order if control.labels and label not in control.labels]
    # Without a config, a step that nobody chose is not among the labels.
    if unknown and (not control.inferred or len(unknown) == len(order)):
        raise InputError(
            f"--scale names {unknown[0]!r}, but the choices of {control.name!r} are: "
            f"{', '.join(control.labels)}."
        )
    return order


def _scale(order: Sequence[str], level: str | None, source: str) -> Scale:
    """Steps are even, unless the level is metric and the labels are numbered in this order."""
    numbers = _numbers(order)
    if level in ("interval", "ratio") and numbers and list(numbers.values()) == sorted(numbers.values()):
        return Scale(numbers, level, source)
    # Among a few whole numbers, a gap is a step that nobody chose.
    whole = source == "their numbers" and all(number.is_integer() for number in numbers.values())
    if whole and max(numbers.values()) - min(numbers.values()) <= 10:
        return Scale(numbers, level or "ordinal", source)
    return Scale({label: float(step) for step, label in enumerate(order, 1)}, level or "ordinal", source)


def _numbers(labels: Sequence[str]) -> dict[str, float]:
    """Each label's leading number, if all have one and no two are equal."""
    numbers = {}
    for label in labels:
        if not (match := _LEADING_NUMBER.match(label)):
            return {}
        numbers[label] = float(match[1].replace(",", ".").replace("−", "-"))
    return numbers if len(set(numbers.values())) == len(numbers) else {}
