"""Two answers matched one to one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

from ls_consensus.agreement.f1 import LabelPair, MatchType
from ls_consensus.align.spans import match_overlapping
from ls_consensus.kinds.relations import MatchedRelations, shown
from ls_consensus.kinds.spans.answer import Span, SpanAnswer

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


def matches(first: Sequence[Span], second: Sequence[Span], paired: dict[Span, Span]) -> Iterator[LabelPair]:
    for span in first:
        other = paired.get(span)
        if other is None:
            yield LabelPair(shown(span.label), None, MatchType.MISSED)
        else:
            differs = MatchType.BOUNDARY if other.label == span.label else MatchType.LABEL
            outcome = MatchType.AGREED if span == other else differs
            yield LabelPair(shown(span.label), shown(other.label), outcome)
    taken = set(paired.values())
    yield from (LabelPair(None, shown(span.label), MatchType.MISSED) for span in second if span not in taken)


def matched(answer: SpanAnswer, gold: Sequence[Span]) -> MatchedRelations:
    return MatchedRelations(answer.relations, partners(answer.spans, gold))
