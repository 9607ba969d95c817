"""Whether a project's agreement reaches a threshold."""

import math
from collections.abc import Mapping, Sequence

from ls_consensus.errors import InputError
from ls_consensus.results import Result


def parse_thresholds(given: Sequence[str]) -> dict[str, float]:
    """By control, from "0.8" or "CONTROL=0.8". The empty name stands for every other control."""
    thresholds = {}
    for entry in given:
        name, _, number = (part.strip() for part in entry.rpartition("="))
        try:
            thresholds[name] = float(number)
        except ValueError:
            thresholds[name] = math.nan
        if not math.isfinite(thresholds[name]):
            raise InputError(f"--fail-under takes a number such as 0.8, or CONTROL=0.8, not {entry}.")
    return thresholds


def shortfalls(result: Result, thresholds: Mapping[str, float]) -> list[str]:
    """Why the project does not pass; empty if it does.

    A figure that is undefined because nobody ever differs, as alpha is for a single label, passes.
    """
    if unknown := sorted(thresholds.keys() - result.controls.keys() - {""}):
        raise InputError(
            f"--fail-under names {unknown[0]!r}, but the controls are: {', '.join(result.controls)}."
        )
    reasons = []
    measured = not thresholds
    for name, control in result.controls.items():
        if (threshold := thresholds.get(name, thresholds.get(""))) is None:
            continue
        agreements = [c.agreement for c in control.by_people.consensuses if c.agreement is not None]
        measured = measured or bool(agreements)
        for place, (measure, figure) in enumerate(control.headlines.items()):
            if figure.value is not None and figure.value < threshold:
                reasons.append(f"{name!r}: {measure} is {figure.value:.4g}, under {threshold:g}.")
            elif figure.value is None and not place and min(agreements, default=name not in thresholds) < 1:
                reasons.append(f"{name!r}: {measure} is undefined: {figure.reason}.")
    return reasons if measured else ["No task has two answers, so agreement cannot be measured."]
