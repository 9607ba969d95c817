"""A text as tokens, phrases found among them, and their replacement."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import accumulate, compress, count
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from ls_consensus.align.unspaced import UNSPACED
from ls_consensus.kinds.text.memo import memoized

if TYPE_CHECKING:
    import regex

T = TypeVar("T")

BREAKS = "\n\r\x1e\x1f"
_STRAIGHTENED = str.maketrans("’ʼ`´‘−", "'''''-")


class Tokens:
    """The words, numerals, tags, marks and line breaks of a text. Spaces and joining hyphens part them."""

    def __init__(self, text: str) -> None:
        self.text = text
        # What lies before the first token, then each token and what follows it.
        self._parts: list[str] = (_ASCII if text.isascii() else _pattern()).split(text)
        self.words = list(map(fold, self._parts[1::2]))
        self._offsets: list[int] = []

    @property
    def has_capitals(self) -> bool:
        return self.text != self.text.lower()

    def span(self, start: int, stop: int) -> tuple[int, int]:
        """The offsets in the text of these tokens."""
        self._offsets = self._offsets or list(accumulate(map(len, self._parts)))
        return self._offsets[2 * start], self._offsets[2 * stop - 1]

    def touches_previous(self, position: int) -> bool:
        return not self._parts[2 * position]

    def word(self, position: int) -> str:
        """In lower case; empty beyond either end."""
        return self.words[position] if 0 <= position < len(self.words) else ""

    def typed(self, start: int, stop: int) -> str:
        return "".join(self._parts[2 * start + 1 : 2 * stop])

    def is_hyphenated(self, start: int, stop: int) -> bool:
        """Whether a hyphen ties these tokens to the one before or after."""
        before, after = self.span(start, stop)
        tied_after = self.text[after : after + 1] == "-" and self.word(stop) != "-"
        return tied_after or (self.text[before - 1 : before] == "-" and self.word(start - 1) != "-")

    def opens_sentence(self, position: int) -> bool:
        while position and self.words[position - 1] in "\"'“„«(¿¡":
            position -= 1
        return not position or self.words[position - 1][-1] in ".!?…:]>" + BREAKS

    def replaced(self, edits: Iterable["Replacement"]) -> str:
        """The text with these edits. Of two that overlap, the first is made."""
        parts, done = [], 0
        for start, stop, text in sorted(edits):
            if 2 * start >= done:
                parts += [*self._parts[done : 2 * start + 1], text]
                done = 2 * stop
        return "".join(parts + self._parts[done:])


class Replacement(NamedTuple):
    """New text for the tokens from `start` up to `stop`."""

    start: int
    stop: int
    text: str


class PhraseTable(Generic[T]):
    """Looks up phrases of one or more tokens, whatever their case."""

    def __init__(self, values: Mapping[str, T]) -> None:
        self._values = {tuple(Tokens(phrase).words): value for phrase, value in values.items()}
        self._openings = {words[:length] for words in self._values for length in range(1, len(words) + 1)}
        self._first_words = {words[0] for words in self._values}

    def __bool__(self) -> bool:
        return bool(self._values)

    def match(self, words: Sequence[str], start: int) -> tuple[int, T] | None:
        """The end and the value of the longest phrase that begins at `start`."""
        found, phrase = None, tuple(words[start : start + 1])
        while phrase in self._openings:
            stop = start + len(phrase)
            if phrase in self._values:
                found = stop, self._values[phrase]
            phrase = (*phrase, words[stop]) if stop < len(words) else ()
        return found

    def find(self, words: Sequence[str]) -> list[tuple[int, int, T]]:
        """The start, end and value of each phrase, from left to right and without overlap."""
        found: list[tuple[int, int, T]] = []
        for start in compress(count(), map(self._first_words.__contains__, words)):
            if (not found or start >= found[-1][1]) and (match := self.match(words, start)):
                found.append((start, *match))
        return found


@memoized
def fold(text: str) -> str:
    """The form in which tokens are compared."""
    if text.isascii():
        return text.lower().replace("`", "'")
    return unicodedata.normalize("NFC", text.translate(_STRAIGHTENED).lower())


def cased_like(text: str, replaced: str, opens_sentence: bool) -> str:
    """`text` with the capitals of the text that it replaces, unless those belong to a word such as "OK"."""
    if replaced.isupper() and len(replaced) > 3 and replaced.isalpha():
        return text.upper()
    if (
        (replaced.istitle() and replaced[1:].islower()) or (opens_sentence and not replaced[0].islower())
    ) and text.split()[0].islower():
        return text[0].upper() + text[1:]
    return text


def _token(letters: str, marks: str) -> str:
    # Addresses and file names stay whole, so that no rule rewrites a part of one.
    word = rf"{letters}(?:(?:['’ʼ`´‘._@/]|(?<=\d)[,:](?=\d)){letters})*"
    tag = rf"\[[^\[\]{BREAKS}]{{1,100}}\]|<[^<>\s][^<>{BREAKS}]{{0,100}}>"
    return rf"{word}|{tag}|[{BREAKS}]|(?!(?<=\w)-\w)\S{marks}"


# Most text needs no Unicode classes, and `re` is several times faster than `regex`.
_ASCII = re.compile(f"([a-zA-Z]++(?= )|{_token('[a-zA-Z0-9]+', '')})")


@cache
def _pattern() -> "regex.Pattern[str]":
    import regex

    letters = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}][[\p{{L}}\p{{N}}\p{{M}}]--{UNSPACED}]*"
    return regex.compile("(?V1)(" + _token(letters, r"\p{M}*") + ")")
