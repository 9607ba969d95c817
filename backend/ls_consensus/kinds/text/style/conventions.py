"""Applies a project's style, or the default one, to its transcripts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import repeat

from rapidfuzz.distance import Levenshtein

from ls_consensus.kinds.text import lexicon
from ls_consensus.kinds.text.style import clean_read, english
from ls_consensus.kinds.text.style.harmonize import GLOSSARY, MarkedText, harmonized
from ls_consensus.kinds.text.style.numerals import find_numerals, in_digits
from ls_consensus.kinds.text.style.tokens import BREAKS, PhraseTable, Replacement, Tokens, cased_like, fold
from ls_consensus.kinds.text.style.variants import Variant, VariantFinder, has_digit
from ls_consensus.kinds.text.transcript import ENTRY_BREAK
from ls_consensus.style import FILLERS, Style

Entries = tuple[str, ...]  # of one TextArea

_LETTERS = re.compile(r"[^\W\d_]+(?:'[a-z]+)?")
# Zipf frequencies: once in a million words, in 100,000 and in 3,000.
_KNOWN, _COMMON, _EVERYDAY = 3.0, 4.0, 5.5
_NEAR_SPELLING = 0.7


class Conventions:
    """A style's rules. Both methods take text as it was typed and give text back.

    >>> Conventions(None).harmonize([("a rise of 10%",), ("a rise of ten percent",), ("a rise of 10%",)])[1]
    ('a rise of 10%',)
    >>> Conventions(Style(language="en", read="clean")).restyle(["Um, I, I think, uh, it works."])
    ('I think it works.',)
    """

    def __init__(self, style: Style | None) -> None:
        self._style = style = style or Style()
        self._finder = VariantFinder(style)
        self._glossary = PhraseTable({term: term for term in style.glossary})
        self._equivalents = PhraseTable(
            {term: form for form, variants in style.equivalents for term in (form, *variants)}
        )
        fillers = FILLERS.get(style.language or "", ()) if style.fillers is None else style.fillers
        self._omitted = PhraseTable(
            dict.fromkeys(fillers if style.read == "clean" else (), True) | dict.fromkeys(style.omit, False)
        )
        self._preferred = {
            "numbers": style.numbers,
            "small numbers": "any" if style.numbers == "any" else "words",
            "spelling": style.spelling,
            GLOSSARY: "term",
        }
        self._converts = style.numbers == "digits" or style.spelling in ("british", "american")

    @property
    def markers(self) -> tuple[str, ...]:
        """The project's own markers for unclear speech. A `*` inside one stands for any text."""
        return self._style.unclear

    def restyle(self, entries: Sequence[str]) -> Entries:
        """One answer as the style wants it written. An entry that held only fillers is dropped."""
        if not (self._converts or self._omitted or self._equivalents or self._glossary):
            return tuple(entries)
        restyled = ((entry, self._restyled(entry)) for entry in entries)
        return tuple(new for old, new in restyled if new.strip() or new == old)

    def harmonize(self, answers: Sequence[Entries]) -> list[Entries]:
        """One task's answers, with one form wherever they wrote the same thing differently.

        The order of the answers plays no part. One that needs no change is returned as the same object.
        """
        people = Counter(map(tuple, answers))
        if len(people) < 2:
            return list(answers)
        texts = {_as_one(given): given for given in people}
        if not (self._glossary or self._finder.may_differ(texts)):
            return list(answers)
        together = " ".join(texts)
        language = self._style.language or _language_of(together)
        numbers = has_digit(together)  # where all are in words, none is rewritten
        order = sorted(texts, key=lambda text: (-len(text), text))
        marked = [self._marked(text, language, numbers, people[texts[text]]) for text in order]
        rewritten = harmonized(marked, self._preferred, lambda word, term: _misspells(word, term, language))
        changed = {
            texts[old]: tuple(new.split(ENTRY_BREAK))
            for old, new in zip(order, rewritten, strict=True)
            if new != old
        }
        return [changed.get(tuple(answer), answer) for answer in answers]

    def _marked(self, text: str, language: str, numbers: bool, people: int) -> MarkedText:
        tokens = Tokens(text)
        variants = self._finder.find(tokens, language, numbers)
        for start, stop, term in self._glossary.find(tokens.words) if self._glossary else ():
            form = "term" if tokens.typed(start, stop) == term else "other"
            variants.append(Variant(start, stop, fold(term), GLOSSARY, form))
        return MarkedText(tokens, variants, people)

    def _restyled(self, text: str) -> str:
        is_english = self._style.language == "en"
        tokens = Tokens(text)
        if edits := list(self._replacements(tokens)):
            tokens = Tokens(tokens.replaced(edits))
        if ranges := list(clean_read.filler_ranges(tokens, self._omitted)):
            tokens = Tokens(clean_read.without(tokens, ranges, is_english))
        if is_english and self._style.read == "clean":
            return clean_read.without(tokens, clean_read.stutter_ranges(tokens), is_english)
        return tokens.text

    def _replacements(self, tokens: Tokens) -> Iterator[Replacement]:
        """The project's own terms first, and then numbers and spelling wherever no term stands."""
        style, language = self._style, self._style.language or "en"
        taken: set[int] = set()
        for start, stop, term in self._glossary.find(tokens.words):
            taken.update(range(start, stop))
            # The glossary's Rose is not every "rose".
            if _frequency(fold(term), language) < _COMMON:
                yield Replacement(start, stop, term)
        for start, stop, form in self._equivalents.find(tokens.words):
            if taken.isdisjoint(range(start, stop)) and not tokens.is_hyphenated(start, stop):
                taken.update(range(start, stop))
                yield _equivalent(tokens, start, stop, form)
        if style.numbers == "digits":
            for number in find_numerals(tokens, language):
                digits = in_digits(number, tokens, language)
                if digits and taken.isdisjoint(range(number.start, number.stop)):
                    yield Replacement(number.start, number.stop, digits)
        if style.spelling in ("british", "american"):
            respelt = english.respellings(style.spelling)
            for position, word in enumerate(tokens.words):
                # A word with a capital may be a name: Pearl Harbor.
                if word in respelt and position not in taken and tokens.typed(position, position + 1) == word:
                    yield Replacement(position, position + 1, respelt[word])


def _as_one(entries: Entries) -> str:
    if len(entries) == 1:
        return entries[0].replace(ENTRY_BREAK, "\n")
    return ENTRY_BREAK.join([entry.replace(ENTRY_BREAK, "\n") for entry in entries])


def _equivalent(tokens: Tokens, start: int, stop: int, form: str) -> Replacement:
    typed, following = tokens.typed(start, stop), tokens.word(stop)
    if typed.endswith(".") and not form.endswith("."):
        # The stop of "Dr. Lee" goes with the abbreviation, but that of "It's O.K. We go" ends a sentence too.
        opens_next = following not in BREAKS and tokens.typed(stop, stop + 1)[0].isupper()
        stop -= stop - start > 1 and (following in BREAKS or (opens_next and typed.count(".") > 1))
    elif form.endswith(".") and following == ".":
        stop += 1
    return Replacement(
        start, stop, cased_like(form, typed, tokens.opens_sentence(start) and typed[0].isalpha())
    )


def _language_of(text: str) -> str:
    """English, unless the text has other words and another language explains them better."""
    text = text[:20_000].lower().replace("’", "'")
    words = set(_LETTERS.findall(" ".join(set(text.split()))))
    zipfs = list(map(lexicon.frequencies("en").get, words, repeat(0)))
    if min(zipfs, default=_KNOWN) >= _KNOWN or sum(map(_EVERYDAY.__le__, zipfs)) > 3 + len(zipfs) / 5:
        return "en"
    return lexicon.recognise(Counter(_LETTERS.findall(text))) or "en"


def _misspells(word: str, term: str, language: str) -> bool:
    """Whether a word is near a term, and no word or name in its own right."""
    near = (
        Levenshtein.normalized_similarity(word, term) >= _NEAR_SPELLING
        and Levenshtein.distance(word, term) <= 2
    )
    return near and not word.startswith(term) and not _frequency(word, language)


def _frequency(word: str, language: str) -> float:
    """The word's Zipf frequency; 0 if it, or its language, is not listed."""
    try:
        return lexicon.frequencies(language).get(word, 0)
    except KeyError:
        return 0
