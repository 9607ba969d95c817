"""What a delivery format is given, and what it gives."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ls_consensus.records import Control, Item, RecordId, Task

File = tuple[str, str]  # a path inside the delivery, and its text


class GoldTask(NamedTuple):
    """A task with its final gold: a person's chosen annotation, or the votes with reviewers' choices."""

    task: Task
    items: tuple[Item, ...]  # of every control
    tied: bool = False


@dataclass
class Delivery:
    """The gold that one format is asked to write."""

    controls: Sequence[Control]  # one, or with `Exporter.combines` all that fit on one target
    beside: Sequence[Control]  # every control that counts
    tasks: Sequence[GoldTask]
    fields: Mapping[str, str] = field(default_factory=dict)  # of the task data, by the role the user gave
    left_out: dict[RecordId, str] = field(default_factory=dict)  # by the format: "whose text is unknown"
    notes: Counter[str] = field(default_factory=Counter)  # what it changed or dropped, and how often


class Exporter(NamedTuple):
    """A delivery format. `write` raises InputError, with the reason, for gold that it cannot hold."""

    title: str
    suffix: str
    needs: str  # completes "It needs ..."
    write: Callable[[Delivery], Iterable[File]]
    fits: Callable[[Control, Sequence[Control]], bool] = lambda control, beside: True
    folder: bool = False  # whether it gives a file for each task, and not one in all
    combines: bool = False  # whether the controls on one target go together
    with_report: bool = False  # whether `analyze --out` writes it too, as gold.<suffix>


def ignore(code: str, message: str) -> None:
    """A `Note` for decoding the gold, whose oddities the analysis has listed already."""
