"""Writes the marks that won their vote back among the gold's words."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ls_consensus.kinds.text.alignment import WordAlignment
from ls_consensus.kinds.text.punctuation import parts_between
from ls_consensus.kinds.text.structure import LINE_BREAK, MARKUP, SPEAKER
from ls_consensus.kinds.text.structure_votes import MarkSlot, PlacedMark
from ls_consensus.kinds.text.transcript import ENTRY_BREAK, Tokenizer, has_break, is_unspaced

_OUTSIDE = 10**6  # an offset in a word that stands for "beyond its punctuation"
_AROUND_BREAK = re.compile(rf"\s*{ENTRY_BREAK}\s*")


class _Boundary:
    """What stands between two words of the gold, in the order in which it is written."""

    def __init__(self, piece: str, tokenizer: Tokenizer, opens: bool) -> None:
        between, self.word = tokenizer.split(piece)
        self.closing, self.space, self.opening = (
            ("", "", between.strip()) if opens else parts_between(between)
        )
        self.closers = self.trailing = self.leading = self.openers = ""
        self.inside: defaultdict[int, str] = defaultdict(str)  # tags, by their offset in the word

    def __str__(self) -> str:
        word = self.word
        for offset, tags in sorted(self.inside.items(), reverse=True):
            word = word[:offset] + tags + word[offset:]
        ending, space = (
            self.closing + self.closers + self.trailing,
            _AROUND_BREAK.sub(ENTRY_BREAK, self.space),
        )
        return ending + space + self.leading + self.openers + self.opening + word


def write_marks(
    pieces: Sequence[str],
    words: Sequence[str],
    alignment: WordAlignment,
    slots: Sequence[MarkSlot],
    tokenizer: Tokenizer,
) -> list[str]:
    """`pieces` end with the gold's tail, and so do those returned. `words` has the gold's in each slot."""
    kept = [placed for slot in slots if (placed := slot.gold)]
    gold_slots = [slot for slot, word in enumerate(words) if word]
    touched = {at for placed in kept for at in (placed.before, placed.last, placed.last + 1)}
    touched.update(at for at, piece in enumerate(pieces) if has_break(piece))
    boundaries = {at: _Boundary(pieces[at], tokenizer, at == 0) for at in touched}
    for boundary in boundaries.values():
        if has_break(boundary.space):
            unspaced = boundary.word and is_unspaced(boundary.word[0])
            boundary.space = (
                "" if unspaced or boundary.closing == "-" else " ".join(["", *boundary.space.split(), ""])
            )
    for placed in kept:
        mark, at = placed.mark, placed.before
        if mark.about in (SPEAKER, LINE_BREAK):
            # Whoever began a line or a turn here also knew how to end the last and to spell its first word.
            own, usual = _Boundary(placed.piece, tokenizer, at == 0), boundaries[at]
            if has_break(own.space) or not has_break(usual.space):
                usual.space = own.space or usual.space
            if (
                gold_slots[at] == placed.slot
                and alignment.rows[placed.row][placed.slot] == words[placed.slot]
            ):
                usual.word, usual.opening = own.word, own.opening
                usual.closing = own.closing or usual.closing
        if mark.text[:1].isspace() or (mark.about != MARKUP and at == len(gold_slots)):
            boundaries[at].trailing += " " + mark.text.strip()
        elif mark.about != MARKUP:
            boundaries[at].leading += mark.text
    _write_markup([placed for placed in kept if placed.mark.about == MARKUP], boundaries)
    return [str(boundaries[at]) if at in boundaries else piece for at, piece in enumerate(pieces)]


def _write_markup(marks: list[PlacedMark], boundaries: dict[int, _Boundary]) -> None:
    """A pair that would cross another is cut short where that one closes."""
    spans = []
    for placed in marks:
        first, last = boundaries[placed.before].word, boundaries[placed.last].word
        start = placed.before, -1 if placed.offset < 0 else placed.offset * (placed.offset < len(first))
        end = placed.last, _OUTSIDE if placed.overhang > 0 else len(last) + placed.overhang
        spans.append((start, end if end > max(start, (end[0], 0)) else (end[0], len(last)), placed.mark))
    tags: list[tuple[tuple[int, int], str]] = []
    unclosed: list[tuple[tuple[int, int], str]] = []
    for start, end, mark in sorted(spans, key=lambda span: (span[0], -span[1][0], -span[1][1])):
        while unclosed and unclosed[-1][0] <= start:
            tags.append(unclosed.pop())
        tags.append((start, mark.text))
        unclosed.append((min(end, unclosed[-1][0]) if unclosed else end, mark.closer))
    for (at, offset), tag in tags + unclosed[::-1]:
        if offset < 0:
            boundaries[at].openers += tag
        elif offset == _OUTSIDE:
            boundaries[at + 1].closers += tag
        else:
            boundaries[at].inside[offset] += tag
