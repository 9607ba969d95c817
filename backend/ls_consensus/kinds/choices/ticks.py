"""Sets of labels as yes-or-no questions for the annotator model."""

from collections.abc import Collection, Hashable, Iterator, Sequence

import numpy as np

from ls_consensus.kinds.base import Sheet
from ls_consensus.kinds.choices.answers import Path, sheet_keys
from ls_consensus.kinds.choices.trees import ROOT, Chosen, nodes_of
from ls_consensus.stats.bootstrap import Floats
from ls_consensus.stats.ratings import Ints


class Ticks:
    """A unit for each node that somebody chose on a sheet, and ROOT for all the others together."""

    def __init__(self, sheets: Sequence[Sheet[Chosen]], listed: Collection[Path]) -> None:
        self.sheets = sheets
        self.nodes: list[list[Path]] = []
        self.units: list[dict[str, bool]] = []
        self.keys: list[Hashable] = []
        for sheet, key in zip(sheets, sheet_keys(sheets), strict=True):
            ticked = {who: nodes_of(answer) for who, answer in sheet.answers.items()}
            chosen = frozenset().union(*ticked.values())
            nodes = sorted(chosen)
            if not (listed and chosen.issuperset(listed)):
                nodes.append(ROOT)
            self.nodes.append(nodes)
            self.units += [{who: node in theirs for who, theirs in ticked.items()} for node in nodes]
            self.keys += [(key, node) for node in nodes]

    def copies(self, in_use: int) -> Floats:
        """How many of the project's nodes each unit stands for."""
        counts = [1 if node else max(in_use + 1 - len(nodes), 1) for nodes in self.nodes for node in nodes]
        return np.array(counts, dtype=float)

    def truths(self) -> dict[int, bool]:
        return {at: truth for at, truth in enumerate(self._truths()) if truth is not None}

    def answer_of(self, unit: Ints) -> tuple[Ints, Floats]:
        """Which answer each row of the units belongs to, and whether each answer has company."""
        sizes = np.array([len(sheet.answers) for sheet in self.sheets], dtype=np.intp)
        sheet = np.repeat(np.arange(len(sizes)), [len(nodes) for nodes in self.nodes])[unit]
        seat = np.arange(len(unit)) - np.searchsorted(unit, unit)
        return (sizes.cumsum() - sizes)[sheet] + seat, np.repeat(sizes > 1, sizes).astype(float)

    def _truths(self) -> Iterator[bool | None]:
        for sheet, nodes in zip(self.sheets, self.nodes, strict=True):
            if sheet.truth is None:
                yield from [None] * len(nodes)
                continue
            true = nodes_of(sheet.truth)
            rest = False if true.issubset(nodes) else None
            yield from (node in true if node else rest for node in nodes)
