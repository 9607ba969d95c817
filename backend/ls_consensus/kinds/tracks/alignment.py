"""Different people's tracks, compared frame by frame and gathered into one cluster for each object."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, combinations, product
from typing import NamedTuple

import lap
import numpy as np

from ls_consensus.agreement.f1 import Pair
from ls_consensus.kinds.tracks.track import Track, Tracks, bounds, iou
from ls_consensus.stats.arrays import Floats, Ints

Answers = Mapping[str, Tracks]
TrackCluster = dict[str, list[Track]]  # a person who lost an object and found it again has several

LINK = 0.5  # times --iou: two attempts at one object often overlap by less than counts as agreement
_FOLLOWS = 0.5  # of the shorter track's frames must be on the other, for both to be one object
_BLOCK = 64  # frames that are ruled out together


class TrackOverlap(NamedTuple):
    """The frames on which two people's tracks overlap. The tracks are given by their numbers."""

    first: int
    second: int
    frames: Ints
    iou: Floats


class FrameMatches(NamedTuple):
    """Two people's boxes, matched one to one on each frame."""

    boxes: Counter[str]  # matched, by label
    iou: Counter[str]  # added up over those
    same_identity: int  # matched boxes, if whole tracks are matched one to one too
    switches: int  # how often a track's partner changes


class TrackAlignment(NamedTuple):
    answers: Answers  # in order of content, so that names cannot break a tie
    clusters: list[TrackCluster]
    pairs: dict[Pair, FrameMatches]

    def agreement(self) -> float | None:
        """F1 by frame, averaged over pairs of people."""
        boxes = {who: sum(track.frames for track in tracks) for who, tracks in self.answers.items()}
        totals = [(2 * found.boxes.total(), boxes[a] + boxes[b]) for (a, b), found in self.pairs.items()]
        return sum(both / drawn if drawn else 1 for both, drawn in totals) / len(totals) if totals else None


def align_tracks(answers: Answers, least_iou: float) -> TrackAlignment:
    answers = dict(sorted(answers.items(), key=lambda entry: entry[1]))
    people = [who for who, own in answers.items() for _ in own]
    tracks = [track for own in answers.values() for track in own]
    firsts = dict(zip(answers, accumulate(map(len, answers.values()), initial=0), strict=False))
    overlaps, pairs = [], {}
    for one, other in combinations(answers, 2):
        between = _overlaps(answers[one], answers[other], LINK * least_iou)
        found = [TrackOverlap(firsts[one] + i, firsts[other] + j, at, fit) for i, j, at, fit in between]
        pairs[min(one, other), max(one, other)] = _matches(tracks, found, least_iou)
        overlaps += found
    overlaps.sort(key=_closeness)
    clusters = []
    for group in _groups(tracks, people, overlaps):
        clusters.append({people[at]: [tracks[n] for n in group if people[n] == people[at]] for at in group})
    return TrackAlignment(answers, sorted(clusters, key=lambda c: min(map(min, c.values()))), pairs)


def _closeness(overlap: TrackOverlap) -> float:
    return -round(float(overlap.iou.sum()), 6)


# The stopping rule and the annotators' scores compare the same two answers again and again.
@lru_cache(maxsize=4)
def _overlaps(one: Tracks, other: Tracks, least: float) -> list[TrackOverlap]:
    """The closest first, by the tracks' places in their answers."""
    tracks, found = (*one, *other), []
    starts, stops = [t.first // _BLOCK for t in tracks], [t.last // _BLOCK + 1 for t in tracks]
    boxes = [
        bounds(track.boxes(start * _BLOCK, stop * _BLOCK)).reshape(4, -1, _BLOCK)
        for track, start, stop in zip(tracks, starts, stops, strict=True)
    ]
    reach = [(np.fmin.reduce(own[:2], axis=2), np.fmax.reduce(own[2:], axis=2)) for own in boxes]
    for i, j in product(range(len(one)), range(len(one), len(tracks))):
        start, stop = max(starts[i], starts[j]), min(stops[i], stops[j])
        if start >= stop:
            continue
        (low, high), (other_low, other_high) = (
            [side[:, start - starts[n] : stop - starts[n]] for side in reach[n]] for n in (i, j)
        )
        if len(blocks := start + np.flatnonzero(((low < other_high) & (other_low < high)).all(axis=0))):
            shared = iou(boxes[i][:, blocks - starts[i]], boxes[j][:, blocks - starts[j]])
            block, frame = np.nonzero(shared >= least)
            if len(block):
                frames = blocks[block] * _BLOCK + frame
                found.append(TrackOverlap(i, j - len(one), frames, shared[block, frame]))
    return sorted(found, key=_closeness)


def _matches(tracks: Sequence[Track], overlaps: Sequence[TrackOverlap], least: float) -> FrameMatches:
    """Tracks that overlap the most take their frames first, so that a crossing changes no identity."""
    overlaps = [found for found in overlaps if tracks[found.first].labels == tracks[found.second].labels]
    sides = {found.first for found in overlaps}, {found.second for found in overlaps}
    rows, columns = ({n: at for at, n in enumerate(side)} for side in sides)
    partners = {n: np.full(tracks[n].last + 1 - tracks[n].first, -1) for n in (*rows, *columns)}
    boxes, ious, together = Counter[str](), Counter[str](), np.zeros((len(rows), len(columns)))
    for first, second, frames, shared in overlaps:
        own, other = frames - tracks[first].first, frames - tracks[second].first
        free = (shared >= least) & (partners[first][own] < 0) & (partners[second][other] < 0)
        partners[first][own[free]], partners[second][other[free]] = second, first
        boxes[tracks[first].name] += int(free.sum())
        ious[tracks[first].name] += shared[free].sum()
        together[rows[first], columns[second]] = np.count_nonzero(shared >= least)
    changes = {n: np.count_nonzero(np.diff(found[found >= 0])) for n, found in partners.items()}
    switches = max(sum(changes[n] for n in side) for side in (rows, columns))
    same_identity = round(-lap.lapjv(-together, extend_cost=True)[0]) if overlaps else 0
    return FrameMatches(boxes, ious, same_identity, int(switches))


def _groups(
    tracks: Sequence[Track], people: Sequence[str], overlaps: Sequence[TrackOverlap]
) -> list[list[int]]:
    """The closest join first, unless that would give one person two boxes on a frame."""
    groups, frames = [[n] for n in range(len(tracks))], [track.frames for track in tracks]
    for first, second, shared, _ in overlaps:
        one, other = groups[first], groups[second]
        if one is other or len(shared) < _FOLLOWS * min(frames[first], frames[second]):
            continue
        if not any(people[i] == people[j] and _meet(tracks[i], tracks[j]) for i in one for j in other):
            one += other
            for n in other:
                groups[n] = one
    return [sorted(group) for group in {id(group): group for group in groups}.values()]


def _meet(one: Track, other: Track) -> bool:
    """Whether both are shown at once, beyond the frame on which one takes over from the other."""
    start, stop = max(one.first, other.first), min(one.last, other.last) + 1
    both = one.boxes(start, stop) + other.boxes(start, stop)
    return int(np.count_nonzero(~np.isnan(both[:, 0]))) > 1
