"""Clusters and relations as slots to show.

A cluster's `detail` has, with offsets in code points of `SpansKind.text`, or None where spans have none:

- `start`, `end`, `text`: all that anybody marked here;
- `core`: [start, end] of what everybody who marked something covers, or None;
- `edges`: the rest, as such pairs;
- `support`: how many marked something, out of `annotators`;
- `differences`: which of "missed", "boundary" and "label" happen here;
- `spans`: each annotator's, and `gold`: lists of {start, end, label, text}. The gold's add `probability`.

A relation's `detail` is {"relation": [the two gold spans, as above]}. Relations come after the clusters.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import prod

from ls_consensus.kinds.spans.alignment import SpanCluster, cluster_spans
from ls_consensus.kinds.spans.answer import Relation, Span, SpanAnswer, shown
from ls_consensus.kinds.spans.relations import RelationConsensus
from ls_consensus.kinds.spans.select import SpanSlots
from ls_consensus.records import Json
from ls_consensus.slots import AnswerSet, Consensus, Slot

Quotes = Mapping[Span, str]


def span_slots(answer_set: AnswerSet[SpanAnswer], consensus: Consensus[SpanAnswer]) -> list[Slot]:
    quotes = {
        span: found[0].quote
        for answer in answer_set.answers.values()
        for span, found in answer.origins.items()
    }
    gold, working = set(consensus.gold.spans), consensus.alignment
    slots = [
        _cluster_slot(cluster, answer_set, gold, working, quotes)
        for cluster in cluster_spans(answer_set.answers)
    ]
    return slots + [_relation_slot(ruling, quotes) for ruling in working.rulings]


def _cluster_slot(
    cluster: SpanCluster,
    answer_set: AnswerSet[SpanAnswer],
    gold: set[Span],
    working: SpanSlots,
    quotes: Quotes,
) -> Slot:
    kept = [span for span in cluster.spans if span in gold]
    chance = working.probability
    right = prod(chance[span] for span in kept) if kept else 1 - max(chance[span] for span in cluster.spans)
    marked = {who: cluster.marked.get(who, ()) for who in answer_set.answers}
    detail = {
        **cluster.to_json(answer_set.answers),
        "spans": {who: [_span_json(span, quotes) for span in spans] for who, spans in marked.items()},
        "gold": [{**_span_json(span, quotes), "probability": chance[span]} for span in kept],
    }
    votes = {who: _spans_text(spans, quotes) for who, spans in marked.items()}
    tied = not working.tied.isdisjoint(cluster.spans)
    return Slot(votes, _spans_text(kept, quotes), right, cluster.disputed, tied, detail)


def _relation_slot(ruling: RelationConsensus, quotes: Quotes) -> Slot:
    votes = {who: _arrows_text(arrows, quotes) for who, arrows in ruling.link.votes.items()}
    detail = {"relation": [_span_json(span, quotes) for span in ruling.link.ends]}
    return Slot(
        votes, _arrows_text(ruling.gold, quotes), ruling.probability, ruling.disputed, ruling.tied, detail
    )


def _span_json(span: Span, quotes: Quotes) -> Json:
    start, end = span[:2] if span.placed else (None, None)
    return {"start": start, "end": end, "label": shown(span.label), "text": quotes[span]}


def _quote(span: Span, quotes: Quotes) -> str:
    return quotes[span] or (f"{span.start}-{span.end}" if span.placed else "a span")


def _spans_text(spans: Sequence[Span], quotes: Quotes) -> str | None:
    return " + ".join(f"{_quote(span, quotes)} [{shown(span.label)}]" for span in spans) or None


def _arrows_text(arrows: Iterable[Relation], quotes: Quotes) -> str | None:
    texts = (
        f"{_quote(source, quotes)} {'↔' if mutual else '→'} {_quote(target, quotes)} [{shown(label)}]"
        for source, target, label, mutual in arrows
    )
    return " + ".join(texts) or None


def by_label(slots: Iterable[Slot]) -> Iterator[Slot]:
    """Disputed clusters of spans with bare labels for votes: a slot for people's first span, and so on."""
    for slot in slots:
        if slot.disputed and "spans" in slot.detail:
            spans, gold = slot.detail["spans"], slot.detail["gold"]
            for place in range(max(map(len, spans.values()))):
                votes = {who: _label_at(marked, place) for who, marked in spans.items()}
                kept = _label_at(gold, place) if slot.gold else None
                yield Slot(votes, kept, slot.probability, True, slot.tied)


def _label_at(spans: Sequence[Json], place: int) -> str | None:
    return str(spans[place]["label"]) if place < len(spans) else None
