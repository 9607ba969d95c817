"""Clusters of tracks as slots, and as disputes that a reviewer can settle."""

from collections.abc import Iterable, Sequence
from functools import partial

from ls_consensus.kinds.tracks.codec import seconds_a_frame
from ls_consensus.kinds.tracks.select import TrackSlot, as_drawn
from ls_consensus.kinds.tracks.track import Track
from ls_consensus.records import Json
from ls_consensus.slots import Dispute, Reading, Slot


def slot_of(slot: TrackSlot, people: Iterable[str]) -> Slot:
    """`Slot.detail` has the gold's and each person's first and last frame, as a segment's has."""
    drawn = {who: _frames(own) for who, own in slot.cluster.items()}
    gold = _frames(slot.gold) if slot.gold else None
    detail = {"axis": "time", "item_index": None, "channel": None, "gold": gold, "drawn": drawn}
    votes = {who: slot.cluster[who][0].name if who in slot.cluster else None for who in people}
    name = slot.gold[0].name if slot.gold else None
    return Slot(votes, name, slot.probability, bool(slot.about), slot.tied, detail, slot.key)


def dispute_of(slot: TrackSlot, people: Sequence[str], labels: Sequence[str]) -> Dispute:
    text = _text if slot.about in ("identity", "boundary") else _name
    alternatives: dict[str | None, list[str]] = {}
    for who in people:
        alternatives.setdefault(text(slot.cluster.get(who, ())), []).append(who)
    where, right = {"about": slot.about, **place_of([slot.fused])}, slot.probability
    readings = partial(_readings, slot, people)
    return Dispute(text(slot.gold), right, alternatives, where, 1 - right, slot.key, labels or None, readings)


def place_of(tracks: Sequence[Track]) -> Json:
    """The frames, their seconds if known, and the first box."""
    start, end, length = tracks[0].first, max(track.last for track in tracks), seconds_a_frame(tracks[0])
    times = {"time": round(start * length, 3), "end_time": round(end * length, 3)} if length else {}
    return {"start": start, "end": end, **times, "box": list(tracks[0].keys[0][2:6])}


def _readings(slot: TrackSlot, people: Sequence[str]) -> list[Reading]:
    sources: dict[tuple[Track, ...], list[str]] = {slot.gold: []}
    for who in people:
        sources.setdefault(tuple(slot.cluster.get(who, ())), []).append(who)
    sources.setdefault((), [])
    values = {own: as_drawn(own) if own and own != slot.gold else _name(own) for own in sources}
    return [
        Reading(values[own], _text(own) or "nothing", who, place_of(own) if own else {})
        for own, who in sources.items()
    ]


def _frames(tracks: Sequence[Track]) -> Json:
    start, end = tracks[0].first, max(track.last for track in tracks)
    return {"start": start, "end": end + 1, "given": [start, end]}


def _name(tracks: Sequence[Track]) -> str | None:
    return tracks[0].name if tracks else None


def _text(tracks: Sequence[Track]) -> str | None:
    return " + ".join(f"{track.name} on frames {track.first} to {track.last}" for track in tracks) or None
