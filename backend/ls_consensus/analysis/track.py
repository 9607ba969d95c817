"""One control followed through a project."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ls_consensus.kinds.base import Agreement, Kind, Sheet, Slot, Verdict
from ls_consensus.records import Json


@dataclass(frozen=True)
class Track:
    kind: Kind[Any, Any]
    model: Any
    sheets: Sequence[Sheet[Any]]
    verdicts: Sequence[Verdict[Any]]

    @cached_property
    def agreement(self) -> Agreement:
        return self.kind.agreement(self.sheets, self.verdicts)


class Part(NamedTuple):
    """One control on one task, or on one region of it."""

    kind: Kind[Any, Any]
    sheet: Sheet[Any]
    verdict: Verdict[Any]

    def slots(self) -> list[Slot]:
        return self.kind.slots(self.sheet, self.verdict)

    def items(self) -> list[Json]:
        items = self.kind.encode(self.sheet, self.verdict)
        region = self.sheet.region
        return items if region is None else [region.tie(item) for item in items]
