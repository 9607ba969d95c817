"""Gold regions as the editor expects them."""

from copy import deepcopy

from ls_consensus.kinds.base import stable_id
from ls_consensus.kinds.regions.alignment.clusters import RegionCluster
from ls_consensus.kinds.regions.codec.decode import PAGE_SHARES, shape_of
from ls_consensus.kinds.regions.region import SEGMENT, Region
from ls_consensus.records import Control, Json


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
        if tag == "ocrlabels":
            value |= {key: round(value[key] / 100, 10) for key in PAGE_SHARES} | {"ocrtext": region.reading}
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
