"""The ends of relations between shapes: people's regions by id, and the gold's by their clusters."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from ls_consensus.agreement.f1 import Pair
from ls_consensus.kinds.regions.alignment.clusters import RegionCluster
from ls_consensus.kinds.regions.alignment.table import Answers
from ls_consensus.kinds.regions.region import Region, Regions
from ls_consensus.kinds.relations import MatchedRelations, Relation
from ls_consensus.records import RecordId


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
    return MatchedRelations([arrow for region in answer for arrow in region.relations], partners)


def matched_with_gold(
    answers: Answers, kept: Sequence[tuple[Region, RegionCluster]]
) -> dict[str, MatchedRelations]:
    ends = [(cluster.members, end) for (_, cluster), end in zip(kept, gold_ends(kept), strict=True)]
    return {
        who: matched(answer, {members[who].id: end for members, end in ends if who in members})
        for who, answer in answers.items()
    }


def pairs_of_people(
    task: RecordId, answers: Answers, clusters: Iterable[RegionCluster]
) -> Iterator[tuple[RecordId, Pair, MatchedRelations, Sequence[Relation]]]:
    members = [cluster.members for cluster in clusters]
    for one, other in combinations(sorted(answers), 2):
        partners = {own[one].id: own[other].id for own in members if one in own and other in own}
        yield task, (one, other), matched(answers[one], partners), matched(answers[other], {}).relations
