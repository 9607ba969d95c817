"""What every kind of control provides, and the records that it speaks in."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2s
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from ls_consensus.options import Options
from ls_consensus.records import NOTHING, Control, Figure, Item, Json, Task
from ls_consensus.stats.arrays import Floats

A = TypeVar("A")  # one person's answer, and the gold
M = TypeVar("M")  # what is learnt across a project

Note = Callable[[str, str], None]  # takes a problem's code and message
Tally = tuple[float, ...]  # a numerator and a denominator for each of a kind's `scores`

# Crowds have tens of thousands of pairs; those that share the most tasks are reported.
MAX_PAIRS = 300


def stable_id(name: str) -> str:
    """An id for a result item. The editor reads a '#' in one as the start of its own suffix."""
    return blake2s(name.encode(errors="replace"), digest_size=5).hexdigest()


@dataclass(slots=True)
class Sheet(Generic[A]):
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
class Verdict(Generic[A]):
    """What a sheet's votes come to. `Sheet.truth` plays no direct part in it."""

    gold: A
    expected_error: float  # calibrated, 0 to 1
    agreement: float | None  # mean pairwise similarity, 0 to 1; None for a single answer
    size: int  # slots that hold something in the gold or are disputed
    disputed: int  # slots where the votes differ
    tied: bool = False  # a written rule, not the evidence, chose part of the gold
    working: Any = None  # the kind's own alignment, for `slots`, `encode` and `held_out`


@dataclass(frozen=True, slots=True)
class Slot:
    """A word column, a cluster of spans or shapes, or a choice, as text to show."""

    votes: Mapping[str, str | None]  # None says "nothing here"; whoever abstains is absent
    gold: str | None
    probability: float  # that the gold is right here
    disputed: bool
    tied: bool = False
    detail: Mapping[str, Any] = field(default_factory=dict)  # JSON: offsets, core, edges, outlines


@dataclass(frozen=True, slots=True)
class Agreement:
    figures: Mapping[str, Figure]  # the headline first
    labels: Mapping[str, Mapping[str, Figure]] = field(default_factory=dict)  # each one's headline first
    pairs: Mapping[tuple[str, str], Mapping[str, Figure]] = field(default_factory=dict)  # likewise
    # How often two people gave these two labels in one slot; symmetric. None is "nothing here".
    confusion: Mapping[tuple[str | None, str | None], int] = field(default_factory=dict)
    details: Mapping[str, Any] = field(default_factory=dict)  # JSON, merged into the control's entry
    notes: tuple[str, ...] = ()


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


class Kind(ABC, Generic[A, M]):
    """One control's logic. Methods take every sheet at once, so that they can be vectorised.

    Nothing here keeps state: what is learnt lives in the model that `fit` returns.
    """

    name: ClassVar[str]
    slot_name: ClassVar[str]  # in the singular: "word"
    # What `tally` measures. The first is always "accuracy", which is one minus `error`.
    scores: ClassVar[tuple[str, ...]] = ("accuracy",)

    def __init__(self, control: Control, options: Options) -> None:
        self.control = control
        self.options = options
        self.item_id = stable_id(control.name)  # of a gold that is one item

    @abstractmethod
    def decode(self, items: Sequence[Item], task: Task, note: Note) -> A | None:
        """This control's answer among an annotation's items, or None if it gives none.

        Raises BadAnswerError for a wrong shape, and LimitError past a limit.
        """

    @abstractmethod
    def encode(self, sheet: Sheet[A], verdict: Verdict[A]) -> list[Json]:
        """The gold as new Label Studio result items, with ids that are the same on every run."""

    @abstractmethod
    def fit(self, sheets: Sequence[Sheet[A]]) -> tuple[M, list[Verdict[A]]]:
        """Learn from a whole project, which may be empty, and judge its sheets."""

    @abstractmethod
    def judge(self, sheets: Sequence[Sheet[A]], model: M) -> list[Verdict[A]]:
        """Judge new or changed sheets, perhaps with newcomers and new labels, by a fitted model.

        An unchanged sheet gets the verdict that `fit` gave it.
        """

    @abstractmethod
    def agreement(self, sheets: Sequence[Sheet[A]], verdicts: Sequence[Verdict[A]]) -> Agreement: ...

    @abstractmethod
    def slots(self, sheet: Sheet[A], verdict: Verdict[A]) -> list[Slot]: ...

    @abstractmethod
    def error(self, answer: A, reference: A) -> float:
        """From 0 to 1."""

    def tally(self, answer: A, reference: A) -> Tally:
        """To be added up before dividing."""
        return 1 - self.error(answer, reference), 1

    @abstractmethod
    def held_out(self, sheets: Sequence[Sheet[A]], verdicts: Sequence[Verdict[A]], model: M) -> Floats:
        """The `tally` of every answer, in order, against a gold built without it.

        A row is all zeros where nobody else answered.
        """

    def informed(self, model: M) -> Self:
        """This kind, knowing what `error` needs from the project, such as a number's range."""
        return self

    def regions(self, sheet: Sheet[A], verdict: Verdict[A]) -> list[GoldRegion]:
        """The gold's regions, for kinds that have some.

        The sheet may hold answers that did not vote, such as a reference; theirs are matched too.
        """
        return []

    def item(self, value: Json, **beside: Any) -> Json:
        """A result item of this control."""
        control = self.control
        return {
            "from_name": control.name,
            "to_name": control.target,
            "type": control.tag,
            "value": value,
            **beside,
        }
