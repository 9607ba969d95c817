"""The ends of relations between shapes: people's regions by id, and the gold's by their clusters."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from ls_consensus.kinds.regions.alignment.clusters import RegionCluster
from ls_consensus.kinds.regions.alignment.table import Answers
from ls_consensus.kinds.regions.region import Region, Regions
from ls_consensus.kinds.relation_agreement import Related, RelationCounts
from ls_consensus.kinds.relations import MatchedRelations, Relation
from ls_consensus.records import RecordId
from ls_consensus.stats.ratings import pairs_within


class GoldEnd(NamedTuple):
    place: int  # in the gold's reading order
    key: str
    label: str

    def __str__(self) -> str:
        return f"{self.label} {self.place + 1}"


def has_relations(answers: Answers) -> bool:
    return any(region.relations for answer in answers.values() for region in answer)


def gold_ends(kept: Sequence[tuple[Region, RegionCluster]]) -> list[GoldEnd]:
    return [GoldEnd(place, cluster.central.key, gold.name) for place, (gold, cluster) in enumerate(kept)]


def matched(answer: Regions, partners: Mapping[str, object]) -> MatchedRelations:
    return MatchedRelations(_relations(answer), partners)


def matched_with_gold(
    answers: Answers, kept: Sequence[tuple[Region, RegionCluster]]
) -> dict[str, MatchedRelations]:
    ends = [(cluster.members, end) for (_, cluster), end in zip(kept, gold_ends(kept), strict=True)]
    return {
        who: matched(answer, {members[who].id: end for members, end in ends if who in members})
        for who, answer in answers.items()
    }


def counted_relations(shared: Iterable[tuple[RecordId, Answers, Iterable[RegionCluster]]]) -> RelationCounts:
    """Two regions are partners if they are in one cluster."""
    answers: list[tuple[RecordId, dict[str, Related]]] = []
    members: list[list[int]] = []
    numbers = count()
    for task, given, clusters in shared:
        related = {who: Related([r.id for r in own], _relations(own)) for who, own in given.items()}
        answers.append((task, related))
        number = {(who, region.id): next(numbers) for who, own in given.items() for region in own}
        members += ([number[who, region.id] for who, region in each.members.items()] for each in clusters)
    counts, ends = RelationCounts(answers), np.fromiter(chain.from_iterable(members), np.intp)
    for one, other in pairs_within(
        np.repeat(np.arange(len(members)), np.fromiter(map(len, members), np.intp))
    ):
        counts.add_partners(ends[one], ends[other])
    return counts


def _relations(answer: Regions) -> list[Relation]:
    return [arrow for region in answer for arrow in region.relations]
