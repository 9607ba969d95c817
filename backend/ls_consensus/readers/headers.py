"""What a table's header says that its columns are."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ls_consensus.errors import InputError
from ls_consensus.readers.cells import folded, is_blank
from ls_consensus.readers.tables import Table

ColumnsGiven = str | Sequence[str] | Mapping[str, str]

# Each in order of preference. A name also matches with _id or _name after it.
_TASK = (
    "task item unit question document doc example sample instance subject input id file filename image audio"
)
_ANNOTATOR = (
    "annotator worker rater coder labeler labeller judge performer completed_by user username reviewer person"
)
_ANSWER = (
    "answer label true_label truth gold ground_truth reference choice rating score annotation response "
    "transcript transcription output class category value"
)
ANNOTATOR_WORDS, ANSWER_WORDS = _ANNOTATOR.split(), _ANSWER.split()
_NAMES_A_TASK = ("task", "task_id", "item", "item_id", "unit", "unit_id")  # so that `id` numbers the rows
_EXPORT_ONLY = frozenset(("annotation_id", "lead_time"))
_TAG_OF_ROLE = {"answer": None, "label": None, "choice": "choices", "number": "number", "text": "textarea"}
_ROLE_OF_WORD = {"worker": "annotator", "choices": "choice", "numbers": "number"}


@dataclass(frozen=True)
class Columns:
    """A long table's columns. What is None or empty is still to be found."""

    task: str | None = None
    annotator: str | None = None
    answers: Mapping[str, str | None] = field(default_factory=dict)  # to the control's tag, if it is set
    people: tuple[str, ...] = ()  # a wide table's, one for each annotator

    @property
    def names(self) -> list[str]:
        return [name for name in (self.task, self.annotator, *self.answers, *self.people) if name is not None]


def parse_columns(given: ColumnsGiven) -> Columns:
    """From "item,rater,label", "task=item,annotator=rater,text=typed", or the same as a list or a dict."""
    if not isinstance(given, Iterable):
        raise InputError(f"columns takes names, as text, a list or a dict, not {given!r}.")
    if isinstance(given, Mapping):
        pairs = [(str(role), str(name)) for role, name in given.items()]
    else:
        entries = [str(entry) for entry in (given.split(",") if isinstance(given, str) else given)]
        order = ["task", *["annotator"] * (len(entries) > 2), *["answer"] * len(entries)]
        pairs = [
            (entry.partition("=")[0], entry.partition("=")[2]) if "=" in entry else (role, entry)
            for role, entry in zip(order, entries, strict=False)
        ]
    roles = [(_ROLE_OF_WORD.get(folded(role), folded(role)), name.strip()) for role, name in pairs]
    if not all(name and role in ("task", "annotator", *_TAG_OF_ROLE) for role, name in roles):
        raise InputError(
            "--columns takes TASK,ANNOTATOR,ANSWER, or names for task=, annotator= and one of "
            f"answer=, choice=, number= and text=, not {given!r}."
        )
    answers = {name: _TAG_OF_ROLE[role] for role, name in roles if role in _TAG_OF_ROLE}
    if len(people := tuple(name for role, name in roles if role == "annotator")) > 1:
        if answers:
            raise InputError(
                "With annotator= for each annotator's own column, --columns takes only task= beside."
            )
        return Columns(dict(roles).get("task"), people=people)
    return Columns(dict(roles).get("task"), dict(roles).get("annotator"), answers)


def is_flat_export(header: Iterable[Any]) -> bool:
    """Whether these are the columns of a JSON-MIN, CSV or TSV export, perhaps with some deleted."""
    names = {folded(name) for name in header} - {"", "unnamed:_0"}
    if not {"id", "annotator"} <= names:
        return False
    return bool(names & _EXPORT_ONLY) or (len(names) > 3 and names.isdisjoint(_NAMES_A_TASK))


def find_columns(
    header: Sequence[str], given: Columns | None, controls: Iterable[str] = ()
) -> Columns | None:
    """The columns under the header's own names, or None if this is no long table's header.

    Columns named after `controls` hold the answers, if there are several or no header says otherwise.
    """
    given = given or Columns()
    if given.people:
        return None
    free = {folded(name): name for name in header if str(name).strip()}
    named = {folded(name) for name in controls} & free.keys() - set(map(folded, given.names))
    if len(named) > 1 and not given.answers:
        given = replace(given, answers=dict.fromkeys(name for name in free if name in named))
    if not all(folded(name) in free for name in given.names):
        return None
    taken = {name: free.pop(folded(name), name) for name in given.names}
    annotator = taken[given.annotator] if given.annotator else _take(free, _ANNOTATOR)
    task = taken[given.task] if given.task else _take(free, _TASK)
    answers = {taken[name]: tag for name, tag in given.answers.items()}
    free.pop("unnamed:_0", None)
    if not answers and (answer := _take(free, _ANSWER, endings=("",))):
        answers = {answer: None}
    answers = answers or dict.fromkeys(free.pop(name) for name in named if name in free)
    # A single column that is left over is whichever is missing. `text` is more often shown than typed.
    rest = next(iter(free.values())) if len(free) == 1 else free.get("text") if annotator else None
    if rest and answers:
        task = task or rest
    elif rest:
        answers = {rest: None}
    return Columns(task, annotator, answers) if task and answers else None


def _take(
    free: dict[str, str], words: str, endings: Sequence[str] = ("", "_id", "id", "_name")
) -> str | None:
    name = next(
        (word + ending for word in words.split() for ending in endings if word + ending in free), None
    )
    if name is None:  # as in item.id or response.label
        known = [word + ending for word in words.split() for ending in endings]
        dotted = (name for name in free if "." in name)
        name = next(
            (
                n
                for n in dotted
                if n.replace(".", "_") in known or n.rpartition(".")[2] in set(known) - {"id"}
            ),
            None,
        )
    return None if name is None else free.pop(name)


def annotator_column(header: Iterable[str]) -> str | None:
    return _take({folded(name): name for name in header}, _ANNOTATOR)


def names_a_task(header: Iterable[str]) -> str | None:
    """The column that its header shows to hold the tasks."""
    return _take({folded(name): name for name in header}, _TASK)


def task_column(table: Table, is_unique: bool = True) -> str | None:
    """By its header, or else the first column if each row has a value of its own there."""
    if named := names_a_task(table.header):
        return named
    first = [row.get(table.header[0]) for row in table.rows] if table.header and is_unique else []
    is_key = (
        len(table.header) > 2
        and not any(map(is_blank, first))
        and len(set(map(str, first))) == len(first) > 0
    )
    return table.header[0] if is_key else None
