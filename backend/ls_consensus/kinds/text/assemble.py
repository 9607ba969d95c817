"""The library's way to combine a few transcripts, with no project around them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, NamedTuple

import numpy as np

from ls_consensus.align.words import GAP, UNREAD, Row
from ls_consensus.errors import InputError
from ls_consensus.kinds.text import sam
from ls_consensus.kinds.text.kind import TextKind
from ls_consensus.kinds.text.matrix import WordMatrix
from ls_consensus.options import Options
from ls_consensus.records import Control, Task
from ls_consensus.slots import AnswerSet, Dispute, Slot


class Word(NamedTuple):
    """A word of the gold as it is written, and the probability that it is right."""

    text: str
    probability: float


@dataclass(frozen=True)
class SamSteps:
    """The paper's intermediate values. Slots count from 0, and "" is "no word"."""

    support: tuple[dict[str, float], ...]  # each slot's probability vector
    candidates: int
    maximal: int
    training: dict[int, str]  # the training set, by slot
    accuracies: tuple[float | None, ...]  # in the order given; None for an empty transcript
    answer: tuple[str, ...]
    score: float

    @property
    def text(self) -> str:
        return " ".join(filter(None, self.answer))


@dataclass(frozen=True)
class Assembly:
    """The gold transcript that `assemble` made, with the evidence for it."""

    entries: tuple[str, ...]
    words: tuple[Word, ...]
    confidence: float  # one minus the expected word error
    agreement: float | None  # None for a single transcript
    tied: bool
    slots: tuple[Slot, ...]  # votes are keyed by each transcript's position: "0", "1"...
    sam: SamSteps | None  # with text_method="sam"
    disputes: tuple[Dispute, ...] = ()  # worst first
    review_reason: str | None = None  # names a passage that a person must check
    free_text: bool = False  # the answers were taken for independent wordings, and one is the gold

    @property
    def text(self) -> str:
        return "\n".join(self.entries)


def assemble(
    texts: Iterable[str | Sequence[str]], options: Options | None = None, **changes: Any
) -> Assembly:
    """Combine several people's transcripts of one recording or page.

    Args:
        texts: The transcripts, each a string or a list of a TextArea's entries.
        options: The analysis options, of which those for transcripts apply.
        **changes: Options to lay over those, such as `text_method="sam"`.

    Raises:
        InputError: There is no transcript, or an option is wrong.

    >>> assembly = assemble(["The ship came in.", "The sheep came in.", "the ship come in"])
    >>> assembly.text
    'The ship came in.'
    >>> assembly.slots[1].votes
    {'0': 'ship', '1': 'sheep', '2': 'ship'}
    """
    options = (options or Options()).updated(changes)
    kind = TextKind(Control("text", "textarea", "item"), options)
    answers = {str(number): kind.read(entries) for number, entries in enumerate(_checked(texts))}
    answer_set = AnswerSet(Task(0, {}), answers)
    (consensus,) = kind.consolidate([answer_set], kind.learn([])[0])
    slots = kind.slots(consensus)
    steps = None
    if options.text_method == "sam":
        alignment = consensus.alignment.alignment
        matrix = WordMatrix([alignment.rows], options.omissions == "vote")
        steps = _steps(matrix, [int(who) for who in alignment.annotators], len(answers))
    words = tuple(
        Word(slot.gold, slot.probability) for slot in slots if slot.gold and "about" not in slot.detail
    )
    confidence = 1 - consensus.expected_error
    if consensus.method:
        words = tuple(Word(word, confidence) for word in consensus.gold.text.split())
    return Assembly(
        consensus.gold.entries,
        words,
        confidence,
        consensus.agreement,
        consensus.tied,
        tuple(slots),
        steps,
        tuple(sorted(kind.disputes(consensus), key=lambda dispute: -dispute.weight)),
        consensus.review_reason,
        consensus.method is not None,
    )


def assemble_matrix(rows: Sequence[Sequence[str | None]]) -> SamSteps:
    """SAM's steps on words that are already aligned.

    Args:
        rows: The paper's output matrix, a row for each annotator. None abstains; "" votes for no word.

    Raises:
        InputError: There is no row, or the rows differ in length.

    >>> steps = assemble_matrix([["a", "b"], ["a", None], ["x", "b"]])
    >>> steps.text, steps.accuracies
    ('a b', (1.0, 0.5, 0.5))
    """
    if not rows or len(set(map(len, rows))) > 1:
        raise InputError("An output matrix needs at least one row, and rows of one length.")
    cells: list[Row] = [[UNREAD if value is None else value for value in row] for row in rows]
    order = sorted(range(len(cells)), key=lambda row: (cells[row].count(GAP), cells[row]))
    return _steps(WordMatrix([[cells[row] for row in order]], spread=False), order, len(rows))


def _checked(texts: Iterable[str | Sequence[str]]) -> list[list[str]]:
    given = list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str | Mapping) else []
    answers = [list(text) if isinstance(text, list | tuple) else [text] for text in given]
    if not answers or not all(isinstance(entry, str) for entries in answers for entry in entries):
        raise InputError(
            "assemble takes a list of one or more transcripts, each a string or a list of strings."
        )
    return [[str(entry) for entry in entries if str(entry).strip()] for entries in answers]


def _steps(matrix: WordMatrix, position_of_row: Sequence[int], given: int) -> SamSteps:
    estimate = sam.infer(matrix)
    values = [matrix.vocabulary[word] for word in matrix.option_word]
    support: list[dict[str, float]] = [{} for _ in range(matrix.slots)]
    for slot, value, share in zip(matrix.option_slot, values, estimate.support.tolist(), strict=True):
        support[slot][value] = share
    accuracies = dict(zip(position_of_row, estimate.accuracy.tolist(), strict=True))
    return SamSteps(
        tuple(support),
        prod(max(1, len(shares)) for shares in support),
        prod(max(1, int(tops)) for tops in matrix.per_slot(estimate.maximal)),
        {int(matrix.option_slot[option]): values[option] for option in np.flatnonzero(estimate.training)},
        tuple(map(accuracies.get, range(given))),
        tuple(values[option] if option >= 0 else GAP for option in estimate.chosen),
        float(estimate.score[estimate.chosen[estimate.chosen >= 0]].sum()),
    )
