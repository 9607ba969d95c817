"""What a warning holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ls_consensus.records import Json, RecordId

# Nobody is warned about, or ranked, on fewer tasks.
MIN_TASKS = 20
_EXAMPLES = 20


@dataclass(frozen=True, slots=True)
class Concern:
    annotator: str
    code: str  # near_chance, constant_answer, too_fast or shared_mistakes
    message: str
    control: str | None
    evidence: Mapping[str, Any]
    tasks: tuple[RecordId, ...]  # where it shows

    def to_json(self) -> Json:
        evidence = {**self.evidence, "examples": list(self.tasks[:_EXAMPLES])}
        return {"code": self.code, "control": self.control, "message": self.message, "evidence": evidence}
