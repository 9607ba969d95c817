"""One control's agreement over a project."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ls_consensus.records import Figure, RecordId
from ls_consensus.slots import Consensus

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
    # The tasks behind each cell of `confusion`, where that counts matched pairs of marks and not slots.
    confused_on: Mapping[tuple[str | None, str | None], Collection[RecordId]] = field(default_factory=dict)


class Metric(NamedTuple):
    """How a figure is shown to people."""

    title: str
    meaning: str = ""
    bands: tuple[float, float] = (0.6, 0.8)  # where "moderate" and "high" begin
    reading: str | None = None  # a sentence with {percent} and {slot}; None for agreement beyond chance
    is_headline: bool = False  # too, as it measures a part of the answer that the first figure leaves out


# Those that several kinds report. Alpha's bands are Krippendorff's; all others are rules of thumb.
COMMON_METRICS = {
    "alpha": Metric(
        "Krippendorff’s alpha", "Agreement beyond chance: 1 is perfect and 0 is chance.", bands=(0.667, 0.8)
    ),
    "percent": Metric("Percent agreement", "How often two people answer alike, luck included."),
    "cohen_kappa": Metric("Cohen’s kappa", "Beyond chance, given each person’s own habits."),
    "fleiss_kappa": Metric("Fleiss’ kappa", "Beyond chance, given everybody’s habits together."),
    "gwet_ac": Metric("Gwet’s AC", "Beyond chance, and steady where one label dominates."),
    "weighted_kappa": Metric("Weighted kappa", "Kappa with credit for a near miss on the scale."),
    "f1": Metric(
        "F1",
        "How often what one person marks is marked by another.",
        reading="When one person marks a {slot}, another marks the same one {percent}% of the time.",
    ),
    "weighted_kappa_linear": Metric(
        "Weighted kappa, linear", "The same, with credit falling evenly with distance."
    ),
    "gwet_ac1": Metric("Gwet’s AC1", "Gwet’s coefficient with no credit for a near miss."),
    "gwet_ac2_linear": Metric("Gwet’s AC2, linear", "Gwet’s coefficient with linear credit for a near miss."),
}


def with_draft_note(agreement: Agreement, consensuses: Sequence[Consensus[Any]]) -> Agreement:
    """People who start from one prediction agree wherever they leave it alone, right or wrong."""
    drafted = {c.answer_set.task.id for c in consensuses if len(c.answer_set.drafts) > 1}
    if not drafted:
        return agreement
    shared = {c.answer_set.task.id for c in consensuses if len(c.answer_set.answers) > 1}
    note = (
        f"Agreement on a draft: on {len(drafted):,} of {len(shared):,} shared tasks, people started from a "
        "model's prediction. It is higher than independent people would reach, and does not show accuracy."
    )
    return replace(
        agreement, notes=(note, *agreement.notes), details={**agreement.details, "drafted": len(drafted)}
    )
