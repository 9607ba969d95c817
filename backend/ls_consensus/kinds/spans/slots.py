"""Clusters of spans, and then relations, as slots.

A cluster's `detail` has, with offsets in code points of the document's text, or None where spans have none:

- `start`, `end`, `text`: all that anybody marked here;
- `core`: [start, end] of what everybody who marked something covers, or None;
- `edges`: the rest, as such pairs;
- `support`: how many marked something, out of `annotators`;
- `differences`: which of "missed", "boundary" and "label" happen here;
- `spans`: each annotator's, and `gold`: lists of {start, end, label, text}. The gold's add `probability`.

A relation's `detail` is {"relation": [the two gold spans, as above]}.
"""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from ls_consensus.kinds.spans.alignment.clusters import cluster_spans
from ls_consensus.kinds.spans.answer import Quotes, SpanAnswer
from ls_consensus.kinds.spans.select import SpanSlots
from ls_consensus.records import NOTHING
from ls_consensus.slots import Consensus, Slot


def span_slots(consensus: Consensus[SpanAnswer]) -> Iterator[Slot]:
    answers, gold = consensus.answer_set.answers, set(consensus.gold.spans)
    decided: SpanSlots = consensus.alignment
    quotes = Quotes(answers)
    for cluster in cluster_spans(answers):
        kept, right = decided.outcome(cluster.spans, gold)
        marked = {who: cluster.marked.get(who, ()) for who in answers}
        detail = {
            **cluster.to_json(answers),
            "spans": {who: list(map(quotes.json, spans)) for who, spans in marked.items()},
            "gold": [{**quotes.json(span), "probability": decided.probability[span]} for span in kept],
        }
        votes = {who: quotes.spans(spans) for who, spans in marked.items()}
        tied = not decided.tied.isdisjoint(cluster.spans)
        yield Slot(votes, quotes.spans(kept), right, cluster.disputed, tied, detail, cluster.key)
    for link in decided.relations:
        yield link.as_slot(quotes.words, list(map(quotes.json, link.slot.ends)))


def by_label(slots: Iterable[Slot]) -> Iterator[Slot]:
    """Disputed clusters with bare labels for votes: a slot for people's first span there, and so on."""
    for slot in slots:
        if slot.disputed and "spans" in slot.detail:
            people, gold = slot.detail["spans"], iter(slot.detail["gold"] if slot.gold else ())
            for spans in zip_longest(*people.values(), fillvalue=NOTHING):
                votes = {who: span.get("label") for who, span in zip(people, spans, strict=True)}
                yield Slot(votes, next(gold, NOTHING).get("label"), slot.probability, True, slot.tied)
