"""Different people's tracks, gathered into one cluster for each object."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ls_consensus.agreement.f1 import mean_f1
from ls_consensus.kinds.tracks.comparison import Comparison, compare_tracks
from ls_consensus.kinds.tracks.track import Track, Tracks

Answers = Mapping[str, Tracks]
TrackCluster = dict[str, list[Track]]  # a person who lost an object and found it again has several

_FOLLOWS = 0.5  # of the shorter track's frames must be on the other, for both to be one object


class TrackAlignment(NamedTuple):
    answers: Answers  # in order of content, so that names cannot break a tie
    clusters: list[TrackCluster]
    comparison: Comparison

    def agreement(self) -> float | None:
        """F1 by frame, averaged over pairs of people."""
        owner, pairs, _ = self.comparison
        boxes = np.array([sum(track.frames for track in tracks) for tracks in self.answers.values()])
        return mean_f1(np.zeros_like(boxes), boxes, owner[pairs.first], owner[pairs.second], pairs.matched)[0]


def by_content(answers: Answers) -> list[str]:
    return sorted(answers, key=answers.__getitem__)


def align_tracks(answers: Answers, least_iou: float) -> TrackAlignment:
    answers = {who: answers[who] for who in by_content(answers)}
    people = [who for who, own in answers.items() for _ in own]
    tracks = [track for own in answers.values() for track in own]
    comparison = compare_tracks(list(answers.values()), least_iou)
    clusters = [
        {people[own[0]]: [tracks[at] for at in sorted(own)] for _, own in sorted(group.items())}
        for group in _groups(tracks, comparison)
    ]
    return TrackAlignment(answers, sorted(clusters, key=lambda c: min(map(min, c.values()))), comparison)


def _groups(tracks: Sequence[Track], comparison: Comparison) -> list[dict[int, list[int]]]:
    """Tracks by owner. The closest join first, unless that would give one person two boxes on a frame."""
    (first, second, near, *_), frames = comparison.pairs, np.array([track.frames for track in tracks])
    follows = near >= _FOLLOWS * np.minimum(frames[first], frames[second])
    groups = [{owner: [at]} for at, owner in enumerate(comparison.owner.tolist())]
    for i, j in zip(first[follows].tolist(), second[follows].tolist(), strict=True):
        if (one := groups[i]) is (other := groups[j]):
            continue
        rivals = ((a, b) for owner in one.keys() & other.keys() for a in one[owner] for b in other[owner])
        if not any(_meet(tracks[a], tracks[b]) for a, b in rivals):
            for owner, own in other.items():
                one.setdefault(owner, []).extend(own)
                for at in own:
                    groups[at] = one
    return list({id(group): group for group in groups}.values())


def _meet(one: Track, other: Track) -> bool:
    """Whether both are shown at once, beyond the frame on which one takes over from the other."""
    start, stop = max(one.first, other.first), min(one.last, other.last) + 1
    both = one.boxes(start, stop) + other.boxes(start, stop)
    return int(np.count_nonzero(~np.isnan(both[:, 0]))) > 1
