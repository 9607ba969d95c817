"""A transcript's disputes as whole readings, each with its place in the gold and its time."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, compress

import numpy as np

from ls_consensus.align.words import UNREAD
from ls_consensus.kinds.text.passages import lone_passages, runs
from ls_consensus.kinds.text.punctuation import parts_between
from ls_consensus.kinds.text.slots import whole_answer_slot
from ls_consensus.kinds.text.structure import LINE_BREAK, MARKUP, SPEAKER, seconds_in
from ls_consensus.kinds.text.transcript import UNREACHED, Tokenizer, Transcript
from ls_consensus.kinds.text.word_slots import WordSlots
from ls_consensus.records import Json
from ls_consensus.slots import Consensus, Dispute

_CONTEXT = 4  # words quoted on either side
_LONE_WEIGHT = 0.5  # of each word that rests on one person: nobody has checked that it belongs
_MARK_WEIGHTS = {SPEAKER: 2.0, LINE_BREAK: 0.1}  # in words


def text_disputes(consensus: Consensus[Transcript], tokenizer: Tokenizer) -> list[Dispute]:
    columns: WordSlots = consensus.alignment
    disputes = []
    if not columns.whole and (consensus.disputed or consensus.review_reason):
        readings = _Readings(columns, tokenizer)
        disputes = [*readings.of_omissions(), *readings.of_words(), *readings.of_marks()]
    if columns.whole or columns.alignment.aside:
        slot = whole_answer_slot(consensus)
        gold, sources = consensus.gold.text.strip() or None, slot.sources_by_value()
        if not columns.whole:  # those who voted stand behind the gold
            sources = {gold: sorted(columns.alignment.annotators)}
            for who in sorted(columns.alignment.aside):
                sources.setdefault(slot.votes[who], []).append(who)
        where = {"about": "wording" if columns.whole else "set_aside"}
        alone = len(columns.alignment.rows) == 1 or columns.whole
        weight = (1 - slot.probability) * (len(consensus.gold.words) if alone else 1)
        disputes += [Dispute(gold, slot.probability, sources, where, weight)] * slot.disputed
    return disputes


class _Readings:
    """What each row, and the gold, has in a run of columns."""

    def __init__(self, columns: WordSlots, tokenizer: Tokenizer) -> None:
        self._columns, self._alignment, self._split = columns, columns.alignment, tokenizer.split
        self._words_before = list(accumulate(map(bool, columns.words), initial=0))
        self._rows_before = [list(accumulate(map(bool, row), initial=0)) for row in self._alignment.rows]
        self._probability: list[float] = columns.probability.tolist()
        self._voting: list[list[bool]] = columns.voting.tolist()
        self._people = sorted((who, row) for row, who in enumerate(self._alignment.annotators))
        lead = len(columns.written[0]) - len(columns.written[0].lstrip())
        self._ends = list(accumulate(map(len, columns.written), initial=-lead))[1:]
        self._times = sorted(self._timed_words())
        self._lone = lone_passages(columns)
        self._skipped = np.zeros(self._alignment.width, dtype=bool)
        for start, end in self._lone:
            self._skipped[start:end] = True
        for gap in self._alignment.omissions:
            self._skipped[gap.start : gap.end] |= gap.kept

    def of_omissions(self) -> Iterator[Dispute]:
        for start, end in runs(self._skipped):
            dispute = self._dispute(start, end, "omission", range(len(self._voting)))
            alone = sum(last - first for first, last in self._lone if start <= first < end)
            # The words of a passage that several people wrote have disputes of their own.
            yield dispute._replace(weight=max(dispute.weight, _LONE_WEIGHT * alone + 1) if alone else 0.1)

    def of_words(self) -> Iterator[Dispute]:
        """One for each run of columns in which those who vote differ."""
        differ = self._columns.disputed.copy()
        for column in np.flatnonzero(self._skipped).tolist():
            votes = {
                row[column]
                for row, own in zip(self._alignment.rows, self._voting, strict=True)
                if own[column]
            }
            differ[column] = len(votes) > 1
        for start, end in runs(differ):
            rows = [row for row, own in enumerate(self._voting) if any(own[start:end])]
            yield self._dispute(start, end, "words", rows)

    def of_marks(self) -> Iterator[Dispute]:
        disputed = [(slot, slot.gold or slot.first) for slot in self._columns.marks if slot.disputed]
        turns = {placed.before for _, placed in disputed if placed.mark.about == SPEAKER}
        for slot, placed in disputed:
            about = placed.mark.about
            if about == LINE_BREAK and placed.before in turns:
                continue
            sources: dict[str | None, list[str]] = {slot.value: []}
            for who, row in self._people:
                if row in slot.votes:
                    sources.setdefault(slot.votes[row], []).append(who)
            where = self._where(placed.before, placed.last + 1 if about == MARKUP else placed.before, about)
            weight = (1 - slot.probability) * _MARK_WEIGHTS.get(about, 1.0)
            yield Dispute(slot.value, slot.probability, sources, where, weight)

    def _dispute(self, start: int, end: int, about: str, rows: Iterable[int]) -> Dispute:
        first, last = self._words_before[start], self._words_before[end]
        gold = self._text(self._columns.pieces[first:last])
        shown = {tuple(filter(None, self._columns.words[start:end])): gold}
        sources: dict[str | None, list[str]] = {gold: []}
        for row in rows:
            words = tuple(filter(None, self._alignment.rows[row][start:end]))
            if words not in shown:
                before = self._rows_before[row]
                shown[words] = self._text(self._alignment.pieces[row][before[start] : before[end]])
            sources.setdefault(shown[words], []).append(self._alignment.annotators[row])
        ranked = sorted(sources.items(), key=lambda entry: -len(entry[1]))
        probabilities = self._probability[start:end]
        return Dispute(
            gold,
            min(probabilities),
            {value: sorted(people) for value, people in ranked if people},
            self._where(first, last, about),
            len(probabilities) - sum(probabilities),
        )

    def _text(self, pieces: Iterable[str]) -> str | None:
        """From the first word to the last, on one line."""
        if not (own := [piece for piece in pieces if UNREACHED not in piece]):
            return None
        return " ".join("".join([self._split(own[0])[1], *own[1:]]).split())

    def _where(self, first: int, last: int, about: str) -> Json:
        """Of the gold's words from `first` up to `last`."""
        pieces, count = self._columns.pieces, len(self._columns.pieces) - 1
        start = end = max(self._ends[first - 1], 0) if first else 0
        if last > first:
            start, end = self._ends[first] - len(self._split(pieces[first])[1]), self._ends[last - 1]
        where: Json = {"about": about, "start": start, "end": end}
        if before := self._text(pieces[max(0, first - _CONTEXT) : first]):
            where["before"] = before + parts_between(self._split(pieces[first])[0])[0]
        if after := self._text(pieces[last : min(last + _CONTEXT, count)]):
            where["after"] = after
        if passed := bisect_right(self._times, (first, np.inf)):
            where["time"] = self._times[passed - 1][1]
        elif self._times:
            where["time"] = 0.0
        else:
            where["share"] = round(first / max(count, 1), 4)
        following = bisect_right(self._times, (max(first, last - 1), np.inf))
        if following < len(self._times) and self._times[following][1] >= where["time"]:
            where["end_time"] = self._times[following][1]
        return where

    def _timed_words(self) -> Iterator[tuple[int, float]]:
        """The gold's words at which anybody noted a time, in a timestamp, a label or a marker."""
        marks = [placed for slot in self._columns.marks for placed in slot.marks.values()]
        notes = [(placed.before, placed.mark.text) for placed in marks if placed.mark.about != MARKUP]
        for row, pieces in zip(self._alignment.rows, self._alignment.pieces, strict=True):
            if UNREAD in row:
                written = zip(compress(self._words_before, row), filter(None, row), pieces, strict=True)
                notes += [(word, piece) for word, value, piece in written if value == UNREAD]
        return ((word, time) for word, text in notes if (time := seconds_in(text)) is not None)
