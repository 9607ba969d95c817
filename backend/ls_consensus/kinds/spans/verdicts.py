"""Sheets judged by a span model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations, compress, pairwise
from typing import NamedTuple

import numpy as np

from ls_consensus.kinds.base import Sheet, Verdict
from ls_consensus.kinds.spans.answer import Marks, Span
from ls_consensus.kinds.spans.candidates import Candidates
from ls_consensus.kinds.spans.compare import partners
from ls_consensus.kinds.spans.gold import by_model, by_vote, is_voted
from ls_consensus.kinds.spans.model import Evidence, SpanModel, Weights, expected_errors
from ls_consensus.kinds.spans.relations import Link, Ruling, carried_over, links, relation_error, rule_on
from ls_consensus.options import Options
from ls_consensus.stats.arrays import Bools
from ls_consensus.stats.detection import Detection, fit_detection

Sheets = Sequence[Sheet[Marks]]


class Working(NamedTuple):
    probability: Mapping[Span, float]  # of every candidate
    tied: frozenset[Span]
    rulings: Sequence[Ruling] = ()


def fit_spans(sheets: Sheets, weights: Weights, options: Options) -> tuple[SpanModel, list[Verdict[Marks]]]:
    evidence = Evidence(sheets)
    teacher = Evidence(sheets, with_truths=True) if any(sheet.truth for sheet in sheets) else evidence
    model = teacher.learn(weights)
    verdicts = span_verdicts(evidence, model, options)
    linked = _links(sheets, verdicts)
    known = [
        is_true
        for sheet, verdict, found in zip(sheets, verdicts, linked, strict=True)
        for is_true in _known(found, sheet.truth, verdict.gold)
    ]
    model = replace(
        model, relations=fit_detection([link.marked() for found in linked for link in found], known)
    )
    return model, _with_relations(verdicts, linked, model.relations, options)


def judge_spans(sheets: Sheets, model: SpanModel, options: Options) -> list[Verdict[Marks]]:
    verdicts = span_verdicts(Evidence(sheets), model, options)
    return _with_relations(verdicts, _links(sheets, verdicts), model.relations, options)


def span_verdicts(evidence: Evidence, model: SpanModel, options: Options) -> list[Verdict[Marks]]:
    """Without relations."""
    c = evidence.candidates
    real = evidence.probabilities(model)
    choice = by_vote(c.support, c.team, options) if is_voted(options) else by_model(c, real, model.usual_f1)
    errors = expected_errors(evidence.outlook(real, choice.kept.astype(float), model), model.weights).tolist()
    disputed = c.support < c.team
    sizes, disputes = (_clusters_with(flags, c) for flags in (choice.kept | disputed, disputed))
    probability, kept, tied = real.tolist(), choice.kept.tolist(), choice.tied.tolist()
    verdicts = []
    for number, (first, last) in enumerate(pairwise(c.borders.tolist())):
        spans = c.spans[first:last]
        gold = Marks(tuple(compress(spans, kept[first:last])))
        ties = frozenset(compress(spans, tied[first:last]))
        working = Working(dict(zip(spans, probability[first:last], strict=True)), ties)
        agreement = _mean_f1(c.sheets[number])
        verdicts.append(
            Verdict(gold, errors[number], agreement, sizes[number], disputes[number], bool(ties), working)
        )
    return verdicts


def _clusters_with(flags: Bools, candidates: Candidates) -> list[int]:
    """How many clusters of each sheet hold a flagged candidate."""
    firsts = np.unique(candidates.cluster[flags], return_index=True)[1]
    counts: list[int] = np.bincount(
        candidates.sheet[flags][firsts], minlength=len(candidates.sheets)
    ).tolist()
    return counts


def _mean_f1(sheet: Sheet[Marks]) -> float | None:
    pairs = combinations(sorted(answer.spans for answer in sheet.answers.values()), 2)
    scores = [2 * len(set(a).intersection(b)) / (len(a) + len(b)) if a or b else 1.0 for a, b in pairs]
    return sum(scores) / len(scores) if scores else None


def _links(sheets: Sheets, verdicts: Sequence[Verdict[Marks]]) -> list[list[Link]]:
    return [links(sheet.answers, verdict.gold.spans) for sheet, verdict in zip(sheets, verdicts, strict=True)]


def _known(found: Sequence[Link], truth: Marks | None, gold: Marks) -> list[bool | None]:
    if truth is None or not found:
        return [None] * len(found)
    true = {
        frozenset(arrow[:2]) for arrow in carried_over(truth.relations, partners(truth.spans, gold.spans))
    }
    return [frozenset(link.ends) in true for link in found]


def _with_relations(
    verdicts: list[Verdict[Marks]], linked: Sequence[Sequence[Link]], detection: Detection, options: Options
) -> list[Verdict[Marks]]:
    for verdict, found in zip(verdicts, linked, strict=True):
        if found:
            rulings = _rulings(found, detection, options)
            verdict.gold = Marks(
                verdict.gold.spans, tuple(sorted(arrow for r in rulings for arrow in r.gold))
            )
            verdict.expected_error = max(verdict.expected_error, relation_error(rulings))
            verdict.size += sum(bool(ruling.gold) or ruling.disputed for ruling in rulings)
            verdict.disputed += sum(ruling.disputed for ruling in rulings)
            verdict.tied |= any(ruling.tied for ruling in rulings)
            verdict.working = verdict.working._replace(rulings=rulings)
    return verdicts


def _rulings(found: Sequence[Link], detection: Detection, options: Options) -> list[Ruling]:
    votes = [link.marked() for link in found]
    support, people = np.array([(sum(marked.values()), len(marked)) for marked in votes]).T
    real = np.round(detection.probabilities(votes), 9)
    kept, tied = (
        by_vote(support, people, options)
        if is_voted(options)
        else ((support == people) | (real > 0.5), real == 0.5)
    )
    return list(map(rule_on, found, real.tolist(), kept.tolist(), tied.tolist()))
