"""Cuts two long texts into parts, so that comparing them takes linear time.

The cuts are at phrases that both have once. Where they have next to nothing in common, any cut is as good.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, count, pairwise

from rapidfuzz.distance import LCSseq, Levenshtein

LONG = 2000  # words, up to which texts are compared whole

_PHRASE = 4  # words
_STRIDE = 23  # words between the phrases that are tried
_PART = 250  # words in a part, at least
_RELATED = 0.25  # the share of one text's phrases that are in the other

Cut = tuple[int, int]  # a place in one text and in the other


def shared_parts(one: Sequence[str], other: Sequence[str]) -> list[tuple[slice, slice]]:
    """The two texts in corresponding parts: a single one, unless both are long."""
    if min(len(one), len(other)) <= LONG:
        return [(slice(0, len(one)), slice(0, len(other)))]
    anchored = [(0, 0)]
    for first, start in _anchors(one, other):
        if first - anchored[-1][0] >= _PART:
            anchored.append((first + _PHRASE // 2, start + _PHRASE // 2))
    anchored.append((len(one), len(other)))
    cuts = [(0, 0), *(cut for ends in pairwise(anchored) for cut in _cuts_up_to(one, other, *ends))]
    return [(slice(first, last), slice(start, end)) for (first, start), (last, end) in pairwise(cuts)]


def word_distance(one: Sequence[str], other: Sequence[str]) -> int:
    """The edit distance. For long texts it is summed over their parts, and may be a little too high."""
    if min(len(one), len(other)) <= LONG:
        return Levenshtein.distance(one, other)
    parts = shared_parts(one, other)
    summed = sum(Levenshtein.distance(one[own], other[theirs]) for own, theirs in parts)
    return min(summed, max(len(one), len(other)))


def character_likeness(
    one: Sequence[str], other: Sequence[str], spelt: Callable[[Sequence[str]], str]
) -> float:
    """As `word_likeness`, in the characters that `spelt` makes of some words."""
    parts = shared_parts(one, other)
    summed = sum(
        Levenshtein.distance(spelt(one[own]), spelt(other[theirs]), score_hint=64) for own, theirs in parts
    )
    return max(0.0, 1 - summed / max(len(spelt(one)), len(spelt(other)), 1))


def common_words(one: Sequence[str], other: Sequence[str]) -> int:
    """How many words both have in the same order. For long texts it may be a little too low."""
    return sum(LCSseq.similarity(one[own], other[theirs]) for own, theirs in shared_parts(one, other))


def word_likeness(one: Sequence[str], other: Sequence[str]) -> float:
    """One minus the edit distance over the longer length."""
    return 1 - word_distance(one, other) / max(len(one), len(other), 1)


def _cuts_up_to(one: Sequence[str], other: Sequence[str], start: Cut, end: Cut) -> list[Cut]:
    """`end`, after even cuts if long and unrelated stretches lead up to it."""
    own, theirs = end[0] - start[0], end[1] - start[1]
    if min(own, theirs) <= LONG:
        return [end]
    tried = _tried(one[start[0] : end[0]])
    if len(tried.intersection(_phrases(other[start[1] : end[1]]))) >= _RELATED * len(tried):
        return [end]
    parts = 1 + min(own, theirs) // LONG
    return [(start[0] + own * n // parts, start[1] + theirs * n // parts) for n in range(1, parts + 1)]


def _tried(words: Sequence[str]) -> set[tuple[str, ...]]:
    return {tuple(words[at : at + _PHRASE]) for at in range(0, len(words), _STRIDE)}


def _phrases(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[skip:] for skip in range(_PHRASE)), strict=False)


def _anchors(one: Sequence[str], other: Sequence[str]) -> list[Cut]:
    """The longest chain of such phrases that are in the same order in both, by patience sorting."""
    tried = _tried(one)
    here, there = _single(one, tried), _single(other, tried)
    found = sorted((at, there[phrase]) for phrase, at in here.items() if phrase in there)
    ends: list[int] = []
    lengths = []
    for _, start in found:
        lengths.append(length := bisect_left(ends, start))
        ends[length : length + 1] = [start]
    chain: list[Cut] = []
    for anchor, length in zip(reversed(found), reversed(lengths), strict=True):
        if length == len(ends) - len(chain) - 1:
            chain.append(anchor)
    return chain[::-1]


def _single(words: Sequence[str], phrases: set[tuple[str, ...]]) -> dict[tuple[str, ...], int]:
    """Where each of these phrases is, if it is there once."""
    places: dict[tuple[str, ...], int] = {}
    for at in compress(count(), map(phrases.__contains__, _phrases(words))):
        phrase = tuple(words[at : at + _PHRASE])
        places[phrase] = -1 if phrase in places else at
    return {phrase: at for phrase, at in places.items() if at >= 0}
