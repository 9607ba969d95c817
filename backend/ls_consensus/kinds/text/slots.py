"""A consensus's alignment as text to show."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress

import numpy as np

from ls_consensus.kinds.text.keys import WHOLE_ANSWER, mark_keys, word_keys
from ls_consensus.kinds.text.punctuation import parts_between
from ls_consensus.kinds.text.structure import LINE_BREAK, MARKUP
from ls_consensus.kinds.text.transcript import UNREACHED, Tokenizer, Transcript, has_break
from ls_consensus.kinds.text.word_slots import WordSlots, spread
from ls_consensus.records import Json
from ls_consensus.slots import Consensus, Slot, Source
from ls_consensus.stats.arrays import Bools

DOUBTFUL_BELOW = 0.7
_MOST_DOUBTFUL = 20


def text_slots(consensus: Consensus[Transcript], tokenizer: Tokenizer) -> list[Slot]:
    """A slot for each column and each mark, and a last one for any answers that were set aside.

    Votes for one word are one string; `detail["typed"]` has what a person typed where it differs.
    A mark has `detail["about"]`. Free text has one slot, whose votes are the whole answers.
    """
    columns: WordSlots = consensus.alignment
    if columns.whole:
        return [whole_answer_slot(consensus)]
    keys = word_keys(columns.alignment)
    marks = _mark_slots(columns, keys)
    slots: list[Slot] = []
    word = 0
    for slot in _word_slots(columns, keys, tokenizer):
        if slot.gold:
            slots += marks.pop((word, False), ())
        slots.append(slot)
        if slot.gold:
            slots += marks.pop((word, True), ())
            word += 1
    slots += [slot for rest in marks.values() for slot in rest]
    return [*slots, whole_answer_slot(consensus)] if columns.alignment.aside else slots


def whole_answer_slot(consensus: Consensus[Transcript]) -> Slot:
    """Its votes are all the answers if the gold is one of them, and else those that were set aside."""
    columns: WordSlots = consensus.alignment
    alignment, error = columns.alignment, consensus.expected_error
    texts = {who: text.text.strip() or None for who, text in consensus.answer_set.answers.items()}
    if columns.whole:
        words = {who: text.words for who, text in alignment.answers.items()}
        gold, detail = consensus.gold.text.strip() or None, {"about": "wording"}
        shown = {words[who]: texts[who] for who in sorted(words, key=lambda who: texts[who] == gold)}
        votes = {who: shown[words[who]] for who in texts}
        return Slot(votes, gold, 1 - error, len(shown) > 1, columns.whole.tied, detail, WHOLE_ANSWER)
    votes = dict.fromkeys(alignment.annotators) | {who: texts[who] for who in alignment.aside}
    confirmed = WHOLE_ANSWER in consensus.applied
    probability, tied = (1.0, False) if confirmed else (1 - error, alignment.contested)
    return Slot(votes, None, probability, True, tied, {"set_aside": sorted(alignment.aside)}, WHOLE_ANSWER)


def doubtful_words(columns: WordSlots, tokenizer: Tokenizer) -> list[str]:
    if columns.whole:
        return []
    doubtful = np.flatnonzero(columns.probability[columns.filled] < DOUBTFUL_BELOW)[:_MOST_DOUBTFUL]
    return [tokenizer.split(columns.pieces[word])[1] for word in doubtful.tolist()]


def word_votes(columns: WordSlots) -> list[Mapping[Source, str | None]]:
    """The votes of the words' slots, as they are compared."""
    alignment, shown = columns.alignment, (columns.filled | columns.disputed).tolist()
    cells = zip(zip(*alignment.rows, strict=True), _shown_as_voting(columns).T.tolist(), strict=True)
    return [
        {who: word or None for who, word in compress(zip(alignment.annotators, words, strict=True), voted)}
        for words, voted in compress(cells, shown)
    ]


def _shown_as_voting(columns: WordSlots) -> Bools:
    """Whoever skipped a passage is shown to have nothing there."""
    voting = columns.voting.copy()
    for gap in columns.alignment.omissions:
        voting[gap.row, gap.start : gap.end] = True
    return voting


def _word_slots(columns: WordSlots, keys: Sequence[str], tokenizer: Tokenizer) -> Iterator[Slot]:
    alignment = columns.alignment
    typed = [
        spread(_as_typed([*pieces, transcript.tail], tokenizer), row)
        for row, pieces, transcript in zip(
            alignment.rows, alignment.pieces, alignment.transcripts, strict=True
        )
    ]
    gold, written = (
        columns.by_column(_as_typed(columns.pieces, tokenizer)),
        columns.by_column(columns.written),
    )
    people = sorted((who, row) for row, who in enumerate(alignment.annotators))
    names = [who for who, _ in people]
    first = columns.filled.argmax() if alignment.width else 0
    states = zip(columns.probability.tolist(), columns.disputed.tolist(), columns.tied.tolist(), strict=True)
    cells = zip(*alignment.rows, strict=True), zip(*typed, strict=True), _shown_as_voting(columns).T.tolist()
    for slot, (state, words, forms, voted) in enumerate(zip(states, *cells, strict=True)):
        if not (gold[slot] or state[1]):
            continue
        value = columns.shown.get(slot, gold[slot])
        detail: Json = {}
        if words.count(columns.words[slot]) == len(words) and False not in voted:
            votes = dict.fromkeys(names, value)
        else:
            shown = dict(zip(words[::-1], forms[::-1], strict=True))
            shown[columns.words[slot]] = value
            votes = {who: shown[words[row]] for who, row in people if voted[row]}
        if forms.count(value) < len(forms) or len(votes) < len(forms) or state[1]:
            differing = {who: forms[row] for who, row in people if forms[row] != votes.get(who)}
            if columns.has_unread:
                differing = {who: form for who, form in differing.items() if UNREACHED not in (form or "")}
            if differing:
                detail["typed"] = differing
        if slot > first and has_break(written[slot] or ""):
            detail["break"] = True
        yield Slot(votes, value, *state, detail, keys[slot])


def _mark_slots(columns: WordSlots, keys: Sequence[str]) -> dict[tuple[int, bool], list[Slot]]:
    """By the number of a word in the gold, and whether they follow it. Agreed line breaks get none."""
    slots: defaultdict[tuple[int, bool], list[Slot]] = defaultdict(list)
    names = columns.alignment.annotators
    for slot, key in zip(columns.marks, mark_keys(columns.marks, keys), strict=True):
        placed = slot.gold or slot.first
        about = placed.mark.about
        if about == LINE_BREAK and not slot.disputed:
            continue
        votes = dict(sorted((names[row], value) for row, value in slot.votes.items()))
        detail: Json = {"about": about, "text": placed.mark.text.strip()}
        if about == MARKUP:
            detail |= {"closer": placed.mark.closer, "words": placed.last + 1 - placed.before}
        place = (placed.before - 1, True) if placed.mark.text[:1].isspace() else (placed.before, False)
        slots[place].append(Slot(votes, slot.value, slot.probability, slot.disputed, slot.tied, detail, key))
    return slots


def _as_typed(pieces: Sequence[str], tokenizer: Tokenizer) -> list[str]:
    """Each word with the punctuation that clings to it. The last piece is the tail."""
    if len(pieces) < 2:
        return []
    betweens, words = zip(*map(tokenizer.split, pieces[:-1]), strict=True)
    closings, _, openings = zip(*map(parts_between, [*betweens[1:], pieces[-1]]), strict=True)
    return list(map("".join, zip([betweens[0].strip(), *openings], words, closings, strict=False)))
