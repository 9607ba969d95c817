"""A transcript's disputes as whole readings, each with its place in the gold and its time."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, compress, starmap

import numpy as np

from ls_consensus.align.words import GAP, UNREAD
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
_NEAR_START = 50  # columns, within which counting words is quicker than keeping a table
LONE_WEIGHT = 0.5  # of each word that rests on one person: nobody has checked that it belongs
_MARK_WEIGHTS = {SPEAKER: 2.0, LINE_BREAK: 0.1}  # in words


def text_disputes(
    consensus: Consensus[Transcript], tokenizer: Tokenizer, keyed: bool = True
) -> list[Dispute]:
    """Those that no reviewer has decided. Without `keyed`, those on words and marks get no key."""
    columns: WordSlots = consensus.alignment
    disputes = []
    if not columns.whole and (consensus.disputed or consensus.review_reason):
        readings = _Readings(columns, tokenizer, keyed)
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

    def __init__(self, columns: WordSlots, tokenizer: Tokenizer, keyed: bool) -> None:
        self._columns, self._alignment, self._split = columns, columns.alignment, tokenizer.split
        self._tokenizer, self._keys, self._keyed = tokenizer, StretchKeys(columns.alignment), keyed
        self._decided = columns.chosen
        self._words_before = _counted(columns.words)
        self._rows_before: dict[int, list[int]] = {}
        self._probability: list[float] = columns.probability.tolist()
        self._rows = range(len(self._alignment.rows))
        lead = len(columns.written[0]) - len(columns.written[0].lstrip())
        self._ends = list(accumulate(map(len, columns.written), initial=-lead))[1:]
        self._times = sorted(self._timed_words()) if columns.marks or columns.has_unread else []
        self._lone = lone_passages(columns)
        self._skipped: list[tuple[int, int]] = []
        if passages := self._lone + [(gap.start, gap.end) for gap in self._alignment.omissions if gap.kept]:
            skipped = np.zeros(self._alignment.width, dtype=bool)
            for start, end in passages:
                skipped[start:end] = True
            self._skipped = runs(skipped)

    def of_omissions(self) -> Iterator[Dispute]:
        for start, end in self._skipped:
            if all(column in self._decided for column in range(start, end)):
                continue
            dispute = self._dispute(start, end, "omission", self._rows)
            alone = sum(last - first for first, last in self._lone if start <= first < end)
            # The words of a passage that several people wrote have disputes of their own.
            yield dispute._replace(weight=max(dispute.weight, LONE_WEIGHT * alone + 1) if alone else 0.1)

    def of_words(self) -> list[Dispute]:
        """One for each run of columns in which those who vote differ."""
        differ, rows = self._columns.disputed, self._alignment.rows
        if not (self._decided or self._skipped) and self._columns.voting.all():
            return [self._dispute(start, end, "words", self._rows) for start, end in runs(differ)]
        differ, voting = differ.copy(), self._columns.voting.tolist()
        for column in chain.from_iterable(starmap(range, self._skipped)):
            differ[column] = len({rows[row][column] for row in self._rows if voting[row][column]}) > 1
        differ[list(self._decided)] = False
        return [
            self._dispute(start, end, "words", [row for row in self._rows if True in voting[row][start:end]])
            for start, end in runs(differ)
        ]

    def of_marks(self) -> Iterator[Dispute]:
        marks = self._columns.marks
        if not (marks and any(slot.disputed for slot in marks)):
            return
        turns = {
            s.first.before
            for s in marks
            if s.first.mark.about == SPEAKER and s.disputed and (s.value or not s.chosen)
        }
        people = sorted((who, row) for row, who in enumerate(self._alignment.annotators))
        keys = mark_keys(marks, word_keys(self._alignment)) if self._keyed else [""] * len(marks)
        for slot, key in zip(marks, keys, strict=True):
            placed = slot.gold or slot.first
            about = placed.mark.about
            if slot.chosen or not slot.disputed or (about == LINE_BREAK and placed.before in turns):
                continue
            sources: dict[str | None, list[str]] = {slot.value: []}
            for who, row in people:
                if row in slot.votes:
                    sources.setdefault(slot.votes[row], []).append(who)
            where = self._where(placed.before, placed.last + 1 if about == MARKUP else placed.before, about)
            weight = (1 - slot.probability) * _MARK_WEIGHTS.get(about, 1.0)
            yield Dispute(slot.value, slot.probability, sources, where, weight, key)

    def _dispute(self, start: int, end: int, about: str, rows: Iterable[int]) -> Dispute:
        named, start, end = self._keys.widened(start, end)
        alignment, tokenizer = self._alignment, self._tokenizer
        first, last = self._words_before[start], self._words_before[end]
        gold = reading_text(self._columns.pieces[first:last], tokenizer)
        sources: dict[str | None, list[str]] = {gold: []}
        by_words = {tuple(filter(None, self._columns.words[start:end])): sources[gold]}
        for row in rows:
            words = tuple(filter(None, alignment.rows[row][start:end]))
            if (people := by_words.get(words)) is None:
                at = self._before(row, start)
                text = reading_text(alignment.pieces[row][at : at + len(words)], tokenizer)
                people = by_words[words] = sources.setdefault(text, [])
            people.append(alignment.annotators[row])
        alternatives = {}
        for people, text in sorted(zip(sources.values(), sources, strict=True), key=_support, reverse=True):
            if people:
                alternatives[text] = sorted(people)
        probabilities, key = self._probability[start:end], ""
        if self._keyed:
            at = self._before(named, start)
            key = self._keys.key(about, named, at, self._before(named, end) - at)
        weight = len(probabilities) - sum(probabilities)
        return Dispute(
            gold, min(probabilities), alternatives, self._where(first, last, about), weight, key, "text"
        )

    def _before(self, row: int, column: int) -> int:
        """How many words a row has before a column."""
        if column < _NEAR_START:
            return column - self._alignment.rows[row][:column].count(GAP)
        if row not in self._rows_before:
            self._rows_before[row] = _counted(self._alignment.rows[row])
        return self._rows_before[row][column]

    def _where(self, first: int, last: int, about: str) -> Json:
        """Of the gold's words from `first` up to `last`."""
        pieces, count = self._columns.pieces, len(self._columns.pieces) - 1
        start = end = max(self._ends[first - 1], 0) if first else 0
        if last > first:
            start, end = self._ends[first] - len(self._split(pieces[first])[1]), self._ends[last - 1]
        where: Json = {"about": about, "start": start, "end": end}
        if before := reading_text(
            pieces[first - _CONTEXT if first > _CONTEXT else 0 : first], self._tokenizer
        ):
            where["before"] = before + parts_between(self._split(pieces[first])[0])[0]
        if after := reading_text(pieces[last : min(last + _CONTEXT, count)], self._tokenizer):
            where["after"] = after
        if not self._times:
            where["share"] = round(first / (count or 1), 4)
            return where
        passed = bisect_right(self._times, (first, np.inf))
        where["time"] = self._times[passed - 1][1] if passed else 0.0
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


def _counted(words: Iterable[str]) -> list[int]:
    """How many words lie before each column, and before the end."""
    return list(accumulate(map(bool, words), initial=0))


def _support(reading: tuple[list[str], str | None]) -> int:
    return len(reading[0])
