"""Controls that only make sense together, such as a Rectangle and its separate Labels."""

from collections.abc import Sequence
from dataclasses import replace

from ls_consensus.kinds.table import SHAPES
from ls_consensus.records import Control


def group_controls(controls: Sequence[Control]) -> list[Control]:
    """Fold an image's bare shape tags and its Labels into the first shape tag, as companions."""
    leads: dict[str, Control] = {}
    for control in controls:
        if control.tag in SHAPES:
            leads.setdefault(control.target, control)
    grouped = []
    for control in controls:
        lead = leads.get(control.target) if control.tag in (*SHAPES, "labels") else None
        if lead is None:
            grouped.append(control)
        elif control is lead:
            others = (c for c in controls if c is not lead and c.target == lead.target)
            grouped.append(replace(lead, companions=tuple(c for c in others if c.tag in (*SHAPES, "labels"))))
    return grouped
