"""The keys by which a reviewer's choice names a slot or a stretch. They come from the words around it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple
from zlib import crc32

from ls_consensus.kinds.text.alignment import WordAlignment
from ls_consensus.kinds.text.structure_votes import MarkSlot

WHOLE_ANSWER = "whole answer"  # the key of the slot whose votes are whole answers

_CONTEXT = 3  # words
_STRETCH_KEY = re.compile(r"\w+:(\w+):(\d{1,6}):(\w+):(\d{1,6})")


def word_keys(alignment: WordAlignment) -> list[str]:
    """Each column's key, from the two words that most people wrote on either side of it."""
    usual = [_commonest(column) for column in zip(*alignment.rows, strict=True)]
    words = ["", "", *filter(None, usual), "", ""]
    keys, position = [], 2
    for word in usual:
        after = position + 1 if word else position
        keys.append(_digest((words[position - 2], words[position - 1], words[after], words[after + 1])))
        position = after
    return _numbered(keys)


def mark_keys(slots: Sequence[MarkSlot], keys_of_words: Sequence[str]) -> list[str]:
    keys = [*keys_of_words, "end"]
    return _numbered([f"{slot.first.mark.about}-{keys[slot.first.slot]}" for slot in slots])


class _IndexedRow(NamedTuple):
    words: list[str]  # padded at both ends
    columns: list[int]  # of each word, after a -1 and before the width
    positions: dict[tuple[str, ...], list[int]]  # where each run of words ends


class StretchKeys:
    """Names a run of columns by one person's words around it and their number within it.

    That person's answer is still there after a new annotation, however the columns have changed.
    """

    def __init__(self, alignment: WordAlignment) -> None:
        self._rows, self._width = alignment.rows, alignment.width
        self._indexed: dict[int, _IndexedRow] = {}
        self._by_digest: dict[int, dict[str, list[int]]] = {}

    def widened(self, start: int, end: int) -> tuple[int, int, int]:
        """A row with a word on both sides, and the columns between those words: these, if possible."""
        spans = []
        for number, row in enumerate(self._rows):
            first, last = start, end
            while first and not row[first - 1]:
                first -= 1
            while last < self._width and not row[last]:
                last += 1
            if (first, last) == (start, end):
                return number, start, end
            spans.append((number, first, last))
        return min(spans, key=lambda span: span[2] - span[1])

    def key(self, about: str, row: int, first: int, count: int) -> str:
        """Of `count` words of a row, after `first` others."""
        words, _, positions = self._row(row)
        before, after = words[first : first + _CONTEXT], _after(words, first, count)
        earlier = sum(at < first and _after(words, at, count) == after for at in positions[tuple(before)])
        return f"{about}:{_digest(before)}:{count}:{_digest(after)}:{earlier}"

    def find(self, key: str) -> tuple[int, int] | None:
        """The columns that a key names. If several rows fit it, the fewest."""
        if not (parts := _STRETCH_KEY.fullmatch(key)):
            return None
        count, earlier, spans = int(parts[2]), int(parts[4]), []
        for row in range(len(self._rows)):
            words, columns, _ = self._row(row)
            fitting = [at for at in self._ends(row).get(parts[1], ()) if at + count < len(columns) - 1]
            fitting = [at for at in fitting if _digest(_after(words, at, count)) == parts[3]]
            spans += [(columns[at] + 1, columns[at + count + 1]) for at in fitting[earlier : earlier + 1]]
        return min(spans, key=lambda span: span[1] - span[0], default=None)

    def _ends(self, row: int) -> dict[str, list[int]]:
        if row not in self._by_digest:
            self._by_digest[row] = {_digest(run): ends for run, ends in self._row(row).positions.items()}
        return self._by_digest[row]

    def _row(self, number: int) -> _IndexedRow:
        if number not in self._indexed:
            row, padding = self._rows[number], [""] * _CONTEXT
            words = [*padding, *filter(None, row), *padding]
            positions: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
            for end, run in enumerate(zip(words, words[1:], words[2:-_CONTEXT], strict=False)):
                positions[run].append(end)
            columns = [-1, *compress(range(self._width), row), self._width]
            self._indexed[number] = _IndexedRow(words, columns, dict(positions))
        return self._indexed[number]


def _after(words: list[str], first: int, count: int) -> list[str]:
    return words[first + count + _CONTEXT : first + count + 2 * _CONTEXT]


def _digest(words: Sequence[str]) -> str:
    return format(crc32("\n".join(words).encode("utf-8", "replace")), "x")


def _commonest(column: tuple[str, ...]) -> str:
    return column[0] if 2 * column.count(column[0]) > len(column) else max(sorted(column), key=column.count)


def _numbered(keys: list[str]) -> list[str]:
    """A key that recurs gets a number."""
    if len(set(keys)) == len(keys):
        return keys
    seen: Counter[str] = Counter()
    numbered = []
    for key in keys:
        seen[key] += 1
        numbered.append(key if seen[key] == 1 else f"{key}#{seen[key]}")
    return numbered
