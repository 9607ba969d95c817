"""A project's figures for each value of a field of its tasks."""

from collections.abc import Mapping
from dataclasses import dataclass

from ls_consensus.records import Figure, Json, RecordId


@dataclass(frozen=True, slots=True)
class Subset:
    """The tasks that share a value of the field that `--by` names."""

    field: str
    tasks: tuple[RecordId, ...]
    decisions: Mapping[str, int]
    agreement: Mapping[str, Mapping[str, Figure]]  # by control, the headline first
    baseline: str | None  # the value that this one is compared with; None for that value itself
    differences: Mapping[str, Figure]  # by control, this headline less the baseline's

    def to_json(self) -> Json:
        return {
            "field": self.field,
            "tasks": len(self.tasks),
            "decisions": dict(self.decisions),
            "baseline": self.baseline,
            "controls": {
                name: {
                    "agreement": {key: figure.to_json() for key, figure in figures.items()},
                    "difference": self.differences[name].to_json() if self.differences else None,
                }
                for name, figures in self.agreement.items()
            },
        }
