"""Shapes and segments as a kind."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ls_consensus.agreement.f1 import f1_tally
from ls_consensus.agreement.summary import Agreement
from ls_consensus.kinds.base import Kind, View
from ls_consensus.kinds.decoding import Note
from ls_consensus.kinds.regions.agreement import region_agreement
from ls_consensus.kinds.regions.alignment import RegionCluster, find_clusters
from ls_consensus.kinds.regions.decode import decode_regions
from ls_consensus.kinds.regions.encode import note_on, region_id, region_items, slot_of
from ls_consensus.kinds.regions.model import RegionModel, TrainingCluster, fit_model, marks_of
from ls_consensus.kinds.regions.order import in_reading_order
from ls_consensus.kinds.regions.region import Region, Regions
from ls_consensus.kinds.regions.select import ClusterTable, RegionAggregator, RegionSlots
from ls_consensus.kinds.regions.speakers import in_common_names
from ls_consensus.kinds.regions.table import Answers, RegionTable, by_content, layouts
from ls_consensus.records import Item, Json, Task
from ls_consensus.slots import AnswerSet, Consensus, GoldRegion, Slot
from ls_consensus.stats.arrays import Floats

# In a larger crowd, people are held out in this many groups, not one by one.
MOST_FOLDS = 10


class RegionsKind(Kind[Regions, ClusterTable, RegionModel]):
    name = "regions"
    slot_name = "region"
    scores = ("accuracy", "precision", "recall", "f1")

    def decode(self, items: Sequence[Item], task: Task, note: Note) -> Regions:
        return decode_regions(self.control, items, task, note)

    def encode(self, consensus: Consensus[Regions]) -> list[Json]:
        items = []
        for place, (region, cluster) in enumerate(consensus.alignment.kept):
            shown, *rest = region_items(self.control, region, region_id(self.control, place))
            note = note_on(cluster, len(consensus.answer_set.answers))
            items += [{**shown, "score": round(cluster.probability, 4), "meta": {"text": [note]}}, *rest]
        return items

    def align(self, answer_sets: Sequence[AnswerSet[Regions]]) -> ClusterTable:
        return ClusterTable(answer_sets, *self._align(answer_set.answers for answer_set in answer_sets))

    def fit(self, table: ClusterTable) -> RegionModel:
        labels = {label for part in (self.control, *self.control.companions) for label in part.labels}
        occupied = [any(answer_set.answers.values()) for answer_set in table.answer_sets]
        return fit_model(list(self._lessons(table.answer_sets, table.slots)), len(labels), occupied)

    def predict(self, table: ClusterTable, model: RegionModel) -> tuple[Floats, Floats]:
        return model.chances([marks_of(c, slots.answers) for slots in table.slots for c in slots.clusters])

    def select(
        self, table: ClusterTable, probabilities: tuple[Floats, Floats], model: RegionModel
    ) -> list[Consensus[Regions]]:
        return RegionAggregator(model, self.options).consensuses(table, *probabilities)

    def agreement(self, consensuses: Sequence[Consensus[Regions]]) -> Agreement:
        answers = [consensus.alignment.answers for consensus in consensuses]
        return region_agreement([c.answer_set.task.id for c in consensuses], answers, self.options)

    def slots(self, consensus: Consensus[Regions]) -> list[Slot]:
        working: RegionSlots = consensus.alignment
        shown = {id(c.gold or c.central): c for c in working.clusters}
        regions = in_reading_order([c.gold or c.central for c in working.clusters])
        return [slot_of(shown[id(region)], working.answers) for region in regions]

    def describe(self, consensus: Consensus[Regions], slots: Sequence[Slot]) -> View:
        counts = Counter(slot.gold for slot in slots if slot.gold)
        return View(", ".join(f"{label} ×{times}" for label, times in counts.items()), slots)

    def score(self, pairs: Sequence[tuple[Regions, Regions]], model: RegionModel) -> Floats:
        return np.array(self._tallies(pairs), dtype=float)

    def folds(self, answers: Answers) -> list[list[str]]:
        people = by_content(answers)
        return [people[fold::MOST_FOLDS] for fold in range(min(len(people), MOST_FOLDS))]

    def regions(self, consensus: Consensus[Regions], others: Answers) -> list[GoldRegion]:
        working: RegionSlots = consensus.alignment
        added = {who: self._partners(consensus.gold, answer) for who, answer in others.items()}
        regions = []
        for place, (gold, cluster) in enumerate(working.kept):
            members = _member_ids(cluster) | {who: (ids[gold],) for who, ids in added.items() if gold in ids}
            regions.append(
                GoldRegion(
                    region_id(self.control, place),
                    gold.geometry,
                    members,
                    gold.beside,
                    gold.labels,
                    place + 1,
                )
            )
        return regions

    def _partners(self, gold: Regions, answer: Regions) -> dict[Region, str]:
        [clusters] = find_clusters(RegionTable([{"gold": gold, "answer": answer}]), self.options.iou)
        return {c.members["gold"]: c.members["answer"].id for c in clusters if len(c.members) == 2}

    def _align(self, answer_sets: Iterable[Answers]) -> tuple[list[RegionSlots], list[float | None]]:
        workings, agreements = [], []
        for layout in layouts(map(self._renamed, answer_sets)):
            workings += list(map(RegionSlots, layout.answer_sets, find_clusters(layout, self.options.iou)))
            agreements += layout.mean_f1(self.options.iou)
        return workings, agreements

    def _renamed(self, answers: Answers, keep: str | None = None) -> Answers:
        return in_common_names(answers, keep) if self.options.match_speakers else answers

    def _tallies(self, pairs: Sequence[tuple[Regions, Regions]]) -> list[tuple[float, ...]]:
        answer_sets = (
            self._renamed({"answer": answer, "reference": reference}) for answer, reference in pairs
        )
        agreed = (
            n for layout in layouts(answer_sets) for n in layout.agreed_by_sheet(self.options.iou).tolist()
        )
        return [
            f1_tally(n, len(answer), len(truth)) for n, (answer, truth) in zip(agreed, pairs, strict=True)
        ]

    def _lessons(
        self, answer_sets: Sequence[AnswerSet[Regions]], workings: Sequence[RegionSlots]
    ) -> Iterator[TrainingCluster]:
        """A true answer is clustered with the votes, under a name that no annotator has."""
        with_truth = []
        for answer_set, working in zip(answer_sets, workings, strict=True):
            if answer_set.truth is None:
                yield from (TrainingCluster(cluster, working.answers) for cluster in working.clusters)
            else:
                with_truth.append({**answer_set.answers, _TRUTH: answer_set.truth})
        for working in self._align(with_truth)[0]:
            answers = {who: answer for who, answer in working.answers.items() if who != _TRUTH}
            for cluster in working.clusters:
                real = _TRUTH in cluster.marked_by()
                yield TrainingCluster(cluster, answers, real, cluster.members.get(_TRUTH))


_TRUTH = "\0truth"


def _member_ids(cluster: RegionCluster) -> dict[str, tuple[str, ...]]:
    """A person who cut the stretch otherwise is represented by the regions that cover it."""
    ids: dict[str, tuple[str, ...]] = {who: (region.id,) for who, region in cluster.members.items()}
    for who in cluster.supporters - ids.keys():
        pieces = [
            other.members[who] for other, share in cluster.covers[who].items() if other in cluster.rivals
        ]
        ids[who] = tuple(region.id for region in in_reading_order(pieces))
    return ids
