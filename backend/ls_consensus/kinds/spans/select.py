"""Sheets judged by a span model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, compress, pairwise
from typing import NamedTuple

import numpy as np

from ls_consensus.aggregation.detection import DetectionModel, fit_detection
from ls_consensus.aggregation.majority import by_vote
from ls_consensus.kinds.spans.answer import Span, SpanAnswer
from ls_consensus.kinds.spans.candidates import Candidates
from ls_consensus.kinds.spans.compare import partners
from ls_consensus.kinds.spans.gold import by_model
from ls_consensus.kinds.spans.model import SpanFeatures, SpanModel, SpanWeights, expected_errors
from ls_consensus.kinds.spans.relations import (
    RelationConsensus,
    RelationSlot,
    carried_over,
    links,
    relation_error,
    rule_on,
)
from ls_consensus.options import Options
from ls_consensus.slots import AnswerSet, Consensus, SlotTable
from ls_consensus.stats.arrays import Bools, Floats

AnswerSets = Sequence[AnswerSet[SpanAnswer]]


class SpanSlots(NamedTuple):
    probability: Mapping[Span, float]  # of every candidate
    tied: frozenset[Span]
    rulings: Sequence[RelationConsensus] = ()


@dataclass(eq=False)
class SpanTable(SlotTable[SpanAnswer]):
    features: SpanFeatures


def fit_spans(table: SpanTable, weights: SpanWeights, options: Options) -> SpanModel:
    answer_sets = table.answer_sets
    with_truths = any(answer_set.truth for answer_set in answer_sets)
    model = (SpanFeatures(answer_sets, with_truths=True) if with_truths else table.features).learn(weights)
    if not any(answer.relations for answer_set in answer_sets for answer in answer_set.answers.values()):
        return replace(model, relations=fit_detection([], []))
    consensuses = _span_consensuses(table.features, table.features.probabilities(model), model, options)
    linked = _links(answer_sets, consensuses)
    known = [
        is_true
        for consensus, found in zip(consensuses, linked, strict=True)
        for is_true in _known(found, consensus.answer_set.truth, consensus.gold)
    ]
    return replace(
        model, relations=fit_detection([link.marked() for found in linked for link in found], known)
    )


def select_spans(
    table: SpanTable, real: Floats, model: SpanModel, options: Options
) -> list[Consensus[SpanAnswer]]:
    consensuses = _span_consensuses(table.features, real, model, options)
    return _with_relations(consensuses, _links(table.answer_sets, consensuses), model.relations, options)


def _span_consensuses(
    evidence: SpanFeatures, real: Floats, model: SpanModel, options: Options
) -> list[Consensus[SpanAnswer]]:
    """Without relations."""
    c = evidence.candidates
    choice = (
        by_vote(c.support, c.team, options.quorum) if options.by_vote else by_model(c, real, model.usual_f1)
    )
    errors = expected_errors(evidence.outlook(real, choice.kept.astype(float), model), model.weights).tolist()
    disputed = c.support < c.team
    sizes, disputes = (_clusters_with(flags, c) for flags in (choice.kept | disputed, disputed))
    probability, kept, tied = real.tolist(), choice.kept.tolist(), choice.tied.tolist()
    consensuses = []
    for number, (first, last) in enumerate(pairwise(c.borders.tolist())):
        spans = c.spans[first:last]
        gold = SpanAnswer(tuple(compress(spans, kept[first:last])))
        ties = frozenset(compress(spans, tied[first:last]))
        working = SpanSlots(dict(zip(spans, probability[first:last], strict=True)), ties)
        agreement = _mean_f1(c.answer_sets[number])
        consensuses.append(
            Consensus(
                c.answer_sets[number],
                gold,
                errors[number],
                agreement,
                sizes[number],
                disputes[number],
                bool(ties),
                working,
            )
        )
    return consensuses


def _clusters_with(flags: Bools, candidates: Candidates) -> list[int]:
    """How many clusters of each sheet hold a flagged candidate."""
    firsts = np.unique(candidates.cluster[flags], return_index=True)[1]
    counts: list[int] = np.bincount(
        candidates.answer_set[flags][firsts], minlength=len(candidates.answer_sets)
    ).tolist()
    return counts


def _mean_f1(answer_set: AnswerSet[SpanAnswer]) -> float | None:
    pairs = combinations(sorted(answer.spans for answer in answer_set.answers.values()), 2)
    scores = [2 * len(set(a).intersection(b)) / (len(a) + len(b)) if a or b else 1.0 for a, b in pairs]
    return sum(scores) / len(scores) if scores else None


def _links(answer_sets: AnswerSets, consensuses: Sequence[Consensus[SpanAnswer]]) -> list[list[RelationSlot]]:
    return [
        links(answer_set.answers, consensus.gold.spans)
        for answer_set, consensus in zip(answer_sets, consensuses, strict=True)
    ]


def _known(found: Sequence[RelationSlot], truth: SpanAnswer | None, gold: SpanAnswer) -> list[bool | None]:
    if truth is None or not found:
        return [None] * len(found)
    true = {
        frozenset(arrow[:2]) for arrow in carried_over(truth.relations, partners(truth.spans, gold.spans))
    }
    return [frozenset(link.ends) in true for link in found]


def _with_relations(
    consensuses: list[Consensus[SpanAnswer]],
    linked: Sequence[Sequence[RelationSlot]],
    detection: DetectionModel,
    options: Options,
) -> list[Consensus[SpanAnswer]]:
    for consensus, found in zip(consensuses, linked, strict=True):
        if found:
            rulings = _rulings(found, detection, options)
            consensus.gold = SpanAnswer(
                consensus.gold.spans, tuple(sorted(arrow for r in rulings for arrow in r.gold))
            )
            consensus.expected_error = max(consensus.expected_error, relation_error(rulings))
            consensus.size += sum(bool(ruling.gold) or ruling.disputed for ruling in rulings)
            consensus.disputed += sum(ruling.disputed for ruling in rulings)
            consensus.tied |= any(ruling.tied for ruling in rulings)
            consensus.alignment = consensus.alignment._replace(rulings=rulings)
    return consensuses


def _rulings(
    found: Sequence[RelationSlot], detection: DetectionModel, options: Options
) -> list[RelationConsensus]:
    votes = [link.marked() for link in found]
    support, people = np.array([(sum(marked.values()), len(marked)) for marked in votes]).T
    real = np.round(detection.probabilities(votes), 9)
    kept, tied = (
        by_vote(support, people, options.quorum)
        if options.by_vote
        else ((support == people) | (real > 0.5), real == 0.5)
    )
    return list(map(rule_on, found, real.tolist(), kept.tolist(), tied.tolist()))
