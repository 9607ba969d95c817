"""Which regions of different people are the same thing.

Regions are numbered in the order of their content, and ties go to the lower number.
"""

from collections import defaultdict, deque

import numpy as np

from ls_consensus.align.outlines import Overlaps
from ls_consensus.stats.arrays import Bools, Floats, Ints

# A region is a piece of another if this much of it lies there,
_PIECE = 0.6
# and two pieces stand side by side if no more than this much of either lies in the other.
_APART = 0.4
_MOST_PIECES = 8


def match(pairs: Overlaps, owner: Ints) -> Overlaps:
    """The most pairs that give no region two partners from one owner, the best fits first.

    `owner` rises with the regions' numbers.
    """
    owners = int(owner.max(initial=0)) + 1
    left, right = pairs.first * owners + owner[pairs.second], pairs.second * owners + owner[pairs.first]
    kept = _occurs_once(left) & _occurs_once(right)
    contested = np.flatnonzero(~kept)
    contested = contested[np.lexsort((right[contested], left[contested], -pairs.iou[contested]))]
    kept[contested[_most_edges(left[contested].tolist(), right[contested].tolist())]] = True
    return pairs.where(kept)


def unmatched(pairs: Overlaps, matched: Overlaps, owner: Ints) -> Overlaps:
    """The pairs of which neither region has a partner yet from the other's owner."""
    owners = int(owner.max(initial=0)) + 1
    left = np.isin(pairs.first * owners + owner[pairs.second], matched.first * owners + owner[matched.second])
    right = np.isin(
        pairs.second * owners + owner[pairs.first], matched.second * owners + owner[matched.first]
    )
    return pairs.where(~left & ~right)


def _occurs_once(keys: Ints) -> Bools:
    _, place, counts = np.unique(keys, return_inverse=True, return_counts=True)
    once: Bools = counts[place] == 1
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
    order = np.lexsort((links.second, links.first, -affinity))
    ends = list(zip(links.first[order].tolist(), links.second[order].tolist(), strict=True))
    iou = dict(zip(ends, links.iou[order].tolist(), strict=True))
    clusters = [{who: region} for region, who in enumerate(owner.tolist())]
    for first, second in ends:
        one, other = clusters[first], clusters[second]
        if one is other or not one.keys().isdisjoint(other):
            continue
        total = sum(iou.get((i, j) if i < j else (j, i), 0) for i in one.values() for j in other.values())
        if total >= least_iou * len(one) * len(other):
            one.update(other)
            for region in other.values():
                clusters[region] = one
    return [sorted(members.values()) for members in {id(members): members for members in clusters}.values()]
