"""Whether the gold's audited error stays under a limit."""

import math
from collections.abc import Sequence

from ls_consensus.errors import InputError
from ls_consensus.results import Result


def parse_limits(given: Sequence[str]) -> dict[str, float]:
    """Limits by control, from "0.05" or "CONTROL=5%". The empty name stands for every control."""
    limits = {}
    for entry in given:
        name, _, number = (part.strip() for part in entry.rpartition("="))
        try:
            limit = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
        except ValueError:
            limit = math.nan
        if not 0 <= limit <= 1:
            raise InputError(f"--max-error takes a share such as 0.05, 5% or CONTROL=0.05, not {entry!r}.")
        limits[name] = limit
    return limits


def excesses(result: Result, limits: dict[str, float]) -> list[str]:
    """Why the gold does not pass; empty if the upper end of each interval is within its limit."""
    if unknown := sorted(limits.keys() - result.controls.keys() - {""}):
        raise InputError(
            f"--max-error names {unknown[0]!r}, but the controls are: {', '.join(result.controls)}."
        )
    reasons = []
    for name, audit in result.audits.items():
        limit, figure = limits.get(name, limits.get("")), audit.gold_error
        if limit is None:
            continue
        if figure.interval is None:
            reasons.append(f"{name!r}: the gold's error is unknown, as {figure.reason}.")
        elif figure.interval[1] > limit:
            reasons.append(f"{name!r}: the gold's error may be {figure.interval[1]:.4g}, over {limit:g}.")
        elif audit.answered < audit.drawn:
            reasons.append(
                f"{name!r}: only {audit.answered:,} of the {audit.drawn:,} tasks drawn are answered."
            )
    return reasons
