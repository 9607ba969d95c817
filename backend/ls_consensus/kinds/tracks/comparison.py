"""Different people's tracks, compared frame by frame."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ls_consensus.kinds.tracks.track import Tracks, bounds, iou
from ls_consensus.stats.arrays import Bools, Floats, Ints, numbered, ranges, ranked, sums

LINK = 0.5  # times --iou: two attempts at one object often overlap by less than counts as agreement
_BLOCK = 64  # frames that are ruled out together
_SCREENED_AT_ONCE, _PAIRS_AT_ONCE = 100_000, 250  # pairs of blocks, so that they stay in the cache


class TrackPairs(NamedTuple):
    """A row for each two people's tracks that overlap, the closest first."""

    first: Ints
    second: Ints
    near: Floats  # frames on which they overlap by `LINK`
    alike: Floats  # frames on which they have the same label and overlap by --iou
    matched: Floats  # those of them that are left once boxes are matched one to one
    iou: Floats  # added up over the matched


class Comparison(NamedTuple):
    """Tracks are numbered through all the answers."""

    owner: Ints  # each track's answer
    pairs: TrackPairs
    switches: int  # how often a track's partner changes, over all pairs of people


def compare_tracks(answers: Sequence[Tracks], least_iou: float) -> Comparison:
    """Tracks that overlap the most take their frames first, so that a crossing changes no identity."""
    tracks = [track for own in answers for track in own]
    owner = np.repeat(np.arange(len(answers)), list(map(len, answers)))
    if sum(map(bool, answers)) < 2:
        return Comparison(owner, TrackPairs(owner[:0], owner[:0], *np.zeros((4, 0))), 0)
    firsts, stops = np.array([(track.first // _BLOCK, track.last // _BLOCK + 1) for track in tracks]).T
    track, block = ranges(firsts, stops - firsts)
    extents = zip(tracks, (firsts * _BLOCK).tolist(), (stops * _BLOCK).tolist(), strict=True)
    boxes = np.hstack([bounds(own.boxes(*extent)) for own, *extent in extents]).reshape(4, -1, _BLOCK)
    ends, overlap = _overlaps(boxes, block, owner[track], LINK * least_iou)
    keys, pair = ranked(track[ends[0]] * len(tracks) + track[ends[1]])
    first, second = np.divmod(keys, len(tracks))
    order = np.lexsort(
        (keys, owner[second], owner[first], -sums(pair, overlap.sum(axis=1), len(keys)).round(6))
    )
    first, second, pair = first[order], second[order], np.argsort(order)[pair]

    label = numbered(own.labels for own in tracks)[1]
    alike = (overlap >= least_iou) & (label[first] == label[second])[pair, None]
    # A track's block has one chance of a partner in each other answer.
    chances = ends * len(answers) + owner[track[ends[::-1]]]
    matched = _one_to_one(alike, chances, pair)
    frames = (np.count_nonzero(each, axis=1) for each in (overlap, alike, matched))
    counts = (sums(pair, each, len(keys)) for each in (*frames, np.einsum("ij,ij->i", overlap, matched)))
    pairs = TrackPairs(first, second, *counts)
    return Comparison(owner, pairs, _switches(pairs, owner, pair, block[ends[0]], matched))


def _overlaps(boxes: Floats, block: Ints, owner: Ints, least: float) -> tuple[Ints, Floats]:
    """The rows of different owners that overlap by `least` on some frame, and their IoU wherever they do."""
    low, high = np.fmin.reduce(boxes[:2], axis=2), np.fmax.reduce(boxes[2:], axis=2)
    order = np.argsort(block, kind="stable")
    # Within a block, rows are in order of owner, and each meets those of the later owners.
    keys = block[order] * (owner[-1] + 1) + owner[order]
    later, stop = np.searchsorted(keys, keys, "right"), np.searchsorted(block[order], block[order], "right")
    rows, overlaps = [np.zeros((2, 0), np.intp)], [np.zeros((0, _BLOCK))]
    for some in np.array_split(np.arange(len(order)), 1 + (stop - later).sum() // _SCREENED_AT_ONCE):
        own, other = ranges(later[some], (stop - later)[some])
        one, other = order[some[own]], order[other]
        for axis in (0, 1):
            meet = (low[axis, one] < high[axis, other]) & (low[axis, other] < high[axis, one])
            one, other = one[meet], other[meet]
        for first in range(0, len(one), _PAIRS_AT_ONCE):
            ends = np.array([one[first : first + _PAIRS_AT_ONCE], other[first : first + _PAIRS_AT_ONCE]])
            shared = iou(boxes.take(ends[0], axis=1), boxes.take(ends[1], axis=1))
            shared *= shared >= least
            rows.append(ends[:, kept := shared.any(axis=1)])
            overlaps.append(shared[kept])
    return np.hstack(rows), np.vstack(overlaps)


def _one_to_one(alike: Bools, chances: Ints, rank: Ints) -> Bools:
    """Each row gets those of its frames on which no row of a lower rank has taken one of its two chances."""
    matched, waiting = alike.copy(), np.flatnonzero(alike.any(axis=1))
    distinct, chance = ranked(chances.ravel())
    chance, taken = chance.reshape(2, -1), np.zeros((len(distinct), _BLOCK), dtype=bool)
    while len(waiting):
        best = np.full(len(distinct), len(rank))
        for side in chance:
            np.minimum.at(best, side[waiting], rank[waiting])
        leads = (best[chance[:, waiting]] == rank[waiting]).all(axis=0)
        rows, waiting = waiting[leads], waiting[~leads]
        for side in chance:
            taken[side[rows]] |= matched[rows]
        matched[waiting] &= ~(taken[chance[0, waiting]] | taken[chance[1, waiting]])
        waiting = waiting[matched[waiting].any(axis=1)]
    return matched


def _switches(pairs: TrackPairs, owner: Ints, pair: Ints, block: Ints, matched: Bools) -> int:
    """For every two people, the changes of partner along the tracks of the one who has more."""
    people, changes = int(owner[-1]) + 1, []
    for own, other in (pairs[:2], pairs[1::-1]):
        chance = own * people + owner[other]
        several = np.bincount(chance, pairs.matched > 0)[chance] > 1
        rows = np.flatnonzero(several[pair])
        row, frame = np.nonzero(matched[rows])
        along = pair[rows[row]]
        along = along[np.lexsort((block[rows[row]] * _BLOCK + frame, chance[along]))]
        changed = along[1:][(np.diff(along) != 0) & (np.diff(chance[along]) == 0)]
        changes.append(
            sums(owner[pairs.first[changed]] * people + owner[pairs.second[changed]], None, people**2)
        )
    return int(np.maximum(*changes).sum())
