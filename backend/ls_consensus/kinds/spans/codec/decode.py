"""Result items as spans and relations."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import Any

from ls_consensus import limits
from ls_consensus.errors import BadAnswerError, LimitError
from ls_consensus.kinds.decoding import Note, readable
from ls_consensus.kinds.relations import decode_relations, label_names
from ls_consensus.kinds.spans.answer import PATH_STEP, UNPLACED, Origin, Span, SpanAnswer
from ls_consensus.kinds.spans.codec.document import Document, document_of, is_html, quote_in
from ls_consensus.records import Control, Item, Task

LABEL_KEYS = ("labels", "hypertextlabels", "paragraphlabels", "taxonomy")
# Pairs of one person's spans that overlap. Every such pair has to be weighed.
MAX_OVERLAPS = 200_000
_LARGEST_OFFSET = 1 << 30

_NOTES = {
    "utf16_offsets": "{} had offsets in UTF-16 units, as old versions wrote them; they are corrected.",
    "span_outside_text": "{} ran past the end of the text, and only what lies inside is kept.",
    "empty_span": "{} covered no text, and cannot count.",
    "span_without_offsets": "{} had no usable offsets, so the quoted text is used to match.",
}


def decode_spans(items: Sequence[Item], task: Task, control: Control, note: Note) -> SpanAnswer:
    own = [item for item in items if item.control == control.name]
    _refuse_past_limit(len(own), "spans")
    reader = _Reader(document_of(task, control))
    origins: dict[Span, list[Origin]] = defaultdict(list)
    for span, origin in readable(enumerate(own), lambda numbered: reader.read(*numbered), note):
        origins[span].append(origin)
    _refuse_past_limit(len(origins), "spans")
    spans = tuple(sorted(origins))
    _refuse_tangle(spans)
    for code, count in reader.oddities.items():
        note(code, _NOTES[code].format("1 span" if count == 1 else f"{count} spans"))
    # A region with several labels is known by its first.
    ends = {o.id: span for span in reversed(spans) for o in origins[span] if o.id is not None}
    return SpanAnswer(spans, decode_relations(items, ends, note), reader.document, dict(origins))


class _Reader:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.oddities: Counter[str] = Counter()
        self._mentions: dict[tuple[str, ...], dict[str | None, int]] = defaultdict(dict)

    def read(self, number: int, item: Item) -> list[tuple[Span, Origin]]:
        value = item.value
        labels = _labels(value)
        quote = quote_in(value)
        extent = self._extent(value, quote)
        if extent is None:
            quote = quote.strip()
            extent = self._by_quote(item, quote, labels)
        elif extent[1] <= extent[0]:
            self.oddities["empty_span"] += 1
            return []
        start, end = extent
        covered = self._covered(start, end, quote, value)
        # Spaces alone may be the very thing that is being labelled.
        before = len(covered) - len(covered.lstrip()) if covered.strip() else 0
        after = len(covered) - len(covered.rstrip()) if covered.strip() else 0
        origin = Origin(number, item.id, value, covered.strip() or covered or quote, (before, after))
        return [(Span(start + before, end - after, label), origin) for label in labels]

    def _extent(self, value: Mapping[str, Any], quote: str) -> tuple[int, int] | None:
        if is_html(value):
            return self._html_extent(value)
        if value.get("start") is None and value.get("end") is None:
            return None
        start, end = _offset(value, "start"), _offset(value, "end")
        document, text = self.document, self.document.text
        if "startOffset" in value and (document.paragraphs or text is None):
            start = document.from_paragraph(start, _offset(value, "startOffset"))
            return start, document.from_paragraph(end, _offset(value, "endOffset"))
        if text is None or end <= start:
            return start, end
        if quote and not _same(text[start:end], quote):
            first, last = document.from_units(start), document.from_units(end)
            if last != end and _same(text[first:last], quote):
                self.oddities["utf16_offsets"] += 1
                return first, last
        if start < len(text) < end:
            self.oddities["span_outside_text"] += 1
        return min(start, len(text)), min(end, len(text))

    def _html_extent(self, value: Mapping[str, Any]) -> tuple[int, int] | None:
        offsets = value.get("globalOffsets")
        if isinstance(offsets, Mapping):
            return _offset(offsets, "start"), _offset(offsets, "end")
        document, ends = self.document, []
        for side in ("start", "end"):
            node = document.nodes.get(str(value.get(side)).rstrip("/"))
            if node is None:
                return None
            ends.append(document.from_units(document.to_units(node) + _offset(value, f"{side}Offset")))
        return ends[0], ends[1]

    def _by_quote(self, item: Item, quote: str, labels: list[str]) -> tuple[int, int]:
        """A person's second mention of a quote under one label is taken for its second occurrence."""
        name = quote or str([item.value.get(key) for key in ("start", "startOffset", "end", "endOffset")])
        if not quote and item.value.get("start") is None:
            raise BadAnswerError("A span has neither offsets nor text")
        self.oddities["span_without_offsets"] += 1
        mentions = self._mentions[name, *labels]
        mention = mentions.setdefault(item.id, len(mentions))
        if quote and self.document.text and not self.document.nodes:
            pieces = self.document.text.split(quote, mention + 1)
            if len(pieces) > 1:
                end = len(self.document.text) - len(pieces[-1])
                return end - len(quote), end
        digest = blake2b(f"{mention} {name}".encode(errors="replace"), digest_size=7).digest()
        start = UNPLACED + 2 * int.from_bytes(digest)
        return start, start + 1

    def _covered(self, start: int, end: int, quote: str, value: Mapping[str, Any]) -> str:
        """The text between the offsets, or nothing if that is not known for sure."""
        text = self.document.text
        if start >= UNPLACED:
            return ""
        # A browser may have read the HTML otherwise than we did.
        if text is not None and (not quote or not is_html(value) or _same(text[start:end], quote)):
            return text[start:end]
        return quote if len(quote) == end - start else ""


def _same(text: str, quote: str) -> bool:
    return "".join(text.replace("\\n", "\n").split()) == "".join(quote.split())


def _offset(value: Mapping[str, Any], key: str) -> int:
    given = value.get(key)
    try:
        number = float(given)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        number = -1.0
    if not (0 <= number < _LARGEST_OFFSET and number.is_integer()) or isinstance(given, bool):
        raise BadAnswerError(f"A span's {key} is {given!r:.40}, not a whole number from 0 up")
    return int(number)


def _labels(value: Mapping[str, Any]) -> list[str]:
    """A path of a Taxonomy is one label."""
    given = next((value[key] for key in LABEL_KEYS if key in value), None)
    if isinstance(given, list) and all(isinstance(path, list) for path in given):
        given = [PATH_STEP.join(map(str, path)) for path in given]
    return label_names(given)


def _refuse_past_limit(count: int, things: str) -> None:
    if count > limits.MAX_REGIONS:
        raise LimitError(f"It has {count:,} {things}, and the limit is {limits.MAX_REGIONS:,}")


def _refuse_tangle(spans: Sequence[Span]) -> None:
    starts = [span.start for span in spans]
    overlaps = sum(bisect_left(starts, span.end) - index for index, span in enumerate(spans, 1))
    if overlaps > MAX_OVERLAPS:
        raise LimitError(f"{overlaps:,} pairs of its spans overlap, and the limit is {MAX_OVERLAPS:,}")
