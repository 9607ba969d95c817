"""Which regions of different people are the same thing.

Regions are numbered in the order of their content, and ties go to the lower number. A region's `owner`
is its answer's place among the answers to its task, and rises with the regions' numbers there.
"""

from collections import defaultdict, deque

import numpy as np

from ls_consensus.align.outlines import Overlaps
from ls_consensus.stats.arrays import Bools, Floats, Ints, ranked, starts

# A region is a piece of another if this much of it lies there,
_PIECE = 0.6
# and two pieces stand side by side if no more than this much of either lies in the other.
_APART = 0.4
_MOST_PIECES = 8
_LINKS_A_TURN = 2  # for each region


def match(pairs: Overlaps, owner: Ints) -> Overlaps:
    """The most pairs that give no region two partners from one owner, the best fits first."""
    left, right = _chances(pairs, owner)
    kept = _occurs_once(left) & _occurs_once(right)
    contested = np.flatnonzero(~kept)
    contested = contested[np.lexsort((right[contested], left[contested], -pairs.iou[contested]))]
    kept[contested[_most_edges(left[contested].tolist(), right[contested].tolist())]] = True
    return pairs.where(kept)


def unmatched(pairs: Overlaps, matched: Overlaps, owner: Ints) -> Overlaps:
    """The pairs of which neither region has a partner yet from the other's owner."""
    left, right = map(np.isin, _chances(pairs, owner), _chances(matched, owner))
    return pairs.where(~left & ~right)


def _chances(pairs: Overlaps, owner: Ints) -> tuple[Ints, Ints]:
    """A key for each end of each pair: the region, and the other's owner."""
    owners = int(owner.max(initial=0)) + 1
    return pairs.first * owners + owner[pairs.second], pairs.second * owners + owner[pairs.first]


def _occurs_once(keys: Ints) -> Bools:
    place = keys if keys.max(initial=0) < 8 * len(keys) else ranked(keys)[1]
    once: Bools = np.bincount(place)[place] == 1
    return once


def _most_edges(left: list[int], right: list[int]) -> list[int]:
    """Take edges in their order, then grow the matching along augmenting paths."""
    edges_from = defaultdict(list)
    of_left: dict[int, int] = {}
    of_right: dict[int, int] = {}
    for edge, (one, other) in enumerate(zip(left, right, strict=True)):
        edges_from[one].append(edge)
        if one not in of_left and other not in of_right:
            of_left[one] = of_right[other] = edge
    dead_ends: set[int] = set()
    for start in [node for node in edges_from if node not in of_left]:
        reached_by: dict[int, int] = {}
        queue = deque(edges_from[start])
        while queue and right[queue[0]] in of_right:
            edge = queue.popleft()
            if right[edge] not in reached_by and right[edge] not in dead_ends:
                reached_by[right[edge]] = edge
                queue += edges_from[left[of_right[right[edge]]]]
        if not queue:
            dead_ends.update(reached_by)
        step = queue[0] if queue else None
        while step is not None:
            freed = of_left.get(left[step])
            of_left[left[step]] = of_right[right[step]] = step
            step = None if freed is None else reached_by[right[freed]]
    return list(of_left.values())


def without_splits(links: Overlaps, every: Overlaps, owner: Ints) -> Overlaps:
    """Drop each link between a region and one of several pieces into which somebody else cut it.

    Fusing a whole line with its first half would give a region that nobody meant.
    """
    whole, piece = np.concatenate([every.first, every.second]), np.concatenate([every.second, every.first])
    inside = np.concatenate([every.of_second, every.of_first])
    share = np.concatenate([every.of_first, every.of_second])
    owners, count = int(owner.max(initial=0)) + 1, len(owner)
    own = (owner[whole] == owner[piece]) & (np.maximum(inside, share) > _APART)
    stacked = set((whole[own] * count + piece[own]).tolist())
    rows = np.flatnonzero((owner[whole] != owner[piece]) & (inside >= _PIECE))
    keys = whole[rows] * owners + owner[piece[rows]]
    several = ~_occurs_once(keys)
    rows, keys = rows[several], keys[several]
    order = np.lexsort((piece[rows], -share[rows]))
    pieces = defaultdict(list)
    for key, part in zip(keys[order].tolist(), piece[rows][order].tolist(), strict=True):
        pieces[key].append(part)
    cut = [
        min(key // owners, part) * count + max(key // owners, part)
        for key, parts in pieces.items()
        for part in parts[:_MOST_PIECES]
        if any(other != part and part * count + other not in stacked for other in parts[:_MOST_PIECES])
    ]
    return links.where(~np.isin(links.first * count + links.second, cut))


def cluster(links: Overlaps, affinity: Floats, owner: Ints, least_iou: float) -> list[list[int]]:
    """Join regions, the closest first, while a cluster has at most one from each owner.

    Two clusters join only if their regions overlap by `least_iou` on average.
    """
    clusters, waiting = _Clusters(links, owner), np.arange(len(affinity))
    # In a large team, most links lie within the clusters that the closest make, and are dropped unsorted.
    while len(waiting):
        closeness, rank = affinity[waiting], max(len(waiting) - _LINKS_A_TURN * len(owner), 0)
        is_close = closeness >= np.partition(closeness, rank)[rank]
        turn, waiting = waiting[is_close], waiting[~is_close]
        turn = turn[np.lexsort((links.second[turn], links.first[turn], -affinity[turn]))]
        clusters.join(links.where(turn), least_iou)
        waiting = waiting[clusters.name[links.first[waiting]] != clusters.name[links.second[waiting]]]
    distinct = {id(members): members for members in clusters.of_region}
    return [sorted(members.values()) for members in distinct.values()]


class _Clusters:
    """Each region starts as a cluster of its own."""

    def __init__(self, links: Overlaps, owner: Ints) -> None:
        self.of_region = [{who: region} for region, who in enumerate(owner.tolist())]
        self.name = np.arange(len(owner))  # the same within a cluster
        ends = np.concatenate([links.first, links.second])
        order = np.argsort(ends, kind="stable")
        self._firsts = starts(np.bincount(ends, minlength=len(owner))).tolist()
        self._others, self._iou = (
            np.concatenate([links.second, links.first])[order],
            np.tile(links.iou, 2)[order],
        )
        self._refused: set[tuple[int, ...]] = set()

    def join(self, links: Overlaps, least_iou: float) -> None:
        clusters = self.of_region
        for first, second, iou in zip(*(column.tolist() for column in links[:3]), strict=True):
            few, more = clusters[first], clusters[second]
            if few is more or not few.keys().isdisjoint(more):
                continue
            if len(few) > len(more):
                few, more, first, second = more, few, second, first
            name = self.name[second]
            if (meeting := (id(few), len(few), id(more), len(more))) in self._refused:
                continue
            total = iou if len(more) == 1 else sum(self._overlap(region, name) for region in few.values())
            if total < least_iou * len(few) * len(more):
                self._refused.add(meeting)
                continue
            more.update(few)
            for region in few.values():
                clusters[region], self.name[region] = more, name

    def _overlap(self, region: int, name: int) -> float:
        """A region's IoU with the members of a cluster, added up."""
        own = slice(self._firsts[region], self._firsts[region + 1])
        return float(self._iou[own].dot(self.name[self._others[own]] == name))
