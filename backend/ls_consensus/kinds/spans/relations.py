"""Relations between spans, compared and voted once their ends are matched."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ls_consensus.agreement.f1 import LabelPair, MatchType
from ls_consensus.kinds.spans.answer import Relation, Span, SpanAnswer, relation, shown
from ls_consensus.kinds.spans.compare import partners

Arrows = tuple[Relation, ...]  # all that one person drew between two spans


class RelationSlot(NamedTuple):
    """Two spans of the gold that somebody related. Whoever lacks one of them abstains."""

    ends: tuple[Span, Span]
    votes: Mapping[str, Arrows]

    def marked(self) -> dict[str, bool]:
        return {who: bool(arrows) for who, arrows in self.votes.items()}


class RelationConsensus(NamedTuple):
    link: RelationSlot
    gold: Arrows
    probability: float  # that the gold is right here
    tied: bool

    @property
    def disputed(self) -> bool:
        return len(set(self.link.votes.values())) > 1


def carried_over(relations: Iterable[Relation], paired: Mapping[Span, Span]) -> set[Relation]:
    """The relations whose ends both have a partner, drawn between the partners."""
    return {
        relation(paired[source], paired[target], label, mutual)
        for source, target, label, mutual in relations
        if source in paired and target in paired
    }


def relation_matches(
    first: SpanAnswer, second: SpanAnswer, paired: Mapping[Span, Span]
) -> tuple[list[LabelPair], list[LabelPair]]:
    """Matches for the relations whose ends both people marked, and for the others."""
    taken = set(paired.values())
    mine = carried_over(first.relations, paired)
    theirs = {arrow for arrow in second.relations if taken.issuperset(arrow[:2])}
    agreed = [LabelPair(shown(arrow.label), shown(arrow.label), MatchType.AGREED) for arrow in mine & theirs]
    stranded = [
        arrow for arrow in first.relations if arrow.source not in paired or arrow.target not in paired
    ]
    return agreed + _missed(mine - theirs, theirs - mine), _missed(stranded, set(second.relations) - theirs)


def _missed(first: Iterable[Relation], second: Iterable[Relation]) -> list[LabelPair]:
    return [
        *(LabelPair(shown(arrow.label), None, MatchType.MISSED) for arrow in first),
        *(LabelPair(None, shown(arrow.label), MatchType.MISSED) for arrow in second),
    ]


def links(answers: Mapping[str, SpanAnswer], gold: Sequence[Span]) -> list[RelationSlot]:
    if not any(answer.relations for answer in answers.values()):
        return []
    drawn: dict[tuple[Span, Span], dict[str, list[Relation]]] = defaultdict(lambda: defaultdict(list))
    found = {}
    for who, answer in answers.items():
        paired = partners(answer.spans, gold)
        found[who] = set(paired.values())
        for arrow in sorted(carried_over(answer.relations, paired)):
            drawn[min(arrow[:2]), max(arrow[:2])][who].append(arrow)
    return [
        RelationSlot(ends, {who: tuple(drawn[ends][who]) for who in answers if found[who].issuperset(ends)})
        for ends in sorted(drawn)
    ]


def rule_on(link: RelationSlot, real: float, keep: bool, even: bool) -> RelationConsensus:
    """The commonest labels and direction win; among equals, those that sort first."""
    if not keep:
        return RelationConsensus(link, (), 1 - real, even)
    counts = Counter(arrows for arrows in link.votes.values() if arrows)
    best, *others = sorted(counts, key=lambda arrows: (-counts[arrows], arrows))
    tied = even or (bool(others) and counts[others[0]] == counts[best])
    # Each further vote for a reading is taken to make it four times as likely.
    return RelationConsensus(
        link, best, real / sum(4.0 ** (count - counts[best]) for count in counts.values()), tied
    )


def relation_error(rulings: Sequence[RelationConsensus]) -> float:
    """The share of links on which the gold is expected to be wrong."""
    return sum(1 - ruling.probability for ruling in rulings) / len(rulings) if rulings else 0.0
