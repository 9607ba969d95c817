"""Cuts two long texts at phrases that both have once, so that comparing them takes linear time."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

LONG = 2000  # words, up to which texts are compared whole

_PHRASE = 4  # words
_STRIDE = 23  # words between the phrases that are tried
_PART = 250  # words in a part, at least


def shared_parts(one: Sequence[str], other: Sequence[str]) -> list[tuple[slice, slice]]:
    """The two texts in corresponding parts: a single one, unless both are long and alike."""
    cuts = [(0, 0)]
    for first, start in _anchors(one, other) if min(len(one), len(other)) > LONG else ():
        if first - cuts[-1][0] >= _PART:
            cuts.append((first + _PHRASE // 2, start + _PHRASE // 2))
    cuts.append((len(one), len(other)))
    return [(slice(first, last), slice(start, end)) for (first, start), (last, end) in pairwise(cuts)]


def word_distance(one: Sequence[str], other: Sequence[str]) -> int:
    """The edit distance. For long texts it is summed over their parts, and may be a little too high."""
    if min(len(one), len(other)) <= LONG:
        return Levenshtein.distance(one, other)
    return sum(Levenshtein.distance(one[own], other[theirs]) for own, theirs in shared_parts(one, other))


def word_likeness(one: Sequence[str], other: Sequence[str]) -> float:
    """One minus the edit distance over the longer length."""
    return 1 - word_distance(one, other) / max(len(one), len(other), 1)


def _anchors(one: Sequence[str], other: Sequence[str]) -> list[tuple[int, int]]:
    """The longest chain of such phrases that are in the same order in both, by patience sorting."""
    tried = {tuple(one[at : at + _PHRASE]) for at in range(0, len(one), _STRIDE)}
    here, there = _single(one, tried), _single(other, tried)
    found = sorted((at, there[phrase]) for phrase, at in here.items() if phrase in there)
    ends: list[int] = []
    lengths = []
    for _, start in found:
        lengths.append(length := bisect_left(ends, start))
        ends[length : length + 1] = [start]
    chain: list[tuple[int, int]] = []
    for anchor, length in zip(reversed(found), reversed(lengths), strict=True):
        if length == len(ends) - len(chain) - 1:
            chain.append(anchor)
    return chain[::-1]


def _single(words: Sequence[str], phrases: set[tuple[str, ...]]) -> dict[tuple[str, ...], int]:
    """Where each of these phrases is, if it is there once."""
    places: dict[tuple[str, ...], int] = {}
    for at, phrase in enumerate(zip(*(words[skip:] for skip in range(_PHRASE)), strict=False)):
        if phrase in phrases:
            places[phrase] = -1 if phrase in places else at
    return {phrase: at for phrase, at in places.items() if at >= 0}
