"""One person's spans and relations on one task."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ls_consensus.kinds.spans.document import Document

# A span that has no offsets gets a place beyond any text, which depends only on what it quotes.
UNPLACED = 1 << 50


class Span(NamedTuple):
    """In code points of the document's text, without the spaces around it. Each has one label."""

    start: int
    end: int
    label: str  # empty for a region that has none

    @property
    def placed(self) -> bool:
        return self.start < UNPLACED


class Relation(NamedTuple):
    source: Span
    target: Span
    label: str  # empty for a bare arrow
    mutual: bool = False  # if so, the ends are in order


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


def relation(source: Span, target: Span, label: str, mutual: bool) -> Relation:
    if mutual and target < source:
        source, target = target, source
    return Relation(source, target, label, mutual)


def shown(label: str) -> str:
    return label or "(no label)"
