"""A reviewer's choices among regions. A key names one region that somebody drew, and so its cluster."""

from collections.abc import Collection, Sequence

from ls_consensus.kinds.regions.alignment.clusters import RegionChoice, RegionCluster
from ls_consensus.kinds.regions.region import Region
from ls_consensus.slots import SlotChoice


def as_drawn(regions: Sequence[Region]) -> str:
    """The value that chooses these regions, with their own edges and labels."""
    return "".join(f"@{region.key}" for region in regions)


def apply_choices(
    choices: Sequence[SlotChoice], clusters: Sequence[RegionCluster], labels: Collection[str]
) -> frozenset[str]:
    """Write the choices into the clusters, and give the keys of those that fit.

    A value is None to drop the cluster, a label to keep it with fused edges, or from `as_drawn`.
    """
    found = {r.key: (c, r) for c in clusters for r in c.members.values()} if choices else {}
    applied = set()
    for key, value, _ in (choice for choice in choices if choice.key in found):
        cluster, parts = found[key][0], (value or "").split("@")[1:]
        names = {label: (label,) for label in labels} | {r.name: r.labels for r in cluster.members.values()}
        if value is None or value in names:
            cluster.choice = RegionChoice(None if value is None else names[value])
        elif parts and all(part in found for part in parts):
            cluster.choice = RegionChoice(None)
            for other, region in map(found.__getitem__, parts):
                other.choice = RegionChoice(region.labels, region)
        else:
            continue
        applied.add(key)
    for cluster in (cluster for cluster in clusters if cluster.choice):
        kept = cluster.choice is not None and cluster.choice.labels is not None
        cluster.gold, cluster.exists = (cluster.central, 1.0) if kept else (None, 0.0)
        cluster.supporters = frozenset(cluster.marked_by())
    return frozenset(applied)
