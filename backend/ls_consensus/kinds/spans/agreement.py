"""A project's agreement on spans."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from ls_consensus.agreement import f1
from ls_consensus.agreement.coefficients import NOMINAL
from ls_consensus.agreement.cohen import Pairs
from ls_consensus.agreement.f1 import NO_SHARED_TASK, NOTHING_MARKED, Figures
from ls_consensus.agreement.match_counts import MatchCounts
from ls_consensus.agreement.summary import MAX_PAIRS, Agreement
from ls_consensus.agreement.unitizing import Continuum, unitizing_alpha
from ls_consensus.kinds.relation_agreement import Related, RelationCounts
from ls_consensus.kinds.relations import shown
from ls_consensus.kinds.spans.alignment.clusters import cluster_spans
from ls_consensus.kinds.spans.alignment.matching import every_match
from ls_consensus.kinds.spans.answer import SpanAnswer
from ls_consensus.kinds.spans.kappas import Markables, TokenOffsets, pooled, unit_ratings
from ls_consensus.options import Options
from ls_consensus.records import Figure, Json
from ls_consensus.slots import AnswerSet
from ls_consensus.stats.bootstrap import Bootstrap

AnswerSets = Sequence[AnswerSet[SpanAnswer]]

_NO_TEXT = "the tasks do not hold the text, or the spans have no offsets"
_SKEWED = (
    "Kappa is low although people agree on nearly every span: one label dominates, "
    "which leaves little room above chance. Report F1 beside it."
)


def span_agreement(answer_sets: AnswerSets, options: Options) -> Agreement:
    shared = [answer_set for answer_set in answer_sets if len(answer_set.answers) > 1]
    marks = [
        (s.task.id, {who: [shown(x.label) for x in a.spans] for who, a in s.answers.items()}) for s in shared
    ]
    spans, seed = MatchCounts(marks), options.seed
    related = any(answer.relations for each in answer_sets for answer in each.answers.values())
    relations = RelationCounts([(s.task.id, _with_relations(s)) for s in shared]) if related else None
    for matches in every_match(each.answers.values() for each in shared):
        spans.add(matches)
        if relations:
            relations.add_partners(matches.one, matches.other)
    figures = f1.overall(spans.by_task, f1.f1_ratios(spans.by_task), seed)
    labels = f1.by_key(spans.by_label, f1.f1_ratios(spans.by_label), seed)
    pairs = f1.by_key(spans.by_pair, f1.f1_ratios(spans.by_pair) | f1.directed_ratios(spans.by_pair), seed)
    readable = [answer_set for answer_set in shared if _text(answer_set)]
    absent = Figure(None, 0, reason=_NO_TEXT if shared else NO_SHARED_TASK)

    joint, alphas = unitizing_alpha(list(map(_continuum, readable)), seed)
    figures["alpha_u"] = joint if readable else absent
    for label, of_label in labels.items():
        of_label["alpha_u"] = alphas.get(label, Figure(None, 0, reason=_NO_TEXT))

    tokens, ngram = [TokenOffsets(_text(each)) for each in readable], options.ngram
    by_token = _pairs(readable, [each.singly() for each in tokens], seed)
    by_extent = _pairs(shared, list(map(pooled, shared)), seed)
    by_ngram = _pairs(readable, [each.ngrams(ngram) for each in tokens], seed)
    figures["token_kappa"] = by_token.kappa() if by_token else absent
    unmarked = Figure(None, len(shared), reason=NOTHING_MARKED if shared else NO_SHARED_TASK)
    figures["pooled_kappa"] = by_extent.kappa() if by_extent else unmarked
    figures["ngram_kappa"] = _with_coverage(by_ngram.kappa(), readable, tokens, ngram) if by_ngram else absent
    kappas = by_token.each({"kappa": NOMINAL}, 2 * MAX_PAIRS, pairs) if by_token else {}
    for pair, own in kappas.items():
        pairs[pair]["token_kappa"] = own["kappa"]

    notes = _note_skew(figures)
    figures.update(_untrimmed(shared, seed))
    if 0 < len(readable) < len(shared):
        left_out = len(shared) - len(readable)
        notes.append(f"Alpha and kappa over tokens leave out {left_out} of {len(shared)} tasks: {_NO_TEXT}.")
    details, (confusion, confused_on) = _details(shared, spans, figures, seed), spans.confusion()
    agreement = Agreement(figures, labels, pairs, confusion, details, tuple(notes), confused_on)
    return relations.added_to(agreement, seed) if relations else agreement


def _with_relations(answer_set: AnswerSet[SpanAnswer]) -> dict[str, Related]:
    return {who: Related(answer.spans, answer.relations) for who, answer in answer_set.answers.items()}


def _untrimmed(answer_sets: AnswerSets, seed: int) -> Figures:
    """Where spaces were trimmed, the F1 that a tool which compares raw offsets gives."""
    raw = [[_as_drawn(answer) for answer in each.answers.values()] for each in answer_sets]
    if raw == [[set(answer.spans) for answer in each.answers.values()] for each in answer_sets]:
        return {}
    agreed = np.array([sum(n * (n - 1.0) for n in Counter(chain(*drawn)).values()) for drawn in raw])
    marks = np.array([(len(drawn) - 1.0) * sum(map(len, drawn)) for drawn in raw])
    bootstrap = Bootstrap([each.task.id for each in answer_sets], seed)
    return {"f1_untrimmed": bootstrap.ratio(agreed, marks, NOTHING_MARKED)}


def _as_drawn(answer: SpanAnswer) -> set[tuple[int, int, str]]:
    return {
        (start - origin.trimmed[0], end + origin.trimmed[1], label)
        for (start, end, label), origins in answer.origins.items()
        for origin in origins
    }


def _text(answer_set: AnswerSet[SpanAnswer]) -> str:
    """Empty unless every span has a place in it."""
    answers = list(answer_set.answers.values())
    placed = all(answer.spans[-1].placed for answer in answers if answer.spans)
    return (answers[0].document.text or "") if placed else ""


def _continuum(answer_set: AnswerSet[SpanAnswer]) -> Continuum:
    units = ([(*span[:2], shown(span.label)) for span in own.spans] for own in answer_set.answers.values())
    return Continuum(len(_text(answer_set)), list(units), answer_set.task.id)


def _pairs(answer_sets: AnswerSets, markables: Sequence[Markables], seed: int) -> Pairs | None:
    return Pairs(unit_ratings(answer_sets, markables, seed)) if any(count for count, _ in markables) else None


def _with_coverage(
    kappa: Figure, answer_sets: AnswerSets, tokens: Sequence[TokenOffsets], ngram: int
) -> Figure:
    sizes = [
        len(each.covered(span))
        for answer_set, each in zip(answer_sets, tokens, strict=True)
        for answer in answer_set.answers.values()
        for span in answer.spans
    ]
    longer = sum(size > ngram for size in sizes)
    if sizes and longer == len(sizes):
        return Figure(None, kappa.n, reason=f"every span is longer than --ngram ({ngram} tokens)")
    if longer and kappa.value is not None:
        note = f"{longer:,} of {len(sizes):,} spans are over {ngram} tokens long, and do not count."
        return replace(kappa, note=note)
    return kappa


def _note_skew(figures: Figures) -> list[str]:
    if (figures["f1"].value or 0) < 0.8:
        return []
    kappas = {name: figure for name, figure in figures.items() if name.endswith("kappa")}
    low = [name for name, kappa in kappas.items() if kappa.value is not None and kappa.value < 0.4]
    figures.update({name: replace(figures[name], note=_SKEWED) for name in low})
    return [_SKEWED] if low else []


def _details(answer_sets: AnswerSets, spans: MatchCounts, figures: Figures, seed: int) -> Json:
    clusters = ([c.to_json(s.answers) for c in cluster_spans(s.answers)] for s in answer_sets)
    both_ways = "Over pairs in both orders this equals F1; `pairs` has each direction."
    return {
        "pairwise": {
            score + matching: replace(figures["f1" + matching], note=both_ways).to_json()
            for matching in ("", "_overlap")
            for score in ("precision", "recall")
        },
        "disagreements": f1.disagreements(spans, seed),
        "by_task": [{**row, "clusters": own} for row, own in zip(f1.by_task(spans), clusters, strict=True)],
    }
