"""Which clusters of tracks make the gold, with what boxes and label, and how sure that is."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from ls_consensus.aggregation.majority import by_vote, chance_of_commonest
from ls_consensus.kinds.tracks.alignment import TrackAlignment, TrackCluster
from ls_consensus.kinds.tracks.codec import seconds_a_frame
from ls_consensus.kinds.tracks.comparison import LINK
from ls_consensus.kinds.tracks.track import Track, Tracks, bounds, iou, key_frames
from ls_consensus.options import Options
from ls_consensus.slots import AnswerSet, Consensus, SlotChoice
from ls_consensus.stats.arrays import Floats

KEEP_ABOVE = 0.4  # A track raises the expected F1 once its chance is over half of that F1.
_AGREED_FRAMES = 0.9  # On a smaller share of its frames, a track is disputed.
_SLIPS = 0.2  # the share of frames that one person alone has wrong


class TrackSlot(NamedTuple):
    """One object: everybody's tracks of it, and what they came to."""

    cluster: TrackCluster
    fused: Track  # whether or not the gold has it
    gold: Tracks
    real: float  # the chance that the truth has the object
    probability: float  # that the gold is right here
    about: str  # what people differ on, if anything: "label", "missed", "identity" or "boundary"
    tied: bool = False
    chosen: str | None = None  # the key of a reviewer's choice

    @property
    def key(self) -> str:
        return min(map(min, self.cluster.values())).key


class TrackSlots(NamedTuple):
    aligned: TrackAlignment
    slots: list[TrackSlot]


def select_tracks(
    answer_set: AnswerSet[Tracks],
    aligned: TrackAlignment,
    real: Sequence[float],
    options: Options,
    labels: Collection[str],
) -> Consensus[Tracks]:
    people = len(aligned.answers)
    slots = [_decide(*each, people, options) for each in zip(aligned.clusters, real, strict=True)]
    for choice in answer_set.choices:
        slots = [_as_chosen(slot, choice, labels) for slot in slots]
    gold = tuple(sorted(track for slot in slots for track in slot.gold))
    right = sum(slot.probability * track.frames for slot in slots for track in slot.gold)
    expected = sum(slot.real * (sum(t.frames for t in slot.gold) or slot.fused.frames) for slot in slots)
    total = sum(track.frames for track in gold) + expected
    error = (
        min(max(1 - 2 * right / total, 0.0), 1.0) if gold else max([_SLIPS**people, *(s.real for s in slots)])
    )
    counts = len(slots), sum(bool(slot.about) for slot in slots), any(slot.tied for slot in slots)
    applied = frozenset(slot.chosen for slot in slots if slot.chosen)
    return Consensus(
        answer_set, gold, error, aligned.agreement(), *counts, TrackSlots(aligned, slots), applied=applied
    )


def as_drawn(tracks: Sequence[Track]) -> str:
    """The value by which a reviewer chooses one person's own tracks."""
    return f"@{tracks[0].key}"


def _decide(cluster: TrackCluster, real: float, people: int, options: Options) -> TrackSlot:
    """A tie between labels goes to the first in the alphabet."""
    fused, placed, agreed = _fuse(cluster, options.iou)
    votes = Counter(max(own, key=lambda track: track.frames).labels for own in cluster.values())
    if len(votes) > 1:
        votes.pop((), None)  # no label is no vote
    best, *others = sorted(votes, key=lambda label: (-votes[label], label))
    kept, tied = real > KEEP_ABOVE or len(cluster) == people, False
    if options.by_vote:
        kept, tied = (
            bool(x[0]) for x in by_vote(np.array([len(cluster)]), np.array([people]), options.quorum)
        )
    differences = {
        "label": len({track.labels for own in cluster.values() for track in own}) > 1,
        "missed": len(cluster) < people,
        "identity": any(len(own) > 1 for own in cluster.values()),
        "boundary": agreed < _AGREED_FRAMES,
    }
    about = next((name for name, found in differences.items() if found), "")
    fused = replace(fused, labels=best)
    if not kept:
        return TrackSlot(cluster, fused, (), real, 1 - real, about, tied)
    labelled = chance_of_commonest(votes.values())
    tied |= (bool(others) and votes[others[0]] == votes[best]) or (len(cluster) == 2 and about == "boundary")
    return TrackSlot(cluster, fused, (fused,), real, real * labelled * placed, about, tied)


def _fuse(cluster: TrackCluster, least_iou: float) -> tuple[Track, float, float]:
    """The fused track, the share of its frames expected to be right, and the share on which all agree.

    A frame has a box if half of the members have one: the median of those near the most central.
    """
    tracks = [track for own in cluster.values() for track in own]
    if len(tracks) == len(cluster) and len({(track.keys, track.last) for track in tracks}) == 1:
        return tracks[0], 1 - _SLIPS ** len(cluster), 1.0
    start, stop = min(track.first for track in tracks), max(track.last for track in tracks) + 1
    boxes = np.array([reduce(_either, (t.boxes(start, stop) for t in own)) for own in cluster.values()])
    sides, present, frames = bounds(boxes), ~np.isnan(boxes[:, :, 0]), np.arange(stop - start)
    closeness, shown = present.astype(float), present.sum(axis=0)
    for one in range(len(boxes) - 1):
        overlap = iou(sides[:, one, None], sides[:, one + 1 :])
        closeness[one] += overlap.sum(axis=0)
        closeness[one + 1 :] += overlap
    central = closeness.round(6).argmax(axis=0)
    fit = iou(sides[:, central, frames][:, None], sides)
    fit[central, frames] = present[central, frames]
    kept = (2 * shown >= len(boxes)) & fit.any(axis=0)
    if not kept.any():
        return max(tracks, key=lambda track: track.frames), 0.5, 0.0
    turn = np.unwrap(boxes[central, frames, 4][kept], period=360)
    near = np.where((fit >= LINK * least_iou)[:, :, None], boxes, np.nan)[:, kept]
    near[:, :, 4] = (near[:, :, 4] - turn + 180) % 360 - 180 + turn
    fused = np.full(boxes.shape[1:], np.nan)
    fused[kept] = _median(near)
    keys, agreeing = key_frames(fused, start), (fit >= least_iou).sum(axis=0)
    value = {key: tracks[0].value[key] for key in ("framesCount", "duration") if key in tracks[0].value}
    track = Track(keys, (), keys[-1].frame, {**value, "seconds_a_frame": seconds_a_frame(tracks[0])})
    placed = (1 - _SLIPS**agreeing) / (1 + 4.0 ** (len(boxes) - 2 * agreeing) * (agreeing < len(boxes)))
    return track, float(placed[kept].mean()), float((agreeing == len(boxes))[shown > 0].mean())


def _either(one: Floats, other: Floats) -> Floats:
    return np.where(np.isnan(one), other, one)


def _median(boxes: Floats) -> Floats:
    """Over the first axis, without NaN. `np.nanmedian` is slow on so short an axis."""
    count = (~np.isnan(boxes)).sum(axis=0, keepdims=True)
    if len(boxes) < 3:
        return np.asarray(np.nansum(boxes, axis=0) / count[0])
    ranked = np.sort(boxes, axis=0)
    low, high = (np.take_along_axis(ranked, at, axis=0)[0] for at in ((count - 1) // 2, count // 2))
    middle: Floats = (low + high) / 2
    return middle


def _as_chosen(slot: TrackSlot, choice: SlotChoice, labels: Collection[str]) -> TrackSlot:
    """Its key names any track of the cluster. Its value is None, a label, or from `as_drawn`."""
    tracks = [track for own in slot.cluster.values() for track in own]
    if choice.key not in [track.key for track in tracks]:
        return slot
    names = {label: (label,) for label in labels} | {track.name: track.labels for track in tracks}
    golds: dict[str | None, Tracks] = {
        name: (replace(slot.fused, labels=own),) for name, own in names.items()
    }
    golds.update({as_drawn(own): tuple(own) for own in slot.cluster.values()})
    golds[None] = ()
    if (gold := golds.get(choice.value)) is None:
        return slot
    return slot._replace(gold=gold, real=float(bool(gold)), probability=1.0, tied=False, chosen=choice.key)
