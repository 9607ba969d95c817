"""Clusters of overlapping spans, which show where people differ (Wacholder et al. 2014)."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ls_consensus.align.spans import clusters
from ls_consensus.kinds.spans.answer import Span, SpanAnswer
from ls_consensus.records import Json


@dataclass(frozen=True, slots=True)
class SpanCluster:
    """Spans that overlap, directly or through others."""

    spans: Sequence[Span]  # distinct, and sorted
    marked: Mapping[str, Sequence[Span]]  # by each annotator who marked something here
    people: int  # on the task

    @property
    def extent(self) -> tuple[int, int]:
        return self.spans[0].start, max(span.end for span in self.spans)

    @property
    def key(self) -> str:
        return "{}-{}".format(*self.extent)

    @property
    def disputed(self) -> bool:
        return sum(map(len, self.marked.values())) < self.people * len(self.spans)

    def core(self) -> tuple[int, int] | None:
        """The longest stretch, or the first such, covered by everybody who marked something here."""
        if len(self.spans) == 1:
            return self.extent
        steps: Counter[int] = Counter()
        for spans in self.marked.values():
            for run in clusters(spans):
                steps[spans[run.start].start] += 1
                steps[max(spans[index].end for index in run)] -= 1
        shared, depth = [], 0
        for start, end in pairwise(sorted(position for position, step in steps.items() if step)):
            depth += steps[start]
            if depth == len(self.marked):
                shared.append((start, end))
        return max(shared, key=lambda stretch: stretch[1] - stretch[0], default=None)

    def differences(self) -> list[str]:
        """Which of `missed`, `boundary` and `label` happen here."""
        answers = self.marked.values()
        found = {
            "missed": len(self.marked) < self.people,
            "boundary": len({frozenset(span[:2] for span in spans) for spans in answers}) > 1,
            "label": len({frozenset(span.label for span in spans) for spans in answers}) > 1,
        }
        return [name for name, happens in found.items() if happens] or ["label"] * self.disputed

    def to_json(self, answers: Mapping[str, SpanAnswer]) -> Json:
        """Offsets are None, and there are no edges, for spans that came without offsets."""
        start, end = self.extent
        placed, core = self.spans[0].placed, self.core()
        edges = [(start, end)] if core is None else [(start, core[0]), (core[1], end)]
        who, spans = max(self.marked.items(), key=lambda entry: entry[1][0].end - entry[1][0].start)
        text = answers[who].document.text
        return {
            "start": start if placed else None,
            "end": end if placed else None,
            "text": text[start:end] if text and placed else answers[who].origins[spans[0]][0].quote,
            "core": list(core) if core and placed else None,
            "edges": [[first, last] for first, last in edges if first < last],
            "support": len(self.marked),
            "annotators": self.people,
            "differences": self.differences(),
        }


def cluster_spans(answers: Mapping[str, SpanAnswer]) -> list[SpanCluster]:
    supporters = defaultdict(list)
    for who, answer in answers.items():
        for span in answer.spans:
            supporters[span].append(who)
    spans = sorted(supporters)
    found = []
    for run in clusters(spans):
        marked = defaultdict(list)
        for span in spans[run.start : run.stop]:
            for who in supporters[span]:
                marked[who].append(span)
        found.append(SpanCluster(spans[run.start : run.stop], dict(sorted(marked.items())), len(answers)))
    return found
