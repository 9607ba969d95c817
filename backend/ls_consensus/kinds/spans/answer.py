"""One person's spans and relations on one task."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ls_consensus.kinds.relations import Relation, shown
from ls_consensus.kinds.spans.codec.document import Document
from ls_consensus.records import Json

# A span that has no offsets gets a place beyond any text, which depends only on what it quotes.
UNPLACED = 1 << 50
PATH_STEP = " / "  # in the label that stands for a path of a Taxonomy


class Span(NamedTuple):
    """In code points of the document's text, without the spaces around it. Each has one label."""

    start: int
    end: int
    label: str  # empty for a region that has none

    @property
    def key(self) -> str:
        return "{}-{}:{}".format(*self)

    @property
    def placed(self) -> bool:
        return self.start < UNPLACED


class Origin(NamedTuple):
    """The result item that a span came from."""

    number: int  # among this control's items
    id: str | None
    value: Mapping[str, Any]
    quote: str  # the span's text, as far as it is known
    trimmed: tuple[int, int] = (0, 0)  # spaces taken off each end


@dataclass(frozen=True, slots=True)
class SpanAnswer:
    """Two answers are equal if they hold the same spans and relations."""

    spans: tuple[Span, ...]  # sorted, and distinct
    relations: tuple[Relation, ...] = ()  # likewise
    document: Document = field(default=Document(), compare=False, repr=False)
    origins: Mapping[Span, list[Origin]] = field(default_factory=dict, compare=False, repr=False)


def document_text(answers: Mapping[str, SpanAnswer]) -> str | None:
    """The text that one task's offsets index: HTML without its tags, or paragraphs joined by line breaks."""
    return next(iter(answers.values())).document.text


class Quotes:
    """Writes one task's spans and relations with the words that they cover."""

    def __init__(self, answers: Mapping[str, SpanAnswer]) -> None:
        self._of = {span[:2]: found[0].quote for a in answers.values() for span, found in a.origins.items()}

    def json(self, span: Span) -> Json:
        start, end = span[:2] if span.placed else (None, None)
        return {"start": start, "end": end, "label": shown(span.label), "text": self._of[span[:2]]}

    def where(self, span: Span) -> Json:
        return {"text": self._of[span[:2]]} | ({"start": span.start, "end": span.end} if span.placed else {})

    def spans(self, spans: Iterable[Span]) -> str | None:
        return " + ".join(f"{self.words(span)} [{shown(span.label)}]" for span in spans) or None

    def words(self, span: Span) -> str:
        return self._of[span[:2]] or (f"{span.start}-{span.end}" if span.placed else "a span")
