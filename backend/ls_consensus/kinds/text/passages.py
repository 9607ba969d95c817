"""The passages that a person must check, however good a transcript is on average."""

import re
from collections.abc import Mapping

import numpy as np

from ls_consensus.kinds.text.alignment import is_doubled
from ls_consensus.kinds.text.transcript import UNREACHED, Transcript
from ls_consensus.kinds.text.word_slots import WordSlots
from ls_consensus.stats.arrays import Bools

_PASSAGE = 40  # columns over which error is averaged
_UNCHECKED = 10  # words that one person alone could make out
_QUOTED = 8  # words
_TRUE = re.compile(b"\1+")


def runs(flags: Bools) -> list[tuple[int, int]]:
    """The start and end of each run of true values."""
    return [run.span() for run in _TRUE.finditer(flags.tobytes())]


def lone_passages(columns: WordSlots) -> list[tuple[int, int]]:
    """The runs of columns that one person alone wrote, where the others skipped or could not make out.

    A passage that one person alone deleted from a draft is one too.
    """
    alignment = columns.alignment
    skipped = {
        (gap.start, gap.end)
        for gap in alignment.omissions
        if (gap.kept and gap.writers == 1) or (gap.deleted and gap.writers == len(alignment.rows) - 1)
    }
    if not (skipped or columns.has_unread) or len(alignment.rows) < 2:
        return []
    lone = np.zeros(alignment.width, dtype=bool)
    for start, end in skipped:
        lone[start:end] = True
    if not any(UNREACHED in text.text for text in alignment.transcripts):
        for start, end in runs((columns.voting.sum(axis=0) == 1) & columns.filled):
            lone[start:end] |= end - start >= _UNCHECKED
    return [(start, end) for start, end in runs(lone) if not _is_reviewed(columns, start, end)]


def review_reason(columns: WordSlots, review_below: float) -> str | None:
    """Names the longest passage that rests on one person, or else the worst one if it is bad enough."""
    alignment = columns.alignment
    if len(alignment.rows) == 1:
        alone = alignment.aside and alignment.width and not columns.chosen
        return f"the whole text rests on one person, as {_why_aside(alignment.aside)}" if alone else None
    if lone := lone_passages(columns):
        start, end = max(lone, key=lambda passage: passage[1] - passage[0])
        count = max(sum(map(bool, row[start:end])) for row in [*alignment.rows, columns.words])
        reason = (
            f"a passage of {count} word{'s' * (count > 1)} rests on one person{_quote(columns, start, end)}"
        )
        return reason + (
            f", as do {len(lone) - 1} more" if len(lone) > 2 else ", as does another" * (len(lone) > 1)
        )
    if alignment.width <= _PASSAGE:
        return None
    doubt = np.cumsum(np.append(0, 1 - columns.probability[columns.filled | columns.disputed]))
    errors = (doubt[_PASSAGE:] - doubt[:-_PASSAGE]) / _PASSAGE
    if not len(errors) or 1 - errors.max() >= review_below:
        return None
    counted = np.flatnonzero(columns.filled | columns.disputed)[errors.argmax() :][:_PASSAGE]
    start = int(counted[np.argmax(columns.probability[counted] < review_below)])
    quote = _quote(columns, start, int(counted[-1]) + 1)
    return f"one passage has a confidence of only {1 - errors.max():.2f}{quote}"


def _why_aside(aside: Mapping[str, Transcript]) -> str:
    others = "the other answers are" if len(aside) > 1 else "the other answer is"
    causes = {
        "pasted twice" if is_doubled(text.words) else "unrelated to it" if text.words else "blank"
        for text in aside.values()
    }
    return f"{others} {' or '.join(sorted(causes))}"


def _is_reviewed(columns: WordSlots, start: int, end: int) -> bool:
    return all(
        column in columns.chosen
        for column in range(start, end)
        if columns.filled[column] or columns.disputed[column]
    )


def _quote(columns: WordSlots, start: int, end: int) -> str:
    first, count = int(columns.filled[:start].sum()), int(columns.filled[start:end].sum())
    text = re.sub(
        r"^[^\w<\[]+", "", " ".join("".join(columns.pieces[first : first + min(count, _QUOTED)]).split())
    )
    return f" (“{text}{'…' * (count > _QUOTED)}”)" if text else ""
