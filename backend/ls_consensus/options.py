"""The analysis options. Each has one name as a flag, a CONSENSUS_* variable and an extra param."""

import difflib
import inspect
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal, Self

from ls_consensus.errors import InputError
from ls_consensus.style import Style

Shape = Literal["names", "texts", "choice", "field", "switch", "whole", "number", "style"]


@dataclass(frozen=True)
class Spec:
    """How an option is typed, checked and explained."""

    group: str
    help: str
    shape: Shape
    choices: tuple[str, ...] = ()
    low: float = 0
    high: float = math.inf
    metavar: str | None = None


def _option(default: Any, group: str, help: str, shape: Shape, **spec: Any) -> Any:
    return field(default=default, metadata={"spec": Spec(group, help, shape, **spec)})


COUNTS, TEXT, LABELS, REGIONS = "What counts", "Transcripts", "Choices and numbers", "Spans and regions"
DECISION, MODELS, INTERVALS = "The decision", "Models", "Intervals"
LEVELS = ("nominal", "ordinal", "interval", "ratio")
# Looking ahead costs time for each step to the horizon.
MOST_ANNOTATORS = 1000


@dataclass(frozen=True, kw_only=True)
class Options:
    """The settings of an analysis, under the names of the command's flags.

    Values may also be given as people type them. One that cannot be used raises `InputError`.

    >>> Options(max_annotators="3", reviewers="anna,ben").reviewers
    ('anna', 'ben')

    Attributes:
    """

    controls: Sequence[str] = _option(
        (), COUNTS, "Count only these controls. By default, all but comment boxes.", "names"
    )
    exclude_annotator: Sequence[str] = _option((), COUNTS, "Leave out this id, name or address.", "names")
    reviewers: Sequence[str] = _option(
        (), COUNTS, "People whose annotation is the gold, not a vote.", "names"
    )
    ground_truth: str = _option(
        "auto",
        COUNTS,
        "Whether a ground-truth mark makes the gold. 'auto' distrusts marks that are widespread.",
        "choice",
        choices=("auto", "trust", "ignore"),
    )

    text_method: str = _option(
        "sam+", TEXT, "How transcripts are combined.", "choice", choices=("sam+", "sam", "majority")
    )
    text_mode: str = _option(
        "auto",
        TEXT,
        "Whether answers are transcripts, merged word by word, or free text, of which one is kept whole.",
        "choice",
        choices=("auto", "transcript", "free"),
    )
    omissions: str = _option(
        "vote", TEXT, "Whether leaving a word out votes against it.", "choice", choices=("vote", "abstain")
    )
    unreadable: Sequence[str] = _option(
        (),
        TEXT,
        "Another marker for 'could not read this', beside the usual ones.",
        "texts",
        metavar="MARKER",
    )
    style: Style | None = _option(
        None,
        TEXT,
        "The project's conventions for numbers, spelling, fillers and terms.",
        "style",
        metavar="FILE",
    )
    normalize: bool = _option(True, TEXT, "Ignore case and punctuation when comparing.", "switch")
    word_frequency: bool = _option(True, TEXT, "Let sam+ use general word frequency.", "switch")

    choice_method: str = _option(
        "model", LABELS, "Weigh annotators, or count plain votes.", "choice", choices=("model", "majority")
    )
    scale: Sequence[str] = _option(
        (),
        LABELS,
        "Choices that form a scale: CONTROL for the config's order, or 'CONTROL=low<mid<high'.",
        "texts",
        metavar="CONTROL[=A<B<C]",
    )
    level: Sequence[str] = _option(
        (), LABELS, f"A control's level for alpha: {', '.join(LEVELS)}.", "names", metavar="CONTROL=LEVEL"
    )

    systems: Sequence[str] = _option(
        (),
        LABELS,
        "The two data fields that name the systems of a pairwise comparison, for win rates.",
        "names",
        metavar="LEFT,RIGHT",
    )

    span_method: str = _option(
        "model",
        REGIONS,
        "Keep a span or region by the annotator model, or by plain votes.",
        "choice",
        choices=("model", "vote"),
    )
    quorum: float | None = _option(
        None,
        REGIONS,
        "Votes that keep a span or region: a count, or a share below 1. Implies --span-method vote, "
        "which otherwise takes a strict majority.",
        "number",
        low=0.001,
    )
    ngram: int = _option(2, REGIONS, "Longest n-gram for kappa over n-grams.", "whole", low=1, high=6)
    iou: float = _option(0.5, REGIONS, "Overlap at which two regions agree.", "number", low=0.01, high=1)
    match_speakers: bool = _option(False, REGIONS, "Match region labels up to renaming.", "switch")

    min_annotators: int = _option(
        2, DECISION, "Always get this many answers.", "whole", low=1, high=MOST_ANNOTATORS
    )
    max_annotators: int = _option(
        5, DECISION, "Never ask for more than this many.", "whole", low=1, high=MOST_ANNOTATORS
    )
    partial_overlap: bool = _option(
        True,
        DECISION,
        "Where only some tasks are meant to be shared, let one sure answer do on the others.",
        "switch",
    )
    cost: float = _option(0.01, DECISION, "The price of one annotation, in units of task error.", "number")
    review_below: float = _option(
        0.8, DECISION, "A finished task under this confidence needs review.", "number", high=1
    )
    team_size: int | None = _option(None, DECISION, "How many people there are to ask.", "whole", low=1)

    models: Sequence[str] = _option(
        (),
        MODELS,
        "Let this model's predictions vote, or 'all'. None does by default.",
        "texts",
        metavar="VERSION",
    )
    epsilon: float = _option(
        0.2,
        MODELS,
        "The lead that a person may have over a model that replaces them: 0.2 for experts, "
        "0.15 for trained people, 0.1 for a crowd.",
        "number",
        high=1,
    )

    by: str | None = _option(
        None,
        INTERVALS,
        "Compare agreement between the values of this field of the task data.",
        "field",
        metavar="FIELD",
    )
    margin: float = _option(
        0.03,
        INTERVALS,
        "How near an audit should pin the gold's error, either way.",
        "number",
        low=0.001,
        high=0.5,
    )
    seed: int = _option(
        0, INTERVALS, "Seed for bootstrap intervals, sampled chance terms and audits.", "whole"
    )

    def __post_init__(self) -> None:
        for option in fields(self):
            value = getattr(self, option.name)
            value = option.default if value is None else value
            if value is not None:
                value = _parse(option.name, value)
            object.__setattr__(self, option.name, value)
        if self.min_annotators > self.max_annotators:
            raise InputError(
                f"--min-annotators ({self.min_annotators}) is above --max-annotators "
                f"({self.max_annotators}): raise the maximum too."
            )
        if len(self.systems) not in (0, 2):
            raise InputError("--systems takes two different fields of the tasks' data, as LEFT,RIGHT.")
        for entry in self.level:
            if entry.rpartition("=")[2] not in LEVELS:
                raise InputError(
                    f"--level takes CONTROL=LEVEL with one of {', '.join(LEVELS)}, not {entry!r}."
                )

    def level_of(self, control: str) -> str | None:
        """The level that was asked for. One with no control's name is for every control."""
        levels = {name.strip(): level for name, _, level in (entry.rpartition("=") for entry in self.level)}
        return levels.get(control, levels.get(""))

    def updated(self, values: Mapping[str, Any]) -> Self:
        """These options with others laid over them. Names may be spelt as flags."""
        changes = {option_name(name): value for name, value in values.items()}
        for name in changes.keys() - SPECS.keys():
            near = difflib.get_close_matches(name, SPECS, n=1)
            hint = f"Did you mean {near[0]}?" if near else f"The options are: {', '.join(SPECS)}."
            raise InputError(f"There is no option {name!r}. {hint}")
        return replace(self, **changes)

    @property
    def by_vote(self) -> bool:
        """Whether plain votes, not the annotator model, keep a span or region."""
        return self.span_method == "vote" or self.quorum is not None

    def to_json(self) -> dict[str, Any]:
        """The options as `updated` takes them. A style is given by its content, and only if there is one."""
        values = {name: getattr(self, name) for name in SPECS if name != "style"}
        if self.style:
            values["style"] = self.style.to_json()
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}


SPECS: Mapping[str, Spec] = {option.name: option.metadata["spec"] for option in fields(Options)}
Options.__doc__ = inspect.cleandoc(Options.__doc__ or "") + "".join(
    f"\n    {name}: {spec.help}" + (f" One of {', '.join(spec.choices)}." if spec.choices else "")
    for name, spec in SPECS.items()
)

_SWITCH = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


def given_in(environment: Mapping[str, str]) -> dict[str, Any]:
    """The options that CONSENSUS_* variables set."""
    values = {name: environment.get(f"CONSENSUS_{name.upper()}", "") for name in SPECS}
    return with_style_read({name: value for name, value in values.items() if value.strip()})


def with_style_read(typed: Mapping[str, Any]) -> dict[str, Any]:
    """Flags or variables, with the style's content in place of its path. Never for what came over HTTP."""
    return {
        name: Style.of(Path(value)).to_json() if name == "style" else value for name, value in typed.items()
    }


def option_name(typed: str) -> str:
    """It may be spelt as a flag."""
    return typed.strip("-").replace("-", "_").lower()


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _parse(name: str, value: Any) -> Any:
    spec = SPECS[name]
    if spec.shape == "style":
        return Style.of(value)
    if spec.shape in ("names", "texts"):
        return _parse_list(name, value, split=spec.shape == "names")
    if spec.shape == "field":
        if not isinstance(value, str | int):
            raise InputError(f"{flag(name)} takes the name of one field, not {value!r}.")
        return str(value).strip() or None
    text = str(value).strip().lower()
    if spec.shape == "choice":
        if text in spec.choices:
            return text
        expected = "one of " + ", ".join(spec.choices)
    elif spec.shape == "switch":
        if text in _SWITCH:
            return _SWITCH[text]
        expected = "true or false"
    else:
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        whole = spec.shape == "whole"
        if math.isfinite(number) and spec.low <= number <= spec.high and (not whole or number.is_integer()):
            return int(number) if whole else number
        bounds = f"from {spec.low:g} " + ("up" if math.isinf(spec.high) else f"to {spec.high:g}")
        expected = f"a {'whole ' if whole else ''}number {bounds}"
    raise InputError(f"{flag(name)} takes {expected}, not {value!r}.")


def _parse_list(name: str, value: Any, split: bool) -> tuple[str, ...]:
    # A variable holds a list as JSON; a marker such as [?] is not one.
    if isinstance(value, str) and value.lstrip().startswith('["'):
        try:
            value = json.loads(value)
        except ValueError as error:
            raise InputError(f"{flag(name)} starts like a JSON list but is not one: {error}.") from None
    entries = value if isinstance(value, list | tuple | set | frozenset) else [value]
    if not all(isinstance(entry, str | int) for entry in entries):
        raise InputError(f"{flag(name)} takes text or a list of texts, not {value!r}.")
    parts = (part.strip() for entry in entries for part in (str(entry).split(",") if split else [str(entry)]))
    return tuple(dict.fromkeys(filter(None, parts)))
