"""The record of how one answer set's gold came about."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ls_consensus.kinds.text.alignment import WordAlignment
from ls_consensus.kinds.text.free_text import WholeAnswer
from ls_consensus.kinds.text.structure_votes import MarkSlot
from ls_consensus.stats.arrays import Bools, Floats


@dataclass(slots=True)
class WordSlots:
    """The votes and the gold in each word column. Arrays run over those, unless they say otherwise."""

    alignment: WordAlignment
    words: list[str]  # the gold's, as they are compared
    filled: Bools
    probability: Floats
    disputed: Bools
    tied: Bools
    voting: Bools  # rows by columns
    has_unread: bool  # whether any row has a marker
    left_out_error: Floats  # each row's word error rate against the others
    pieces: list[str]  # of the gold's words, and then its tail
    written: list[str]  # the same with the marks among them
    marks: Sequence[MarkSlot]
    chosen: Mapping[int, str]  # by column, the word that a reviewer's choice put there
    shown: Mapping[int, str | None]  # and the value of a choice for that slot alone
    whole: WholeAnswer | None = None  # if the gold is that, and not these words

    def by_column(self, of_gold_words: Iterable[str]) -> list[str | None]:
        return spread(of_gold_words, self.filled.tolist())


def spread(words: Iterable[str], filled: Iterable[object]) -> list[str | None]:
    """The words in the filled places, and None in the others."""
    supply = iter(words)
    return [next(supply) if present else None for present in filled]
