"""Everybody's regions gathered into clusters, with the clusters that compete for one place."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, product
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from ls_consensus.align.outlines import Overlaps
from ls_consensus.align.region_matching import cluster, without_splits
from ls_consensus.kinds.regions.alignment.order import in_reading_order
from ls_consensus.kinds.regions.alignment.table import RegionTable
from ls_consensus.kinds.regions.region import Region
from ls_consensus.stats.arrays import Bools, Ints

# Two attempts at one object often overlap by less than counts as agreement.
LINK = 0.5  # times --iou
SAME_LABEL_BONUS = 0.15
# Regions with text need the first IoU; or the second, with the same ends; or texts this alike.
SAME_STRETCH, SAME_LINE, SAME_TEXT = 0.75, 0.45, 0.85
RIVAL = 0.5  # of the smaller cluster's area lies in the other
RIVAL_STRETCH = 0.35  # Two boxes around two lines each share under half if they have one in common.
STACKED = 0.75  # times as much must one person's own two overlap, for that person to have meant both
COVER = 0.5  # of a cluster's area lies in somebody's other regions


class RegionChoice(NamedTuple):
    """What a reviewer decided on a cluster."""

    labels: tuple[str, ...] | None  # None drops it
    edges: Region | None = None  # the member whose edges stand; else they are fused


@dataclass(slots=True, eq=False)
class RegionCluster:
    """Different people's regions for one object or stretch, and what their votes came to."""

    members: dict[str, Region] = field(default_factory=dict)  # at most one a person, in order of content
    fit: dict[str, float] = field(default_factory=dict)  # each member's IoU with the others, added up
    # The clusters that compete for this place, with the share of the smaller that lies in the other.
    rivals: dict["RegionCluster", float] = field(default_factory=dict)
    # For people who cut this stretch otherwise: the share of it that each of their regions holds.
    covers: dict[str, dict["RegionCluster", float]] = field(default_factory=dict)
    # For each member, the share of their region that lies in each of their other regions.
    lies_in: dict[str, dict["RegionCluster", float]] = field(default_factory=dict)
    touching: list["RegionCluster"] = field(default_factory=list)  # of stretches only
    editors: Sequence[str] = ()  # who started from a model's draft of the task
    draft: Region | None = None  # its region here
    # What the votes came to.
    gold: Region | None = None
    exists: float = 0.0  # the chance that the truth has this region
    unseen: float = 0.0  # how many regions that nobody drew it suggests
    probability: float = 0.0  # that the gold is right here
    supporters: frozenset[str] = frozenset()
    tied: bool = False
    disputed: bool = False
    choice: RegionChoice | None = None

    @property
    def tiles(self) -> bool:
        return any(region.tiles for region in self.members.values())

    @property
    def central(self) -> Region:
        return self.members[max(self.fit, key=lambda who: round(self.fit[who], 9))]

    @property
    def characters(self) -> float:
        return sum(len(region.text) for region in self.members.values()) / len(self.members)

    @property
    def area(self) -> float:
        return sum(region.outline.area for region in self.members.values()) / len(self.members)

    def votes(self, sources: Iterable[str]) -> dict[str, str | None]:
        return {who: self.members[who].name if who in self.members else None for who in sources}

    def drawn(self) -> dict[str, list[Region]]:
        """Each member's region, and the regions of those who cover this stretch with other cuts."""
        clusters = {who: self.covers.get(who, [self]) for who in self.marked_by()}
        return {who: in_reading_order([c.members[who] for c in own]) for who, own in clusters.items()}

    def marked_by(self, under: "RegionCluster | None" = None) -> set[str]:
        """Its members and whoever covers it; or those of them who did so on top of their own in `under`."""

        def counts(who: str, cluster: RegionCluster) -> bool:
            return under is None or cluster.stacked(who, under) >= STACKED * self.rivals[under]

        covering = (
            who
            for who, shares in self.covers.items()
            if sum(share for other, share in shares.items() if counts(who, other)) >= COVER
        )
        return {*(who for who in self.members if counts(who, self)), *covering}

    def stacked(self, who: str, under: "RegionCluster") -> float:
        """How far a member's region overlaps what the same person drew for `under`, whole or in pieces."""
        shares = self.lies_in.get(who, {})
        inside = sum(share for other, share in shares.items() if other is under or other in under.rivals)
        return max(inside, under.lies_in.get(who, {}).get(self, 0))


def find_clusters(table: RegionTable, iou: float) -> list[list[RegionCluster]]:
    """For each answer set of the table."""
    solid = np.array([region.shape != "keypoint" for region in table.regions], dtype=bool)
    areas = table.overlaps.where(solid[table.overlaps.first])
    links = without_splits(table.between.where(table.between.iou >= LINK * iou / 2), areas, table.seat)
    links = links.where(_same_stretch(links, table.regions))
    groups = cluster(links, links.iou + SAME_LABEL_BONUS * table.same_label(links), table.seat, LINK * iou)
    place = np.zeros(len(table.regions), dtype=int)
    place[list(chain(*groups))] = np.repeat(np.arange(len(groups)), list(map(len, groups)) or 0)
    within = links.where(place[links.first] == place[links.second])
    fit = np.bincount(np.concatenate(within[:2]), np.tile(within.iou, 2), len(place)).tolist()
    people = [table.people[owner] for owner in table.owner.tolist()]
    clusters = [
        RegionCluster({people[i]: table.regions[i] for i in group}, {people[i]: fit[i] for i in group})
        for group in groups
    ]
    across = areas.where(place[areas.first] != place[areas.second])
    _find_rivals(clusters, place, across)
    _find_covers(clusters, place, across, table.regions, people)
    by_set: list[list[RegionCluster]] = [[] for _ in table.answer_sets]
    for group, found in zip(groups, clusters, strict=True):
        by_set[table.answer_set[group[0]]].append(found)
    return by_set


def _same_stretch(links: Overlaps, regions: list[Region]) -> Bools:
    """A loose fit around other words is another cut of the text, not a careless outline."""
    written = np.array([bool(region.text) for region in regions], dtype=bool)
    same: Bools = (links.iou >= SAME_STRETCH) | ~(written[links.first] & written[links.second])
    for link in np.flatnonzero(~same).tolist():
        one, other = regions[links.first[link]], regions[links.second[link]]
        left, later_left = sorted((one.outline.left, other.outline.left))
        right, later_right = sorted((one.outline.right, other.outline.right))
        same_ends = right - later_left >= SAME_STRETCH * (later_right - left) and links.iou[link] >= SAME_LINE
        same[link] = _read_alike(one.text.casefold(), other.text.casefold(), same_ends)
    return same


def _read_alike(one: str, other: str, same_ends: bool) -> bool:
    shorter, longer = sorted((len(one), len(other)))
    if same_ends or len(one.split()) == len(other.split()) == 1:
        return shorter + 2 >= SAME_STRETCH * longer
    return Indel.normalized_similarity(one, other, score_cutoff=SAME_TEXT) > 0


def _find_rivals(clusters: list[RegionCluster], place: Ints, across: Overlaps) -> None:
    ends = np.sort([place[across.first], place[across.second]], axis=0)
    keys, pair = np.unique(ends[0] * len(clusters) + ends[1], return_inverse=True)
    firsts, seconds = np.divmod(keys, max(len(clusters), 1))
    sizes = np.bincount(place)
    inside = np.bincount(pair, np.maximum(across.of_first, across.of_second)) / sizes[firsts] / sizes[seconds]
    tiles = np.array([found.tiles for found in clusters], dtype=bool)
    near = (inside >= RIVAL) | (tiles[firsts] & tiles[seconds])
    for first, second, share in zip(*(x[near].tolist() for x in (firsts, seconds, inside)), strict=True):
        one, other = clusters[first], clusters[second]
        if tiles[first] and tiles[second]:
            one.touching.append(other)
            other.touching.append(one)
        apart = one.members.keys().isdisjoint(other.members)
        pairs = product(one.members.values(), other.members.values())
        if share < RIVAL_STRETCH:  # Two boxes around one short word may barely touch.
            rivals = apart and any(a.text and a.text.casefold() == b.text.casefold() for a, b in pairs)
        else:  # People tell by drawing both that there are two objects. Stretches are weighed later.
            rivals = (apart or (tiles[first] and tiles[second])) and any(same_stuff(a, b) for a, b in pairs)
        if rivals:
            one.rivals[other] = other.rivals[one] = share


def _find_covers(
    clusters: list[RegionCluster], place: Ints, across: Overlaps, regions: list[Region], people: list[str]
) -> None:
    tiles = np.array([region.tiles for region in regions], dtype=bool)
    across = across.where(tiles[across.first] & tiles[across.second])
    across = across.where(np.lexsort((across.second, across.first)))
    places = place.tolist()
    for first, second, _, of_first, of_second in zip(*(column.tolist() for column in across), strict=True):
        if people[first] == people[second]:
            one, other = clusters[places[first]], clusters[places[second]]
            one.lies_in.setdefault(people[first], {})[other] = of_first
            other.lies_in.setdefault(people[first], {})[one] = of_second
        elif same_stuff(regions[first], regions[second]):
            for own, other, share in ((first, second, of_first), (second, first, of_second)):
                covered, covering = clusters[places[own]], clusters[places[other]]
                if people[other] not in covered.members:
                    shares = covered.covers.setdefault(people[other], {})
                    shares[covering] = shares.get(covering, 0) + share / len(covered.members)


def same_stuff(one: Region, other: Region) -> bool:
    """A face lies in a person and a bark in music, but writing does not lie in other writing."""
    return one.labels == other.labels or bool(one.text and other.text)
