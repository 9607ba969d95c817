"""Which clusters make the gold, with what geometry and label, and how sure that is."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ls_consensus.aggregation.majority import by_vote, chance_of_commonest
from ls_consensus.kinds.regions.alignment.clusters import RegionCluster
from ls_consensus.kinds.regions.alignment.order import reading_places
from ls_consensus.kinds.regions.alignment.table import Answers
from ls_consensus.kinds.regions.drafts import Aspect, deciding, label_aspect, place_aspect
from ls_consensus.kinds.regions.model import RegionModel, label_chances
from ls_consensus.kinds.regions.region import Region, Regions, content
from ls_consensus.kinds.regions.relations import has_relations, matched_with_gold
from ls_consensus.kinds.regions.select.choices import apply_choices
from ls_consensus.kinds.regions.select.fusion import fuse
from ls_consensus.kinds.regions.select.repair import drop_echoes, part_segments, writers_of_hole
from ls_consensus.kinds.relations import RelationConsensus, relation_slots, select_relations
from ls_consensus.options import Options
from ls_consensus.slots import AnswerSet, Consensus, SlotTable
from ls_consensus.stats.arrays import Floats

# A region raises the expected F1 once its chance is over half of that F1, and golds score about 0.8.
KEEP_ABOVE = 0.4
_DIGITS = 9  # Chances that agree this far are tied.


@dataclass
class RegionSlots:
    """The clusters of one answer set."""

    answers: Answers  # with speakers renamed, if that was asked for
    clusters: list[RegionCluster]
    agreement: float | None  # mean pairwise F1
    relations: Sequence[RelationConsensus] = ()

    @cached_property
    def kept(self) -> list[tuple[Region, RegionCluster]]:
        """The gold in reading order."""
        golds = [(cluster.gold, cluster) for cluster in self.clusters if cluster.gold is not None]
        return [golds[place] for place in reading_places([region for region, _ in golds])]


@dataclass(eq=False)
class ClusterTable(SlotTable[Regions]):
    slots: list[RegionSlots]  # of each answer set


class RegionAggregator:
    """Decides the clusters of a table, and writes each decision into its cluster."""

    def __init__(self, model: RegionModel, options: Options, labels: Collection[str]) -> None:
        self.model, self.options, self.labels = model, options, labels

    def consensuses(self, table: ClusterTable, chances: Floats, unseen: Floats) -> list[Consensus[Regions]]:
        clusters = (cluster for slots in table.slots for cluster in slots.clusters)
        for cluster, chance, others in zip(clusters, chances.tolist(), unseen.tolist(), strict=True):
            cluster.exists, cluster.unseen, cluster.gold, cluster.tied = chance, others, None, False
        return list(map(self._consensus, table.answer_sets, table.slots))

    def _consensus(self, answer_set: AnswerSet[Regions], slots: RegionSlots) -> Consensus[Regions]:
        slots = replace(slots)  # without what an earlier selection has cached
        answers, clusters = slots.answers, slots.clusters
        ranks = {c: self._rank(c, answers) for c in clusters if c.rivals or c.touching}
        ordered = sorted(clusters, key=lambda cluster: ranks.get(cluster, ()))
        applied = apply_choices(answer_set.choices, clusters, self.labels)
        for cluster in ordered:
            if not cluster.choice:
                self._settle(cluster, answers, ranks)
        for cluster in sorted(ranks, key=lambda cluster: -cluster.characters):
            self._fill_hole(cluster, answers)
        drop_echoes(ordered[::-1], len(answers))
        for cluster in ranks:
            _share_chance(cluster)
        for cluster in clusters:
            self._finish(cluster, answers)
        part_segments(ranks)
        gold = tuple(sorted((cluster.gold for cluster in clusters if cluster.gold is not None), key=content))
        disputed, tied = sum(c.disputed for c in clusters), any(c.tied for c in clusters)
        error = self._expected_error(clusters, answers)
        consensus = Consensus(
            answer_set, gold, error, slots.agreement, len(clusters), disputed, tied, slots, applied=applied
        )
        if has_relations(answers):
            related = relation_slots(matched_with_gold(answers, slots.kept))
            slots.relations = select_relations(consensus, related, self.model.relations, self.options, str)
        return consensus

    def _rank(self, cluster: RegionCluster, answers: Answers) -> tuple[float, ...]:
        """Of rivals, the one that more people drew is settled first; then the likelier, then the larger."""
        # Among cuts of one stretch, a better detector of regions is no better judge of where to cut.
        judges = () if self.options.by_vote or cluster.tiles else cluster.members
        evidence = sum(math.log(hit / false) for hit, false in map(self.model.detection.rates, judges))
        if cluster.editors and not self.options.by_vote:  # Numbers mislead: most people leave a draft alone.
            return -round(cluster.exists, _DIGITS), -len(cluster.members), -cluster.area
        return -len(cluster.members), -round(evidence, _DIGITS), -cluster.area

    def _settle(
        self, cluster: RegionCluster, answers: Answers, ranks: dict[RegionCluster, tuple[float, ...]]
    ) -> None:
        """Where a rival is already in the gold, only those who drew both still speak for a cluster."""
        supporters, chance = cluster.marked_by(), cluster.exists
        winners = [rival for rival in cluster.rivals if rival.gold is not None]
        for rival in winners:
            supporters = supporters and supporters & cluster.marked_by(under=rival)
        if winners and supporters:
            chance = cluster.exists = self._chance(supporters, answers)
        cluster.supporters = frozenset(supporters)
        if supporters and self._keeps(cluster, chance, len(answers)):
            cluster.gold = cluster.central
        elif not supporters:
            for rival in winners:
                rival.tied |= not rival.choice and ranks[rival][:-1] == ranks[cluster][:-1]
                cluster.exists *= not rival.choice

    def _fill_hole(self, whole: RegionCluster, answers: Answers) -> None:
        """A region takes the place of its pieces if they leave out words that enough people wrote."""
        pieces = [rival for rival in whole.rivals if rival.gold is not None]
        if whole.gold or whole.choice or not pieces or any(p.area > whole.area or p.choice for p in pieces):
            return
        wrote = writers_of_hole(whole, pieces)
        whole.supporters = frozenset(wrote)
        if wrote and self._keeps(whole, self._chance(wrote, answers), len(answers)):
            whole.gold, whole.supporters = whole.central, frozenset(whole.marked_by())
            for piece in pieces:
                piece.gold, piece.tied = None, False

    def _chance(self, supporters: set[str], answers: Answers) -> float:
        return float(self.model.chances([{who: who in supporters for who in answers}])[0][0])

    def _keeps(self, cluster: RegionCluster, chance: float, people: int) -> bool:
        votes = len(cluster.supporters)
        if self.options.by_vote:
            choice = by_vote(np.array([votes]), np.array([people]), self.options.quorum)
            cluster.tied = bool(choice.tied[0])
            return bool(choice.kept[0])
        # Nobody types words by accident, so half of the people are enough to keep them.
        return chance > KEEP_ABOVE or votes == people or (cluster.characters > 0 and 2 * votes >= people)

    def _finish(self, cluster: RegionCluster, answers: Answers) -> None:
        """Fuse the members of a kept cluster."""
        members = cluster.members
        labels = {(region.labels, region.reading) for region in members.values()}
        loose = min(cluster.fit.values()) < self.options.iou * (len(members) - 1) - 1e-9
        cluster.disputed = len(members) < len(answers) or len(labels) > 1 or loose
        if cluster.gold is None:
            cluster.probability = 1 - cluster.exists
            return
        choice, placing = cluster.choice, self._deciding(cluster, place_aspect)
        central = sorted(placing, key=lambda who: -round(cluster.fit[who], _DIGITS))
        weights = [1.0 if self.options.by_vote else self.model.weight(who) for who in central]
        fused = (choice and choice.edges) or fuse([members[who] for who in central], weights)
        label, chance = (choice.labels or (), 1.0) if choice else self._label(cluster)
        text = max((region.text for region in members.values()), key=len)
        readings = Counter(members[who].reading for who in central)
        (reading, votes), *others = (
            [(fused.reading, 1)] if choice and choice.edges else readings.most_common()
        )
        if others and not choice:
            cluster.tied |= others[0][1] == votes
            chance *= chance_of_commonest(readings.values())
        cluster.gold = replace(fused, labels=label, text=text, reading=reading)
        placed = 1.0 if choice else self.model.placed_well(cluster, self.options.iou)
        cluster.probability = cluster.exists * chance * placed

    def _deciding(self, cluster: RegionCluster, aspect: Aspect) -> dict[str, Region]:
        return cluster.members if self.options.by_vote else deciding(cluster, aspect, self.model.edits)

    def _label(self, cluster: RegionCluster) -> tuple[tuple[str, ...], float]:
        """A tie goes to the first in alphabetical order."""
        members = self._deciding(cluster, label_aspect)
        chances = label_chances(members, self.model.accuracy, self.model.labels)
        given = [region.labels for region in members.values()]
        votes = {x: given.count(x) if self.options.by_vote else round(p, _DIGITS) for x, p in chances.items()}
        best = sorted(label for label in votes if votes[label] == max(votes.values()))
        cluster.tied |= len(best) > 1
        return best[0], chances[best[0]]

    def _expected_error(self, clusters: list[RegionCluster], answers: Answers) -> float:
        """One minus the expected F1, counting the regions that nobody saw."""
        missed = self.model.detection.missed_by_all(answers)
        if not (kept := [cluster for cluster in clusters if cluster.gold is not None]):
            odds = self.model.occupied / (1 - self.model.occupied) * missed
            return 1 - math.prod(1 - cluster.exists for cluster in clusters) / (1 + odds)
        real = sum(cluster.exists for cluster in clusters) / (1 - missed) + sum(c.unseen for c in clusters)
        return 1 - 2 * sum(cluster.probability for cluster in kept) / (len(kept) + real)


def _share_chance(cluster: RegionCluster) -> None:
    """Rivals that nobody drew together cannot both be right."""
    own = len(cluster.members)
    rivals = (rival.members for rival in cluster.rivals if not rival.choice)
    against = [len(members) for members in rivals if members.keys().isdisjoint(cluster.members)]
    if against and not cluster.choice and not cluster.editors:
        cluster.exists *= own**2 / (own**2 + max(against) ** 2)
