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
from math import prod

from ls_consensus.kinds.spans.alignment.clusters import cluster_spans
from ls_consensus.kinds.spans.answer import Quotes, SpanAnswer, document_text
from ls_consensus.kinds.spans.select import SpanSlots
from ls_consensus.records import NOTHING, Json
from ls_consensus.slots import Consensus, Slot

_CONTEXT = 40  # characters on each side of a dispute


def span_slots(consensus: Consensus[SpanAnswer]) -> Iterator[Slot]:
    answers, gold = consensus.answer_set.answers, set(consensus.gold.spans)
    decided: SpanSlots = consensus.alignment
    quotes, chance, text = Quotes(answers), decided.probability, document_text(answers)
    for cluster in cluster_spans(answers):
        kept = [span for span in cluster.spans if span in gold]
        right = prod(chance[s] for s in kept) if kept else 1 - max(chance[s] for s in cluster.spans)
        marked = {who: cluster.marked.get(who, ()) for who in answers}
        detail = {
            **cluster.to_json(answers),
            "spans": {who: list(map(quotes.json, spans)) for who, spans in marked.items()},
            "gold": [{**quotes.json(span), "probability": chance[span]} for span in kept],
        }
        votes = {who: quotes.spans(spans) for who, spans in marked.items()}
        tied = not decided.tied.isdisjoint(cluster.spans)
        where = {"about": detail["differences"][-1], **_place(detail, text)} if cluster.disputed else {}
        yield Slot(votes, quotes.spans(kept), right, cluster.disputed, tied, detail, cluster.key, where)
    for slot, arrows, probability, tied in decided.relations:
        votes = {who: quotes.relations(drawn) for who, drawn in slot.votes.items()}
        first, last = ends = list(map(quotes.json, slot.ends))
        reach = last["end"] and max(first["end"], last["end"])
        where = {"about": "relation", **({"start": first["start"], "end": reach} if reach else {})}
        yield Slot(
            votes,
            quotes.relations(arrows),
            probability,
            slot.disputed,
            tied,
            {"relation": ends},
            slot.key,
            where,
        )


def _place(cluster: Json, text: str | None) -> Json:
    start, end = cluster["start"], cluster["end"]
    place = {key: cluster[key] for key in ("start", "end", "text") if cluster[key] is not None}
    if text and start is not None:
        place.update(before=text[max(start - _CONTEXT, 0) : start], after=text[end : end + _CONTEXT])
    return place


def by_label(slots: Iterable[Slot]) -> Iterator[Slot]:
    """Disputed clusters with bare labels for votes: a slot for people's first span there, and so on."""
    for slot in slots:
        if slot.disputed and "spans" in slot.detail:
            people, gold = slot.detail["spans"], iter(slot.detail["gold"] if slot.gold else ())
            for spans in zip_longest(*people.values(), fillvalue=NOTHING):
                votes = {who: span.get("label") for who, span in zip(people, spans, strict=True)}
                yield Slot(votes, next(gold, NOTHING).get("label"), slot.probability, True, slot.tied)
