"""A verdict's alignment as text to show."""

from collections.abc import Iterable, Sequence

import numpy as np

from ls_consensus.kinds.base import Slot, Verdict
from ls_consensus.kinds.text.consolidate import Working
from ls_consensus.kinds.text.render import parts_between
from ls_consensus.kinds.text.transcript import Tokenizer, Transcript

DOUBTFUL_BELOW = 0.7
_MOST_DOUBTFUL = 20


def word_slots(verdict: Verdict[Transcript], tokenizer: Tokenizer) -> list[Slot]:
    """A slot for each column, and a last one for the answers that were set aside, if any."""
    working: Working = verdict.working
    grid = working.grid
    shown = [
        _spread(_as_typed(pieces, transcript.tail, tokenizer), map(bool, row))
        for row, pieces, transcript in zip(grid.rows, grid.pieces, grid.transcripts, strict=True)
    ]
    gold = _spread(_as_typed(working.pieces, verdict.gold.tail, tokenizer), working.filled)
    people = sorted(zip(grid.annotators, shown, working.voting.tolist(), strict=True))
    slots = [
        Slot(
            {who: words[slot] for who, words, voting in people if voting[slot]},
            gold[slot],
            float(working.probability[slot]),
            bool(working.disputed[slot]),
            bool(working.tied[slot]),
        )
        for slot in range(grid.width)
        if gold[slot] or working.disputed[slot]
    ]
    if grid.aside:
        votes = dict.fromkeys(grid.annotators) | {
            who: text.text.strip() or None for who, text in grid.aside.items()
        }
        slots.append(
            Slot(
                votes,
                None,
                1 - verdict.expected_error,
                True,
                grid.contested,
                {"set_aside": sorted(grid.aside)},
            )
        )
    return slots


def doubtful_words(working: Working, tokenizer: Tokenizer) -> list[str]:
    doubtful = np.flatnonzero(working.probability[working.filled] < DOUBTFUL_BELOW)[:_MOST_DOUBTFUL]
    return [tokenizer.split(working.pieces[word])[1] for word in doubtful.tolist()]


def _as_typed(pieces: Sequence[str], tail: str, tokenizer: Tokenizer) -> list[str]:
    """Each word with the punctuation that clings to it."""
    words: list[str] = []
    for piece in pieces:
        between, word = tokenizer.split(piece)
        closing, _, opening = parts_between(between) if words else ("", "", between.strip())
        if words:
            words[-1] += closing
        words.append(opening + word)
    if words:
        words[-1] += parts_between(tail)[0]
    return words


def _spread(words: Iterable[str], filled: Iterable[bool]) -> list[str | None]:
    supply = iter(words)
    return [next(supply) if present else None for present in filled]
