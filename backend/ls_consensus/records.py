"""What a project is, whether it came from a file, a request or the server.

The records that a project holds by the million are named tuples, which build several times
faster than frozen dataclasses. Mappings inside records may be shared: never change them.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

Json = dict[str, Any]
RecordId = int | str

NOTHING: Mapping[str, Any] = {}
# A control's attributes that make it show only in some cases.
CONDITIONS = ("visiblewhen", "whentagname", "whenchoicevalue", "whenlabelvalue")
# Of an inferred DateTime: whether its dates have the "day" or the "month" first.
DATE_ORDER = "dateorder"
# Of a Ranker: the bucket in which its items start.
DEFAULT_BUCKET = "defaultbucket"


def value_key(tag: str) -> str:
    """The key of an item's value that holds the answer to a control with this tag."""
    return {"textarea": "text", "pairwise": "selected"}.get(tag, tag)


class Item(NamedTuple):
    """One entry of a Label Studio `result` list. A relation has no control, target or value."""

    control: str  # from_name
    target: str  # to_name
    type: str
    value: Mapping[str, Any]
    id: str | None = None
    extra: Mapping[str, Any] = NOTHING  # the keys beside `value`: meta, original_width, from_id...

    def to_json(self) -> Json:
        item: Json = {} if self.id is None else {"id": self.id}
        if self.control:
            item.update(from_name=self.control, to_name=self.target, type=self.type, value=dict(self.value))
        else:
            item["type"] = self.type
        item.update(self.extra)
        return item

    @classmethod
    def from_json(cls, item: Mapping[str, Any]) -> "Item":
        """The reverse of `to_json`, for what we stored ourselves. Users' files go through the readers."""
        extra = dict(item)
        control, target, value = extra.pop("from_name", ""), extra.pop("to_name", ""), extra.pop("value", {})
        return cls(control, target, extra.pop("type"), dict(value), extra.pop("id", None), extra)


class Annotation(NamedTuple):
    id: RecordId | None
    annotator: str
    items: tuple[Item, ...]
    skipped: bool = False
    ground_truth: bool = False
    created_at: float | None = None  # seconds since the epoch
    updated_at: float | None = None
    lead_time: float | None = None
    updated_by: str | None = None
    parent_prediction: RecordId | None = None
    parent_model: str | None = None  # that prediction's model version, where the source tells it
    parent_annotation: RecordId | None = None
    prefilled: bool = False  # whether some item's `origin` says that it came from a prediction
    rejected: bool = False  # by a review in Label Studio Enterprise


class Prediction(NamedTuple):
    id: RecordId | None
    model_version: str
    items: tuple[Item, ...]
    score: float | None = None


class Task(NamedTuple):
    id: RecordId
    data: Mapping[str, Any]
    annotations: tuple[Annotation, ...] = ()
    predictions: tuple[Prediction, ...] = ()
    meta: Mapping[str, Any] = NOTHING
    overlap: int | None = None  # exports carry neither this nor is_labeled
    is_labeled: bool | None = None


class Condition(NamedTuple):
    """That a choice is, or is not, selected in another control."""

    control: str | None  # None for any
    values: tuple[str, ...]  # as results store them; any one will do, and with none, any choice
    selected: bool = True
    per_region: bool = False  # whether that control is, so that only the same region's choice counts


@dataclass(frozen=True, slots=True)
class Control:
    """A control tag of the labeling config, or what the results reveal of one."""

    name: str
    tag: str  # in lower case, as in a result's `type`
    target: str
    target_tag: str = ""  # in lower case; empty if unknown
    data_key: str | None = None  # the field of task.data that the target shows
    labels: tuple[str, ...] = ()  # in the config's order, aliases applied; empty if dynamic
    paths: tuple[tuple[str, ...], ...] = ()  # every node of a taxonomy or of nested choices
    attributes: Mapping[str, str] = field(default_factory=dict)  # names in lower case
    target_attributes: Mapping[str, str] = field(default_factory=dict)
    per_region: bool = False
    inferred: bool = False  # without a config, `labels` are those seen and their order means nothing
    companions: tuple["Control", ...] = ()  # controls that are read as part of this one
    compared_keys: tuple[str, ...] = ()  # the fields of task.data that a Pairwise shows, left first
    conditions: tuple[Condition, ...] = ()  # it is asked only where all of them hold
    needs_field: str | None = None  # inferred: it is asked only on tasks that have this field
    # The Repeaters around it, outermost first: the text that stands for the index, and the list's "$path".
    repeaters: tuple[tuple[str, str], ...] = ()

    @property
    def is_repeated(self) -> bool:
        """Whether a task asks it once for each entry of a list, in a Repeater or with perItem."""
        return bool(self.repeaters) or self.is_on("peritem")

    @property
    def is_whole(self) -> bool:
        """Whether a task has one answer set for it at most."""
        return not (self.per_region or self.is_repeated)

    @property
    def names(self) -> tuple[str, ...]:
        """Its own name and its companions'."""
        return self.name, *(companion.name for companion in self.companions)

    def gave(self, from_name: str) -> bool:
        """Whether a result item with this name is its own or a companion's. A Repeater numbers the names."""
        if not self.repeaters:
            return from_name in self.names
        return any(name_pattern(name, self.repeaters).fullmatch(from_name) for name in self.names)

    def is_on(self, attribute: str) -> bool:
        return self.attributes.get(attribute, "").lower() == "true"


@dataclass(frozen=True, slots=True)
class Problem:
    """Something left out, corrected or assumed."""

    code: str
    message: str
    task: RecordId | None = None

    def to_json(self) -> Json:
        return {"code": self.code, "task": self.task, "message": self.message}


@dataclass(frozen=True, slots=True)
class Project:
    """A project's tasks with their annotations, and its controls. `ls_consensus.read` makes one."""

    tasks: tuple[Task, ...]  # ids are unique
    controls: tuple[Control, ...]
    names: Mapping[str, str] = field(default_factory=dict)  # annotator id to the name to show
    emails: Mapping[str, str] = field(default_factory=dict)  # annotator id to address
    problems: tuple[Problem, ...] = ()
    title: str = ""
    id: int | None = None  # on the server
    url: str | None = None  # of the server, for links to tasks
    audit: "Project | None" = None  # an expert's answers to a sample, under these tasks' ids
    paths: tuple[str, ...] = ()  # of every file that was looked at, which `problems` may name

    def __repr__(self) -> str:
        controls = ", ".join(control.name for control in self.controls)
        return f"<Project {self.title!r}: {len(self.tasks):,} tasks; controls: {controls or 'none'}>"


@dataclass(frozen=True, slots=True)
class Figure:
    """A measured value with its count and 95% interval, or None with the reason."""

    value: float | None
    n: int
    interval: tuple[float, float] | None = None
    reason: str | None = None
    note: str | None = None  # a caveat on a value that is defined

    def to_json(self) -> Json:
        interval = None if self.interval is None else list(self.interval)
        figure = {"value": self.value, "interval": interval, "n": self.n, "reason": self.reason}
        return figure if self.note is None else {**figure, "note": self.note}


def display_name(names: Mapping[str, str], who: str) -> str:
    """A person's name. Where a file has only their id, it is worded as one."""
    name = names.get(who, who)
    return f"Annotator {name}" if name.isdigit() else name


@lru_cache(maxsize=1024)
def name_pattern(name: str, repeaters: tuple[tuple[str, str], ...]) -> re.Pattern[str]:
    """Matches a name as Repeaters expand it. The group `r0` is the outermost one's index, and so on."""
    pattern = re.escape(name)
    for depth, (flag, _) in enumerate(repeaters):
        first, *rest = pattern.split(re.escape(flag))
        pattern = f"{first}(?P<r{depth}>[0-9]{{1,6}})" + f"(?P=r{depth})".join(rest) if rest else first
    return re.compile(pattern)
