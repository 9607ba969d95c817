"""Labels on Text, HyperTextLabels and ParagraphLabels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ls_consensus.aggregation.edits import fit_edits
from ls_consensus.agreement.f1 import f1_scores
from ls_consensus.agreement.summary import Agreement, Metric
from ls_consensus.kinds.base import Kind, View, crowd_folds
from ls_consensus.kinds.decoding import Note
from ls_consensus.kinds.relation_agreement import METRICS
from ls_consensus.kinds.relations import fit_relations, relation_counts, relation_items, shown
from ls_consensus.kinds.spans.agreement import span_agreement
from ls_consensus.kinds.spans.alignment.matching import matched, partners
from ls_consensus.kinds.spans.answer import PATH_STEP, Quotes, Span, SpanAnswer, document_text
from ls_consensus.kinds.spans.codec.decode import decode_spans
from ls_consensus.kinds.spans.codec.encode import SpanItem, span_items
from ls_consensus.kinds.spans.disputes import span_disputes
from ls_consensus.kinds.spans.export import FORMATS
from ls_consensus.kinds.spans.model.scoring import SpanFeatures, SpanModel, shipped_weights
from ls_consensus.kinds.spans.select import select_spans
from ls_consensus.kinds.spans.slots import by_label, span_slots
from ls_consensus.records import Item, Json, Task
from ls_consensus.slots import AnswerSet, Consensus, Dispute, GoldRegion, Slot
from ls_consensus.stats.arrays import Floats


class SpansKind(Kind[SpanAnswer, SpanFeatures, SpanModel]):
    name = "spans"
    slot_name = "span"
    scores = ("accuracy", "precision", "recall", "f1")
    metrics = {
        "f1_overlap": Metric("F1 by overlap", "The same, where any overlap counts."),
        "alpha_u": Metric("Unitizing alpha", "Beyond chance, with credit for partial overlap."),
        "token_kappa": Metric("Token kappa", "Kappa over tokens. Unmarked text lifts it."),
        "pooled_kappa": Metric("Pooled kappa", "Kappa over what anyone marked. It runs low."),
        "ngram_kappa": Metric("N-gram kappa", "Kappa over n-grams."),
        "f1_untrimmed": Metric("F1, untrimmed", "F1 before spaces at a span’s ends are trimmed."),
        **METRICS,
    }
    formats = FORMATS
    phrase_tables = (
        (
            "Disputed phrases",
            "Marked with different edges or labels. A frequent one belongs in the guideline.",
        ),
        ("Missed phrases", "Marked by some people and not by others."),
    )

    def decode(self, items: Sequence[Item], task: Task, note: Note) -> SpanAnswer:
        """An annotation without spans says that there are none."""
        return decode_spans(items, task, self.control, note)

    def encode(self, consensus: Consensus[SpanAnswer]) -> list[Json]:
        regions = span_items(self.control.name, consensus.gold.spans, consensus.answer_set.answers)
        items = [
            self.item(
                {**region.geometry, self.control.tag: self._written(region.labels)},
                id=region.id,
                score=round(min(consensus.alignment.probability[span] for span in region.spans), 4),
                meta={"text": [_support(region, consensus)]},
            )
            for region in regions
        ]
        ids = {span: region.id for region in regions for span in region.spans}
        return items + relation_items(consensus.alignment.relations, ids)

    @cached_property
    def _labels(self) -> dict[str, Any]:
        """The control's, each as an item holds it: a name, or a Taxonomy's path."""
        if self.control.tag == "taxonomy":
            return {PATH_STEP.join(path): path for path in self.control.paths}
        return {label: label for label in self.control.labels}

    def _written(self, labels: list[str]) -> list[Any]:
        if self.control.tag != "taxonomy":
            return labels
        return [list(self._labels.get(label) or label.split(PATH_STEP)) for label in labels]

    def align(self, answer_sets: Sequence[AnswerSet[SpanAnswer]]) -> SpanFeatures:
        return SpanFeatures(answer_sets)

    def fit(self, table: SpanFeatures) -> SpanModel:
        """A true answer adds the spans that everybody missed. Relations are learnt between gold spans."""
        sets = table.answer_sets
        taught = SpanFeatures(sets, with_truths=True) if any(each.truth for each in sets) else table
        model = replace(taught.learn(shipped_weights()), edits=fit_edits(table.drafted().values()))
        if not any(answer.relations for each in sets for answer in each.answers.values()):
            return model
        golds = zip(self.select(table, self.predict(table, model), model), sets, strict=True)
        tasks = (
            (c.alignment.relations, matched(s.truth, c.gold.spans) if s.truth else None) for c, s in golds
        )
        return replace(model, relations=fit_relations(tasks))

    def predict(self, table: SpanFeatures, model: SpanModel) -> Floats:
        return table.probabilities(model)

    def select(
        self, table: SpanFeatures, probabilities: Floats, model: SpanModel
    ) -> list[Consensus[SpanAnswer]]:
        return select_spans(table, probabilities, model, self.options, self._labels)

    def agreement(self, consensuses: Sequence[Consensus[SpanAnswer]]) -> Agreement:
        return span_agreement([consensus.answer_set for consensus in consensuses], self.options)

    def slots(self, consensus: Consensus[SpanAnswer]) -> list[Slot]:
        return list(span_slots(consensus))

    def disputes(self, consensus: Consensus[SpanAnswer], slots: Sequence[Slot] = ()) -> list[Dispute]:
        return list(span_disputes(consensus, list(self._labels))) if consensus.disputed else []

    def parts(self, consensus: Consensus[SpanAnswer]) -> dict[str, tuple[int, int]]:
        return relation_counts(consensus.alignment.relations)

    def describe(self, consensus: Consensus[SpanAnswer], slots: Sequence[Slot]) -> View:
        text = document_text(consensus.answer_set.answers)
        return View(super().describe(consensus, slots).line, by_label(slots), slots, {"text": text})

    def score(self, pairs: Sequence[tuple[SpanAnswer, SpanAnswer]], model: SpanModel) -> Floats:
        rows = [f1_scores(len({*a.spans} & {*b.spans}), len(a.spans), len(b.spans)) for a, b in pairs]
        return np.array(rows, dtype=float)

    def folds(self, answers: Mapping[str, SpanAnswer]) -> list[list[str]]:
        return crowd_folds(sorted(answers, key=lambda who: answers[who].spans))

    def regions(self, consensus: Consensus[SpanAnswer], others: Mapping[str, SpanAnswer]) -> list[GoldRegion]:
        """A person's span belongs to the gold's that it is matched with, though its edges or label differ."""
        gold, answers = consensus.gold.spans, {**consensus.answer_set.answers, **others}
        matched = {who: partners(gold, answer.spans) for who, answer in answers.items()}
        regions, quotes = [], Quotes(answers)
        for region in span_items(self.control.name, gold, consensus.answer_set.answers):
            ids = {who: _ids(answers[who], region, paired) for who, paired in matched.items()}
            members = {who: found for who, found in ids.items() if found}
            labels, where = tuple(region.labels), quotes.where(region.spans[0])
            regions.append(GoldRegion(region.id, region.geometry, members, labels=labels, where=where))
        return regions


def _ids(answer: SpanAnswer, region: SpanItem, paired: dict[Span, Span]) -> tuple[str, ...]:
    origins = (origin for span in region.spans if span in paired for origin in answer.origins[paired[span]])
    return tuple(dict.fromkeys(origin.id for origin in origins if origin.id is not None))


def _support(region: SpanItem, consensus: Consensus[SpanAnswer]) -> str:
    """The note that the editor shows beside the span."""
    notes, answers = [], consensus.answer_set.answers
    for span in region.spans:
        votes = sum(span in answer.origins for answer in answers.values())
        tie = ", and another reading is as likely" if span in consensus.alignment.tied else ""
        tie += ", and a reviewer chose it" * (span in consensus.alignment.chosen.values())
        notes.append(f"{votes} of {len(answers)} marked exactly this as {shown(span.label)}{tie}")
    return "; ".join(notes)
