"""The regions of many sheets in one table, so that small tasks share each vectorised step."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ls_consensus.align.outlines import Overlaps, overlaps
from ls_consensus.align.region_matching import match, unmatched
from ls_consensus.kinds.matching_counts import Match, Outcome, Pair
from ls_consensus.kinds.regions.region import Region, Regions, content
from ls_consensus.stats.arrays import Bools, Ints, numbered

Answers = Mapping[str, Regions]

_REGIONS_AT_ONCE = 20_000


class Comparison(NamedTuple):
    """Two people's regions, matched one to one."""

    matches: Counter[Match]
    iou: dict[Match, float]  # added up over the matches that are not missed


class Layout:
    """An owner is one person on one sheet. Numbers follow content, so names cannot break a tie."""

    def __init__(self, sheets: Sequence[Answers]) -> None:
        self.sheets = sheets
        self.people: list[str] = []  # by owner
        self.regions: list[Region] = []
        sizes = []
        for answers in sheets:
            for who in by_content(answers):
                self.people.append(who)
                self.regions += answers[who]
                sizes.append(len(answers[who]))
        self.sizes = np.array(sizes, dtype=int)
        self.sheet_of_owner = np.repeat(np.arange(len(sheets)), [len(answers) for answers in sheets] or 0)
        self.owner = np.repeat(np.arange(len(sizes)), self.sizes)
        self.sheet = self.sheet_of_owner[self.owner]
        self.label = numbered(region.labels for region in self.regions)[1]
        _, groups = numbered(zip(self.sheet.tolist(), (region.layer for region in self.regions), strict=True))
        self.overlaps = overlaps([region.outline for region in self.regions], groups)
        self.between = self.overlaps.where(
            self.owner[self.overlaps.first] != self.owner[self.overlaps.second]
        )

    def same_label(self, pairs: Overlaps) -> Bools:
        same: Bools = self.label[pairs.first] == self.label[pairs.second]
        return same

    def agreed(self, iou: float) -> Overlaps:
        return match(
            self.between.where(self.same_label(self.between) & (self.between.iou >= iou)), self.owner
        )

    def agreed_by_sheet(self, iou: float) -> Ints:
        return np.bincount(self.sheet[self.agreed(iou).first], minlength=len(self.sheets))

    def mean_f1(self, iou: float) -> list[float | None]:
        """Each sheet's, over pairs of people. Two who both drew nothing agree."""
        agreed, count = self.agreed(iou), len(self.sheets)
        drawn = self.sizes[self.owner[agreed.first]] + self.sizes[self.owner[agreed.second]]
        empty = np.bincount(self.sheet_of_owner, self.sizes == 0, count)
        totals = np.bincount(self.sheet[agreed.first], 2 / drawn, count) + empty * (empty - 1) / 2
        return [
            round(2 * total / (len(answers) * (len(answers) - 1)), 12) if len(answers) > 1 else None
            for total, answers in zip(totals.tolist(), self.sheets, strict=True)
        ]

    def comparisons(self, iou: float) -> list[dict[Pair, Comparison]]:
        """For each sheet, every sorted pair of its people."""
        compared = [
            {(a, b): Comparison(Counter(), {}) for a in sorted(answers) for b in sorted(answers) if a < b}
            for answers in self.sheets
        ]
        names = [region.name for region in self.regions]
        people, sheet = [self.people[owner] for owner in self.owner.tolist()], self.sheet.tolist()
        for outcome, pairs in self._matches(iou):
            for one, other, overlap in zip(*(column.tolist() for column in pairs[:3]), strict=True):
                if people[one] > people[other]:
                    one, other = other, one
                matches, ious = compared[sheet[one]][people[one], people[other]]
                found = Match(names[one], names[other], outcome)
                matches[found] += 1
                ious[found] = ious.get(found, 0) + overlap
        for answers, pairs_of_people in zip(self.sheets, compared, strict=True):
            drawn = {who: Counter(region.name for region in answer) for who, answer in answers.items()}
            for (a, b), comparison in pairs_of_people.items():
                _add_missed(comparison.matches, drawn[a].copy(), drawn[b].copy())
        return compared

    def _matches(self, iou: float) -> Iterator[tuple[Outcome, Overlaps]]:
        agreed = self.agreed(iou)
        yield Outcome.AGREED, agreed
        rest = unmatched(self.between, agreed, self.owner)
        relabelled = match(rest.where(rest.iou >= iou), self.owner)
        yield Outcome.LABEL, relabelled
        rest = unmatched(rest, relabelled, self.owner)
        yield Outcome.BOUNDARY, match(rest.where(self.same_label(rest)), self.owner)


def layouts(sheets: Iterable[Answers]) -> Iterator[Layout]:
    """The sheets in their order, in batches that bound the memory."""
    batch, regions = [], 0
    for answers in sheets:
        batch.append(answers)
        regions += sum(len(answer) + 1 for answer in answers.values())
        if regions >= _REGIONS_AT_ONCE:
            yield Layout(batch)
            batch, regions = [], 0
    if batch:
        yield Layout(batch)


def by_content(answers: Answers) -> list[str]:
    return sorted(answers, key=lambda who: list(map(content, answers[who])))


def _add_missed(matches: Counter[Match], first: Counter[str], second: Counter[str]) -> None:
    for found, count in matches.items():
        first[found.first or ""] -= count
        second[found.second or ""] -= count
    matches.update({Match(name, None, Outcome.MISSED): count for name, count in first.items() if count})
    matches.update({Match(None, name, Outcome.MISSED): count for name, count in second.items() if count})
