"""Labels on Text, HyperTextLabels and ParagraphLabels."""

from collections.abc import Sequence

import numpy as np

from ls_consensus.kinds.base import Agreement, GoldRegion, Kind, Note, Sheet, Slot, Verdict
from ls_consensus.kinds.matching_counts import f1_tally
from ls_consensus.kinds.spans.agreement import span_agreement
from ls_consensus.kinds.spans.answer import Marks, Span, shown
from ls_consensus.kinds.spans.compare import partners
from ls_consensus.kinds.spans.decode import decode_marks
from ls_consensus.kinds.spans.encode import Region, gold_regions, relation_items
from ls_consensus.kinds.spans.model import Evidence, SpanModel, shipped_weights
from ls_consensus.kinds.spans.slots import span_slots
from ls_consensus.kinds.spans.verdicts import Sheets, fit_spans, judge_spans, span_verdicts
from ls_consensus.records import Item, Json, Task
from ls_consensus.stats.arrays import Floats

# Leaving each annotator out multiplies the work, so it is done about this many marks at a time.
_HELD_OUT_BATCH = 100_000


class SpansKind(Kind[Marks, SpanModel]):
    name = "spans"
    slot_name = "span"
    scores = ("accuracy", "precision", "recall", "f1")

    def decode(self, items: Sequence[Item], task: Task, note: Note) -> Marks:
        """An annotation without spans says that there are none."""
        return decode_marks(items, task, self.control, note)

    def encode(self, sheet: Sheet[Marks], verdict: Verdict[Marks]) -> list[Json]:
        regions = gold_regions(self.control.name, verdict.gold.spans, sheet.answers)
        items = [
            self.item(
                {**region.geometry, self.control.tag: region.labels},
                id=region.id,
                score=round(min(verdict.working.probability[span] for span in region.spans), 4),
                meta={"text": [_support(region, sheet, verdict)]},
            )
            for region in regions
        ]
        return items + relation_items(verdict.gold.relations, regions)

    def fit(self, sheets: Sheets) -> tuple[SpanModel, list[Verdict[Marks]]]:
        return fit_spans(sheets, shipped_weights(), self.options)

    def judge(self, sheets: Sheets, model: SpanModel) -> list[Verdict[Marks]]:
        return judge_spans(sheets, model, self.options)

    def agreement(self, sheets: Sheets, verdicts: Sequence[Verdict[Marks]]) -> Agreement:
        return span_agreement(sheets, self.options)

    def slots(self, sheet: Sheet[Marks], verdict: Verdict[Marks]) -> list[Slot]:
        return span_slots(sheet, verdict)

    def text(self, sheet: Sheet[Marks]) -> str | None:
        """What the offsets in `slots` index: HTML without its tags, or paragraphs joined by line breaks."""
        return next(iter(sheet.answers.values())).document.text

    def error(self, answer: Marks, reference: Marks) -> float:
        return 1 - self.tally(answer, reference)[0]

    def tally(self, answer: Marks, reference: Marks) -> tuple[float, ...]:
        agreed = len(set(answer.spans).intersection(reference.spans))
        return f1_tally(agreed, len(answer.spans), len(reference.spans))

    def held_out(self, sheets: Sheets, verdicts: Sequence[Verdict[Marks]], model: SpanModel) -> Floats:
        seats = [(sheet, who) for sheet in sheets for who in sheet.answers]
        rows = np.zeros((len(seats), 2 * len(self.scores)))
        work = np.cumsum(
            [1 + sum(len(answer.spans) for answer in sheet.answers.values()) for sheet, _ in seats]
        )
        shared = np.flatnonzero([len(sheet.answers) > 1 for sheet, _ in seats])
        for batch in np.split(shared, np.flatnonzero(np.diff(work[shared] // _HELD_OUT_BATCH)) + 1):
            others = [_without(*seats[row]) for row in batch]
            for row, verdict in zip(batch, span_verdicts(Evidence(others), model, self.options), strict=True):
                sheet, who = seats[row]
                rows[row] = self.tally(sheet.answers[who], verdict.gold)
        return rows

    def regions(self, sheet: Sheet[Marks], verdict: Verdict[Marks]) -> list[GoldRegion]:
        """A person's span belongs to the gold's that it is matched with, though its edges or label differ."""
        gold = verdict.gold.spans
        matched = {who: partners(gold, answer.spans) for who, answer in sheet.answers.items()}
        regions = []
        for region in gold_regions(self.control.name, gold, sheet.answers):
            ids = {who: _ids(sheet.answers[who], region, paired) for who, paired in matched.items()}
            members = {who: found for who, found in ids.items() if found}
            regions.append(GoldRegion(region.id, region.geometry, members, labels=tuple(region.labels)))
        return regions


def _without(sheet: Sheet[Marks], annotator: str) -> Sheet[Marks]:
    return Sheet(sheet.task, {who: answer for who, answer in sheet.answers.items() if who != annotator})


def _ids(answer: Marks, region: Region, paired: dict[Span, Span]) -> tuple[str, ...]:
    origins = (origin for span in region.spans if span in paired for origin in answer.origins[paired[span]])
    return tuple(dict.fromkeys(origin.id for origin in origins if origin.id is not None))


def _support(region: Region, sheet: Sheet[Marks], verdict: Verdict[Marks]) -> str:
    """The note that the editor shows beside the span."""
    notes = []
    for span in region.spans:
        votes = sum(span in answer.origins for answer in sheet.answers.values())
        tie = ", and another reading is as likely" if span in verdict.working.tied else ""
        notes.append(f"{votes} of {len(sheet.answers)} marked exactly this as {shown(span.label)}{tie}")
    return "; ".join(notes)
