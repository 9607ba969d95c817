"""Clusters of regions as slots."""

from ls_consensus.align.outlines import rings
from ls_consensus.kinds.regions.alignment.clusters import RegionCluster
from ls_consensus.kinds.regions.alignment.table import Answers
from ls_consensus.kinds.regions.region import SEGMENT, Region
from ls_consensus.records import Json
from ls_consensus.slots import Slot


def slot_of(cluster: RegionCluster, answers: Answers) -> Slot:
    """`Slot.detail` has what it takes to draw the cluster:

    axis: "image" or "time". item_index, channel: None unless the task has several.
    size: the image's width and height in pixels, or None.
    gold, and drawn (by annotator): on an image {"rings": [[[x, y], ...], ...]} in percent, the closed
    edges of its pieces and holes, or a keypoint's one point; in time {"start", "end"} in the recording's
    own unit, and for dates and frames "given", the two ends as Label Studio has them.
    """
    members, gold = cluster.members, cluster.gold
    shown = gold or cluster.central
    item_index, channel = (None if index < 0 else index for index in shown.layer)
    detail = {
        "axis": "time" if shown.shape == SEGMENT else "image",
        "item_index": item_index,
        "channel": channel,
        "size": list(shown.size) if "original_width" in shown.beside else None,
        "gold": gold and _form(gold),
        "drawn": {who: _form(members[who]) for who in answers if who in members},
    }
    votes, name = cluster.votes(answers), gold.name if gold else None
    return Slot(votes, name, cluster.probability, cluster.disputed, cluster.tied, detail, cluster.central.key)


def _form(region: Region) -> Json:
    if region.shape != SEGMENT:
        return {"rings": [[[round(x, 3), round(y, 3)] for x, y in ring] for ring in rings(region.outline)]}
    form: Json = {"start": region.outline.left, "end": region.outline.right}
    [ends] = region.geometry.get("ranges", [region.geometry])
    if "ranges" in region.geometry or isinstance(ends["start"], str):
        form["given"] = [ends["start"], ends["end"]]
    return form
