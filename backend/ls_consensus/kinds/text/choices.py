"""The keys by which a reviewer's choice names a slot, and what such choices require."""

from collections import Counter
from collections.abc import Sequence

from ls_consensus.align.words import GAP
from ls_consensus.kinds.text.alignment import WordAlignment
from ls_consensus.kinds.text.structure_votes import MarkSlot
from ls_consensus.kinds.text.transcript import Tokenizer
from ls_consensus.slots import SlotChoice

WHOLE_ANSWER = "whole answer"  # the key of the slot whose votes are whole answers


def word_keys(alignment: WordAlignment) -> list[str]:
    """Each column's key: the two words that most people wrote on either side of it."""
    usual = [_commonest(column) for column in zip(*alignment.rows, strict=True)]
    words = ["", "", *filter(None, usual), "", ""]
    keys, position = [], 2
    for word in usual:
        after = position + bool(word)
        keys.append(f"{words[position - 2]} {words[position - 1]}|{words[after]} {words[after + 1]}")
        position = after
    return _numbered(keys)


def mark_keys(slots: Sequence[MarkSlot], keys_of_words: Sequence[str]) -> list[str]:
    keys = [*keys_of_words, "end"]
    return _numbered([f"{slot.first.mark.about} {keys[slot.first.slot]}" for slot in slots])


def chosen_words(
    choices: Sequence[SlotChoice], alignment: WordAlignment, tokenizer: Tokenizer
) -> dict[int, tuple[str, str | None]]:
    """By column, the word that a choice requires as it is compared, and as it was chosen."""
    columns = {key: column for column, key in enumerate(word_keys(alignment))}
    chosen = {}
    for key, value, _ in choices:
        if key in columns:
            word = GAP if value is None else " ".join(tokenizer.read([value], limited=False).words)
            if (word or value is None) and any(row[columns[key]] == word for row in alignment.rows):
                chosen[columns[key]] = word, value
    return chosen


def apply_to_marks(
    choices: Sequence[SlotChoice], alignment: WordAlignment, slots: Sequence[MarkSlot]
) -> None:
    by_key = dict(zip(mark_keys(slots, word_keys(alignment)), slots, strict=True))
    for key, value, _ in choices:
        if (slot := by_key.get(key)) and value in slot.votes.values():
            slot.value, slot.tied, slot.chosen = value, False, True


def _commonest(column: tuple[str, ...]) -> str:
    return column[0] if 2 * column.count(column[0]) > len(column) else max(sorted(column), key=column.count)


def _numbered(keys: list[str]) -> list[str]:
    """A key that recurs gets a number."""
    seen: Counter[str] = Counter()
    numbered = []
    for key in keys:
        seen[key] += 1
        numbered.append(key if seen[key] == 1 else f"{key}#{seen[key]}")
    return numbered
