"""Finds the places in a transcript that could have been written in another, equal way."""

import string
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from ls_consensus.kinds.text.style import english
from ls_consensus.kinds.text.style.numerals import find_numerals
from ls_consensus.kinds.text.style.tokens import PhraseTable, Tokens
from ls_consensus.style import NUMBER_LANGUAGES, Style

_SPACED = str.maketrans(dict.fromkeys(string.punctuation + "“”…—–", " ") | dict.fromkeys("'’`‘ʼ", "'"))


class Variant(NamedTuple):
    """One way of writing something, among a text's tokens."""

    start: int
    stop: int
    key: str  # shared by all the ways of writing it
    convention: str  # what a team decides once: "numbers", "small numbers", "spelling", "contractions"...
    form: str  # what was decided here: "digits", "british", "don't"


class VariantFinder:
    """Knows which conventions a style lets vary."""

    def __init__(self, style: Style) -> None:
        self._numbers = style.numbers != "exact"
        self._spelling = style.spelling != "exact"
        self._contractions = (style.contractions or ("exact" if style.read == "verbatim" else "any")) == "any"

    def may_differ(self, texts: Iterable[str]) -> bool:
        """A quick test, by which most short tasks are passed over: do two equal forms occur at all?"""
        text = " ".join(texts)
        if self._numbers and has_digit(text):
            return True
        words = text.lower().translate(_SPACED).split()
        if not (present := self._rivals.keys() & words):
            return False
        spaced = f" {' '.join(words)} "
        return any(rival in spaced for word in present for rival in self._rivals[word])

    def find(self, tokens: Tokens, language: str, numbers: bool) -> list[Variant]:
        """From left to right, without overlap."""
        found = []
        if numbers and self._numbers and language in NUMBER_LANGUAGES:
            for number in find_numerals(tokens, language):
                convention = "small numbers" if number.is_small else "numbers"
                form = "digits" if number.in_digits else "words"
                found.append(Variant(number.start, number.stop, number.key, convention, form))
        if language == "en":
            for start, stop, (key, convention, form) in self._phrases.find(tokens.words):
                if convention != "spelling" or not _is_name(tokens, start, stop):
                    found.append(Variant(start, stop, key, convention, form))
        return sorted(found)

    def _groups(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        if self._contractions:
            yield from (("contractions", group) for group in (*english.contractions(), *english.negations()))
        if self._spelling:
            yield from ((group[0], group) for group in english.SHORT_SPELLINGS)
            yield from (("spelling", pair) for pair in english.american_spellings().items())

    @cached_property
    def _phrases(self) -> PhraseTable[tuple[str, str, str]]:
        phrases = {}
        for convention, group in self._groups():
            forms = ("british", "american") if convention == "spelling" else group
            for phrase, form in zip(group, forms, strict=True):
                phrases[phrase] = group[0], convention, form.rstrip(".")
        return PhraseTable(phrases)

    @cached_property
    def _rivals(self) -> Mapping[str, list[str]]:
        """For each short form, the other forms as `may_differ` would see them."""
        rivals: dict[str, list[str]] = {}
        for _, group in self._groups():
            forms = dict.fromkeys(phrase.translate(_SPACED).strip() for phrase in group)
            for form in forms:
                word = next((word for word in form.split() if "'" in word), form)
                rivals.setdefault(word, []).extend(f" {other} " for other in forms if other != form)
        return rivals


def has_digit(text: str) -> bool:
    return any(map(text.__contains__, string.digits))


def _is_name(tokens: Tokens, start: int, stop: int) -> bool:
    """Mr. Grey is not Mr. Gray."""
    opens = tokens.opens_sentence(start) and tokens.word(start - 2) not in ("mr", "mrs", "ms", "dr")
    return tokens.typed(start, stop).istitle() and not opens
