"""The span gold as CoNLL columns and as spaCy's JSON."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from ls_consensus.errors import InputError
from ls_consensus.kinds.delivery import Delivery, Exporter, File, ignore
from ls_consensus.kinds.spans.answer import Span
from ls_consensus.kinds.spans.codec.decode import decode_spans
from ls_consensus.kinds.spans.tokens import token_extents
from ls_consensus.records import Json

_LINE_BREAK = re.compile("[\n\r\u2028\u2029]")
_NO_LABEL = "SPAN"
_Marked = tuple[str, Sequence[Span]]


def conll_files(delivery: Delivery) -> Iterator[File]:
    """A token and its IOB2 tag on each line. Spans that overlap go into further columns, outermost first."""
    documents = list(_documents(delivery).values())
    yield "gold.conll", "".join(f"{line}\n" for line in _lines(documents)) if documents else ""


def spacy_files(delivery: Delivery) -> Iterator[File]:
    """A list of what `Doc.from_json` reads. Entities cannot overlap, so then there are only span groups."""
    documents = _documents(delivery)
    flat = all(len(_layers(spans)) < 2 for _, spans in documents.values())
    if not flat:
        delivery.notes["Some spans overlap, so all are in the span group 'sc' and there are no 'ents'"] = 1
    docs = (json.dumps(_doc(id, *marked, flat), ensure_ascii=False) for id, marked in documents.items())
    yield "gold.json", "[" + ",\n".join(docs) + "]\n"


def _documents(delivery: Delivery) -> dict[object, _Marked]:
    documents: dict[object, _Marked] = {}
    for task, items, _ in delivery.tasks:
        answers = [decode_spans(items, task, control, ignore) for control in delivery.controls]
        text = answers[0].document.text
        spans = sorted({span for answer in answers for span in answer.spans})
        if not text or any(span.end > len(text) for span in spans):
            delivery.left_out[task.id] = "whose text, or a span's place in it, is unknown"
            continue
        documents[task.id] = text, spans
        delivery.notes["Relations are not in this format; jsonl has them"] += sum(
            len(answer.relations) for answer in answers
        )
    if delivery.tasks and not documents:
        raise InputError("the tasks only link to their text, or the spans have no offsets in it")
    return documents


def _doc(id: object, text: str, spans: Sequence[Span], flat: bool) -> Json:
    marked = [{"start": start, "end": end, "label": label or _NO_LABEL} for start, end, label in spans]
    tokens = _with_spaces(text, _tokens(text, spans), {edge for span in spans for edge in span[:2]})
    return {
        "id": id,
        "text": text,
        **({"ents": marked} if flat else {}),
        "spans": {"sc": [{**span, "kb_id": ""} for span in marked]},
        "tokens": [{"id": place, "start": start, "end": end} for place, (start, end) in enumerate(tokens)],
    }


def _with_spaces(text: str, tokens: Sequence[tuple[int, int]], edges: set[int]) -> Iterator[tuple[int, int]]:
    """spaCy lets one space follow a token, and makes any other white space a token of its own."""
    at = 0
    for start, end in (*tokens, (len(text), len(text))):
        while (at := at + (0 < at < start and text[at] == " ")) < start:
            stop = next(place for place in range(at + 1, start + 1) if place in edges or place == start)
            yield at, stop
            at = stop
        if start < end:
            yield start, end
        at = end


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
        label = "_".join(span.label.split()) or _NO_LABEL
        first, last = bisect_left(tokens, (span.start, 0)), bisect_left(tokens, (span.end, 0))
        tags[first:last] = [f"{'I' if index > first else 'B'}-{label}" for index in range(first, last)]
    return tags


_NEEDS = "spans of text"
FORMATS = {
    "conll": Exporter("CoNLL", "conll", _NEEDS, conll_files, combines=True, with_report=True),
    "spacy": Exporter("spaCy JSON", "json", _NEEDS, spacy_files, combines=True),
}
