"""Everybody's regions gathered into clusters, with the clusters that compete for one place."""

from dataclasses import dataclass, field

import numpy as np

from ls_consensus.align.outlines import Overlaps
from ls_consensus.align.region_matching import cluster, without_splits
from ls_consensus.kinds.regions.layout import Layout
from ls_consensus.kinds.regions.region import Region
from ls_consensus.stats.intervals import Ints

# Two attempts at one object often overlap by less than counts as agreement.
LINK = 0.6  # times --iou
SAME_LABEL_BONUS = 0.15
RIVAL = 0.5  # of the smaller cluster's area lies in the other
COVER = 0.5  # of a cluster's area lies in somebody's other regions


@dataclass(slots=True, eq=False)
class Cluster:
    members: dict[str, Region] = field(default_factory=dict)  # at most one a person, in order of content
    fit: dict[str, float] = field(default_factory=dict)  # each member's IoU with the others, added up
    rivals: list["Cluster"] = field(default_factory=list)
    # For people who cut this stretch otherwise: the share of it that each of their regions holds.
    covers: dict[str, dict["Cluster", float]] = field(default_factory=dict)
    # What the votes came to.
    gold: Region | None = None
    exists: float = 0.0  # the chance that the truth has this region
    probability: float = 0.0  # that the gold is right here
    supporters: frozenset[str] = frozenset()
    tied: bool = False
    disputed: bool = False

    @property
    def tiles(self) -> bool:
        return any(region.tiles for region in self.members.values())

    @property
    def characters(self) -> float:
        return sum(len(region.text) for region in self.members.values()) / len(self.members)

    @property
    def area(self) -> float:
        return sum(region.outline.area for region in self.members.values()) / len(self.members)

    def marked_by(self, but: "Cluster | None" = None) -> set[str]:
        """Its members, and whoever covers it with regions of other clusters than `but`."""
        covering = (
            who
            for who, shares in self.covers.items()
            if sum(share for other, share in shares.items() if other is not but) >= COVER
        )
        return {*self.members, *covering}


def find_clusters(layout: Layout, iou: float) -> list[list[Cluster]]:
    """For each sheet of the layout."""
    solid = np.array([region.shape != "keypoint" for region in layout.regions], dtype=bool)
    areas = layout.overlaps.where(solid[layout.overlaps.first])
    links = without_splits(layout.between.where(layout.between.iou >= LINK * iou / 2), areas, layout.owner)
    groups = cluster(links, links.iou + SAME_LABEL_BONUS * layout.same_label(links), layout.owner, LINK * iou)
    place = np.zeros(len(layout.regions), dtype=int)
    place[[region for group in groups for region in group]] = np.repeat(
        np.arange(len(groups)), [len(group) for group in groups] or 0
    )
    within = links.where(place[links.first] == place[links.second])
    fit = np.bincount(np.concatenate(within[:2]), np.tile(within.iou, 2), len(place)).tolist()
    people = [layout.people[owner] for owner in layout.owner.tolist()]
    clusters = [
        Cluster({people[i]: layout.regions[i] for i in group}, {people[i]: fit[i] for i in group})
        for group in groups
    ]
    across = areas.where(place[areas.first] != place[areas.second])
    _find_rivals(clusters, place, across)
    _find_covers(clusters, place, across, layout.regions, people)
    by_sheet: list[list[Cluster]] = [[] for _ in layout.sheets]
    for group, found in zip(groups, clusters, strict=True):
        by_sheet[layout.sheet[group[0]]].append(found)
    return by_sheet


def _find_rivals(clusters: list[Cluster], place: Ints, across: Overlaps) -> None:
    ends = np.sort([place[across.first], place[across.second]], axis=0)
    keys, pair = np.unique(ends[0] * len(clusters) + ends[1], return_inverse=True)
    firsts, seconds = np.divmod(keys, max(len(clusters), 1))
    sizes = np.bincount(place)
    inside = np.bincount(pair, np.maximum(across.of_first, across.of_second)) / sizes[firsts] / sizes[seconds]
    for first, second in zip(
        firsts[inside >= RIVAL].tolist(), seconds[inside >= RIVAL].tolist(), strict=True
    ):
        one, other = clusters[first], clusters[second]
        # People tell by drawing both that there are two objects. Stretches are weighed later.
        if not (one.tiles and other.tiles) and not one.members.keys().isdisjoint(other.members):
            continue
        if any(_same_stuff(a, b) for a in one.members.values() for b in other.members.values()):
            one.rivals.append(other)
            other.rivals.append(one)


def _find_covers(
    clusters: list[Cluster], place: Ints, across: Overlaps, regions: list[Region], people: list[str]
) -> None:
    tiles = np.array([region.tiles for region in regions], dtype=bool)
    across = across.where(tiles[across.first] & tiles[across.second])
    across = across.where(np.lexsort((across.second, across.first)))
    places = place.tolist()
    for first, second, _, of_first, of_second in zip(*(column.tolist() for column in across), strict=True):
        if _same_stuff(regions[first], regions[second]):
            for own, other, share in ((first, second, of_first), (second, first, of_second)):
                covered, covering = clusters[places[own]], clusters[places[other]]
                if people[other] not in covered.members:
                    shares = covered.covers.setdefault(people[other], {})
                    shares[covering] = shares.get(covering, 0) + share / len(covered.members)


def _same_stuff(one: Region, other: Region) -> bool:
    """A face lies in a person and a bark in music, but writing does not lie in other writing."""
    return one.labels == other.labels or bool(one.text and other.text)
