"""Everybody's words dealt out to the gold's regions, however each person cut the text.

Words are aligned across people into columns, and each column is put in exactly one region. So a
word is voted on once: it can neither fall between two regions nor win in both.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from ls_consensus.stats.bootstrap import Floats

# What a word gains by joining a column: a base, more for like spelling, the most if it is there already.
_JOINS, _ALIKE, _SAME = 0.8, 0.8, 2.0
# What it pays for a place that its region covers but its position does not suggest, for the
# neighbouring region, and for any other.
_SHIFTED, _STRAYS, _BARRED = 0.15, 1.3, 100.0
_EDGE = 4  # Only this many words at each end of a region may stray, and never over half of them.
_WHOLE = 0.8  # Whoever covers less of a region has not read the rest.
_MOST_CELLS = 30_000_000  # Past this, one region's words are dealt out by position alone.


class Share(NamedTuple):
    region: int  # of the gold, numbered in reading order
    area: float
    covered: float  # the share of that gold region


@dataclass(slots=True, eq=False)
class Stretch:
    """One person's region."""

    person: int
    words: Sequence[str]
    shares: Sequence[Share]  # rising
    columns: list["Column"] = field(default_factory=list)  # by word, once aligned

    def homes(self) -> list[int]:
        """Each word's region, if the letters are spread evenly."""
        if len(self.shares) == 1:
            return [self.shares[0].region] * len(self.words)
        ends = list(accumulate(share.area for share in self.shares))
        letters = [0, *accumulate(len(word) + 1 for word in self.words)]
        middles = ((before + after) / 2 / letters[-1] * ends[-1] for before, after in pairwise(letters))
        return [self.shares[bisect_left(ends, middle)].region for middle in middles]

    @property
    def edge(self) -> int:
        return min(_EDGE, len(self.words) // 2)


@dataclass(slots=True, eq=False)
class Column:
    region: int
    words: dict[int, str] = field(default_factory=dict)  # by person; empty for the end of a region
    votes: dict[int, float] = field(default_factory=lambda: defaultdict(float))  # for regions


class Fragment(NamedTuple):
    stretch: Stretch
    start: int
    end: int


Reading = list[Fragment | None]  # None stands for words that the person's regions do not reach


def recut(stretches: Sequence[Stretch]) -> dict[tuple[int, int], Reading]:
    """What each person read in each region. Each person's stretches come in reading order."""
    readings: dict[tuple[int, int], Reading] = {}
    for run in _runs(stretches):
        covered: dict[tuple[int, int], float] = defaultdict(float)
        for stretch in run:
            for share in stretch.shares:
                covered[share.region, stretch.person] += share.covered
        regions = sorted({region for region, _ in covered})
        if len(regions) == 1 and (len(covered) == 1 or min(covered.values()) >= _WHOLE):
            for stretch in run:
                whole = Fragment(stretch, 0, len(stretch.words))
                readings.setdefault((regions[0], stretch.person), []).append(whole)
        else:
            readings.update(_read(run, _align(run, regions), covered))
    return readings


def _runs(stretches: Sequence[Stretch]) -> list[list[Stretch]]:
    """Split the work wherever no word could cross from one region to the next."""
    open_after: set[int] = set()
    heads, tails = defaultdict(list), defaultdict(list)
    for stretch in stretches:
        first, last = stretch.shares[0].region, stretch.shares[-1].region
        open_after.update(range(first, last))
        heads[first].append(stretch)
        tails[last].append(stretch)
    for region, ending in tails.items():
        starting = heads.get(region + 1, [])
        ends, starts = {s.words[-1] for s in ending}, {s.words[0] for s in starting}
        if len(ends) > 1 or len(starts) > 1 or len(ending) != len(starting):
            last_words = {word for stretch in ending for word in stretch.words[-_EDGE:]}
            shared = any(word in last_words for stretch in starting for word in stretch.words[:_EDGE])
            if shared and any(stretch.edge for stretch in (*ending, *starting)):
                open_after.add(region)
    borders = sorted(tails.keys() - open_after)
    runs = defaultdict(list)
    for stretch in stretches:
        runs[bisect_left(borders, stretch.shares[0].region)].append(stretch)
    return list(runs.values())


def _align(run: Sequence[Stretch], regions: Sequence[int]) -> list[Column]:
    """Words whose region is certain go first, so that the others have something to hold on to."""
    columns = [Column(region) for region in range(regions[0], regions[-1] + 1)]
    rows: dict[tuple[bool, int], list[Stretch]] = defaultdict(list)
    for stretch in run:
        rows[len(stretch.shares) > 1, stretch.person].append(stretch)
    for _, row in sorted(rows.items()):
        while row:
            # One person's regions that interleave, as two speakers' may, take separate turns.
            now, later = row[:1], row[:0]
            for stretch in row[1:]:
                (now if stretch.shares[0].region >= now[-1].shares[-1].region else later).append(stretch)
            columns, row = _add_row(columns, now), later
    _settle_borders(columns)
    return columns


def _add_row(columns: list[Column], row: Sequence[Stretch]) -> list[Column]:
    added = defaultdict(list)
    for stretch, places in zip(row, _best_places(columns, row), strict=True):
        certainty = 1.0 if len(stretch.shares) == 1 else 0.1
        for word, home, (place, joins) in zip(stretch.words, stretch.homes(), places, strict=True):
            column = columns[place] if joins else Column(columns[place].region)
            if not joins:
                added[place].append(column)
            column.words[stretch.person] = word
            column.votes[home] += certainty
            stretch.columns.append(column)
    return [each for place, column in enumerate(columns) for each in (*added.get(place, ()), column)]


def _best_places(columns: list[Column], row: Sequence[Stretch]) -> list[list[tuple[int, bool]]]:
    """For each word, the column that it joins or stands before, by dynamic programming in a band."""
    regions = [column.region for column in columns]
    tables, best, first, last = [], np.zeros(1), 0, 0
    for stretch in row:
        start = max(first, bisect_left(regions, stretch.shares[0].region) - 2 * stretch.edge)
        end = min(
            len(columns), max(last, bisect_right(regions, stretch.shares[-1].region) + 2 * stretch.edge)
        )
        if (end - start) * len(stretch.words) > _MOST_CELLS:
            return [[(bisect_right(regions, home) - 1, False) for home in each.homes()] for each in row]
        gains, costs = _scores(stretch, columns[start:end])
        table = np.empty((len(stretch.words) + 1, end - start))
        table[0] = best.take(np.arange(start, end) - first, mode="clip")
        for before, after, gain, cost in zip(table, table[1:], gains, costs, strict=False):
            np.subtract(before, cost, out=after)
            np.maximum(after[1:], before[:-1] + gain[:-1], out=after[1:])
            np.maximum.accumulate(after, out=after)
        tables.append((start, table, gains))
        best, first, last = table[-1], start, end
    found, place = [], len(columns)
    for start, table, gains in reversed(tables):
        at, places = min(place - start, table.shape[1] - 1), []
        for word in reversed(range(len(gains))):
            at = int(table[word + 1].searchsorted(table[word + 1, at]))
            joins = at > 0 and table[word, at - 1] + gains[word, at - 1] == table[word + 1, at]
            at -= int(joins)
            places.append((start + at, bool(joins)))
        found.append(places[::-1])
        place = start + at
    return found[::-1]


def _scores(stretch: Stretch, columns: Sequence[Column]) -> tuple[Floats, Floats]:
    """By word and column: the net gain of joining it, and the cost of standing before it."""
    words, edge = stretch.words, stretch.edge
    regions = np.array([column.region for column in columns])
    covered = {share.region for share in stretch.shares}
    costs = np.tile(
        [_SHIFTED if column.region in covered else _BARRED for column in columns], (len(words), 1)
    )
    costs[regions == np.array(stretch.homes())[:, None]] = 0
    costs[:edge, regions == stretch.shares[0].region - 1] = _STRAYS
    costs[len(words) - edge :, regions == stretch.shares[-1].region + 1] = _STRAYS
    spellings = [next(iter(column.words.values()), "") for column in columns]
    gains = _JOINS + _ALIKE * cdist(words, spellings, scorer=Indel.normalized_similarity, dtype=np.float64)
    rows = defaultdict(list)
    for row, word in enumerate(words):
        rows[word].append(row)
    for place, column in enumerate(columns):
        if not column.words or stretch.person in column.words:
            gains[:, place] = -2 * _BARRED
            continue
        for word in rows.keys() & column.words.values():
            for row in rows[word]:
                gains[row, place] = _SAME
    return gains - costs, costs


def _settle_borders(columns: list[Column]) -> None:
    """Move each border to where most people had it, or else as little as possible."""
    by_region = [[c for c in group if c.words] for _, group in groupby(columns, lambda column: column.region)]
    for place in range(len(by_region) - 1):
        region, both = columns[0].region + place, by_region[place] + by_region[place + 1]
        leanings = (sum(v if home <= region else -v for home, v in column.votes.items()) for column in both)
        support, now = [0.0, *accumulate(leanings)], len(by_region[place])
        cut = max(range(len(support)), key=lambda cut: (round(support[cut], 6), -abs(cut - now)))
        by_region[place], by_region[place + 1] = both[:cut], both[cut:]
        for at, column in enumerate(both):
            column.region = region + (at >= cut)


def _read(
    run: Sequence[Stretch], columns: Sequence[Column], covered: dict[tuple[int, int], float]
) -> dict[tuple[int, int], Reading]:
    fragments: dict[tuple[int, int], list[Fragment]] = {key: [] for key in covered}
    for stretch in run:
        for region, fragment in _fragments(stretch, covered):
            fragments[region, stretch.person].append(fragment)
    filled = [column for column in columns if column.words]
    place = {column: at for at, column in enumerate(filled)}
    regions = [column.region for column in filled]
    readings = {}
    for (region, person), own in fragments.items():
        own.sort(key=lambda fragment: place[fragment.stretch.columns[fragment.start]])
        reading: Reading = []
        partial, reached = covered[region, person] < _WHOLE, bisect_left(regions, region)
        for fragment in own:
            if partial and place[fragment.stretch.columns[fragment.start]] > reached:
                reading.append(None)
            reading.append(fragment)
            reached = place[fragment.stretch.columns[fragment.end - 1]] + 1
        if own and partial and reached < bisect_right(regions, region):
            reading.append(None)
        if own or not partial:
            readings[region, person] = reading
    return readings


def _fragments(stretch: Stretch, covered: dict[tuple[int, int], float]) -> Iterator[tuple[int, Fragment]]:
    """A word that belongs to a region which its writer skipped is left to those who read that region."""
    regions: list[int | None] = []
    for column, home in zip(stretch.columns, stretch.homes(), strict=True):
        if (column.region, stretch.person) in covered:
            regions.append(column.region)
        else:
            regions.append(None if any((column.region, other) in covered for other in column.words) else home)
    start = 0
    for region, words in groupby(regions):
        end = start + len(list(words))
        if region is not None:
            yield region, Fragment(stretch, start, end)
        start = end
