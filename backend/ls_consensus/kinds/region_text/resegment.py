"""Everybody's words dealt out to the gold's regions, however each person cut the text.

Words are aligned across people into columns, and each column is put in exactly one region. So a
word is voted on once: it can neither fall between two regions nor win in both.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, groupby, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from ls_consensus.stats.arrays import Floats

# What a word gains by joining a column: a base, more for like spelling, the most if it is there already.
_JOINS, _ALIKE, _SAME = 0.8, 0.8, 2.0
_DISTANCE = 0.05  # what it pays for each region's length that it moves
# It pays this to join a column of the next region, if either is within _EDGE words of their own end.
_STRAYS, _EDGE = 1.3, 4
_DENSER = 2.0  # Part of a region holds at most this many times its share of the words.
_BARRED = 1e6
_WHOLE = 0.8  # Whoever covers less of a region has not read the rest.
_GUESS = 0.1  # the weight of a vote for a region that follows only from a word's position
_MOST_CELLS = 20_000_000  # Past this, words are dealt out by position alone.


class RegionOverlap(NamedTuple):
    """Where one person's region lies in one of the gold's."""

    region: int  # of the gold, numbered in reading order
    area: float  # the share of the person's region
    covered: float  # the share of that gold region


@dataclass(slots=True, eq=False)
class SourceRegion:
    """One person's region."""

    person: int
    words: Sequence[str]
    shares: Sequence[RegionOverlap]  # rising
    columns: list["Column"] = field(default_factory=list)  # by word, once aligned

    @property
    def home(self) -> int | None:
        """The gold region that holds nearly all of it, unless it takes in much of another."""
        main = max(self.shares, key=lambda share: share.area)
        if any(share.covered >= 0.5 for share in self.shares if share is not main):
            return None
        return main.region if main.area >= _WHOLE * sum(share.area for share in self.shares) else None

    @property
    def edge(self) -> int:
        """How many words at each end may stray. A word that fills a gold region, as in a table, may not."""
        return min(_EDGE, len(self.words) // 2) or int(all(share.covered < 0.5 for share in self.shares))

    def homes(self) -> list[int]:
        """Each word's region, if the letters are spread evenly."""
        if (home := self.home) is not None:
            return [home] * len(self.words)
        ends = list(accumulate(share.area for share in self.shares))
        letters = [0, *accumulate(len(word) + 1 for word in self.words)]
        middles = ((before + after) / 2 / letters[-1] * ends[-1] for before, after in pairwise(letters))
        return [self.shares[bisect_left(ends, middle)].region for middle in middles]

    def ranges(self) -> Iterator[tuple[int, int]]:
        """Each word's first and last possible region. An end that only grazes a region puts no word there."""
        count, total = len(self.words), sum(share.area for share in self.shares)
        ends = [end / total * count for end in accumulate(share.area for share in self.shares)]
        if self.home is None:  # Over several lines, area says little about the number of words.
            yield from [(self.shares[0].region, self.shares[-1].region)] * count
            return
        for at in range(count):
            first = bisect_left(ends, (at + 0.5) / _DENSER)
            last = bisect_left(ends, count - (count - at - 0.5) / _DENSER)
            yield self.shares[first].region, self.shares[last].region


class WordPosition(NamedTuple):
    """Where a word may be."""

    position: float  # its likely region, and the share of that which comes before it
    first: int  # of the regions in which it can lie
    last: int
    first_astray: int
    last_astray: int


@dataclass(slots=True, eq=False)
class Column:
    """Different people's readings of one word."""

    where: WordPosition  # of its most certain word
    words: dict[int, str] = field(default_factory=dict)  # by person
    votes: dict[int, float] = field(default_factory=dict)  # for regions
    region: int = 0


class Fragment(NamedTuple):
    """A run of the words in one person's region."""

    drawn: SourceRegion
    start: int
    end: int


Fragments = list[Fragment | None]  # None stands for words that the person's regions do not reach


def resegment(drawn_regions: Sequence[SourceRegion]) -> dict[tuple[int, int], Fragments]:
    """What each person read in each region. Each person's regions come in reading order."""
    readings: dict[tuple[int, int], Fragments] = {}
    for run in _runs(drawn_regions):
        covered: dict[tuple[int, int], float] = defaultdict(float)
        for drawn in run:
            for share in drawn.shares:
                covered[share.region, drawn.person] += share.covered
        regions = sorted({region for region, _ in covered})
        if len(regions) == 1 and (len(covered) == 1 or min(covered.values()) >= _WHOLE):
            for drawn in run:
                whole = Fragment(drawn, 0, len(drawn.words))
                readings.setdefault((regions[0], drawn.person), []).append(whole)
        else:
            readings.update(_read(run, _align(run), covered))
    return readings


def _runs(drawn_regions: Sequence[SourceRegion]) -> list[list[SourceRegion]]:
    """Split the work wherever no word could cross from one region to the next."""
    open_after: set[int] = set()
    heads, tails = defaultdict(list), defaultdict(list)
    for drawn in drawn_regions:
        first, last = drawn.shares[0].region, drawn.shares[-1].region
        open_after.update(range(first, last))
        heads[first].append(drawn)
        tails[last].append(drawn)
    for region, ending in tails.items():
        starting = heads.get(region + 1, [])
        ends, starts = {s.words[-1] for s in ending}, {s.words[0] for s in starting}
        if len(ends) > 1 or len(starts) > 1 or len(ending) != len(starting):
            last_words = {word for drawn in ending for word in drawn.words[-_EDGE:]}
            shared = any(word in last_words for drawn in starting for word in drawn.words[:_EDGE])
            if shared and any(drawn.edge for drawn in (*ending, *starting)):
                open_after.add(region)
    borders = sorted(tails.keys() - open_after)
    runs = defaultdict(list)
    for drawn in drawn_regions:
        runs[bisect_left(borders, drawn.shares[0].region)].append(drawn)
    return list(runs.values())


def _align(run: Sequence[SourceRegion]) -> list[Column]:
    """People whose cuts fit the gold's go first."""
    rows: dict[int, list[SourceRegion]] = defaultdict(list)
    for drawn in run:
        rows[drawn.person].append(drawn)
    columns: list[Column] = []
    for row in sorted(rows.values(), key=lambda row: sum(len(s.words) for s in row if s.home is None)):
        columns = _add_row(columns, row)
    _assign_regions(columns)
    return columns


def _word_positions(row: Sequence[SourceRegion]) -> list[list[WordPosition]]:
    homes = [drawn.homes() for drawn in row]
    words, before = Counter(chain.from_iterable(homes)), Counter[int]()
    word_positions: list[list[WordPosition]] = [[] for _ in row]
    for drawn, own, found in zip(row, homes, word_positions, strict=True):
        first, last, edge = drawn.shares[0].region, drawn.shares[-1].region, drawn.edge
        for at, (home, (earliest, latest)) in enumerate(zip(own, drawn.ranges(), strict=True)):
            position, astray = home + (before[home] + 0.5) / words[home], (at < edge, at >= len(own) - edge)
            near = min(earliest, home), max(latest, home)
            found.append(WordPosition(position, *near, first - astray[0], last + astray[1]))
            before[home] += 1
    return word_positions


def _add_row(columns: list[Column], row: Sequence[SourceRegion]) -> list[Column]:
    located, added = _word_positions(row), defaultdict(list)
    for drawn, own, places in zip(row, located, _best_places(columns, row, located), strict=True):
        # The fewer words a region holds, the better it tells where each one is.
        weight = _GUESS if drawn.home is None else 1 + 1 / len(drawn.words)
        for word, where, (place, joins) in zip(drawn.words, own, places, strict=True):
            column = columns[place] if joins else Column(where)
            if not joins:
                added[place].append(column)
            elif where.last - where.first < column.where.last - column.where.first:
                column.where = where
            column.words[drawn.person] = word
            column.votes[int(where.position)] = column.votes.get(int(where.position), 0) + weight
            drawn.columns.append(column)
    merged = (each for place, column in enumerate(columns) for each in (*added.get(place, ()), column))
    return [*merged, *added[len(columns)]]


def _best_places(
    columns: list[Column], row: Sequence[SourceRegion], located: list[list[WordPosition]]
) -> list[list[tuple[int, bool]]]:
    """For each word, the column that it joins or stands before, by dynamic programming in a band."""
    if not columns:
        return [[(0, False)] * len(own) for own in located]
    known = np.array([column.where for column in columns])
    positions = np.maximum.accumulate(known[:, 0])
    gaps = np.concatenate([[-np.inf], positions, [np.inf]])
    starts = np.maximum.accumulate(known[:, 4]).searchsorted([drawn.shares[0].region - 1 for drawn in row])
    firsts = np.minimum.accumulate(known[::-1, 3])[::-1]
    ends = firsts.searchsorted([drawn.shares[-1].region + 1 for drawn in row], side="right")
    starts = np.minimum.accumulate(starts[::-1])[::-1]
    ends = np.maximum.accumulate(np.maximum(ends, starts))
    if (ends - starts) @ [len(own) for own in located] > _MOST_CELLS:
        return [[(int(positions.searchsorted(where.position)), False) for where in own] for own in located]
    tables, best, previous = [], np.zeros(1), 0
    for drawn, own, start, end in zip(row, located, starts.tolist(), ends.tolist(), strict=True):
        places = np.array(own)
        gains = _likeness(drawn.words, columns[start:end]) - _moving(places, known[start:end])
        beyond = np.maximum(gaps[start : end + 1] - places[:, :1], places[:, :1] - gaps[start + 1 : end + 2])
        table = np.empty((len(own) + 1, end - start + 1))
        table[0] = best.take(np.arange(start, end + 1) - previous, mode="clip")
        for before, after, gain, cost in zip(
            table, table[1:], gains, _DISTANCE * beyond.clip(0), strict=False
        ):
            np.subtract(before, cost, out=after)
            np.maximum(after[1:], before[:-1] + gain, out=after[1:])
            np.maximum.accumulate(after, out=after)
        tables.append((start, table, gains))
        best, previous = table[-1], start
    return _trace_back(tables, len(columns))


def _trace_back(tables: Sequence[tuple[int, Floats, Floats]], place: int) -> list[list[tuple[int, bool]]]:
    found = []
    for start, table, gains in reversed(tables):
        at, places = min(place - start, table.shape[1] - 1), []
        for word in reversed(range(len(gains))):
            at = int(table[word + 1].searchsorted(table[word + 1, at]))
            joins = bool(at > 0 and table[word, at - 1] + gains[word, at - 1] == table[word + 1, at])
            at -= joins
            places.append((start + at, joins))
        found.append(places[::-1])
        place = start + at
    return found[::-1]


def _likeness(words: Sequence[str], columns: Sequence[Column]) -> Floats:
    spellings = [next(iter(column.words.values())) for column in columns]
    gains: Floats = cdist(words, spellings, scorer=Indel.normalized_similarity, dtype=np.float64)
    gains = _JOINS + _ALIKE * gains
    rows = defaultdict(list)
    for row, word in enumerate(words):
        rows[word].append(row)
    for place, column in enumerate(columns):
        for word in rows.keys() & column.words.values():
            for row in rows[word]:
                gains[row, place] = _SAME
    return gains


def _moving(words: Floats, columns: Floats) -> Floats:
    """What it costs each word to join each column. Both are tables of `WordPosition`s."""
    position, first, last, first_astray, last_astray = words.T[:, :, None]
    meets = (first <= columns[:, 2]) & (last >= columns[:, 1])
    strays = (first_astray <= columns[:, 2]) & (last_astray >= columns[:, 1])
    strays |= (first <= columns[:, 4]) & (last >= columns[:, 3])
    costs: Floats = _DISTANCE * np.abs(position - columns[:, 0])
    return costs + np.where(meets, 0.0, np.where(strays, _STRAYS, _BARRED))


def _assign_regions(columns: Sequence[Column]) -> None:
    """Put each border where most people had it. A tied word goes to the later region."""
    latest = list(accumulate((max(column.votes) for column in columns), max))
    earliest = list(accumulate((min(column.votes) for column in reversed(columns)), min))[::-1]
    done = 0
    for region in range(earliest[0], latest[-1] + 1):
        start = max(done, bisect_right(latest, region))
        doubtful = columns[start : bisect_right(earliest, region)]
        leanings = (sum(v if home <= region else -v for home, v in c.votes.items()) for c in doubtful)
        support = [round(total, 6) for total in accumulate(leanings, initial=0.0)]
        cut = start + support.index(max(support))
        for column in columns[done:cut]:
            column.region = region
        done = cut


def _read(
    run: Sequence[SourceRegion], columns: Sequence[Column], covered: dict[tuple[int, int], float]
) -> dict[tuple[int, int], Fragments]:
    fragments: dict[tuple[int, int], list[Fragment]] = {key: [] for key in covered}
    for drawn in run:
        for region, fragment in _fragments(drawn, covered):
            fragments[region, drawn.person].append(fragment)
    place = {column: at for at, column in enumerate(columns)}
    regions = [column.region for column in columns]
    homes = {(drawn.home, drawn.person) for drawn in run}
    readings = {}
    for (region, person), own in fragments.items():
        reading: Fragments = []
        partial, reached = covered[region, person] < _WHOLE, bisect_left(regions, region)
        for fragment in own:
            if partial and place[fragment.drawn.columns[fragment.start]] > reached:
                reading.append(None)
            reading.append(fragment)
            reached = place[fragment.drawn.columns[fragment.end - 1]] + 1
        if own and partial and reached < bisect_right(regions, region):
            reading.append(None)
        if own or not partial or (region, person) in homes:
            readings[region, person] = reading
    _close_ends(readings)
    return readings


def _close_ends(readings: dict[tuple[int, int], Fragments]) -> None:
    """Where over two thirds stop short of a region's end, they do not abstain: there is nothing to read."""
    by_region = defaultdict(list)
    for (region, _), reading in readings.items():
        by_region[region].append(reading)
    for own in by_region.values():
        for end in (0, -1):
            short = [reading for reading in own if reading and reading[end] is None]
            for reading in short if 3 * len(short) > 2 * len(own) else ():
                del reading[end]


def _fragments(drawn: SourceRegion, covered: dict[tuple[int, int], float]) -> Iterator[tuple[int, Fragment]]:
    """A word that belongs to a region which its writer skipped is left to those who read that region."""
    regions: list[int | None] = []
    for column, home in zip(drawn.columns, drawn.homes(), strict=True):
        if (column.region, drawn.person) in covered:
            regions.append(column.region)
        else:
            regions.append(None if any((column.region, other) in covered for other in column.words) else home)
    start = 0
    for region, words in groupby(regions):
        end = start + len(list(words))
        if region is not None:
            yield region, Fragment(drawn, start, end)
        start = end
