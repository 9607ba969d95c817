"""Sheets are worked on a few hundred at a time, which bounds memory and suits the processor's cache."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from ls_consensus.kinds.base import Sheet
from ls_consensus.kinds.text.grid import Grid
from ls_consensus.kinds.text.matrix import Matrix
from ls_consensus.kinds.text.transcript import Transcript

Sheets = Sequence[Sheet[Transcript]]

_WORDS = 100_000


class Batch(NamedTuple):
    sheets: Sheets
    grids: Sequence[Grid]
    matrix: Matrix

    @classmethod
    def of(cls, sheets: Sheets, grids: Sequence[Grid], gaps_vote: bool = True) -> Self:
        return cls(sheets, grids, Matrix([grid.rows for grid in grids], gaps_vote))

    @property
    def annotators(self) -> list[str]:
        """Of the matrix's rows."""
        return [who for grid in self.grids for who in grid.annotators]


def portions(sheets: Sheets) -> Iterator[Sheets]:
    start = words = 0
    for end, sheet in enumerate(sheets, 1):
        words += sum([len(answer.words) for answer in sheet.answers.values()])
        if words >= _WORDS or end == len(sheets):
            yield sheets[start:end]
            start, words = end, 0
