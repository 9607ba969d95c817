"""The span gold in CoNLL's column format: a token and its IOB2 tag on each line."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from ls_consensus.kinds.spans.answer import Span, SpanAnswer, document_text
from ls_consensus.kinds.spans.tokens import token_extents
from ls_consensus.slots import Consensus

_LINE_BREAK = re.compile("[\n\r\u2028\u2029]")
_Marked = tuple[str, Sequence[Span]]


def conll_text(consensuses: Sequence[Consensus[SpanAnswer]]) -> str:
    """Spans that overlap go into further tag columns, outermost first, and all lines have as many.

    A task is left out if its text, or the place of a gold span in it, is unknown.
    """
    documents: list[_Marked] = []
    for consensus in consensuses:
        text, spans = document_text(consensus.answer_set.answers), consensus.final.spans
        if text and all(span.end <= len(text) for span in spans):
            documents.append((text, spans))
    return "".join(f"{line}\n" for line in _lines(documents)) if documents else ""


def _lines(documents: Sequence[_Marked]) -> Iterator[str]:
    layered = [_layers(spans) for _, spans in documents]
    width = max(1, *map(len, layered))
    for (text, spans), layers in zip(documents, layered, strict=True):
        tokens = _tokens(text, spans)
        columns = [_tags(tokens, layer) for layer in (*layers, *[[]] * (width - len(layers)))]
        yield from ("\t".join(["-DOCSTART-", *["O"] * width]), "")
        previous_end = tokens[0][0] if tokens else 0
        for (start, end), *tags in zip(tokens, *columns, strict=True):
            if _LINE_BREAK.search(text, previous_end, start) and not any(tag[0] == "I" for tag in tags):
                yield ""
            yield "\t".join([text[start:end], *tags])
            previous_end = end
        yield ""


def _layers(spans: Sequence[Span]) -> list[list[Span]]:
    """Each span goes into the first layer that has room for it."""
    layers: list[list[Span]] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end, span.label)):
        layer = next((layer for layer in layers if layer[-1].end <= span.start), None)
        if layer is None:
            layers.append([span])
        else:
            layer.append(span)
    return layers


def _tokens(text: str, spans: Sequence[Span]) -> list[tuple[int, int]]:
    """A token is cut where a span starts or ends inside it, so that no span changes."""
    cuts = sorted({position for span in spans for position in span[:2]})
    tokens: list[tuple[int, int]] = []
    for start, end in token_extents(text):
        inside = cuts[bisect_left(cuts, start + 1) : bisect_left(cuts, end)]
        tokens += zip([start, *inside], [*inside, end], strict=True)
    return tokens


def _tags(tokens: Sequence[tuple[int, int]], layer: Sequence[Span]) -> list[str]:
    tags = ["O"] * len(tokens)
    for span in layer:
        label = "_".join(span.label.split()) or "SPAN"
        first, last = bisect_left(tokens, (span.start, 0)), bisect_left(tokens, (span.end, 0))
        tags[first:last] = [f"{'I' if index > first else 'B'}-{label}" for index in range(first, last)]
    return tags
