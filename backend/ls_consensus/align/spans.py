"""Half-open intervals on a line: one-to-one matching, and clusters."""

from collections.abc import Sequence
from heapq import heappop, heappush
from typing import Any

Interval = Sequence[Any]  # start, end, and whatever else the caller keeps there


def match_overlapping(first: Sequence[Interval], second: Sequence[Interval]) -> list[tuple[int, int]]:
    """A largest one-to-one matching of intervals that overlap, as pairs of indexes.

    Whichever ends next takes the open partner that ends soonest, which is never a loss.
    """
    sides = (first, second)
    events = sorted(
        event
        for side, intervals in enumerate(sides)
        for index, interval in enumerate(intervals)
        for event in ((interval[0], True, 0, side, index), (interval[1], False, interval[0], side, index))
    )
    waiting: tuple[list[tuple[int, int]], ...] = ([], [])
    gone: tuple[set[int], ...] = (set(), set())
    pairs = []
    for _, opens, _, side, index in events:
        if opens:
            heappush(waiting[side], (sides[side][index][1], index))
        elif index not in gone[side]:
            gone[side].add(index)
            while waiting[1 - side]:
                partner = heappop(waiting[1 - side])[1]
                if partner not in gone[1 - side]:
                    gone[1 - side].add(partner)
                    pairs.append((partner, index) if side else (index, partner))
                    break
    return pairs


def clusters(intervals: Sequence[Interval]) -> list[range]:
    """The runs of sorted intervals that chain together by overlap. Touching is not overlap."""
    firsts, reach = [], None
    for index, interval in enumerate(intervals):
        if reach is None or interval[0] >= reach:
            firsts.append(index)
            reach = interval[1]
        reach = max(reach, interval[1])
    return [range(first, last) for first, last in zip(firsts, [*firsts[1:], len(intervals)], strict=False)]
