"""JSON and JSON Lines, one record at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ls_consensus.errors import InputError, LimitError
from ls_consensus.readers.limits import MAX_DEPTH

_START = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*(\[|\{|\]|$))')
# Some Windows tools end a file with Ctrl-Z, and joined files keep their byte-order marks.
_SPACE = re.compile(r"[\s\ufeff\x1a]*")
_SEPARATOR = re.compile(r"\s*(?:(,)\s*|\])")
# pandas writes NaN for a missing value.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


def is_json(text: str) -> bool:
    return bool(_START.match(text))


def records_in(text: str) -> Iterator[tuple[Any, int]]:
    """Each top-level value, or each entry of a top-level list, with the offset at which it starts."""
    at = _skip(text, 0)
    while at < len(text):
        if text[at] != "[":
            record, end = _value(text, at)
            yield record, at
            at = _skip(text, end)
            continue
        at = _skip(text, at + 1)
        more = not text.startswith("]", at)
        at += not more
        while more:
            record, end = _value(text, at)
            yield record, at
            separator = _SEPARATOR.match(text, end)
            if separator is None:
                raise _invalid(text, _skip(text, end), "Expecting ',' or ']'")
            at, more = separator.end(), bool(separator[1])
        at = _skip(text, at)


def place(text: str, at: int) -> str:
    """An offset as its line and column, for messages."""
    line, line_start = text.count("\n", 0, at) + 1, text.rfind("\n", 0, at)
    return f"line {line}, column {at - line_start}"


def is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if isinstance(outer, dict) else outer)
            if type(inner) is dict or type(inner) is list
        ]
        if not level:
            return False
    return True


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _value(text: str, at: int) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, at)
    except json.JSONDecodeError as error:
        raise _invalid(text, error.pos, error.msg) from None
    except RecursionError:
        raise _too_deep(text, at) from None
    except ValueError:
        raise LimitError(f"the record at {place(text, at)} has a number with thousands of digits.") from None
    # Counting brackets is far quicker than walking the value, and mostly settles it.
    if text.count("[", at, end) + text.count("{", at, end) > MAX_DEPTH and is_too_deep(value):
        raise _too_deep(text, at)
    return value, end


def _too_deep(text: str, at: int) -> LimitError:
    return LimitError(
        f"the record at {place(text, at)} nests deeper than the limit of {MAX_DEPTH} levels. "
        "Check that it is an export."
    )


def _invalid(text: str, at: int, cause: str) -> InputError:
    if cause.startswith("Unterminated") or re.fullmatch(r"[\w.+\\-]{0,12}\s*", text[at : at + 1000]):
        return InputError(
            f"the JSON is cut short at {place(text, len(text.rstrip()))}. Export or download the file again."
        )
    return InputError(f"not valid JSON at {place(text, at)} ({cause}). Mend it there, or export it again.")
