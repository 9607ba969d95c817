"""Clusters of regions as slots and as disputes."""

from collections.abc import Iterable, Iterator

from ls_consensus.align.outlines import rings
from ls_consensus.kinds.regions.alignment.clusters import RegionCluster
from ls_consensus.kinds.regions.alignment.table import Answers
from ls_consensus.kinds.regions.region import SEGMENT, Region
from ls_consensus.records import Json
from ls_consensus.slots import Dispute, Slot

_CUT_WEIGHT = 0.1  # Where a transcript is cut matters less than its words.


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
    where = place_of(shown) if cluster.disputed else {}
    return Slot(votes, name, cluster.probability, cluster.disputed, cluster.tied, detail, cluster.key, where)


def disputes_of(clusters: Iterable[RegionCluster], answers: Answers) -> Iterator[Dispute]:
    """Labels are the values, and where only edges or cuts differ, labels with their extents."""
    for cluster in clusters:
        if not cluster.disputed:
            continue
        drawn, shown = cluster.drawn(), cluster.gold or cluster.central
        labels = {region.labels for region in cluster.members.values()}
        about = "label" if len(labels) > 1 else "missed" if len(drawn) < len(answers) else "boundary"
        if about == "boundary" and not cluster.gold and any(r.gold and r.disputed for r in cluster.rivals):
            continue  # The cut that won lists this one.
        alternatives: dict[str | None, list[str]] = {}
        for who in answers:
            exact = about == "boundary" or who not in cluster.members
            value = " + ".join(_with_extent(r) if exact else r.name for r in drawn.get(who, ()))
            alternatives.setdefault(value or None, []).append(who)
        gold = None if cluster.gold is None else _with_extent(shown) if about == "boundary" else shown.name
        where = {"about": about, **place_of(shown), **({"text": shown.text} if shown.text else {})}
        # Words that the gold leaves out are at stake here and nowhere else.
        words = len(shown.text.split()) if about == "missed" and not cluster.gold else 0
        stake = _CUT_WEIGHT if about == "boundary" and shown.text else max(words, 1)
        yield Dispute(gold, cluster.probability, alternatives, where, stake * (1 - cluster.probability))


def _with_extent(region: Region) -> str:
    place = place_of(region)
    if "box" in place:
        return "{} at {:.1f}, {:.1f} ({:.1f} × {:.1f})".format(region.name, *place["box"])
    ends = (
        (f"{place[key]:.2f}" for key in ("time", "end_time"))
        if region.is_audio
        else (place["start"], place["end"])
    )
    return "{} from {} to {}".format(region.name, *ends)


def _form(region: Region) -> Json:
    if region.shape != SEGMENT:
        return {"rings": [[[round(x, 3), round(y, 3)] for x, y in ring] for ring in rings(region.outline)]}
    form: Json = {"start": region.outline.left, "end": region.outline.right}
    [ends] = region.geometry.get("ranges", [region.geometry])
    if "ranges" in region.geometry or isinstance(ends["start"], str):
        form["given"] = [ends["start"], ends["end"]]
    return form


def place_of(region: Region) -> Json:
    """Where a region lies: its bounding box, its seconds of audio, or its ends in a series or video."""
    left, top, right, bottom = region.outline[:4]
    place = {key: at for key, at in zip(("item_index", "channel"), region.layer, strict=True) if at >= 0}
    if region.shape == "keypoint":
        return {"box": [*region.numbers, 0, 0], **place}
    if region.shape != SEGMENT:
        return {"box": [round(side, 3) for side in (left, top, right - left, bottom - top)], **place}
    if region.is_audio:
        return {"time": left, "end_time": right, **place}
    [ends] = region.geometry.get("ranges", [region.geometry])
    return {"start": ends["start"], "end": ends["end"], **place}
