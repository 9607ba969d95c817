"""Shapes and segments as a kind."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ls_consensus.agreement.f1 import f1_tally
from ls_consensus.agreement.summary import Agreement
from ls_consensus.kinds.base import Kind, Note
from ls_consensus.kinds.regions.agreement import region_agreement
from ls_consensus.kinds.regions.alignment import RegionCluster, find_clusters
from ls_consensus.kinds.regions.decode import decode_regions
from ls_consensus.kinds.regions.encode import note_on, region_id, region_items, slot_of
from ls_consensus.kinds.regions.model import RegionModel, TrainingCluster, fit_model
from ls_consensus.kinds.regions.order import in_reading_order
from ls_consensus.kinds.regions.region import Region, Regions
from ls_consensus.kinds.regions.select import RegionAggregator, RegionSlots
from ls_consensus.kinds.regions.speakers import in_common_names
from ls_consensus.kinds.regions.table import Answers, RegionTable, by_content, layouts
from ls_consensus.records import Item, Json, Task
from ls_consensus.slots import AnswerSet, Consensus, GoldRegion, Slot
from ls_consensus.stats.arrays import Floats

# In a larger crowd, people are held out in this many groups, not one by one.
MOST_FOLDS = 10


class RegionsKind(Kind[Regions, RegionModel]):
    name = "regions"
    slot_name = "region"
    scores = ("accuracy", "precision", "recall", "f1")

    def decode(self, items: Sequence[Item], task: Task, note: Note) -> Regions:
        return decode_regions(self.control, items, task, note)

    def encode(self, answer_set: AnswerSet[Regions], consensus: Consensus[Regions]) -> list[Json]:
        items = []
        for place, (region, cluster) in enumerate(consensus.working.kept):
            shown, *rest = region_items(self.control, region, region_id(self.control, place))
            note = note_on(cluster, len(answer_set.answers))
            items += [{**shown, "score": round(cluster.probability, 4), "meta": {"text": [note]}}, *rest]
        return items

    def fit(self, answer_sets: Sequence[AnswerSet[Regions]]) -> tuple[RegionModel, list[Consensus[Regions]]]:
        workings, agreements = self._align(answer_set.answers for answer_set in answer_sets)
        labels = {label for part in (self.control, *self.control.companions) for label in part.labels}
        occupied = [any(answer_set.answers.values()) for answer_set in answer_sets]
        model = fit_model(list(self._lessons(answer_sets, workings)), len(labels), occupied)
        return model, RegionAggregator(model, self.options).consensuses(workings, agreements)

    def judge(
        self, answer_sets: Sequence[AnswerSet[Regions]], model: RegionModel
    ) -> list[Consensus[Regions]]:
        return RegionAggregator(model, self.options).consensuses(
            *self._align(answer_set.answers for answer_set in answer_sets)
        )

    def agreement(
        self, answer_sets: Sequence[AnswerSet[Regions]], consensuses: Sequence[Consensus[Regions]]
    ) -> Agreement:
        answers = [consensus.working.answers for consensus in consensuses]
        return region_agreement([answer_set.task.id for answer_set in answer_sets], answers, self.options)

    def slots(self, answer_set: AnswerSet[Regions], consensus: Consensus[Regions]) -> list[Slot]:
        working: RegionSlots = consensus.working
        shown = {id(c.gold or c.central): c for c in working.clusters}
        regions = in_reading_order([c.gold or c.central for c in working.clusters])
        return [slot_of(shown[id(region)], working.answers) for region in regions]

    def error(self, answer: Regions, reference: Regions) -> float:
        return 1 - self.score(answer, reference)[0]

    def score(self, answer: Regions, reference: Regions) -> tuple[float, ...]:
        return self._tallies([(answer, reference)])[0]

    def leave_one_out(
        self,
        answer_sets: Sequence[AnswerSet[Regions]],
        consensuses: Sequence[Consensus[Regions]],
        model: RegionModel,
    ) -> Floats:
        rows = np.zeros((sum(len(answer_set.answers) for answer_set in answer_sets), 2 * len(self.scores)))
        for batch in _batches(answer_sets):
            workings, agreements = self._align(others for others, _ in batch)
            golds = RegionAggregator(model, self.options).consensuses(workings, agreements)
            pairs = {
                row: (answer, consensus.gold)
                for (_, left_out), consensus in zip(batch, golds, strict=True)
                for row, answer in left_out.items()
            }
            rows[list(pairs)] = self._tallies(list(pairs.values()))
        return rows

    def regions(self, answer_set: AnswerSet[Regions], consensus: Consensus[Regions]) -> list[GoldRegion]:
        """The sheet may have gained answers, such as a reference's, which are matched with the gold."""
        working: RegionSlots = consensus.working
        added = {
            who: self._partners(consensus.gold, answer_set.answers[who])
            for who in answer_set.answers
            if who not in working.answers
        }
        regions = []
        for place, (gold, cluster) in enumerate(working.kept):
            members = _member_ids(cluster) | {who: (ids[gold],) for who, ids in added.items() if gold in ids}
            regions.append(
                GoldRegion(region_id(self.control, place), gold.geometry, members, gold.beside, gold.labels)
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


def _batches(answer_sets: Sequence[AnswerSet[Regions]]) -> Iterator[list[tuple[Answers, dict[int, Regions]]]]:
    """Each sheet without some of its people, beside their answers by row."""
    batch: list[tuple[Answers, dict[int, Regions]]] = []
    regions = first_row = 0
    for answer_set in answer_sets:
        answers = answer_set.answers
        row = {who: first_row + place for place, who in enumerate(answers)}
        first_row += len(answers)
        people = by_content(answers)
        for fold in range(min(len(people), MOST_FOLDS) if len(people) > 1 else 0):
            out = people[fold::MOST_FOLDS]
            others = {who: answer for who, answer in answers.items() if who not in out}
            batch.append((others, {row[who]: answers[who] for who in out}))
            regions += sum(len(answer) + 1 for answer in others.values())
            if regions > 20_000:
                yield batch
                batch, regions = [], 0
    if batch:
        yield batch
