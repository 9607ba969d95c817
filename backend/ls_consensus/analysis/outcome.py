"""What one task comes to."""

from dataclasses import dataclass
from typing import Literal

from ls_consensus import marks
from ls_consensus.analysis.per_region import gold_items
from ls_consensus.analysis.track import Part
from ls_consensus.analysis.votes import Ballot
from ls_consensus.records import Json, RecordId

Decision = Literal["done", "more", "review"]


@dataclass(slots=True)
class TaskResult:
    ballot: Ballot
    parts: tuple[Part, ...]
    annotators: int  # people whose vote answers at least one counted control
    agreement: float | None
    confidence: float | None
    decision: Decision | None  # None while nobody has annotated the task
    reason: str
    wanted: int = 0  # how many more people to ask at once
    gain: float = 0.0  # the error that each of them is expected to remove

    @property
    def id(self) -> RecordId:
        return self.ballot.task.id

    @property
    def needs_more_annotators(self) -> bool | None:
        return None if self.decision is None else self.decision == "more"

    @property
    def tied(self) -> bool:
        return self.ballot.truth is None and any(part.verdict.tied for part in self.parts)

    @property
    def gold(self) -> list[Json]:
        """A Label Studio result list, built anew on each call."""
        if self.ballot.truth is None:
            return gold_items(self.parts)
        return [_unmarked(item.to_json()) for item in self.ballot.truth.items]

    def marked_gold(self, role: marks.Role = "prediction") -> list[Json]:
        """The gold as it is written to Label Studio, with the flag and our marker on each item."""
        mark = {marks.FLAG: bool(self.needs_more_annotators), **marks.item_mark(role)}
        return [{**item, "meta": {**item.get("meta", {}), **mark}} for item in self.gold]

    def to_json(self) -> Json:
        return {
            "id": self.id,
            "annotators": self.annotators,
            "agreement": self.agreement,
            "confidence": self.confidence,
            "decision": self.decision,
            "needs_more_annotators": self.needs_more_annotators,
            "reason": self.reason,
            "wanted": self.wanted,
            "source": self.ballot.source,
            "tied": self.tied,
            "gold": self.gold,
        }


def _unmarked(item: Json) -> Json:
    """A reviewer's corrected copy of our prediction still has our marker, which is not gold."""
    meta = item.pop("meta", None)
    if isinstance(meta, dict):
        meta = {key: value for key, value in meta.items() if key not in (marks.FLAG, marks.META_KEY)}
        if meta:
            item["meta"] = meta
    return item
