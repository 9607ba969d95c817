"""One control's agreement over a project."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ls_consensus.records import Figure

# Crowds have tens of thousands of pairs; those that share the most tasks are reported.
MAX_PAIRS = 300


@dataclass(frozen=True, slots=True)
class Agreement:
    figures: Mapping[str, Figure]  # the headline first
    labels: Mapping[str, Mapping[str, Figure]] = field(default_factory=dict)  # each one's headline first
    pairs: Mapping[tuple[str, str], Mapping[str, Figure]] = field(default_factory=dict)  # likewise
    # How often two people gave these two labels in one slot; symmetric. None is "nothing here".
    confusion: Mapping[tuple[str | None, str | None], int] = field(default_factory=dict)
    details: Mapping[str, Any] = field(default_factory=dict)  # JSON, merged into the control's entry
    notes: tuple[str, ...] = ()
