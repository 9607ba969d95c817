"""Sentences and passages that somebody skipped.

People skip far more than they invent. So a skipped passage is not a run of votes against its words:
unless the skippers are clearly more, they abstain on it.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.fuzz import partial_ratio

from ls_consensus.align.words import GAP, UNREAD, Row
from ls_consensus.kinds.text.moved_words import reach
from ls_consensus.kinds.text.punctuation import opens_sentence

_PASSAGE = 4  # words from which a run is a passage, even if it is no whole sentence
_LONG_PASSAGE = 6  # and from which it stands against twice as many skippers
_REPEATED = 90  # percent alike
_GAPS = {least: re.compile(b"\0" * least + b"+") for least in (1, _PASSAGE)}


class Omission(NamedTuple):
    """A run of gaps in one row, where another has a passage."""

    row: int  # of the one who skipped it
    start: int  # slots
    end: int
    writers: int
    kept: bool  # the skipper abstains
    deleted: bool = False  # from a draft


def find_omissions(rows: list[Row], pieces: Sequence[Sequence[str]], punctuated: bool) -> list[Omission]:
    """`pieces` are each row's words as typed, and `punctuated` says that they show sentences.

    A gap that could as well lie a few words off is moved in `rows` to the start of a sentence.
    """
    shortest = 1 if punctuated else _PASSAGE
    gapped = [number for number, row in enumerate(rows) if row.count(GAP) >= shortest]
    if not gapped:
        return []
    written = [bytearray(map(bool, row)) for row in rows]
    found = []
    for number in gapped:
        row = rows[number]
        for start, end in list(map(re.Match.span, _GAPS[shortest].finditer(written[number]))):
            if UNREAD in row[max(start - 1, 0) : end + 1] or not any(row):
                continue
            counts = [other.count(1, start, end) for other in written]
            length = max(counts)
            writer = counts.index(length)
            writers = sum([2 * count > length for count in counts])
            skippers = len(rows) - writers
            if length < shortest or (length < _PASSAGE and writers < skippers):
                continue
            sentence = False
            for shift in _shifts(row, rows[writer], start, end) if punctuated else ():
                first = written[writer].count(1, 0, start + shift)
                own = pieces[writer]
                if sentence := opens_sentence(own, first) and opens_sentence(own, first + length):
                    start, end = _slide(row, start, end, shift)
                    written[number] = bytearray(map(bool, row))
                    break
            words = list(filter(None, rows[writer][start:end]))
            if (length < _PASSAGE and not sentence) or _is_moved(words, row, rows[writer], start, end):
                continue
            kept = writers >= skippers or (
                skippers <= 2 * writers
                and (sentence or length >= _LONG_PASSAGE)
                and not _is_repeated(words, row, start, end)
            )
            if any(word != UNREAD for word in words):
                found.append(Omission(number, start, end, writers, kept))
    return found and _upheld(found, len(rows))


def _upheld(found: list[Omission], people: int) -> list[Omission]:
    """A minority's passage stands only if all the others abstain on it. Else a vote would leave shreds."""
    kept = [gap for gap in found if gap.kept and 2 * gap.writers < people]

    def stands(gap: Omission) -> bool:
        middle = (gap.start + gap.end) // 2
        return sum(other.start <= middle < other.end for other in kept) + gap.writers >= people

    return [gap._replace(kept=False) if gap in kept and not stands(gap) else gap for gap in found]


def _shifts(row: Row, full: Row, start: int, end: int) -> Iterator[int]:
    """How far the gap can move without spoiling a match: "I ate. I slept" less "I ate." or less "ate. I"."""
    yield 0
    for step, inside, outside in ((1, start, end), (-1, end - 1, start - 1)):
        for shift in range(0, step * (end - start), step):
            place = outside + shift
            if not (0 <= place < len(row) and GAP != row[place] == full[place] == full[inside + shift]):
                break
            yield shift + step


def _slide(row: Row, start: int, end: int, shift: int) -> tuple[int, int]:
    gap = row[start:end]
    del row[start:end]
    row[start + shift : start + shift] = gap
    return start + shift, end + shift


def _is_moved(words: list[str], row: Row, full: Row, start: int, end: int) -> bool:
    """Whether the skipper has most of these words after all, in a place where the writer does not."""
    near = slice(max(0, start - reach(words)), end + reach(words))
    spare = [own for own, other in zip(row[near], full[near], strict=True) if own and own != other]
    if len(words) == 1:
        return words[0] in spare
    pairs = set(pairwise(spare))
    return 2 * sum(pair in pairs for pair in pairwise(words)) >= len(words) - 1


def _is_repeated(words: list[str], row: Row, start: int, end: int) -> bool:
    """Whether the passage only repeats the text beside it, as a slip in pasting does."""
    margin = 2 * (end - start)
    beside = " ".join(filter(None, row[max(0, start - margin) : end + margin]))
    opening = " ".join(words[: max(_LONG_PASSAGE, len(words) // 2)][:50])
    return len(beside) >= len(opening) and partial_ratio(opening, beside, score_cutoff=_REPEATED) > 0
