"""The vote on speaker turns, line breaks, timestamps and markup, once the gold's words are chosen.

A mark stays if at least half of those who could have made it did. Whoever marked no speaker or no time
at all has no vote on those. Like marks of different people that lie a few words apart are one slot.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress
from typing import NamedTuple

from ls_consensus.kinds.text.alignment import WordAlignment
from ls_consensus.kinds.text.structure import LINE_BREAK, MARKUP, SPEAKER, TIMESTAMP, Mark, seconds_in
from ls_consensus.kinds.text.transcript import Tokenizer, has_break
from ls_consensus.stats.arrays import Bools

_NEAR = 3  # words
_SAME_TIME = 2.0  # seconds
_CONTEXT = 2  # words that are quoted to tell one place from another


class PlacedMark(NamedTuple):
    """One person's mark among the gold's words, which are numbered from 0."""

    row: int
    mark: Mark
    earliest: int  # it could stand before any word from this one
    before: int  # up to this one, since its writer has no word between them
    slot: int  # of its writer's next word
    piece: str  # that word, as they typed it
    offset: int = 0  # of markup: where in that word it opens; negative before its punctuation
    last: int = 0  # the last word within it
    overhang: int = 0  # where it closes, counted from the end of that word


@dataclass(slots=True)
class MarkSlot:
    """People's rival marks at one place."""

    marks: dict[int, PlacedMark]  # by row
    votes: dict[int, str | None]  # by row, as text to show
    value: str | None  # the gold's
    tied: bool
    chosen: bool = False  # by a reviewer

    @property
    def first(self) -> PlacedMark:
        return next(iter(self.marks.values()))

    @property
    def gold(self) -> PlacedMark | None:
        """The earliest of the marks with the gold's value, and of those one with a time."""
        alike = [mark for row, mark in self.marks.items() if self.votes[row] == self.value]
        return min(alike, key=lambda at: (at.before, seconds_in(at.mark.text) is None), default=None)

    @property
    def disputed(self) -> bool:
        return len(set(self.votes.values())) > 1

    @property
    def probability(self) -> float:
        """By Laplace's rule of succession: no data has fitted this."""
        support = list(self.votes.values()).count(self.value)
        return 1.0 if self.chosen or not self.disputed else (support + 1) / (len(self.votes) + 2)


def vote_on_marks(
    alignment: WordAlignment, filled: Bools, voting: Bools, spellings: Sequence[str], tokenizer: Tokenizer
) -> list[MarkSlot]:
    """`filled` marks the slots that hold the gold's words, which are `spellings`."""
    words_before = list(accumulate(filled.tolist(), initial=0))
    gold_slots = list(compress(range(len(filled)), filled.tolist()))
    by_kind: defaultdict[str, list[PlacedMark]] = defaultdict(list)
    for row in range(len(alignment.rows)):
        for placed in _placed_marks(alignment, row, words_before, tokenizer):
            mark = placed.mark
            by_kind[mark.about + mark.name * (mark.about == MARKUP)].append(placed)
    slots = []
    for kind, marks in sorted(by_kind.items()):
        able = {mark.row for mark in marks} if kind in (SPEAKER, TIMESTAMP) else range(len(alignment.rows))
        for rivals in _rivals(_with_one_naming(marks) if kind == SPEAKER else marks):
            slot = gold_slots[min(rivals[0].before, len(gold_slots) - 1)]
            absent = [row for row in able if voting[row, slot]]
            slots.append(_voted({mark.row: mark for mark in sorted(rivals)}, absent, spellings))
    return sorted(
        slots, key=lambda slot: (slot.first.before, slot.first.mark.about == MARKUP, slot.first.mark)
    )


def _placed_marks(
    alignment: WordAlignment, row: int, words_before: list[int], tokenizer: Tokenizer
) -> Iterator[PlacedMark]:
    """A row's marks and line breaks, but for those left with no word of the gold to mark."""
    pieces = [*alignment.pieces[row], ""]
    slots = [*compress(range(alignment.width), alignment.rows[row]), alignment.width]
    ends = list(accumulate(map(len, pieces[:-1])))
    breaks = [Mark(LINE_BREAK, "", ends[word]) for word, piece in enumerate(pieces[1:]) if has_break(piece)]
    latest: dict[tuple[str, int], PlacedMark] = {}
    for mark in [*alignment.marks[row], *breaks]:
        word = bisect_right(ends, mark.start)
        earliest = words_before[slots[word - 1] + 1] if word else 0
        placed = PlacedMark(row, mark, earliest, words_before[slots[word]], slots[word], pieces[word])
        if mark.about == MARKUP and word < len(ends):
            last = min(bisect_left(ends, mark.end), len(ends) - 1)
            last -= mark.end <= ends[last] - len(tokenizer.split(pieces[last])[1])
            offset = mark.start - ends[word] + len(tokenizer.split(pieces[word])[1])
            last_word = words_before[slots[last] + 1] - 1
            if last >= word and last_word >= placed.before:
                yield placed._replace(offset=offset, last=last_word, overhang=mark.end - ends[last])
        elif words_before[-1] and (mark.about == TIMESTAMP or placed.before < words_before[-1]):
            if mark.text[:1].isspace():  # it ends what stands before it
                placed = placed._replace(before=earliest)
            if placed.before or mark.about != LINE_BREAK:
                latest[mark.about + " " * mark.text[:1].isspace(), placed.before] = placed
    yield from latest.values()


def _with_one_naming(marks: list[PlacedMark]) -> list[PlacedMark]:
    """Whoever has quite other names for the speakers, "Anna" for "S1", gets those of the first row."""
    lead = {placed.before: placed.mark for placed in marks if placed.row == marks[0].row}
    known = {mark.name for mark in lead.values()}
    alike = {placed.row for placed in marks if placed.mark.name in known}
    together = Counter(
        (placed.row, placed.mark.name, lead[placed.before].text)
        for placed in marks
        if placed.row not in alike and placed.before in lead and seconds_in(lead[placed.before].text) is None
    )
    renamed: dict[tuple[int, str], str] = {}
    for (row, name, text), _ in together.most_common():
        if not any(other == row and taken == text for (other, _), taken in renamed.items()):
            renamed.setdefault((row, name), text)
    return [
        placed._replace(
            mark=placed.mark._replace(text=renamed.get((placed.row, placed.mark.name), placed.mark.text))
        )
        for placed in marks
    ]


def _rivals(marks: list[PlacedMark]) -> list[list[PlacedMark]]:
    """Marks in groups with at most one from each row."""
    at_place: defaultdict[tuple[int, int, int], list[PlacedMark]] = defaultdict(list)
    for placed in marks:
        place = (
            placed.before,
            placed.last,
            placed.offset * (placed.offset > 0) - placed.mark.text[:1].isspace(),
        )
        at_place[place].append(placed)
    groups: list[list[PlacedMark]] = []
    for _, group in sorted(at_place.items()):
        one, other = groups[-1][-1] if groups else group[0], group[0]
        near = other.before <= one.last if one.mark.closer else other.earliest - one.before <= _NEAR
        rows = {placed.row for placed in (groups[-1] if groups else group)}
        if near and one.mark.name == other.mark.name and rows.isdisjoint(placed.row for placed in group):
            groups[-1] += group
        else:
            groups.append(group)
    return groups


def _voted(marks: dict[int, PlacedMark], absent: list[int], spellings: Sequence[str]) -> MarkSlot:
    places = Counter(placed.before for placed in marks.values())
    usual = max(
        places, key=lambda at: (sum(p.earliest <= at <= p.before for p in marks.values()), places[at])
    )
    shown: dict[tuple[object, ...], str] = {}
    votes: dict[int, str | None] = dict.fromkeys(absent)
    first_time = seconds_in(next(iter(marks.values())).mark.text) or 0.0
    for row, placed in marks.items():
        mark, text = placed.mark, placed.mark.text.strip() or "↵"
        if mark.about == MARKUP:
            text += " ".join(spellings[placed.before : placed.last + 1]) + mark.closer
            value: tuple[object, ...] = placed.before, placed.last
        elif mark.about == TIMESTAMP:
            value = (
                abs((seconds_in(text) or 0.0) - first_time) <= _SAME_TIME or placed.before != usual or text,
            )
        else:
            place = usual if placed.earliest <= usual <= placed.before else placed.before
            if len(places) > 1 and not all(p.earliest <= usual <= p.before for p in marks.values()):
                text += " " + " ".join(spellings[place : place + _CONTEXT])
            value = mark.name, place
        votes[row] = shown.setdefault(value, text)
    (best, most), *others = Counter(votes[row] for row in marks).most_common()
    kept = 2 * len(marks) >= len(votes)
    tied = kept and (2 * len(marks) == len(votes) or any(count == most for _, count in others))
    return MarkSlot(marks, votes, best if kept else None, tied)
