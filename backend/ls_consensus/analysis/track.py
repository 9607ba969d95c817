"""One control followed through a project."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ls_consensus.kinds.base import Agreement, Kind, Sheet, Slot, Verdict
from ls_consensus.records import Json, RecordId


@dataclass(frozen=True)
class Track:
    kind: Kind[Any, Any]
    model: Any
    sheets: Sequence[Sheet[Any]]
    verdicts: Sequence[Verdict[Any]]

    @cached_property
    def agreement(self) -> Agreement:
        return self.kind.agreement(self.sheets, self.verdicts)

    def by_task(self, only: Container[RecordId] | None = None) -> dict[RecordId, list["Part"]]:
        parts: dict[RecordId, list[Part]] = {}
        for sheet, verdict in zip(self.sheets, self.verdicts, strict=True):
            if only is None or sheet.task.id in only:
                parts.setdefault(sheet.task.id, []).append(Part(self.kind, sheet, verdict))
        return parts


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
