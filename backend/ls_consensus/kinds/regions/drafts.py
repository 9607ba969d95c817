"""Clusters on tasks where people started from a model's regions."""

from collections.abc import Callable, Iterable, Sequence

from ls_consensus.aggregation.detection import DetectionModel
from ls_consensus.aggregation.edits import DraftedMark, shared_draft
from ls_consensus.kinds.regions.alignment.clusters import RegionCluster
from ls_consensus.kinds.regions.region import Region, Regions
from ls_consensus.slots import AnswerSet

Aspect = Callable[[Region], object]


def place_aspect(region: Region) -> object:
    """The editor converts to pixels and back, which moves the last digits."""
    return region.layer, tuple(round(number, 3) for number in region.numbers)


def label_aspect(region: Region) -> object:
    return region.labels


def find_drafts(answer_set: AnswerSet[Regions], clusters: Sequence[RegionCluster]) -> None:
    """Give each cluster its editors, and the draft's region that one of them kept or changed into it."""
    draft, editors = shared_draft(answer_set)
    by_id, by_place = {r.id: r for r in draft if r.id}, {place_aspect(r): r for r in draft}
    for cluster in clusters:
        own = [cluster.members[who] for who in editors if who in cluster.members]
        origins = [*(by_place.get(place_aspect(r)) for r in own), *(by_id.get(r.id) for r in own)]
        cluster.editors, cluster.draft = editors, next(filter(None, origins), None)


def existence(cluster: RegionCluster, sources: Iterable[str]) -> DraftedMark:
    marked = cluster.marked_by()
    return DraftedMark(cluster.draft is not None, {who: who in marked for who in sources}, cluster.editors)


def unchanged(cluster: RegionCluster, aspect: Aspect) -> DraftedMark:
    """Which of the editors who kept the draft's region left this aspect of it alone."""
    draft = cluster.draft
    kept = [who for who in cluster.editors if who in cluster.members] if draft else []
    return DraftedMark(
        True, {who: bool(draft and aspect(cluster.members[who]) == aspect(draft)) for who in kept}, kept
    )


def deciding(cluster: RegionCluster, aspect: Aspect, edits: DetectionModel) -> dict[str, Region]:
    """The members, but for those who only left alone what others probably mended."""
    changes = unchanged(cluster, aspect).changes() if cluster.draft else {}
    if not any(changes.values()) or all(changes.values()) or edits.probabilities([changes])[0] < 0.5:
        return cluster.members
    return {who: region for who, region in cluster.members.items() if changes.get(who, True)}
