"""Labels on Text, HyperTextLabels and ParagraphLabels."""

from collections.abc import Sequence

import numpy as np

from ls_consensus.agreement.f1 import f1_tally
from ls_consensus.agreement.summary import Agreement
from ls_consensus.kinds.base import Kind, Note
from ls_consensus.kinds.spans.agreement import span_agreement
from ls_consensus.kinds.spans.answer import Span, SpanAnswer, shown
from ls_consensus.kinds.spans.compare import partners
from ls_consensus.kinds.spans.decode import decode_marks
from ls_consensus.kinds.spans.encode import SpanItem, gold_regions, relation_items
from ls_consensus.kinds.spans.model import SpanFeatures, SpanModel, shipped_weights
from ls_consensus.kinds.spans.select import AnswerSets, fit_spans, judge_spans, span_verdicts
from ls_consensus.kinds.spans.slots import span_slots
from ls_consensus.records import Item, Json, Task
from ls_consensus.slots import AnswerSet, Consensus, GoldRegion, Slot
from ls_consensus.stats.arrays import Floats

# Leaving each annotator out multiplies the work, so it is done about this many marks at a time.
_HELD_OUT_BATCH = 100_000


class SpansKind(Kind[SpanAnswer, SpanModel]):
    name = "spans"
    slot_name = "span"
    scores = ("accuracy", "precision", "recall", "f1")

    def decode(self, items: Sequence[Item], task: Task, note: Note) -> SpanAnswer:
        """An annotation without spans says that there are none."""
        return decode_marks(items, task, self.control, note)

    def encode(self, answer_set: AnswerSet[SpanAnswer], consensus: Consensus[SpanAnswer]) -> list[Json]:
        regions = gold_regions(self.control.name, consensus.gold.spans, answer_set.answers)
        items = [
            self.item(
                {**region.geometry, self.control.tag: region.labels},
                id=region.id,
                score=round(min(consensus.working.probability[span] for span in region.spans), 4),
                meta={"text": [_support(region, answer_set, consensus)]},
            )
            for region in regions
        ]
        return items + relation_items(consensus.gold.relations, regions)

    def fit(self, answer_sets: AnswerSets) -> tuple[SpanModel, list[Consensus[SpanAnswer]]]:
        return fit_spans(answer_sets, shipped_weights(), self.options)

    def judge(self, answer_sets: AnswerSets, model: SpanModel) -> list[Consensus[SpanAnswer]]:
        return judge_spans(answer_sets, model, self.options)

    def agreement(self, answer_sets: AnswerSets, consensuses: Sequence[Consensus[SpanAnswer]]) -> Agreement:
        return span_agreement(answer_sets, self.options)

    def slots(self, answer_set: AnswerSet[SpanAnswer], consensus: Consensus[SpanAnswer]) -> list[Slot]:
        return span_slots(answer_set, consensus)

    def text(self, answer_set: AnswerSet[SpanAnswer]) -> str | None:
        """What the offsets in `slots` index: HTML without its tags, or paragraphs joined by line breaks."""
        return next(iter(answer_set.answers.values())).document.text

    def error(self, answer: SpanAnswer, reference: SpanAnswer) -> float:
        return 1 - self.score(answer, reference)[0]

    def score(self, answer: SpanAnswer, reference: SpanAnswer) -> tuple[float, ...]:
        agreed = len(set(answer.spans).intersection(reference.spans))
        return f1_tally(agreed, len(answer.spans), len(reference.spans))

    def leave_one_out(
        self, answer_sets: AnswerSets, consensuses: Sequence[Consensus[SpanAnswer]], model: SpanModel
    ) -> Floats:
        seats = [(answer_set, who) for answer_set in answer_sets for who in answer_set.answers]
        rows = np.zeros((len(seats), 2 * len(self.scores)))
        work = np.cumsum(
            [1 + sum(len(answer.spans) for answer in answer_set.answers.values()) for answer_set, _ in seats]
        )
        shared = np.flatnonzero([len(answer_set.answers) > 1 for answer_set, _ in seats])
        for batch in np.split(shared, np.flatnonzero(np.diff(work[shared] // _HELD_OUT_BATCH)) + 1):
            others = [_without(*seats[row]) for row in batch]
            for row, consensus in zip(
                batch, span_verdicts(SpanFeatures(others), model, self.options), strict=True
            ):
                answer_set, who = seats[row]
                rows[row] = self.score(answer_set.answers[who], consensus.gold)
        return rows

    def regions(
        self, answer_set: AnswerSet[SpanAnswer], consensus: Consensus[SpanAnswer]
    ) -> list[GoldRegion]:
        """A person's span belongs to the gold's that it is matched with, though its edges or label differ."""
        gold = consensus.gold.spans
        matched = {who: partners(gold, answer.spans) for who, answer in answer_set.answers.items()}
        regions = []
        for region in gold_regions(self.control.name, gold, answer_set.answers):
            ids = {who: _ids(answer_set.answers[who], region, paired) for who, paired in matched.items()}
            members = {who: found for who, found in ids.items() if found}
            regions.append(GoldRegion(region.id, region.geometry, members, labels=tuple(region.labels)))
        return regions


def _without(answer_set: AnswerSet[SpanAnswer], annotator: str) -> AnswerSet[SpanAnswer]:
    return AnswerSet(
        answer_set.task, {who: answer for who, answer in answer_set.answers.items() if who != annotator}
    )


def _ids(answer: SpanAnswer, region: SpanItem, paired: dict[Span, Span]) -> tuple[str, ...]:
    origins = (origin for span in region.spans if span in paired for origin in answer.origins[paired[span]])
    return tuple(dict.fromkeys(origin.id for origin in origins if origin.id is not None))


def _support(region: SpanItem, answer_set: AnswerSet[SpanAnswer], consensus: Consensus[SpanAnswer]) -> str:
    """The note that the editor shows beside the span."""
    notes = []
    for span in region.spans:
        votes = sum(span in answer.origins for answer in answer_set.answers.values())
        tie = ", and another reading is as likely" if span in consensus.working.tied else ""
        notes.append(f"{votes} of {len(answer_set.answers)} marked exactly this as {shown(span.label)}{tie}")
    return "; ".join(notes)
