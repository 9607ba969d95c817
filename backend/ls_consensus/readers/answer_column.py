"""A long table's column of answers: what kind they are, and each cell as result items."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from ls_consensus.errors import BadAnswerError, InputError
from ls_consensus.readers.cells import MISSING, are_free_text, as_id, as_numbers, folded, is_blank, is_number
from ls_consensus.readers.results import type_of
from ls_consensus.readers.spellings import spelling_problems, usual_spellings
from ls_consensus.records import Control, Item, Json, Problem, value_key

TASK_FIELD = "task"

_PLAIN_TAGS = ("choices", "taxonomy", "rating", "number", "datetime", "textarea", "pairwise")
_NUMBER_TAGS = ("rating", "number")
_TEXT_NAMES = ("text", "transcript", "transcription")
_LABEL_NAMES = ("label", "true_label", "class", "category", "choice")
_NUMBER_NAMES = ("rating", "score", "number")
_MOST_NUMBERED_CHOICES = 10
_NUMBER_SHARE = 0.75  # a stray word or a spreadsheet's error leaves a column of numbers what it is


class AnswerColumn:
    """One answer column of a long table: the control that it answers, and each cell as result items."""

    def __init__(
        self,
        name: str,
        tag: str | None,
        cells: Sequence[tuple[Any, Any]],
        configured: Sequence[Control] | None,
        decimal_comma: bool,
    ) -> None:
        """`cells` has each task with an answer to it. `tag` is what the user set, if anything."""
        answers = [
            (task, _text(c)) for task, c in cells if not is_blank(c) and not isinstance(c, list | dict)
        ]
        counts = Counter(text for _, text in answers)
        control = _configured(name, configured)
        tag = control.tag if control else tag
        numeric = tag in _NUMBER_TAGS or (
            tag is None and folded(name) not in _TEXT_NAMES and _mostly_numbers(counts)
        )
        self._numbers = as_numbers(counts, decimal_comma) if numeric else {}
        if tag is None:
            tag = self._tag(folded(name)) or ("textarea" if are_free_text(answers) else "choices")
        self.control = control or Control(folded(name), tag, TASK_FIELD)
        self._numbered = bool(self._numbers) and all(
            t in self._numbers or t.casefold() in MISSING for t in counts
        )
        self._spellings = usual_spellings(counts, self.control.labels) if tag == "choices" else {}
        self.problems: list[Problem] = spelling_problems(name, self._spellings)
        self._items: dict[str, tuple[Item, ...]] = {}

    def _tag(self, name: str) -> str | None:
        """What the column's name or its numbers tell."""
        if name in _TEXT_NAMES:
            return "textarea"
        if not self._numbers:
            return None
        values = set(self._numbers.values())
        if name in _NUMBER_NAMES or not all(value.is_integer() for value in values):
            return "number"
        few = len(values) <= _MOST_NUMBERED_CHOICES
        return "choices" if few or (name in _LABEL_NAMES and _count_up(values)) else "number"

    def items(self, cell: Any) -> tuple[Item, ...]:
        """Raises BadAnswerError for a word among numbers."""
        if is_blank(cell):
            return ()
        if isinstance(cell, list | dict):
            return self._structured(cell)
        text = _text(cell)
        if text not in self._items:
            numeric = self._numbered or self.control.tag in _NUMBER_TAGS
            missing = numeric and text.casefold() in MISSING
            self._items[text] = () if missing else (self._item(self._value(text)),)
        return self._items[text]

    def _structured(self, cell: list[Any] | Json) -> tuple[Item, ...]:
        """Records may hold several choices, or Label Studio's own values."""
        entries, tag = cell if isinstance(cell, list) else [cell], self.control.tag
        if all(isinstance(entry, dict) for entry in entries):
            return tuple(self._item(entry)._replace(type=type_of(entry) or tag) for entry in entries)
        return (self._item({value_key(tag): [_text(entry) for entry in entries]}),)

    def _value(self, text: str) -> Json:
        tag = self.control.tag
        answer: Any = text
        if tag in _NUMBER_TAGS:
            if text not in self._numbers:
                raise BadAnswerError(f"{text[:40]!r} is not a number")
            answer = int(number) if (number := self._numbers[text]).is_integer() else number
        elif tag == "choices":
            label = self._spellings.get(text, text)
            answer = [label if label in self.control.labels else str(as_id(label))]
        elif tag == "textarea":
            answer = [text]
        elif tag == "taxonomy":
            answer = [list(next((path for path in self.control.paths if path[-1] == text), [text]))]
        return {value_key(tag): answer}

    def _item(self, value: Json) -> Item:
        return Item(self.control.name, self.control.target, self.control.tag, value)


def _mostly_numbers(counts: Counter[str]) -> bool:
    given = sum(count for text, count in counts.items() if text.casefold() not in MISSING)
    return sum(count for text, count in counts.items() if is_number(text)) >= _NUMBER_SHARE * given


def _count_up(values: Collection[float]) -> bool:
    """Class numbers start at 0 or 1 and leave few gaps."""
    return min(values) in (0, 1) and max(values) < 1.25 * len(values)


def _text(cell: Any) -> str:
    return str(cell).strip()


def _configured(column: str, configured: Sequence[Control] | None) -> Control | None:
    if configured is None:
        return None
    usable = [control for control in configured if control.tag in _PLAIN_TAGS and not control.per_region]
    fitting = [control for control in configured if folded(control.name) == folded(column)] or usable
    if len(fitting) != 1:
        names = ", ".join(control.name for control in configured) or "none"
        raise InputError(
            f"no control has that name (they are: {names}). Name it after the one that it answers."
        )
    return fitting[0]
