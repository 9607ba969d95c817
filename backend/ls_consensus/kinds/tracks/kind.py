"""VideoRectangle as a kind."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ls_consensus.aggregation.detection import DetectionModel, fit_detection
from ls_consensus.agreement.f1 import f1_scores
from ls_consensus.agreement.summary import Agreement, Metric
from ls_consensus.kinds.base import Kind, View, crowd_folds, stable_id
from ls_consensus.kinds.decoding import Note
from ls_consensus.kinds.tracks.agreement import track_agreement
from ls_consensus.kinds.tracks.alignment import TrackAlignment, align_tracks, by_content
from ls_consensus.kinds.tracks.codec import decode_tracks, track_value
from ls_consensus.kinds.tracks.comparison import compare_tracks
from ls_consensus.kinds.tracks.export import FORMATS
from ls_consensus.kinds.tracks.select import TrackSlot, select_tracks
from ls_consensus.kinds.tracks.slots import dispute_of, place_of, slot_of
from ls_consensus.kinds.tracks.track import Track, Tracks
from ls_consensus.records import Item, Json, Task
from ls_consensus.slots import AnswerSet, Consensus, Dispute, GoldRegion, Slot, SlotTable
from ls_consensus.stats.arrays import Floats


@dataclass(eq=False)
class TrackTable(SlotTable[Tracks]):
    aligned: list[TrackAlignment]  # of each answer set

    def marks(self) -> list[dict[str, bool]]:
        """For each cluster, who has a track in it."""
        return [{who: who in c for who in each.answers} for each in self.aligned for c in each.clusters]


class TracksKind(Kind[Tracks, TrackTable, DetectionModel]):
    name = "tracks"
    slot_name = "track"
    scores = ("accuracy", "precision", "recall", "f1")
    formats = FORMATS
    metrics = {
        "f1": Metric(
            "F1 by frame",
            "How often a box that one person has on a frame is there for another.",
            reading="When one person has a box on a frame, another has the same one {percent}% of the time.",
        ),
        "iou": Metric("IoU", "How closely matched boxes overlap."),
        "idf1": Metric("Identity F1", "F1 by frame, where each track may match only one other."),
    }

    @property
    def _labels(self) -> list[str]:
        return [label for part in self.control.companions for label in part.labels]

    def decode(self, items: Sequence[Item], task: Task, note: Note) -> Tracks:
        return decode_tracks(self.control, items, note)

    def align(self, answer_sets: Sequence[AnswerSet[Tracks]]) -> TrackTable:
        return TrackTable(answer_sets, [align_tracks(each.answers, self.options.iou) for each in answer_sets])

    def fit(self, table: TrackTable) -> DetectionModel:
        return fit_detection(table.marks())

    def predict(self, table: TrackTable, model: DetectionModel) -> Floats:
        """People seldom invent the same track, so half of them count at least as a careful team's half."""
        marks = table.marks()
        backed = np.array([2 * sum(own.values()) >= len(own) for own in marks])
        real: Floats = np.maximum(model.probabilities(marks), backed * DetectionModel().probabilities(marks))
        return real.round(9)

    def select(
        self, table: TrackTable, probabilities: Floats, model: DetectionModel
    ) -> list[Consensus[Tracks]]:
        real = iter(probabilities.tolist())
        return [
            select_tracks(answer_set, own, list(islice(real, len(own.clusters))), self.options, self._labels)
            for answer_set, own in zip(table.answer_sets, table.aligned, strict=True)
        ]

    def slots(self, consensus: Consensus[Tracks]) -> list[Slot]:
        return [slot_of(slot, consensus.answer_set.answers) for slot in consensus.alignment.slots]

    def disputes(self, consensus: Consensus[Tracks], slots: Sequence[Slot] = ()) -> list[Dispute]:
        undecided = (slot for slot in consensus.alignment.slots if slot.about and not slot.chosen)
        return [dispute_of(slot, list(consensus.answer_set.answers), self._labels) for slot in undecided]

    def encode(self, consensus: Consensus[Tracks]) -> list[Json]:
        items = []
        for id, track, slot in self._kept(consensus):
            note = {"text": [f"Tracked by {len(slot.cluster)} of {len(consensus.answer_set.answers)}."]}
            items.append(self.item(track_value(track), id=id, score=round(slot.probability, 4), meta=note))
        return items

    def score(self, pairs: Sequence[tuple[Tracks, Tracks]], model: DetectionModel) -> Floats:
        rows = []
        for pair in pairs:
            boxes = compare_tracks(sorted(pair), self.options.iou).pairs.matched.sum()
            rows.append(f1_scores(boxes, *(sum(t.frames for t in own) for own in pair)))
        return np.array(rows, dtype=float)

    def folds(self, answers: Mapping[str, Tracks]) -> list[list[str]]:
        return crowd_folds(by_content(answers))

    def agreement(self, consensuses: Sequence[Consensus[Tracks]]) -> Agreement:
        return track_agreement(
            [(c.answer_set.task.id, c.alignment.aligned) for c in consensuses], self.options.seed
        )

    def describe(self, consensus: Consensus[Tracks], slots: Sequence[Slot]) -> View:
        counts = Counter(slot.gold for slot in slots if slot.gold)
        return View(", ".join(f"{label} ×{times}" for label, times in counts.items()), slots)

    def regions(self, consensus: Consensus[Tracks], others: Mapping[str, Tracks]) -> list[GoldRegion]:
        added = [
            align_tracks({"": consensus.gold, who: own}, self.options.iou) for who, own in others.items()
        ]
        regions = []
        for id, track, slot in self._kept(consensus):
            clusters = [slot.cluster, *(c for each in added for c in each.clusters if track in c.get("", ()))]
            members = {who: tuple(t.id for t in own) for c in clusters for who, own in c.items() if who}
            geometry, where = track_value(track), place_of([track])
            geometry.pop("labels", None)
            regions.append(GoldRegion(id, geometry, members, labels=track.labels, where=where))
        return regions

    def _kept(self, consensus: Consensus[Tracks]) -> list[tuple[str, Track, TrackSlot]]:
        kept = ((track, slot) for slot in consensus.alignment.slots for track in slot.gold)
        return [(stable_id(f"{self.control.name}/{place}"), *each) for place, each in enumerate(kept)]
