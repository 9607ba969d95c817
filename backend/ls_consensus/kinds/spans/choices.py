"""A reviewer's choices among spans. Each governs the stretch of text that its key names."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ls_consensus.kinds.spans.answer import Quotes, Span, SpanAnswer
from ls_consensus.slots import AnswerSet


class ChosenSpans(NamedTuple):
    keys: set[str]  # of the choices that took effect
    spans: dict[Span, Span | None]  # what the gold has for each span that they govern


def chosen_spans(
    answer_set: AnswerSet[SpanAnswer], ranked: Sequence[Span], kept: Collection[Span], labels: Collection[str]
) -> ChosenSpans:
    """A value is spans as a vote writes them, None for no span, or another label for the gold's.

    Args:
        answer_set: With its choices, oldest first.
        ranked: All that anybody marked, the likeliest first.
        kept: Those that the gold has without any choice.
        labels: The control's.
    """
    quotes, chosen = Quotes(answer_set.answers), ChosenSpans(set(), {})
    for key, value, _ in answer_set.choices:
        if not (extent := re.fullmatch(r"(\d{1,20})-(\d{1,20})", key)):
            continue
        start, end = map(int, extent.groups())
        inside = [span for span in ranked if start <= span.start and span.end <= end]
        picked = {span: span for span in _named(value or "", sorted(inside), quotes)}
        if value and value in labels and not picked:
            relabelled = [span for span in inside if span in kept] or inside[:1]
            picked = {span: span._replace(label=value) for span in relabelled}
        if picked or (inside and value is None):
            chosen.keys.add(key)
            chosen.spans.update({s: picked.get(s) for s in ranked if s.start < end and start < s.end})
    return chosen


def _named(value: str, spans: Sequence[Span], quotes: Quotes) -> list[Span]:
    """The spans that `value` lists, or none if it names another."""
    rest, found = f"{value} + ", []
    for span in spans:
        if rest.startswith(text := f"{quotes.spans([span])} + "):
            rest = rest.removeprefix(text)
            found.append(span)
    return [] if rest else found
