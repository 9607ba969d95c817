"""The records that every kind speaks in."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from ls_consensus.records import NOTHING, Annotation, Json, Task

A = TypeVar("A")  # one source's answer, and the gold
GoldOrigin = Literal["votes", "reviewer", "ground_truth"]


class TaskVotes(NamedTuple):
    task: Task
    votes: tuple[Annotation, ...]  # one a person, in order of arrival
    truth: Annotation | None = None
    source: GoldOrigin = "votes"
    passed: int = 0  # people who cannot be asked again although they have no vote: they skipped or copied
    uncounted: tuple[Annotation, ...] = ()  # copies and corrections that a reviewer could make the gold


@dataclass(slots=True)
class AnswerSet(Generic[A]):
    """Everybody's answers to one control on one task, or on one region of it. Never empty."""

    task: Task
    answers: Mapping[str, A]  # by annotator; sorted, so that arrival order cannot shape the gold
    truth: A | None = None  # a reviewer's or the ground-truth answer, to learn abilities from
    region: "GoldRegion | None" = None  # for a per-region control

    @property
    def key(self) -> Hashable:
        """What a model knows the sheet by."""
        return self.task.id if self.region is None else (self.task.id, self.region.id)


@dataclass(slots=True)
class Consensus(Generic[A]):
    """What a sheet's votes come to. `AnswerSet.truth` plays no direct part in it."""

    gold: A
    expected_error: float  # calibrated, 0 to 1
    agreement: float | None  # mean pairwise similarity, 0 to 1; None for a single answer
    size: int  # slots that hold something in the gold or are disputed
    disputed: int  # slots where the votes differ
    tied: bool = False  # a written rule, not the evidence, chose part of the gold
    working: Any = None  # the kind's own alignment, for `slots`, `encode` and `leave_one_out`


@dataclass(frozen=True, slots=True)
class Slot:
    """A word column, a cluster of spans or shapes, or a choice, as text to show."""

    votes: Mapping[str, str | None]  # None says "nothing here"; whoever abstains is absent
    gold: str | None
    probability: float  # that the gold is right here
    disputed: bool
    tied: bool = False
    detail: Mapping[str, Any] = field(default_factory=dict)  # JSON: offsets, core, edges, outlines


class GoldRegion(NamedTuple):
    """A span or shape of the gold, to which per-region answers are tied."""

    id: str  # as `encode` writes it
    geometry: Mapping[str, Any]  # the keys that a per-region item repeats in its value
    members: Mapping[str, tuple[str, ...]]  # each annotator's region ids here, in reading order
    extra: Mapping[str, Any] = NOTHING  # the keys that it repeats beside its value
    labels: tuple[str, ...] = ()

    def tie(self, item: Json) -> Json:
        """The editor expects a per-region item to share its region's id and repeat its geometry."""
        return {**item, **self.extra, "id": self.id, "value": {**self.geometry, **item["value"]}}
