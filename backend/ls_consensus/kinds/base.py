"""What every kind of control provides, and the records that it speaks in."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from hashlib import blake2s
from typing import Any, ClassVar, Generic, Self, TypeVar

from ls_consensus.agreement.summary import Agreement
from ls_consensus.options import Options
from ls_consensus.records import Control, Item, Json, Task
from ls_consensus.slots import AnswerSet, Consensus, GoldRegion, Slot
from ls_consensus.stats.arrays import Floats

A = TypeVar("A")  # one person's answer, and the gold
M = TypeVar("M")  # what is learnt across a project

Note = Callable[[str, str], None]  # takes a problem's code and message
ScoreCounts = tuple[float, ...]  # a numerator and a denominator for each of a kind's `scores`


def stable_id(name: str) -> str:
    """An id for a result item. The editor reads a '#' in one as the start of its own suffix."""
    return blake2s(name.encode(errors="replace"), digest_size=5).hexdigest()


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
    def encode(self, answer_set: AnswerSet[A], consensus: Consensus[A]) -> list[Json]:
        """The gold as new Label Studio result items, with ids that are the same on every run."""

    @abstractmethod
    def fit(self, answer_sets: Sequence[AnswerSet[A]]) -> tuple[M, list[Consensus[A]]]:
        """Learn from a whole project, which may be empty, and judge its sheets."""

    @abstractmethod
    def judge(self, answer_sets: Sequence[AnswerSet[A]], model: M) -> list[Consensus[A]]:
        """Judge new or changed sheets, perhaps with newcomers and new labels, by a fitted model.

        An unchanged sheet gets the verdict that `fit` gave it.
        """

    @abstractmethod
    def agreement(
        self, answer_sets: Sequence[AnswerSet[A]], consensuses: Sequence[Consensus[A]]
    ) -> Agreement: ...

    @abstractmethod
    def slots(self, answer_set: AnswerSet[A], consensus: Consensus[A]) -> list[Slot]: ...

    @abstractmethod
    def error(self, answer: A, reference: A) -> float:
        """From 0 to 1."""

    def score(self, answer: A, reference: A) -> ScoreCounts:
        """To be added up before dividing."""
        return 1 - self.error(answer, reference), 1

    @abstractmethod
    def leave_one_out(
        self, answer_sets: Sequence[AnswerSet[A]], consensuses: Sequence[Consensus[A]], model: M
    ) -> Floats:
        """The `tally` of every answer, in order, against a gold built without it.

        A row is all zeros where nobody else answered.
        """

    def informed(self, model: M) -> Self:
        """This kind, knowing what `error` needs from the project, such as a number's range."""
        return self

    def regions(self, answer_set: AnswerSet[A], consensus: Consensus[A]) -> list[GoldRegion]:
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
