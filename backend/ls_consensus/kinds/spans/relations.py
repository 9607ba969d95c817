"""Relations between spans, compared and voted once their ends are matched."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ls_consensus.aggregation.detection import DetectionModel, fit_detection
from ls_consensus.aggregation.majority import by_vote
from ls_consensus.agreement.f1 import LabelPair, MatchType
from ls_consensus.kinds.spans.alignment.matching import partners
from ls_consensus.kinds.spans.answer import Quotes, Relation, Span, SpanAnswer, relation, shown
from ls_consensus.options import Options
from ls_consensus.slots import AnswerSet, Consensus

Arrows = tuple[Relation, ...]  # all that one person drew between two spans


class RelationSlot(NamedTuple):
    """Two spans of the gold that somebody related. Whoever lacks one of them abstains."""

    ends: tuple[Span, Span]
    votes: Mapping[str, Arrows]

    @property
    def key(self) -> str:
        return " ".join(f"{start}-{end}:{label}" for start, end, label in self.ends)

    @property
    def disputed(self) -> bool:
        return len(set(self.votes.values())) > 1

    def marked(self) -> dict[str, bool]:
        return {who: bool(arrows) for who, arrows in self.votes.items()}


class RelationConsensus(NamedTuple):
    slot: RelationSlot
    gold: Arrows
    probability: float  # that the gold is right here
    tied: bool
    chosen: bool = False  # by a reviewer


def has_relations(answer_sets: Iterable[AnswerSet[SpanAnswer]]) -> bool:
    return any(answer.relations for answer_set in answer_sets for answer in answer_set.answers.values())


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
    stranded = [arrow for arrow in first.relations if not paired.keys() >= {arrow.source, arrow.target}]
    return agreed + _missed(mine - theirs, theirs - mine), _missed(stranded, set(second.relations) - theirs)


def _missed(first: Iterable[Relation], second: Iterable[Relation]) -> list[LabelPair]:
    return [
        *(LabelPair(shown(arrow.label), None, MatchType.MISSED) for arrow in first),
        *(LabelPair(None, shown(arrow.label), MatchType.MISSED) for arrow in second),
    ]


def relation_slots(answers: Mapping[str, SpanAnswer], gold: Sequence[Span]) -> list[RelationSlot]:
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


def fit_relations(consensuses: Sequence[Consensus[SpanAnswer]]) -> DetectionModel:
    """How often each person misses or invents a relation between the spans of these golds."""
    marks, known = [], []
    for consensus in consensuses:
        truth, gold = consensus.answer_set.truth, consensus.gold.spans
        true = carried_over(truth.relations, partners(truth.spans, gold)) if truth else set()
        related = {frozenset(arrow[:2]) for arrow in true}
        for slot in relation_slots(consensus.answer_set.answers, gold):
            marks.append(slot.marked())
            known.append(frozenset(slot.ends) in related if truth else None)
    return fit_detection(marks, known)


def select_relations(
    answer_set: AnswerSet[SpanAnswer], gold: Sequence[Span], detection: DetectionModel, options: Options
) -> list[RelationConsensus]:
    """What each pair of gold spans that somebody related comes to."""
    if not (slots := relation_slots(answer_set.answers, gold)):
        return []
    marks = [slot.marked() for slot in slots]
    support, people = np.array([(sum(marked.values()), len(marked)) for marked in marks]).T
    real = np.round(detection.probabilities(marks), 9)
    by_model = (support == people) | (real > 0.5), real == 0.5
    kept, tied = by_vote(support, people, options.quorum) if options.by_vote else by_model
    voted = map(_commonest, slots, real.tolist(), kept.tolist(), tied.tolist())
    found = {link.slot.key: link for link in voted}
    for key, value, _ in answer_set.choices:
        for arrows in sorted({(), *found[key].slot.votes.values()}) if key in found else ():
            if Quotes(answer_set.answers).relations(arrows) == value:
                found[key] = RelationConsensus(found[key].slot, arrows, 1.0, False, True)
    return list(found.values())


def _commonest(slot: RelationSlot, real: float, keep: bool, even: bool) -> RelationConsensus:
    """The commonest labels and direction win; among equals, those that sort first."""
    if not keep:
        return RelationConsensus(slot, (), 1 - real, even)
    counts = Counter(arrows for arrows in slot.votes.values() if arrows)
    best, *others = sorted(counts, key=lambda arrows: (-counts[arrows], arrows))
    tied = even or (bool(others) and counts[others[0]] == counts[best])
    # Each further vote for a reading is taken to make it four times as likely.
    odds = sum(4.0 ** (count - counts[best]) for count in counts.values())
    return RelationConsensus(slot, best, real / odds, tied)
