"""Kappa needs fixed units. Here they are tokens, n-grams, or the pool of marked extents."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ls_consensus.kinds.spans.answer import Span, SpanAnswer
from ls_consensus.kinds.spans.tokens import token_extents
from ls_consensus.slots import AnswerSet
from ls_consensus.stats.arrays import numbered
from ls_consensus.stats.ratings import Ratings

# How many units a task has, and which of them a span marks.
Markables = tuple[int, Callable[[Span], Iterable[int]]]


class TokenOffsets:
    """A span covers every token that it touches."""

    def __init__(self, text: str) -> None:
        extents = token_extents(text)
        self.starts, self.ends = [start for start, _ in extents], [end for _, end in extents]

    def covered(self, span: Span) -> range:
        return range(bisect_right(self.ends, span.start), bisect_left(self.starts, span.end))

    def singly(self) -> Markables:
        return len(self.starts), self.covered

    def ngrams(self, longest: int) -> Markables:
        """An n-gram is marked by a span that covers it and no more."""
        counts = [max(0, len(self.starts) - shorter) for shorter in range(longest)]

        def marked(span: Span) -> list[int]:
            tokens = self.covered(span)
            return [sum(counts[: len(tokens) - 1]) + tokens.start] if 0 < len(tokens) <= longest else []

        return sum(counts), marked


def pooled(answer_set: AnswerSet[SpanAnswer]) -> Markables:
    extents = sorted({span[:2] for answer in answer_set.answers.values() for span in answer.spans})
    numbers = {extent: number for number, extent in enumerate(extents)}
    return len(extents), lambda span: [numbers[span[:2]]]


def unit_ratings(
    answer_sets: Sequence[AnswerSet[SpanAnswer]], markables: Sequence[Markables], seed: int
) -> Ratings:
    """Everybody gives each unit of their task a set of labels, most often the empty one."""
    annotators = sorted({who for answer_set in answer_sets for who in answer_set.answers})
    numbers = {who: number for number, who in enumerate(annotators)}
    values: dict[frozenset[str], int] = {frozenset(): 0}
    people, given = [], []
    for answer_set, (count, marked) in zip(answer_sets, markables, strict=True):
        table = np.zeros((count, len(answer_set.answers)), dtype=np.intp)
        for column, answer in enumerate(answer_set.answers.values()):
            labels: dict[int, set[str]] = defaultdict(set)
            for span in answer.spans:
                for unit in marked(span):
                    labels[unit].add(span.label)
            table[list(labels), column] = [
                values.setdefault(frozenset(x), len(values)) for x in labels.values()
            ]
        given.append(table.ravel())
        people.append(np.tile([numbers[who] for who in answer_set.answers], count))
    units = [count for count, _ in markables]
    task = np.repeat(numbered(answer_set.task.id for answer_set in answer_sets)[1], units)
    teams = np.repeat([len(answer_set.answers) for answer_set in answer_sets], units)
    rows = np.repeat(np.arange(len(task)), teams)
    return Ratings(rows, np.concatenate(people), np.concatenate(given), annotators, list(values), task, seed)
