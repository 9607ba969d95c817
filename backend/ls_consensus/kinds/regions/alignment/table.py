"""The regions of many answer sets in one table, so that small tasks share each vectorised step."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from ls_consensus.agreement.f1 import mean_f1
from ls_consensus.agreement.match_counts import MatchType
from ls_consensus.align.outlines import Overlaps, overlaps
from ls_consensus.align.region_matching import match, unmatched
from ls_consensus.kinds.regions.region import Regions, content
from ls_consensus.stats.arrays import Bools, Ints, numbered

Answers = Mapping[str, Regions]

_REGIONS_AT_ONCE, _PAIRS_AT_ONCE = 20_000, 100_000


class RegionTable:
    """The regions of a batch of answer sets, and which of them overlap.

    An owner is one answer. Owners and regions are numbered by content, so names cannot break a tie.
    """

    def __init__(self, answer_sets: Sequence[Answers]) -> None:
        self.answer_sets = answer_sets
        owners = [(number, who) for number, given in enumerate(answer_sets) for who in by_content(given)]
        answers = [answer_sets[number][who] for number, who in owners]
        self.people = [who for _, who in owners]
        self.set_of_owner = np.array([number for number, _ in owners], dtype=int)
        self.sizes = np.array(list(map(len, answers)), dtype=int)
        self.regions = [region for answer in answers for region in answer]
        self.owner = np.repeat(np.arange(len(owners)), self.sizes)
        self.answer_set = self.set_of_owner[self.owner]
        self.seat = self.owner - np.searchsorted(
            self.set_of_owner, self.answer_set
        )  # its owner's, in the set
        _, self.label = numbered(region.labels for region in self.regions)
        _, groups = numbered(zip(self.answer_set.tolist(), (r.layer for r in self.regions), strict=True))
        self.overlaps = pairs = overlaps([region.outline for region in self.regions], groups)
        self.between = pairs.where(self.owner[pairs.first] != self.owner[pairs.second])

    def same_label(self, pairs: Overlaps) -> Bools:
        same: Bools = self.label[pairs.first] == self.label[pairs.second]
        return same

    def agreed(self, iou: float) -> Overlaps:
        pairs = self.between
        return match(pairs.where(self.same_label(pairs) & (pairs.iou >= iou)), self.seat)

    def agreed_counts(self, iou: float) -> Ints:
        return np.bincount(self.answer_set[self.agreed(iou).first], minlength=len(self.answer_sets))

    def mean_f1(self, iou: float) -> list[float | None]:
        """Each answer set's, over pairs of people."""
        first, second = self.agreed(iou)[:2]
        return mean_f1(self.set_of_owner, self.sizes, self.owner[first], self.owner[second])

    def matches(self, iou: float) -> Iterator[tuple[MatchType, Overlaps]]:
        """Every two people's regions, matched one to one."""
        agreed = self.agreed(iou)
        yield MatchType.AGREED, agreed
        rest = unmatched(self.between, agreed, self.seat)
        relabelled = match(rest.where(rest.iou >= iou), self.seat)
        yield MatchType.LABEL, relabelled
        rest = unmatched(rest, relabelled, self.seat)
        yield MatchType.BOUNDARY, match(rest.where(self.same_label(rest)), self.seat)


def region_tables(answer_sets: Iterable[Answers]) -> Iterator[RegionTable]:
    """Tables of the answer sets in their order, in batches that bound the memory."""
    batch, regions, pairs = [], 0, 0
    for answers in answer_sets:
        batch.append(answers)
        own = sum(len(answer) + 1 for answer in answers.values())
        regions, pairs = regions + own, pairs + own * len(answers) // 2
        if regions >= _REGIONS_AT_ONCE or pairs >= _PAIRS_AT_ONCE:
            yield RegionTable(batch)
            batch, regions, pairs = [], 0, 0
    if batch:
        yield RegionTable(batch)


def by_content(answers: Answers) -> list[str]:
    return sorted(answers, key=lambda who: list(map(content, answers[who])))
