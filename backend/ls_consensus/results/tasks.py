"""The result for one control, and for one task."""

from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Any, Literal

from ls_consensus import marks
from ls_consensus.agreement.summary import Agreement, with_draft_note
from ls_consensus.kinds.base import AnyKind
from ls_consensus.kinds.combine import ranked_disputes, soft_labels, unmarked, voted_gold
from ls_consensus.kinds.first_round import project_agreement
from ls_consensus.records import Figure, Json, RecordId
from ls_consensus.slots import AnswerSet, Consensus, GoldOrigin, Slot, TaskVotes

Decision = Literal["done", "more", "review"]

_IS_TIED = attrgetter("tied")


@dataclass(frozen=True, repr=False)
class ControlResult:
    """One control over a whole project."""

    kind: AnyKind
    model: Any  # what the kind learnt
    consensuses: Sequence[Consensus[Any]]
    project_votes: Sequence[TaskVotes]  # which have the order of arrival
    unread: Collection[RecordId]  # the tasks on which somebody's answer could not be read
    without_models: "ControlResult | None" = None  # where models vote

    def __repr__(self) -> str:
        return f"<ControlResult {self.kind.control.name!r}: {self.kind.name}>"

    @property
    def by_people(self) -> "ControlResult":
        """The same control with no model voting."""
        return self.without_models or self

    @cached_property
    def agreement(self) -> Agreement:
        """Among people alone."""
        people = self.by_people
        agreement = project_agreement(self.kind, people.model, people.consensuses, self.project_votes)
        return self.kind.with_findings(with_draft_note(agreement, people.consensuses), people.consensuses)

    @property
    def headlines(self) -> dict[str, Figure]:
        """The main figure, and that of any other part of the answers, such as relations."""
        figures = enumerate(self.agreement.figures.items())
        return {key: f for place, (key, f) in figures if not place or self.kind.metric(key).is_headline}

    def on_tasks(self, ids: Container[RecordId]) -> "ControlResult":
        """People's answers on some of the tasks, with what the whole project taught."""
        people = self.by_people
        consensuses = [consensus for consensus in people.consensuses if consensus.answer_set.task.id in ids]
        votes = [votes for votes in self.project_votes if votes.task.id in ids]
        return replace(people, consensuses=consensuses, project_votes=votes)

    @cached_property
    def answer_sets(self) -> list[AnswerSet[Any]]:
        return [consensus.answer_set for consensus in self.consensuses]

    def by_task(self, only: Container[RecordId] | None = None) -> dict[RecordId, list[Consensus[Any]]]:
        """The consensuses that enter the gold."""
        found: dict[RecordId, list[Consensus[Any]]] = {}
        for consensus in self.consensuses:
            if consensus.asked and (only is None or consensus.answer_set.task.id in only):
                found.setdefault(consensus.answer_set.task.id, []).append(consensus)
        return found


@dataclass(slots=True, repr=False)
class TaskResult:
    """One task's gold, how sure it is, and whether it needs more people or a review."""

    task_votes: TaskVotes
    # For each control that somebody answered: one, or one a region. Per-region controls come last.
    consensuses: Mapping[AnyKind, Sequence[Consensus[Any]]]
    annotators: int  # people whose vote answers at least one counted control
    agreement: float | None
    confidence: float | None
    decision: Decision | None  # None while nobody has annotated the task
    reason: str
    wanted: int = 0  # how many more people to ask at once
    gain: float = 0.0  # the error that each of them is expected to remove

    def __repr__(self) -> str:
        sure = self.confidence and round(self.confidence, 3)
        return f"<TaskResult {self.id!r}: {self.decision}, annotators={self.annotators}, confidence={sure}>"

    @property
    def source(self) -> GoldOrigin:
        return self.task_votes.source

    @property
    def id(self) -> RecordId:
        return self.task_votes.task.id

    @property
    def needs_more_annotators(self) -> bool | None:
        return None if self.decision is None else self.decision == "more"

    @property
    def tied(self) -> bool:
        return self.task_votes.truth is None and any(map(_IS_TIED, chain(*self.consensuses.values())))

    @property
    def gold(self) -> list[Json]:
        """A Label Studio result list, built anew on each call."""
        if self.task_votes.truth is None:
            return voted_gold(self.consensuses)
        return [unmarked(item.to_json()) for item in self.task_votes.truth.items]

    @property
    def disputes(self) -> list[Json]:
        """Where people differ, the most expected error first. Empty once a person has chosen the gold."""
        if self.task_votes.truth is not None:
            return []
        return ranked_disputes([(kind, c, ()) for kind, own in self.consensuses.items() for c in own])

    @property
    def choices(self) -> list[Json]:
        """What reviewers chose on single disputes, and who did."""
        return [
            {"control": kind.control.name, "value": value, "by": reviewer}
            for kind, own in self.consensuses.items()
            for consensus in (own if self.task_votes.truth is None else ())
            for key, value, reviewer in consensus.answer_set.choices
            if key in consensus.applied
        ]

    @property
    def methods(self) -> dict[str, str]:
        """By control, the method that made the gold, where it is not the usual one."""
        return {
            kind.control.name: c.method for kind, own in self.consensuses.items() for c in own if c.method
        }

    @property
    def soft_labels(self) -> dict[str, list[Json]]:
        """By control, each value with its votes and probability. Only for choices, numbers and rankings."""
        return {
            kind.control.name: labels
            for kind, own in self.consensuses.items()
            if (labels := soft_labels(kind, own))
        }

    def slots(self) -> list[Slot]:
        """Every control's slots."""
        return [slot for kind, own in self.consensuses.items() for c in own for slot in kind.slots(c)]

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
            "gain": self.gain,
            "source": self.source,
            "tied": self.tied,
            "gold": self.gold,
            "disputes": self.disputes,
            "choices": self.choices,
            "methods": self.methods,
            "soft_labels": self.soft_labels,
        }
