"""A transcript's disputes as whole readings, each with its place in the gold and its time."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, compress

import numpy as np

from ls_consensus.align.words import UNREAD
from ls_consensus.kinds.text.keys import WHOLE_ANSWER, StretchKeys, mark_keys, word_keys
from ls_consensus.kinds.text.passages import lone_passages, runs
from ls_consensus.kinds.text.punctuation import parts_between, reading_text
from ls_consensus.kinds.text.slots import whole_answer_slot
from ls_consensus.kinds.text.structure import LINE_BREAK, MARKUP, SPEAKER, seconds_in
from ls_consensus.kinds.text.transcript import Tokenizer, Transcript
from ls_consensus.kinds.text.word_slots import WordSlots
from ls_consensus.records import Json
from ls_consensus.slots import Consensus, Dispute, Reading

_CONTEXT = 8  # words quoted on either side
_LONE_WEIGHT = 0.5  # of each word that rests on one person: nobody has checked that it belongs
_MARK_WEIGHTS = {SPEAKER: 2.0, LINE_BREAK: 0.1}  # in words


def text_disputes(consensus: Consensus[Transcript], tokenizer: Tokenizer) -> list[Dispute]:
    """Those that no reviewer has decided."""
    columns: WordSlots = consensus.alignment
    disputes = []
    if not columns.whole and (consensus.disputed or consensus.review_reason):
        readings = _Readings(columns, tokenizer)
        disputes = [*readings.of_omissions(), *readings.of_words(), *readings.of_marks()]
    if (
        (columns.whole or columns.alignment.aside)
        and consensus.disputed
        and WHOLE_ANSWER not in consensus.applied
    ):
        disputes.append(_of_whole_answers(consensus))
    return disputes


def _of_whole_answers(consensus: Consensus[Transcript]) -> Dispute:
    columns: WordSlots = consensus.alignment
    slot, gold = whole_answer_slot(consensus), consensus.gold.text.strip() or None
    alone = len(columns.alignment.rows) == 1 and not columns.whole
    weight = (1 - slot.probability) * (len(consensus.gold.words) if alone else 1)
    if columns.whole:
        return Dispute(
            gold, slot.probability, slot.sources_by_value(), {"about": "wording"}, weight, slot.key, "text"
        )
    voters, aside = (
        sorted(columns.alignment.annotators),
        slot._replace(
            votes={who: slot.votes[who] for who in sorted(columns.alignment.aside)}
        ).sources_by_value(),
    )
    # Choosing nothing confirms that they were rightly set aside.
    readings = [Reading(None, gold or "nothing", voters)]
    readings += [Reading(text or "", text or "nothing", people) for text, people in aside.items()]
    sources = aside | {gold: voters + aside.get(gold, [])}
    return Dispute(
        gold, slot.probability, sources, {"about": "set_aside"}, weight, slot.key, "text", lambda: readings
    )


class _Readings:
    """What each row, and the gold, has in a run of columns."""

    def __init__(self, columns: WordSlots, tokenizer: Tokenizer) -> None:
        self._columns, self._alignment, self._split = columns, columns.alignment, tokenizer.split
        self._tokenizer, self._keys = tokenizer, StretchKeys(columns.alignment)
        self._decided = columns.choices.words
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
            if all(column in self._decided for column in range(start, end)):
                continue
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
        differ[list(self._decided)] = False
        for start, end in runs(differ):
            rows = [row for row, own in enumerate(self._voting) if any(own[start:end])]
            yield self._dispute(start, end, "words", rows)

    def of_marks(self) -> Iterator[Dispute]:
        marks = self._columns.marks
        if not any(slot.disputed for slot in marks):
            return
        turns = {
            s.first.before
            for s in marks
            if s.first.mark.about == SPEAKER and s.disputed and (s.value or not s.chosen)
        }
        for slot, key in zip(marks, mark_keys(marks, word_keys(self._alignment)), strict=True):
            placed = slot.gold or slot.first
            about = placed.mark.about
            if slot.chosen or not slot.disputed or (about == LINE_BREAK and placed.before in turns):
                continue
            sources: dict[str | None, list[str]] = {slot.value: []}
            for who, row in self._people:
                if row in slot.votes:
                    sources.setdefault(slot.votes[row], []).append(who)
            where = self._where(placed.before, placed.last + 1 if about == MARKUP else placed.before, about)
            weight = (1 - slot.probability) * _MARK_WEIGHTS.get(about, 1.0)
            yield Dispute(slot.value, slot.probability, sources, where, weight, key)

    def _dispute(self, start: int, end: int, about: str, rows: Iterable[int]) -> Dispute:
        named, start, end = self._keys.widened(start, end)
        own = self._rows_before[named]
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
            self._keys.key(about, named, own[start], own[end] - own[start]),
            "text",
        )

    def _text(self, pieces: Sequence[str]) -> str | None:
        return reading_text(pieces, self._tokenizer)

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
