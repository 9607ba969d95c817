"""A text as tokens with offsets, phrases found among them, and their replacement."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from ls_consensus.align.unspaced import UNSPACED

if TYPE_CHECKING:
    import regex

T = TypeVar("T")

BREAKS = "\n\r\x1e\x1f"
_STRAIGHTENED = str.maketrans("’ʼ`´‘−", "'''''-")


class Tokens:
    """The words, numerals, tags, marks and line breaks of a text. Spaces and joining hyphens part them."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.has_capitals = text != text.lower()
        if text.isascii():
            folded = text.lower().replace("`", "'")
            self.spans = list(map(re.Match.span, _ASCII.finditer(text)))
            self.words = [folded[start:end] for start, end in self.spans]
        else:
            self.spans = [token.span() for token in _pattern().finditer(text)]
            self.words = [fold(text[start:end]) for start, end in self.spans]

    def word(self, position: int) -> str:
        """In lower case; empty beyond either end."""
        return self.words[position] if 0 <= position < len(self.words) else ""

    def typed(self, start: int, stop: int) -> str:
        return self.text[self.spans[start][0] : self.spans[stop - 1][1]]

    def is_hyphenated(self, start: int, stop: int) -> bool:
        """Whether a hyphen ties these tokens to the one before or after."""
        before, after = self.spans[start][0], self.spans[stop - 1][1]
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
            if self.spans[start][0] >= done:
                parts += [self.text[done : self.spans[start][0]], text]
                done = self.spans[stop - 1][1]
        return "".join(parts) + self.text[done:]


class Replacement(NamedTuple):
    """New text for the tokens from `start` up to `stop`."""

    start: int
    stop: int
    text: str


class PhraseTable(Generic[T]):
    """Looks up phrases of one or more tokens, whatever their case."""

    def __init__(self, values: Mapping[str, T]) -> None:
        self._values = {tuple(Tokens(phrase).words): value for phrase, value in values.items()}
        self._longest: dict[str, int] = {}
        for words in self._values:
            self._longest[words[0]] = max(len(words), self._longest.get(words[0], 0))

    def __bool__(self) -> bool:
        return bool(self._values)

    def match(self, words: Sequence[str], start: int) -> tuple[int, T] | None:
        """The end and the value of the longest phrase that begins at `start`."""
        longest = self._longest.get(words[start], 0) if start < len(words) else 0
        for stop in range(min(start + longest, len(words)), start, -1):
            if (phrase := tuple(words[start:stop])) in self._values:
                return stop, self._values[phrase]
        return None

    def find(self, words: Sequence[str]) -> list[tuple[int, int, T]]:
        """The start, end and value of each phrase, from left to right and without overlap."""
        found: list[tuple[int, int, T]] = []
        for start, word in enumerate(words):
            free = word in self._longest and (not found or start >= found[-1][1])
            if free and (match := self.match(words, start)):
                found.append((start, *match))
        return found


@lru_cache(maxsize=1 << 16)
def fold(text: str) -> str:
    """The form in which tokens are compared."""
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
_ASCII = re.compile(_token("[a-zA-Z0-9]+", ""))


@cache
def _pattern() -> "regex.Pattern[str]":
    import regex

    letters = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}][[\p{{L}}\p{{N}}\p{{M}}]--{UNSPACED}]*"
    return regex.compile("(?V1)" + _token(letters, r"\p{M}*"))
