"""Shapes and segments as a kind."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import starmap

import numpy as np

from ls_consensus.aggregation.edits import fit_edits, log_odds
from ls_consensus.agreement.f1 import f1_scores
from ls_consensus.agreement.summary import Agreement, Metric
from ls_consensus.kinds.base import Kind, View, crowd_folds
from ls_consensus.kinds.decoding import Note
from ls_consensus.kinds.regions import drafts
from ls_consensus.kinds.regions.agreement import region_agreement
from ls_consensus.kinds.regions.alignment.clusters import RegionCluster, find_clusters
from ls_consensus.kinds.regions.alignment.order import in_reading_order, reading_places
from ls_consensus.kinds.regions.alignment.speakers import in_common_names
from ls_consensus.kinds.regions.alignment.table import Answers, RegionTable, by_content, region_tables
from ls_consensus.kinds.regions.codec.decode import decode_regions
from ls_consensus.kinds.regions.codec.encode import note_on, region_id, region_items
from ls_consensus.kinds.regions.disputes import disputes_of, place_of
from ls_consensus.kinds.regions.export import FORMATS
from ls_consensus.kinds.regions.model import RegionModel, TrainingCluster, fit_model, marks_of
from ls_consensus.kinds.regions.region import Region, Regions
from ls_consensus.kinds.regions.relations import counted_relations, gold_ends, has_relations, matched
from ls_consensus.kinds.regions.select.aggregator import ClusterTable, RegionAggregator, RegionSlots
from ls_consensus.kinds.regions.slots import slot_of
from ls_consensus.kinds.relation_agreement import METRICS
from ls_consensus.kinds.relations import MatchedRelations, fit_relations, relation_counts, relation_items
from ls_consensus.records import Item, Json, Task
from ls_consensus.slots import AnswerSet, Consensus, Dispute, GoldRegion, Slot
from ls_consensus.stats.arrays import Floats

_TRUTH = "\0truth"


class RegionsKind(Kind[Regions, ClusterTable, RegionModel]):
    name = "regions"
    slot_name = "region"
    formats = FORMATS
    scores = ("accuracy", "precision", "recall", "f1")
    metrics = {
        "iou": Metric("IoU", "How closely matched regions overlap."),
        "label_agreement": Metric("Label agreement", "How often two matched regions have the same label."),
        **METRICS,
    }

    def decode(self, items: Sequence[Item], task: Task, note: Note) -> Regions:
        return decode_regions(self.control, items, task, note)

    def encode(self, consensus: Consensus[Regions]) -> list[Json]:
        items = []
        for place, (region, cluster) in enumerate(consensus.alignment.kept):
            shown, *rest = region_items(self.control, region, region_id(self.control, place))
            note = note_on(cluster, len(consensus.answer_set.answers))
            items += [{**shown, "score": round(cluster.probability, 4), "meta": {"text": [note]}}, *rest]
        slots = consensus.alignment
        ends = gold_ends(slots.kept) if slots.relations else ()
        return items + relation_items(
            slots.relations, {end: region_id(self.control, end.place) for end in ends}
        )

    @property
    def _labels(self) -> list[str]:
        parts = (self.control, *self.control.companions)
        return list(dict.fromkeys(label for part in parts for label in part.labels))

    def align(self, answer_sets: Sequence[AnswerSet[Regions]]) -> ClusterTable:
        table = ClusterTable(answer_sets, self._clustered(each.answers for each in answer_sets))
        for answer_set, slots in zip(answer_sets, table.slots, strict=True):
            if answer_set.drafts:
                drafts.find_drafts(answer_set, slots.clusters)
        return table

    def fit(self, table: ClusterTable) -> RegionModel:
        occupied = [any(answer_set.answers.values()) for answer_set in table.answer_sets]
        model = fit_model(list(self._training_clusters(table)), len(self._labels), occupied)
        drafted = [(c, slots.answers) for slots in table.slots for c in slots.clusters if c.editors]
        aspects = drafts.place_aspect, drafts.label_aspect
        changes = [drafts.unchanged(cluster, aspect) for cluster, _ in drafted for aspect in aspects]
        model = replace(model, edits=fit_edits([*starmap(drafts.existence, drafted), *changes]))
        related = [answer_set for answer_set in table.answer_sets if has_relations(answer_set.answers)]
        tasks = ((c.alignment.relations, self._true_relations(c)) for c in self.consolidate(related, model))
        return replace(model, relations=fit_relations(tasks))

    def predict(self, table: ClusterTable, model: RegionModel) -> tuple[Floats, Floats]:
        """The chance that each cluster is real, and how many regions that nobody drew it suggests."""
        clusters = [(cluster, slots.answers) for slots in table.slots for cluster in slots.clusters]
        real, unseen = model.chances(list(starmap(marks_of, clusters)))
        if drafted := [at for at, (cluster, _) in enumerate(clusters) if cluster.editors]:
            marks = [drafts.existence(*clusters[at]) for at in drafted]
            real[drafted] = 1 / (1 + np.exp(-log_odds(marks, model.edits)))
        return real, unseen

    def select(
        self, table: ClusterTable, probabilities: tuple[Floats, Floats], model: RegionModel
    ) -> list[Consensus[Regions]]:
        return RegionAggregator(model, self.options, self._labels).consensuses(table, *probabilities)

    def agreement(self, consensuses: Sequence[Consensus[Regions]]) -> Agreement:
        shared = [(c.answer_set.task.id, c.alignment) for c in consensuses if len(c.answer_set.answers) > 1]
        agreement = region_agreement([(task, own.answers) for task, own in shared], self.options)
        if not any(has_relations(consensus.alignment.answers) for consensus in consensuses):
            return agreement
        relations = counted_relations([(task, own.answers, own.clusters) for task, own in shared])
        return relations.added_to(agreement, self.options.seed)

    def slots(self, consensus: Consensus[Regions]) -> list[Slot]:
        slots: RegionSlots = consensus.alignment
        order = reading_places([cluster.gold or cluster.central for cluster in slots.clusters])
        regions = [slot_of(slots.clusters[place], slots.answers) for place in order]
        return regions + [link.as_slot(str) for link in slots.relations]

    def disputes(self, consensus: Consensus[Regions], slots: Sequence[Slot] = ()) -> list[Dispute]:
        decided: RegionSlots = consensus.alignment
        disputes = list(disputes_of(decided.clusters, decided.answers, self._labels))
        for link in decided.relations:
            disputes += link.disputes(str, place_of(decided.kept[link.slot.ends[0].place][0]))
        return disputes

    def parts(self, consensus: Consensus[Regions]) -> dict[str, tuple[int, int]]:
        return relation_counts(consensus.alignment.relations)

    def describe(self, consensus: Consensus[Regions], slots: Sequence[Slot]) -> View:
        slots = [slot for slot in slots if "relation" not in slot.detail]
        counts = Counter(slot.gold for slot in slots if slot.gold)
        return View(", ".join(f"{label} ×{times}" for label, times in counts.items()), slots)

    def score(self, pairs: Sequence[tuple[Regions, Regions]], model: RegionModel) -> Floats:
        tables = region_tables(self._renamed({"answer": answer, "truth": truth}) for answer, truth in pairs)
        agreed = (n for table in tables for n in table.agreed_counts(self.options.iou).tolist())
        return np.array([f1_scores(n, *map(len, pair)) for n, pair in zip(agreed, pairs, strict=True)], float)

    def folds(self, answers: Answers) -> list[list[str]]:
        return crowd_folds(by_content(answers))

    def regions(self, consensus: Consensus[Regions], others: Answers) -> list[GoldRegion]:
        slots: RegionSlots = consensus.alignment
        added = {who: self._partners(consensus.gold, answer) for who, answer in others.items()}
        regions = []
        for place, (gold, cluster) in enumerate(slots.kept):
            members = _member_ids(cluster) | {who: (ids[gold],) for who, ids in added.items() if gold in ids}
            id, where = region_id(self.control, place), place_of(gold)
            regions.append(GoldRegion(id, gold.geometry, members, gold.beside, gold.labels, place + 1, where))
        return regions

    def _true_relations(self, consensus: Consensus[Regions]) -> MatchedRelations | None:
        if (truth := consensus.answer_set.truth) is None:
            return None
        kept, ids = consensus.alignment.kept, self._partners(consensus.gold, truth)
        ends = zip(kept, gold_ends(kept), strict=True)
        return matched(truth, {ids[gold]: end for (gold, _), end in ends if gold in ids})

    def _partners(self, gold: Regions, answer: Regions) -> dict[Region, str]:
        [clusters] = find_clusters(RegionTable([{"gold": gold, "answer": answer}]), self.options.iou)
        return {c.members["gold"]: c.members["answer"].id for c in clusters if len(c.members) == 2}

    def _clustered(self, answer_sets: Iterable[Answers]) -> list[RegionSlots]:
        slots: list[RegionSlots] = []
        for table in region_tables(map(self._renamed, answer_sets)):
            iou = self.options.iou
            slots += map(RegionSlots, table.answer_sets, find_clusters(table, iou), table.mean_f1(iou))
        return slots

    def _renamed(self, answers: Answers) -> Answers:
        return in_common_names(answers) if self.options.match_speakers else answers

    def _training_clusters(self, table: ClusterTable) -> Iterator[TrainingCluster]:
        """A true answer is clustered with the votes, under a name that no annotator has."""
        with_truth = []
        for answer_set, slots in zip(table.answer_sets, table.slots, strict=True):
            if answer_set.truth is None:
                yield from (TrainingCluster(cluster, slots.answers) for cluster in slots.clusters)
            else:
                with_truth.append({**answer_set.answers, _TRUTH: answer_set.truth})
        for slots in self._clustered(with_truth):
            answers = {who: answer for who, answer in slots.answers.items() if who != _TRUTH}
            for cluster in slots.clusters:
                real = _TRUTH in cluster.marked_by()
                yield TrainingCluster(cluster, answers, real, cluster.members.get(_TRUTH))


def _member_ids(cluster: RegionCluster) -> dict[str, tuple[str, ...]]:
    """A person who cut the stretch otherwise is represented by the regions that cover it."""
    ids: dict[str, tuple[str, ...]] = {who: (region.id,) for who, region in cluster.members.items()}
    for who in cluster.supporters - ids.keys():
        pieces = [other.members[who] for other in cluster.covers[who] if other in cluster.rivals]
        ids[who] = tuple(region.id for region in in_reading_order(pieces))
    return ids
