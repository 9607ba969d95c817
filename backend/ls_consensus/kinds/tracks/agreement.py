"""Agreement on tracks, by frame: F1, IoU, and whether identities are kept."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from ls_consensus.agreement import f1
from ls_consensus.agreement.f1 import (
    NO_SHARED_TASK,
    NOTHING_MARKED,
    Figures,
    LabelPair,
    MatchCounts,
    MatchType,
)
from ls_consensus.agreement.summary import Agreement
from ls_consensus.kinds.tracks.alignment import TrackAlignment
from ls_consensus.kinds.tracks.track import Tracks
from ls_consensus.records import RecordId
from ls_consensus.stats.bootstrap import Bootstrap


def track_agreement(by_task: Mapping[RecordId, TrackAlignment], seed: int) -> Agreement:
    counts, shared = MatchCounts(seed), {task: aligned for task, aligned in by_task.items() if aligned.pairs}
    for task, aligned in shared.items():
        for pair, found in aligned.pairs.items():
            agreed = {LabelPair(name, name, MatchType.AGREED): name for name in +found.boxes}
            matches = Counter({match: found.boxes[name] for match, name in agreed.items()})
            first, second = (_boxes(aligned.answers[who]) - found.boxes for who in pair)
            matches.update({LabelPair(name, None, MatchType.MISSED): n for name, n in first.items()})
            matches.update({LabelPair(None, name, MatchType.MISSED): n for name, n in second.items()})
            counts.add(task, pair, matches, {match: found.iou[name] for match, name in agreed.items()})

    def with_iou(own: Figures, rows: f1.Rows) -> Figures:
        columns = np.array(list(rows.values()), dtype=float).reshape(-1, f1.WIDTH).T
        why = "no boxes match" if rows else NO_SHARED_TASK
        mean = Bootstrap(np.arange(len(rows)), seed).ratio(columns[f1.IOU], columns[MatchType.AGREED], why)
        return {
            "f1": own["f1"],
            "iou": mean,
            **{key: own[key] for key in ("precision", "recall") if key in own},
        }

    figures, tasks = with_iou(counts.overall(), counts.tasks), counts.by_task()
    same = np.array(
        [2.0 * sum(m.same_identity for m in aligned.pairs.values()) for aligned in shared.values()]
    )
    boxes = np.array([row[f1.FIRST] + row[f1.SECOND] for row in counts.tasks.values()], dtype=float)
    figures["idf1"] = Bootstrap(list(shared), seed).ratio(
        same, boxes, NOTHING_MARKED if shared else NO_SHARED_TASK
    )
    switches = {task: sum(found.switches for found in own.pairs.values()) for task, own in shared.items()}
    details = {
        "identity_switches": sum(switches.values()),
        "by_task": [{"task": t, "f1": tasks[t]["f1"], "identity_switches": n} for t, n in switches.items()],
    }
    labels = {label: with_iou(own, counts.labels[label]) for label, own in counts.by_label().items()}
    pairs = {pair: with_iou(own, counts.pairs[pair]) for pair, own in counts.by_pair().items()}
    return Agreement(figures, labels, pairs, details=details)


def _boxes(tracks: Tracks) -> Counter[str]:
    boxes: Counter[str] = Counter()
    for track in tracks:
        boxes[track.name] += track.frames
    return boxes
