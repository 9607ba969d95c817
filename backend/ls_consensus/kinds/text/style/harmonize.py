"""Gives a task's transcripts one form wherever they write the same thing differently.

The transcripts are aligned with equal forms counted as one word. A form is only ever replaced by one that
somebody else typed at that very place, so "that's what it is" never becomes "that's what it's".
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ls_consensus.align.long_texts import LONG, shared_parts
from ls_consensus.kinds.text.memo import memoized
from ls_consensus.kinds.text.style.tokens import Replacement, Tokens, cased_like, fold
from ls_consensus.kinds.text.style.variants import Variant

_PIVOTS = 6  # every transcript is aligned with this many, which bounds the work for a large crowd
GLOSSARY = "glossary"


class MarkedText:
    """A distinct transcript of a task, with its variants, and how many people gave it."""

    def __init__(self, tokens: Tokens, variants: Sequence[Variant], people: int) -> None:
        self.tokens, self.people = tokens, people
        self.keys: list[str] = []  # what is aligned: a variant's key, or else a word
        self.found: dict[int, _Occurrence] = {}  # its variants, by the place of their keys
        done = 0
        for start, variant in sorted({variant.start: variant for variant in variants}.items()):
            if start >= done:
                self.keys += filter(_is_word, tokens.words[done:start])
                self.found[len(self.keys)] = self.occurrence(variant)
                self.keys.append(variant.key)
                done = variant.stop
        self.keys += filter(_is_word, tokens.words[done:])
        self._spellings: dict[str, set[str]] = {}
        self.has_terms = False
        for start, stop, key, convention, _ in variants:
            self._spellings.setdefault(key, set()).add(fold(tokens.typed(start, stop)))
            self.has_terms |= convention == GLOSSARY

    def occurrence(self, variant: Variant) -> "_Occurrence":
        return _Occurrence(self, variant, self.tokens.typed(variant.start, variant.stop))

    @cached_property
    def starts(self) -> list[int]:
        """Each key's first token."""
        starts, position = [], 0
        for place in range(len(self.keys)):
            if found := self.found.get(place):
                start, position = found.variant.start, found.variant.stop
            else:
                while not _is_word(self.tokens.words[position]):
                    position += 1
                start, position = position, position + 1
            starts.append(start)
        return starts

    def is_written_like(self, other: "MarkedText") -> bool:
        """Whether the two have one spelling for all that they share, and so need no alignment."""
        for key, own in self._spellings.items():
            if (theirs := other._spellings.get(key)) and (len(own) > 1 or own != theirs):
                return False
        return not (self.has_terms or other.has_terms)


@memoized
def _is_word(token: str) -> bool:
    return token[0].isalnum()


class _Occurrence(NamedTuple):
    """A variant in one transcript."""

    text: MarkedText
    variant: Variant
    typed: str


def harmonized(
    texts: Sequence[MarkedText], preferred: Mapping[str, str], misspells: Callable[[str, str], bool]
) -> list[str]:
    """The texts with one form at each place.

    Args:
        texts: In an order that depends on their content alone.
        preferred: The form that the style wants, by convention.
        misspells: Whether a word is a misspelling of a glossary term.
    """
    habits: Counter[tuple[str, str]] = Counter()
    for text in texts:
        for _, variant, _ in text.found.values():
            habits[variant.convention, variant.form] += text.people
    edits: dict[MarkedText, list[Replacement]] = {text: [] for text in texts}
    for place in _places(texts, misspells):
        forms = {occurrence.variant.form for occurrence in place}
        if forms == {"words"}:  # "a hundred" and "one hundred" were not said alike
            continue
        chosen = _choose(place, preferred, habits)
        for occurrence in place:
            if edit := _rewritten(occurrence, chosen):
                edits[occurrence.text].append(edit)
    return [text.tokens.replaced(own) if own else text.tokens.text for text, own in edits.items()]


def _places(texts: Sequence[MarkedText], misspells: Callable[[str, str], bool]) -> list[list[_Occurrence]]:
    """Groups of variants that stand at one place in different texts."""
    groups: dict[_Occurrence, list[_Occurrence]] = {}
    for number, pivot in enumerate(texts[:_PIVOTS]):
        for other in texts[number + 1 :]:
            if pivot.is_written_like(other):
                continue
            for pair in _aligned_variants(pivot, other, misspells):
                first, second = (groups.setdefault(occurrence, [occurrence]) for occurrence in pair)
                if first is not second:
                    first += second
                    groups.update(dict.fromkeys(second, first))
    return list({id(group): group for group in groups.values()}.values())


def _aligned_variants(
    one: MarkedText, other: MarkedText, misspells: Callable[[str, str], bool]
) -> Iterator[tuple[_Occurrence, _Occurrence]]:
    for tag, start, stop, other_start, other_stop in _opcodes(one.keys, other.keys):
        if tag != "equal" and not (one.has_terms or other.has_terms):
            continue
        shift, places = other_start - start, range(start, min(stop, start + other_stop - other_start))
        for i in sorted(one.found.keys() & places) if tag == "equal" else places:
            j = i + shift
            a, b = one.found.get(i), other.found.get(j)
            if a and b and tag == "equal":
                yield a, b
            elif a and not b and (misspelt := _misspelling(other, j, a.variant, misspells)):
                yield a, misspelt
            elif b and not a and (misspelt := _misspelling(one, i, b.variant, misspells)):
                yield b, misspelt


def _opcodes(one: list[str], other: list[str]) -> list[tuple[str, int, int, int, int]]:
    if min(len(one), len(other)) <= LONG:
        return Levenshtein.opcodes(one, other, score_hint=len(one) // 8).as_list()
    return [
        (tag, own.start + start, own.start + stop, theirs.start + other_start, theirs.start + other_stop)
        for own, theirs in shared_parts(one, other)
        for tag, start, stop, other_start, other_stop in Levenshtein.opcodes(
            one[own], other[theirs]
        ).as_list()
    ]


def _misspelling(
    text: MarkedText, place: int, term: Variant, misspells: Callable[[str, str], bool]
) -> _Occurrence | None:
    if term.convention != GLOSSARY or not misspells(text.keys[place], term.key):
        return None
    start = text.starts[place]
    return text.occurrence(term._replace(start=start, stop=start + 1, form="other"))


def _choose(
    place: Sequence[_Occurrence], preferred: Mapping[str, str], habits: Mapping[tuple[str, str], int]
) -> _Occurrence:
    """The style's form, or else the task's habit. A contraction can be heard, so there the place decides."""
    forms: Counter[str] = Counter()
    spellings: Counter[str] = Counter()
    for occurrence in place:
        forms[occurrence.variant.form] += occurrence.text.people
        spellings[fold(occurrence.typed)] += occurrence.text.people

    def rank(occurrence: _Occurrence) -> tuple[object, ...]:
        convention, form = occurrence.variant[3:]
        counts = habits[convention, form], forms[form]
        return (
            form != preferred.get(convention),
            [-count for count in (counts[::-1] if convention == "contractions" else counts)],
            form == "digits" or " " in form,
            form,
            -spellings[fold(occurrence.typed)],
            len(occurrence.typed),
            occurrence.typed,
        )

    return min(place, key=rank)


def _rewritten(occurrence: _Occurrence, chosen: _Occurrence) -> Replacement | None:
    tokens, (start, stop, _, convention, _) = occurrence.text.tokens, occurrence.variant
    old, new = occurrence.typed, chosen.typed
    if convention == GLOSSARY:
        return Replacement(start, stop, new) if chosen.variant.form == "term" and old != new else None
    if fold(old) == fold(new):
        return None
    source = chosen.text.tokens
    first = source.words[chosen.variant.start]
    if first == "a" == tokens.word(start - 1):  # "a 100" takes "a hundred"
        start -= 1
        old = tokens.typed(start, stop)
    has_own_capital = first.partition("'")[0] in ("i", "mr", "mrs", "dr") or new in ("OK", "O.K")
    if not has_own_capital and (source.opens_sentence(chosen.variant.start) or old[0].islower()):
        new = new.lower()
    if old[0].isupper():
        new = new[0].upper() + new[1:]
    if new.endswith(".") and tokens.word(stop) == ".":
        stop += 1
    opens = tokens.opens_sentence(start) and (old[0].isalpha() or tokens.has_capitals)
    return Replacement(start, stop, cased_like(new, old, opens))
