"""The records that every kind of control speaks in.

Sources give answers, which are aligned into slots: a word column, a cluster of spans or shapes, a
choice. In a slot each source gives a value, says "nothing here", or abstains.
"""

from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from ls_consensus.records import NOTHING, Annotation, Json, Prediction, Task

A = TypeVar("A")  # one source's answer, and the gold
Source = str  # the id of whoever gave an answer
# Which copy of a repeated control: each Repeater's flag with its index, and "item_index" with its own.
Repeat = tuple[tuple[str, int], ...]
GoldOrigin = Literal["votes", "reviewer", "ground_truth"]


class ModelSource(str):
    """The id of a model among the sources: "model:" and its version."""

    @classmethod
    def of(cls, version: str) -> "ModelSource":
        return cls(f"model:{version}")


class Draft(NamedTuple):
    """The prediction that a person started from, as an answer to one control."""

    model: ModelSource
    answer: Any


class TaskVotes(NamedTuple):
    task: Task
    votes: tuple[Annotation, ...]  # one a person, in order of arrival
    truth: Annotation | None = None
    source: GoldOrigin = "votes"
    passed: int = 0  # people who cannot be asked again although they have no vote: they skipped or copied
    uncounted: tuple[Annotation, ...] = ()  # copies and corrections that a reviewer could make the gold
    drafts: Mapping[Source, Prediction] = NOTHING  # by person, the prediction that they started from
    single: bool = False  # whether the project means one person to label it, under partial overlap

    @property
    def is_skipped(self) -> bool:
        """Whether it was opened, and only ever skipped."""
        return bool(self.task.annotations) and all(a.skipped for a in self.task.annotations)


class SlotChoice(NamedTuple):
    """A reviewer's decision on one slot. It is gold, not a vote."""

    key: str  # the slot's
    value: str | None  # a reading's value, or what the dispute's `other` allows
    reviewer: str


@dataclass(slots=True)
class AnswerSet(Generic[A]):
    """Every source's answer to one control on one task, or on one region of it. Never empty."""

    task: Task
    answers: Mapping[Source, A]  # sorted, so that arrival order cannot shape the gold
    truth: A | None = None  # a reviewer's or the ground-truth answer, to learn abilities from
    region: "GoldRegion | None" = None  # for a per-region control
    choices: tuple[SlotChoice, ...] = ()
    drafts: Mapping[Source, Draft] = field(default_factory=lambda: NOTHING)  # by person
    repeat: Repeat = ()  # its `task` then shows that entry of the list

    @property
    def models(self) -> list[ModelSource]:
        """The sources that are models. The others are people."""
        return [who for who in self.answers if isinstance(who, ModelSource)]

    @property
    def by_people(self) -> list[A]:
        """The answers that are no model's."""
        return [answer for who, answer in self.answers.items() if not isinstance(who, ModelSource)]

    @property
    def key(self) -> Hashable:
        """What a fitted model knows this answer set by."""
        task = (self.task.id, self.repeat) if self.repeat else self.task.id
        return task if self.region is None else (task, self.region.id)

    def only(self, sources: Container[Source]) -> "AnswerSet[A]":
        """What these sources answered, before any reviewer chose."""
        answers = {who: answer for who, answer in self.answers.items() if who in sources}
        drafts = self.drafts and {who: draft for who, draft in self.drafts.items() if who in answers}
        return AnswerSet(self.task, answers, self.truth, self.region, drafts=drafts, repeat=self.repeat)


@dataclass(eq=False)
class SlotTable(Generic[A]):
    """A batch of answer sets, aligned into slots. A kind's subclass adds the arrays that it scores."""

    answer_sets: Sequence[AnswerSet[A]]


@dataclass(slots=True)
class Consensus(Generic[A]):
    """The gold that an answer set's votes come to, with counts of its slots."""

    answer_set: AnswerSet[A]
    gold: A
    expected_error: float  # calibrated, 0 to 1
    agreement: float | None  # mean pairwise similarity, 0 to 1; None for a single answer
    size: int  # slots that hold something in the gold or are disputed
    disputed: int  # slots where the votes differ
    tied: bool = False  # a written rule, not the evidence, chose part of the gold
    alignment: Any = None  # the kind's own part of its table, from which it builds `Slot`s on demand
    review_reason: str | None = None  # why a person must look, however low the expected error is
    method: str | None = None  # named in the result, where the kind left its usual method
    asked: bool = True  # false where the rest of the gold hides the control, which then adds nothing to it
    applied: frozenset[str] = frozenset()  # the keys of the reviewers' choices that took effect

    def as_chosen(
        self, as_text: Callable[[A], str], read: Callable[[str], A | None] = lambda text: None
    ) -> "Consensus[A]":
        """With the reviewer's choice, for a kind whose whole answer is one slot with the empty key.

        `read` takes a value that nobody gave, and returns None if the control does not allow it.
        """
        given = {as_text(answer): answer for answer in (self.gold, *self.answer_set.answers.values())}
        for key, value, _ in reversed(self.answer_set.choices):
            if (
                not key
                and value is not None
                and (gold := given[value] if value in given else read(value)) is not None
            ):
                return replace(self, gold=gold, expected_error=0.0, tied=False, applied=frozenset([key]))
        return self

    @property
    def final(self) -> A:
        """The true answer if one is known, else the gold."""
        return self.gold if self.answer_set.truth is None else self.answer_set.truth


class Slot(NamedTuple):
    """A word column, a cluster of spans or shapes, or a choice, with its values as text."""

    votes: Mapping[Source, str | None]  # None says "nothing here"; whoever abstains is absent
    gold: str | None
    probability: float  # that the gold is right here
    disputed: bool
    tied: bool = False
    detail: Mapping[str, Any] = NOTHING  # JSON, for the kind's view.js
    key: str = ""  # unique in its answer set, and made from content, never from a position
    where: Mapping[str, Any] = NOTHING  # JSON: its offsets, times or box. Needed only if disputed

    def sources_by_value(self) -> dict[str | None, list[Source]]:
        """Who gave each value, the most given first."""
        sources: dict[str | None, list[Source]] = {}
        for who, value in self.votes.items():
            sources.setdefault(value, []).append(who)
        return dict(sorted(sources.items(), key=lambda entry: -len(entry[1])))


class Reading(NamedTuple):
    """One way in which a reviewer can settle a dispute."""

    value: str | None  # as a `SlotChoice` takes it
    text: str  # to show
    sources: Sequence[Source]
    where: Mapping[str, Any] = NOTHING  # its own edges: `start` and `end`, `time` and `end_time`, or `rings`


class Dispute(NamedTuple):
    """A slot, or a run of them, on which the sources differ."""

    gold: str | None
    probability: float  # that the gold is right here
    alternatives: Mapping[str | None, Sequence[Source]]  # every value given, the gold's too
    where: Mapping[str, Any]  # as in a slot
    weight: float  # how many slots are expected to be wrong here, which ranks a task's disputes
    key: str = ""  # as a `SlotChoice` takes it; unique in the answer set, and made from content
    other: Literal["text", "number"] | Sequence[str] | None = None  # what else may be chosen, or which labels
    # The gold's first. Needed only where the alternatives are not themselves the values to choose.
    readings: Callable[[], Sequence[Reading]] | None = None


class GoldRegion(NamedTuple):
    """A span or shape of the gold, to which per-region answers are tied."""

    id: str  # as `encode` writes it
    geometry: Mapping[str, Any]  # the keys that a per-region item repeats in its value
    members: Mapping[str, tuple[str, ...]]  # each annotator's region ids here, in reading order
    extra: Mapping[str, Any] = NOTHING  # the keys that it repeats beside its value
    labels: tuple[str, ...] = ()
    number: int | None = None  # where the report's drawing numbers the regions
    where: Mapping[str, Any] = NOTHING  # as in a slot
    sources: tuple[
        Source, ...
    ] = ()  # all who annotated the task's regions, whether or not they drew this one

    def tie(self, item: Json) -> Json:
        """The editor expects a per-region item to share its region's id and repeat its geometry."""
        return {**item, **self.extra, "id": self.id, "value": {**self.geometry, **item["value"]}}
