"""The gold as result items that the editor displays."""

from collections import Counter
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from itertools import groupby
from typing import Any, NamedTuple

from ls_consensus.kinds.base import stable_id
from ls_consensus.kinds.spans.answer import Origin, Span, SpanAnswer
from ls_consensus.kinds.spans.codec.document import Document, is_html
from ls_consensus.records import Json

_PLACE_KEYS = ("start", "end", "startOffset", "endOffset")


class SpanItem(NamedTuple):
    """One item of the gold: an extent, with one span for each of its labels."""

    id: str
    spans: tuple[Span, ...]
    geometry: Json

    @property
    def labels(self) -> list[str]:
        return [span.label for span in self.spans if span.label]


def span_items(control: str, gold: Sequence[Span], answers: Mapping[str, SpanAnswer]) -> list[SpanItem]:
    document = next(iter(answers.values())).document
    regions = []
    for _, stacked in groupby(gold, key=lambda span: span[:2]):
        for spans in _items(list(stacked), answers):
            origins = [origin for answer in answers.values() for origin in answer.origins.get(spans[0], ())]
            # A reviewer may have chosen a label that nobody gave.
            given = (each for answer in answers.values() for each in answer.origins.items())
            origins = origins or [found[0] for span, found in given if span[:2] == spans[0][:2]]
            id = stable_id(repr((control, *spans[0])), blake2b)  # another hash would orphan stored choices
            regions.append(SpanItem(id, spans, _geometry(spans[0], origins, document)))
    return regions


def _items(stacked: list[Span], answers: Mapping[str, SpanAnswer]) -> list[tuple[Span, ...]]:
    """Labels on one extent share an item if most of those who gave several put them in one."""
    if len(stacked) == 1:
        return [tuple(stacked)]
    together: Counter[bool] = Counter()
    for answer in answers.values():
        numbers = [answer.origins[span][0].number for span in stacked if span in answer.origins]
        if len(numbers) > 1:
            together[len(set(numbers)) == 1] += 1
    return [tuple(stacked)] if together[True] > together[False] else [(span,) for span in stacked]


def _geometry(span: Span, origins: Sequence[Origin], document: Document) -> Json:
    origin = min(origins, key=_preference)
    value = origin.value
    text = {"text": origin.quote} if origin.quote else {}
    if not span.placed:
        return {**{key: value[key] for key in _PLACE_KEYS if key in value}, **text}
    if is_html(value):
        return _html_geometry(span, origin) or {**_given_place(value), **text}
    if document.paragraphs or ("startOffset" in value and document.text is None):
        (first, start), (last, end) = document.to_paragraph(span.start), document.to_paragraph(span.end)
        return {"start": str(first), "end": str(last), "startOffset": start, "endOffset": end, **text}
    return {"start": span.start, "end": span.end, **text}


def _preference(origin: Origin) -> tuple[Any, ...]:
    place = [str(origin.value.get(key)) for key in _PLACE_KEYS]
    return sum(origin.trimmed), "globalOffsets" not in origin.value, -len(origin.quote), origin.quote, place


def _html_geometry(span: Span, origin: Origin) -> Json | None:
    """Somebody's own XPaths, since only their browser saw the page. None if trimming may leave a node."""
    place = _given_place(origin.value)
    if any(origin.trimmed):
        start, end = place.get("startOffset"), place.get("endOffset")
        if place.get("start") != place.get("end") or not (isinstance(start, int) and isinstance(end, int)):
            return None
        place.update(startOffset=start + origin.trimmed[0], endOffset=end - origin.trimmed[1])
    place["globalOffsets"] = {"start": span.start, "end": span.end}
    return {**place, "text": origin.quote} if origin.quote else place


def _given_place(value: Mapping[str, Any]) -> Json:
    place = {key: value[key] for key in _PLACE_KEYS if key in value}
    offsets = value.get("globalOffsets")
    return {**place, "globalOffsets": dict(offsets)} if isinstance(offsets, Mapping) else place
