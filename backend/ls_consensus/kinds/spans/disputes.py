"""The clusters and relations on which people differ, with the readings that a reviewer can choose."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from ls_consensus.kinds.spans.alignment.clusters import cluster_spans
from ls_consensus.kinds.spans.answer import Quotes, Span, SpanAnswer, document_text
from ls_consensus.kinds.spans.select import SpanSlots
from ls_consensus.records import Json
from ls_consensus.slots import Consensus, Dispute, Reading

_CONTEXT = 70  # characters on each side


def span_disputes(consensus: Consensus[SpanAnswer], labels: Sequence[str]) -> Iterator[Dispute]:
    answers, gold = consensus.answer_set.answers, set(consensus.gold.spans)
    decided: SpanSlots = consensus.alignment
    quotes, text = Quotes(answers), document_text(answers)
    for cluster in cluster_spans(answers):
        if not cluster.disputed or decided.chosen.keys() >= set(cluster.spans):
            continue
        kept, right = decided.outcome(cluster.spans, gold)
        sources: dict[tuple[Span, ...], list[str]] = {}
        for who in answers:
            sources.setdefault(tuple(cluster.marked.get(who, ())), []).append(who)
        alternatives: dict[str | None, list[str]] = {}
        for spans, people in sorted(sources.items(), key=lambda entry: -len(entry[1])):
            alternatives.setdefault(quotes.spans(spans), []).extend(people)
        where = {"about": cluster.differences()[-1], **quotes.where(cluster.spans[0])}
        where |= _place(*cluster.extent, text) if cluster.spans[0].placed else {}
        readings = partial(_readings, tuple(kept), sources, quotes)
        yield Dispute(
            quotes.spans(kept), right, alternatives, where, 1 - right, cluster.key, labels, readings
        )
    for link in decided.relations:
        first, last = link.slot.ends
        where = _place(first.start, max(first.end, last.end), text) if last.placed else {}
        yield from link.disputes(quotes.words, where)


def _place(start: int, end: int, text: str | None) -> Json:
    if not text:
        return {"start": start, "end": end}
    around = {"before": text[max(start - _CONTEXT, 0) : start], "after": text[end : end + _CONTEXT]}
    return {"start": start, "end": end, "text": text[start:end], **around}


def _readings(
    gold: tuple[Span, ...], sources: Mapping[tuple[Span, ...], list[str]], quotes: Quotes
) -> list[Reading]:
    readings: dict[str | None, Reading] = {}
    for spans in (gold, *sources, ()):
        where = (
            {"start": spans[0].start, "end": max(s.end for s in spans)} if spans and spans[-1].placed else {}
        )
        value = quotes.spans(spans)
        readings.setdefault(value, Reading(value, value or "nothing", sources.get(spans, ()), where))
    return list(readings.values())
