"""Gold regions as the editor expects them, and clusters as slots."""

from copy import deepcopy

from ls_consensus.align.outlines import rings
from ls_consensus.kinds.base import stable_id
from ls_consensus.kinds.regions.alignment import RegionCluster
from ls_consensus.kinds.regions.decode import shape_of
from ls_consensus.kinds.regions.region import SEGMENT, Region
from ls_consensus.kinds.regions.table import Answers
from ls_consensus.records import Control, Json
from ls_consensus.slots import Slot


def region_id(control: Control, place: int) -> str:
    return stable_id(f"{control.name}/{place}")


def region_items(lead: Control, region: Region, id: str) -> list[Json]:
    """The item that the editor displays comes first. Separate Labels follow, with the same id."""
    parts = (lead, *lead.companions)
    drawer = next(part for part in parts if part.name == region.control)
    naming = [part for part in (drawer, *parts) if part is drawer or not shape_of(part.tag)]
    naming = [part for part in naming if part.tag.endswith("labels")] or [drawer]
    labels: dict[str, list[str]] = {}
    for label in region.labels:
        part = next((part for part in naming if label in part.labels), naming[0])
        labels.setdefault(part.name, []).append(label)
    if region.shape != SEGMENT or not labels:
        labels = {drawer.name: [], **labels}
    items = []
    for name, given in labels.items():
        tag = next(part.tag for part in parts if part.name == name)
        value = deepcopy(dict(region.geometry)) if region.shape != "rectangle" else dict(region.geometry)
        if tag.endswith("labels"):
            value[tag] = given
        items.append(
            {
                "id": id,
                "from_name": name,
                "to_name": lead.target,
                "type": tag,
                "value": value,
                **region.beside,
            }
        )
    return items


def note_on(cluster: RegionCluster, people: int) -> str:
    drew = len(cluster.members)
    note = f"Drawn by {drew} of {people}"
    if cut := len(cluster.supporters - cluster.members.keys()):
        note += f"; {cut} cut it otherwise"
    names = sorted({region.name for region in cluster.members.values() if region.labels})
    return f"{note}; labelled {' or '.join(names)}." if len(names) > 1 else f"{note}."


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
    votes = {who: members[who].name if who in members else None for who in answers}
    return Slot(
        votes, gold.name if gold else None, cluster.probability, cluster.disputed, cluster.tied, detail
    )


def _form(region: Region) -> Json:
    if region.shape != SEGMENT:
        return {"rings": [[[round(x, 3), round(y, 3)] for x, y in ring] for ring in rings(region.outline)]}
    form: Json = {"start": region.outline.left, "end": region.outline.right}
    [ends] = region.geometry.get("ranges", [region.geometry])
    if "ranges" in region.geometry or isinstance(ends["start"], str):
        form["given"] = [ends["start"], ends["end"]]
    return form
