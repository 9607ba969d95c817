"""The regions of many answer sets in one table, so that small tasks share each vectorised step."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ls_consensus.agreement.f1 import LabelPair, MatchType, Pair, mean_f1
from ls_consensus.align.outlines import Overlaps, overlaps
from ls_consensus.align.region_matching import match, unmatched
from ls_consensus.kinds.regions.region import Regions, content
from ls_consensus.stats.arrays import Bools, Ints, numbered

Answers = Mapping[str, Regions]

_REGIONS_AT_ONCE = 20_000


class Comparison(NamedTuple):
    """Two people's regions, matched one to one."""

    matches: Counter[LabelPair]
    iou: dict[LabelPair, float]  # added up over the matches that are not missed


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
        _, self.label = numbered(region.labels for region in self.regions)
        _, groups = numbered(zip(self.answer_set.tolist(), (r.layer for r in self.regions), strict=True))
        self.overlaps = pairs = overlaps([region.outline for region in self.regions], groups)
        self.between = pairs.where(self.owner[pairs.first] != self.owner[pairs.second])

    def same_label(self, pairs: Overlaps) -> Bools:
        same: Bools = self.label[pairs.first] == self.label[pairs.second]
        return same

    def agreed(self, iou: float) -> Overlaps:
        pairs = self.between
        return match(pairs.where(self.same_label(pairs) & (pairs.iou >= iou)), self.owner)

    def agreed_counts(self, iou: float) -> Ints:
        return np.bincount(self.answer_set[self.agreed(iou).first], minlength=len(self.answer_sets))

    def mean_f1(self, iou: float) -> list[float | None]:
        """Each answer set's, over pairs of people."""
        first, second = self.agreed(iou)[:2]
        return mean_f1(self.set_of_owner, self.sizes, self.owner[first], self.owner[second])

    def comparisons(self, iou: float) -> list[dict[Pair, Comparison]]:
        """For each answer set, every sorted pair of its people."""
        compared = [
            {(a, b): Comparison(Counter(), {}) for a in sorted(answers) for b in sorted(answers) if a < b}
            for answers in self.answer_sets
        ]
        names = [region.name for region in self.regions]
        people, answer_set = [self.people[owner] for owner in self.owner.tolist()], self.answer_set.tolist()
        for outcome, pairs in self._matches(iou):
            for one, other, overlap in zip(*(column.tolist() for column in pairs[:3]), strict=True):
                if people[one] > people[other]:
                    one, other = other, one
                matches, ious = compared[answer_set[one]][people[one], people[other]]
                found = LabelPair(names[one], names[other], outcome)
                matches[found] += 1
                ious[found] = ious.get(found, 0) + overlap
        for answers, pairs_of_people in zip(self.answer_sets, compared, strict=True):
            drawn = {who: Counter(region.name for region in answer) for who, answer in answers.items()}
            for (a, b), comparison in pairs_of_people.items():
                _add_missed(comparison.matches, drawn[a].copy(), drawn[b].copy())
        return compared

    def _matches(self, iou: float) -> Iterator[tuple[MatchType, Overlaps]]:
        agreed = self.agreed(iou)
        yield MatchType.AGREED, agreed
        rest = unmatched(self.between, agreed, self.owner)
        relabelled = match(rest.where(rest.iou >= iou), self.owner)
        yield MatchType.LABEL, relabelled
        rest = unmatched(rest, relabelled, self.owner)
        yield MatchType.BOUNDARY, match(rest.where(self.same_label(rest)), self.owner)


def region_tables(answer_sets: Iterable[Answers]) -> Iterator[RegionTable]:
    """Tables of the answer sets in their order, in batches that bound the memory."""
    batch, regions = [], 0
    for answers in answer_sets:
        batch.append(answers)
        regions += sum(len(answer) + 1 for answer in answers.values())
        if regions >= _REGIONS_AT_ONCE:
            yield RegionTable(batch)
            batch, regions = [], 0
    if batch:
        yield RegionTable(batch)


def by_content(answers: Answers) -> list[str]:
    return sorted(answers, key=lambda who: list(map(content, answers[who])))


def _add_missed(matches: Counter[LabelPair], first: Counter[str], second: Counter[str]) -> None:
    for found, count in matches.items():
        first[found.first or ""] -= count
        second[found.second or ""] -= count
    matches.update({LabelPair(name, None, MatchType.MISSED): n for name, n in first.items() if n})
    matches.update({LabelPair(None, name, MatchType.MISSED): n for name, n in second.items() if n})
