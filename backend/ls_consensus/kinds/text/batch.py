"""Answer sets are worked on a few hundred at a time, which bounds memory and suits the processor's cache."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from ls_consensus.kinds.text.alignment import WordAlignment
from ls_consensus.kinds.text.matrix import WordMatrix
from ls_consensus.kinds.text.transcript import Transcript
from ls_consensus.slots import AnswerSet, SlotTable

AnswerSets = Sequence[AnswerSet[Transcript]]

_WORDS = 50_000


class Batch(NamedTuple):
    """Some answer sets, the alignment of each, and all those alignments as one matrix."""

    answer_sets: AnswerSets
    alignments: Sequence[WordAlignment]
    matrix: WordMatrix

    @classmethod
    def of(
        cls,
        answer_sets: AnswerSets,
        alignments: Sequence[WordAlignment],
        gaps_vote: bool,
        skips_abstain: bool,
    ) -> Self:
        skips = (
            (number, gap.row, gap.start, gap.end)
            for number, alignment in enumerate(alignments)
            for gap in alignment.omissions
            if gap.kept and skips_abstain
        )
        return cls(
            answer_sets, alignments, WordMatrix([one.rows for one in alignments], gaps_vote, skips=skips)
        )

    @property
    def annotators(self) -> list[str]:
        """Of the matrix's rows."""
        return [who for alignment in self.alignments for who in alignment.annotators]


def portions(answer_sets: AnswerSets) -> Iterator[AnswerSets]:
    start = words = 0
    for end, answer_set in enumerate(answer_sets, 1):
        words += sum([len(answer.words) for answer in answer_set.answers.values()])
        if words >= _WORDS or end == len(answer_sets):
            yield answer_sets[start:end]
            start, words = end, 0


@dataclass(eq=False)
class WordTable(SlotTable[Transcript]):
    """Word columns, a batch at a time. A batch is aligned when it is reached, and can be read once."""

    batches: Iterator[Batch]

    def held(self) -> Sequence[Batch]:
        """All batches at once. `batches` still yields them, and lets go of each as it does."""
        held = deque(self.batches)
        self.batches = (held.popleft() for _ in range(len(held)))
        return held
