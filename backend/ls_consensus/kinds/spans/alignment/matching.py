"""Answers matched one to one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

import numpy as np

from ls_consensus.agreement.match_counts import Matches, MatchType
from ls_consensus.align.spans import match_overlapping
from ls_consensus.kinds.relations import MatchedRelations
from ls_consensus.kinds.spans.answer import Span, SpanAnswer
from ls_consensus.stats.arrays import numbered, overlapping_pairs, starts

_PAIRS_AT_ONCE = 200_000

# What two spans must share, beside some text, in each pass: their label, their extent, nothing.
_PASSES: tuple[Callable[[Span], Hashable], ...] = (
    lambda span: span.label,
    lambda span: span[:2],
    lambda _: 0,
)


def partners(first: Sequence[Span], second: Sequence[Span]) -> dict[Span, Span]:
    """Each span of `first` that has a partner in `second`. Equal spans pair up before any others."""
    found = {span: span for span in set(first).intersection(second)}
    for key in _PASSES:
        if len(found) in (len(first), len(second)):
            break
        groups: dict[Hashable, tuple[list[Span], list[Span]]] = defaultdict(lambda: ([], []))
        for side, (spans, taken) in enumerate(((first, found), (second, set(found.values())))):
            for span in spans:
                if span not in taken:
                    groups[key(span)][side].append(span)
        for mine, theirs in groups.values():
            if mine and theirs:
                found.update((mine[i], theirs[j]) for i, j in match_overlapping(mine, theirs))
    return found


def every_match(answer_sets: Iterable[Iterable[SpanAnswer]]) -> Iterator[Matches]:
    """The `partners` of every two answers of each set. Spans are numbered through all the answers."""
    batch: list[list[SpanAnswer]] = []
    first = spans = pairs = 0
    for answers in map(list, answer_sets):
        batch.append(answers)
        own = sum(len(answer.spans) for answer in answers)
        spans, pairs = spans + own, pairs + own * len(answers)
        if pairs > _PAIRS_AT_ONCE:
            yield from _matches(batch, first)
            batch, first, pairs = [], spans, 0
    yield from _matches(batch, first)


def _matches(answer_sets: Sequence[Sequence[SpanAnswer]], offset: int) -> Iterator[Matches]:
    """Equal spans match, and so do two others that overlap nothing else. Only the rest needs `partners`."""
    answers = [answer.spans for own in answer_sets for answer in own]
    spans = [span for own in answers for span in own]
    teams = np.fromiter(map(len, answer_sets), np.intp)
    answer = np.repeat(np.arange(len(answers)), np.fromiter(map(len, answers), np.intp))
    task = np.repeat(np.arange(len(teams)), teams)[answer]
    seat, seats = answer - starts(teams)[task], starts(teams[task])
    label = numbered(span.label for span in spans)[1]
    edges, ranks = np.unique(
        np.array([span[:2] for span in spans], dtype=np.int64).ravel(), return_inverse=True
    )
    begins, ends = ranks.reshape(-1, 2).T + task * len(edges)
    order = np.argsort(begins, kind="stable")
    one, other = (order[side] for side in overlapping_pairs(begins[order], ends[order]))
    equal = (begins[one] == begins[other]) & (ends[one] == ends[other]) & (label[one] == label[other])
    yield Matches(one[equal] + offset, other[equal] + offset, MatchType.AGREED)

    chances = np.array([seats[one] + seat[other], seats[other] + seat[one]])  # a span, and another answer
    taken = np.bincount(chances[:, equal].ravel(), minlength=seats[-1]) > 0
    free = np.flatnonzero(~(taken[chances[0]] | taken[chances[1]]) & (seat[one] != seat[other]))
    pairs, chances = np.array([one[free], other[free]]), chances[:, free]
    contested = (np.bincount(chances.ravel())[chances] > 1).any(axis=0)
    settled = _settled(np.sort(pairs[:, contested], axis=0).T.tolist(), spans, answer.tolist(), answers)
    pairs = np.hstack([pairs[:, ~contested], np.array(list(settled), dtype=np.intp).reshape(-1, 2).T])
    same = label[pairs[0]] == label[pairs[1]]
    for outcome, (one, other) in ((MatchType.BOUNDARY, pairs[:, same]), (MatchType.LABEL, pairs[:, ~same])):
        yield Matches(one + offset, other + offset, outcome)


def _settled(
    pairs: Iterable[Sequence[int]],
    spans: Sequence[Span],
    answer: Sequence[int],
    answers: Sequence[tuple[Span, ...]],
) -> Iterator[tuple[int, int]]:
    """Which of these pairs of spans are partners. Content decides who goes first, so that names cannot."""
    rivals: dict[tuple[int, int], tuple[dict[Span, int], dict[Span, int]]] = defaultdict(lambda: ({}, {}))
    for one, other in pairs:
        mine, theirs = rivals[answer[one], answer[other]]
        mine[spans[one]], theirs[spans[other]] = one, other
    for (one, other), sides in rivals.items():
        mine, theirs = sides if answers[one] <= answers[other] else sides[::-1]
        yield from ((mine[a], theirs[b]) for a, b in partners(sorted(mine), sorted(theirs)).items())


def matched(answer: SpanAnswer, gold: Sequence[Span]) -> MatchedRelations:
    return MatchedRelations(answer.relations, partners(answer.spans, gold))
