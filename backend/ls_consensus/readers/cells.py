"""The values in a table's cells."""

import ast
import json
import math
import re
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from ls_consensus.errors import InputError
from ls_consensus.readers.json_text import is_too_deep
from ls_consensus.readers.results import type_of
from ls_consensus.records import Json, RecordId

_NUMBER = re.compile(r"[+-]?(\d+([., '’]\d+)*[.,]?|[.,]\d+)(e[+-]?\d{1,3})?", re.IGNORECASE | re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '’])\d{3}(\1\d{3})*")
_WHOLE = re.compile(r"(0|-?[1-9]\d{0,17})([.,]0+)?", re.ASCII)
_EXPONENT = re.compile(r"(\d)(?:[.,]|(?=[Ee]))(\d*)[Ee]\+(\d\d)", re.ASCII)
# These stand for "no answer" only among numbers: as choices they may be meant.
MISSING = frozenset(("na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "?", "."))

# As pandas and spreadsheets fill a gap. "Nan" is a name, and "NA" or "None" may be a choice.
GAPS = frozenset(("nan", "NaN", "<NA>", "#N/A"))

_MANY_CHOICES = 20
_LONG_CHOICE = 20


def folded(name: Any) -> str:
    """A column's name, whatever its case and spacing."""
    return re.sub(r"[\s_-]+", "_", str(name).strip().casefold())


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or value == [] or (isinstance(value, float) and math.isnan(value))


def is_missing(value: Any) -> bool:
    return isinstance(value, str) and value.strip() in GAPS


def literal(cell: str) -> Any:
    """A list or an object in JSON's notation or, as pandas writes them, in Python's; else the cell itself."""
    text = cell.strip()
    if not text.startswith(("[", "{")) or not text.endswith(("]", "}")):
        return cell
    try:
        if re.match(r"[\[{\s]*'", text) or re.match(r'\["[^"]*", \'', text):
            # NumPy leaves out the commas, and Python would join such texts.
            is_array = re.fullmatch(r"\[('[^']*'\s+)+'[^']*'\]", text)
            value = re.findall(r"'([^']*)'", text) if is_array else ast.literal_eval(text)
        else:
            value = json.loads(text, strict=False)
        json.dumps(value, allow_nan=False)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return cell
    return cell if is_too_deep(value) else value


def parse_column(rows: Sequence[Json], name: str) -> None:
    """Replace the cells that hold an export's own shapes by their values, and a list of one text by that.

    A typed answer may look like JSON too, as `[]` and `["yes"]` do. Those count only among other lists.
    """
    filled = [row for row in rows if isinstance(row.get(name), str) and row[name]]
    values = [literal(row[name]) for row in filled]
    are_lists = 2 * sum(map(_is_list, values)) > len(values)
    for row, value in zip(filled, values, strict=True):
        if isinstance(value, dict) and type_of(value):
            row[name] = value
        elif _is_list(value):
            if len(value) > 1 or (value and not isinstance(value[0], str)):
                row[name] = value
            elif are_lists or row[name].startswith("['"):
                row[name] = "".join(value)


def _is_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(entry, str | dict | list) for entry in value)


def entries_of(cell: Any) -> list[Any]:
    """A list as it is, a single value as a list of one, and nothing for a blank."""
    return [] if is_blank(cell) else cell if isinstance(cell, list) else [cell]


def as_id(value: Any) -> RecordId | None:
    """A spreadsheet or a DataFrame may have turned 12 into "12", 12.0 or 1.2E+01."""
    if is_blank(value):
        return None
    text = unicodedata.normalize("NFC", str(value).strip())
    whole = _WHOLE.fullmatch(unicodedata.normalize("NFKC", text))
    # With fewer digits than that, an exponent hides the last ones.
    if (exponent := _EXPONENT.fullmatch(text)) and len(exponent[2]) >= (shift := int(exponent[3])):
        whole = _WHOLE.fullmatch(f"{exponent[1]}{exponent[2][:shift]}.{exponent[2][shift:]}0")
    return int(whole[1]) if whole else text


def is_number(text: str) -> bool:
    return len(text) < 40 and bool(_NUMBER.fullmatch(_signed(text)))


def as_numbers(texts: Collection[str], decimal_comma: bool) -> dict[str, float]:
    """The number of each text that is one. `decimal_comma` is the file's own hint."""
    plain = {text: _signed(text) for text in texts if is_number(text)}
    point = _decimal_mark(plain.values(), decimal_comma)
    numbers = {}
    for text, digits in plain.items():
        whole, _, fraction = digits.partition(point)
        if _GROUPED.fullmatch(whole):
            whole = re.sub(r"[^\d-]", "", whole)
        with suppress(ValueError):
            numbers[text] = float(f"{whole}.{fraction}" if fraction else whole)
    return {text: number for text, number in numbers.items() if math.isfinite(number)}


def _signed(text: str) -> str:
    """With plain digits and a leading minus, which spreadsheets also show as (3) or 3-."""
    text = unicodedata.normalize("NFKC", text).replace("\u2212", "-")
    negative = re.fullmatch(r"\((.+)\)|(.+)-", text)
    return f"-{negative[1] or negative[2]}" if negative else text


def _decimal_mark(texts: Collection[str], decimal_comma: bool) -> str:
    marked = sorted(text for text in texts if "," in text or "." in text)
    for text in marked:
        if not _GROUPED.fullmatch(text):
            return "," if text.rfind(",") > text.rfind(".") else "."
    commas = [text for text in marked if "," in text]
    if commas and not decimal_comma:
        raise InputError(
            f"{commas[0]!r} may have a decimal comma or a thousands separator. "
            "Write such numbers with a decimal point and no separator."
        )
    if marked and decimal_comma and not commas:
        raise InputError(
            f"{marked[0]!r} may have a decimal point or a thousands separator. "
            "Write such numbers with a decimal comma and no separator."
        )
    return "," if commas else "."


def are_free_text(answers: Collection[tuple[Any, str]]) -> bool:
    """Given each task's answers: choices recur from task to task, and are few or short."""
    tasks_with: dict[str, set[Any]] = {}
    for task, answer in answers:
        tasks_with.setdefault(answer, set()).add(task)
    unique = [answer for answer, tasks in tasks_with.items() if len(tasks) == 1]
    if 2 * len(unique) <= sum(map(len, tasks_with.values())):
        return False
    return len(unique) > _MANY_CHOICES or 2 * sum(map(_is_phrase, unique)) > len(unique)


def _is_phrase(answer: str) -> bool:
    # Measured in bytes, a phrase in a script without spaces is long too.
    return len(answer.split()) > 1 or len(answer.encode(errors="replace")) > _LONG_CHOICE
