"""VideoRectangle items as tracks, and back."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

from ls_consensus.errors import BadAnswerError, LimitError
from ls_consensus.kinds.decoding import Note, readable
from ls_consensus.kinds.relations import label_names
from ls_consensus.kinds.tracks.track import KeyFrame, Track, Tracks
from ls_consensus.records import Control, Item, Json

MAX_TRACKS, MAX_FRAME, MAX_BOXES = 2_000, 1_000_000, 5_000_000  # in one answer
_FARTHEST = 1000  # percent


def decode_tracks(control: Control, items: Sequence[Item], note: Note) -> Tracks:
    own = [item for item in items if item.control == control.name]
    if len(own) > MAX_TRACKS:
        raise LimitError(f"It has {len(own):,} tracks, and the limit is {MAX_TRACKS:,}")
    tracks = tuple(sorted(dict.fromkeys(readable(own, lambda item: _track(item, note), note))))
    if (boxes := sum(track.last + 1 - track.first for track in tracks)) > MAX_BOXES:
        raise LimitError(f"Its tracks run over {boxes:,} frames in all, and the limit is {MAX_BOXES:,}")
    ids = {track.id for track in tracks}
    if any(item.type == "relation" and item.extra.get("from_id") in list(ids) for item in items):
        note("bad_annotation", "Relations between tracks are not supported, and are left out.")
    return tracks


def track_value(track: Track) -> Json:
    """An item's value. A track that nobody changed keeps its key frames as they were written."""
    value = {key: track.value[key] for key in ("framesCount", "duration") if key in track.value}
    if "sequence" in track.value:
        value["sequence"] = deepcopy(track.value["sequence"])
    else:
        length = track.value.get("seconds_a_frame")
        timed = ({"time": round(key.frame * length, 6)} if length else {} for key in track.keys)
        value["sequence"] = [key._asdict() | time for key, time in zip(track.keys, timed, strict=True)]
    return value | ({"labels": list(track.labels)} if track.labels else {})


def seconds_a_frame(track: Track) -> float | None:
    """From the time that the editor notes on each key frame."""
    for key in track.value.get("sequence", ()):
        if isinstance(time := key.get("time"), int | float) and 0 < time < 1e9:
            return float(time / max(float(key["frame"]), 1))
    return track.value.get("seconds_a_frame")


def _track(item: Item, note: Note) -> Iterator[Track]:
    sequence = item.value.get("sequence")
    if not isinstance(sequence, list) or not all(isinstance(key, dict) for key in sequence):
        raise BadAnswerError("A track's sequence is not a list of key frames")
    keys = {key.frame: key for key in map(_key_frame, sequence)}
    if not any(key.width and key.height for key in keys.values()):
        note("degenerate_region", "A track has no box, and is left out.")
        return
    final = keys[max(keys)]
    count = (
        _number(item.value, "framesCount", 0, MAX_FRAME)
        if final.enabled and item.value.get("framesCount")
        else 0
    )
    labels = tuple(filter(None, label_names(item.value.get("labels"))))
    yield Track(tuple(sorted(keys.values())), labels, max(final.frame, int(count)), item.value, item.id or "")


def _key_frame(given: Mapping[str, Any]) -> KeyFrame:
    x, y, width, height = (
        _number(given, key, -_FARTHEST, _FARTHEST) for key in ("x", "y", "width", "height")
    )
    rotation = _number(given, "rotation", -1e6, 1e6) if given.get("rotation") else 0.0
    frame, enabled = round(_number(given, "frame", 0, MAX_FRAME)), given.get("enabled") is not False
    return KeyFrame(
        frame, enabled, x + min(width, 0), y + min(height, 0), abs(width), abs(height), rotation % 360
    )


def _number(given: Mapping[str, Any], key: str, low: float, high: float) -> float:
    try:
        if low <= (number := float(given[key])) <= high:
            return number
    except (KeyError, TypeError, ValueError, OverflowError):
        pass
    raise BadAnswerError(f"A track's {key} is {given.get(key)!r:.40}, not a number from {low:,} to {high:,}")
