"""Answers that are independent wordings, such as translations or reasons, and no transcripts of one thing.

Their words cannot be merged, so the gold is one person's whole answer.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel, LCSseq
from rapidfuzz.process import cdist

from ls_consensus.align.long_texts import LONG, common_words
from ls_consensus.align.words import UNREAD
from ls_consensus.kinds.text.transcript import Transcript

METHOD = "free_text"

_FEWEST_WORDS = 4  # shorter answers can be rival readings and still have nothing in common
_FEWEST_TASKS, MOST_TASKS, _MOST_ANSWERS = 4, 200, 12
_MOST_WORDS = 300  # beyond which words are compared, not characters
# Limits on `_overlap`, whose median is 0.90 to 1 in transcripts and 0.70 to 0.76 in translations.
_IN_PROJECT, _IN_TASK, _IN_PAIR, _AMONG_TRANSCRIPTS = 0.83, 0.8, 0.72, 0.68
_SHARED_WORDS = 0.55  # two transcripts that each skip a sentence still share this much
_UNCHECKED_ERROR = 0.15  # assumed of an answer that there is nothing to compare with


class WholeAnswer(NamedTuple):
    """A gold that is one person's answer, or a reviewer's own."""

    text: Transcript
    expected_error: float
    tied: bool = False


def is_free_text_project(tasks: Sequence[Iterable[Transcript]]) -> bool | None:
    """None if too few tasks have several answers of some length to tell."""
    comparable = [texts for answers in tasks if len(texts := _comparable(answers)) > 1]
    if len(comparable) < _FEWEST_TASKS:
        return None
    sample = comparable[:: 1 + len(comparable) // MOST_TASKS]
    usual = median(median(_overlap(*pair) for pair in combinations(texts, 2)) for texts in sample)
    # A few hard recordings look like free text more often than many do.
    return usual < _IN_PROJECT - 0.2 / len(sample)


def is_free_text_task(answers: Iterable[Transcript], among_transcripts: bool) -> bool:
    """Whether most answers are unlike all the others. A project of transcripts needs more evidence."""
    texts = _comparable(answers)
    if len(texts) < 2 + among_transcripts:
        return False
    if len(texts) == 2 and common_words(*texts) >= _SHARED_WORDS * min(map(len, texts)):
        return False
    nearest = [0.0] * len(texts)
    for one, other in combinations(range(len(texts)), 2):
        overlap = _overlap(texts[one], texts[other])
        nearest[one], nearest[other] = max(nearest[one], overlap), max(nearest[other], overlap)
    if among_transcripts:
        return max(nearest) < _AMONG_TRANSCRIPTS
    return median(nearest) < (_IN_TASK if len(texts) > 2 else _IN_PAIR) and max(nearest) < 0.9


def most_central(answers: Mapping[str, Transcript], standing: Mapping[str, float]) -> WholeAnswer:
    """The answer that shares the most words and pairs of words with the others.

    Ties go to the person with the higher `standing`, and then to the first of `answers`.
    """
    written = [who for who, text in answers.items() if text.words]
    people = written if 2 * len(written) >= len(answers) else [who for who in answers if who not in written]
    words = [answers[who].words for who in people]
    pairs = [sorted(map("\n".join, pairwise(("", *own, "")))) for own in words]
    in_words, in_pairs = (
        cdist(units, units, scorer=Indel.normalized_similarity, dtype=np.float64).sum(axis=1)
        for units in (words, pairs)
    )
    ranks = [
        (round(alike, 9), round(standing[who], 9))
        for who, alike in zip(people, in_words + in_pairs, strict=True)
    ]
    best = ranks.index(max(ranks))
    tied = any(own != words[best] and rank == ranks[best] for own, rank in zip(words, ranks, strict=True))
    error = (len(answers) - in_words[best] + _UNCHECKED_ERROR / len(answers)) / max(len(answers) - 1, 1)
    return WholeAnswer(answers[people[best]], round(min(float(error), 1.0), 6), tied)


def _comparable(answers: Iterable[Transcript]) -> list[tuple[str, ...]]:
    return sorted(text.words for text in answers if len(text.words) >= _FEWEST_WORDS)[:_MOST_ANSWERS]


def _overlap(one: Sequence[str], other: Sequence[str]) -> float:
    """The share of the shorter text that is in the longer. Omissions and near spellings cost little."""
    # Only a transcriber marks what they could not make out.
    if UNREAD in one or UNREAD in other or sorted(one) == sorted(other):
        return 1.0
    if min(len(one), len(other)) > LONG:  # nobody words so much freely
        return 1.0
    if max(len(one), len(other)) <= _MOST_WORDS:
        one, other = " ".join(one), " ".join(other)
        return LCSseq.similarity(one, other) / min(len(one), len(other))
    # A wrong word still has about half of its characters right.
    return (1 + LCSseq.similarity(one, other) / min(len(one), len(other))) / 2
