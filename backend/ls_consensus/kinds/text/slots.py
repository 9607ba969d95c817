"""A consensus's alignment as text to show."""

from collections.abc import Iterable, Sequence

from ls_consensus.kinds.text.detokenize import parts_between
from ls_consensus.kinds.text.select import WordSlots
from ls_consensus.kinds.text.transcript import UNREACHED, Tokenizer, Transcript
from ls_consensus.records import Json
from ls_consensus.slots import Consensus, Slot

DOUBTFUL_BELOW = 0.7
_MOST_DOUBTFUL = 20


def word_slots(consensus: Consensus[Transcript], tokenizer: Tokenizer) -> list[Slot]:
    """A slot for each column, and a last one for the answers that were set aside, if any.

    Votes for one word are one string; `detail["typed"]` has what a person typed where it differs.
    """
    columns: WordSlots = consensus.alignment
    alignment = columns.alignment
    typed = [
        _spread(_as_typed(pieces, transcript.tail, tokenizer), map(bool, row))
        for row, pieces, transcript in zip(
            alignment.rows, alignment.pieces, alignment.transcripts, strict=True
        )
    ]
    gold = _spread(_as_typed(columns.pieces, consensus.gold.tail, tokenizer), columns.filled)
    pieces = _spread(columns.pieces, columns.filled)
    people = sorted((who, row) for row, who in enumerate(alignment.annotators))
    slots: list[Slot] = []
    for slot, voting in enumerate(columns.voting.T.tolist()):
        if not (gold[slot] or columns.disputed[slot]):
            continue
        shown = {words[slot]: row[slot] for words, row in zip(alignment.rows[::-1], typed[::-1], strict=True)}
        shown[columns.words[slot]] = gold[slot]
        votes = {who: shown[alignment.rows[row][slot]] for who, row in people if voting[row]}
        detail: Json = {}
        own = {who: typed[row][slot] for who, row in people if UNREACHED not in (typed[row][slot] or "")}
        if differing := {who: word for who, word in own.items() if word != votes.get(who)}:
            detail["typed"] = differing
        if slots and len((pieces[slot] or "").splitlines()) > 1:
            detail["break"] = True
        disputed, tied = bool(columns.disputed[slot]), bool(columns.tied[slot])
        slots.append(Slot(votes, gold[slot], float(columns.probability[slot]), disputed, tied, detail))
    if alignment.aside:
        votes = dict.fromkeys(alignment.annotators) | {
            who: text.text.strip() or None for who, text in alignment.aside.items()
        }
        slots.append(
            Slot(
                votes,
                None,
                1 - consensus.expected_error,
                True,
                alignment.contested,
                {"set_aside": sorted(alignment.aside)},
            )
        )
    return slots


def doubtful_words(columns: WordSlots, tokenizer: Tokenizer) -> list[str]:
    words = zip(columns.pieces, columns.probability[columns.filled].tolist(), strict=True)
    return [tokenizer.split(piece)[1] for piece, chance in words if chance < DOUBTFUL_BELOW][:_MOST_DOUBTFUL]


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
