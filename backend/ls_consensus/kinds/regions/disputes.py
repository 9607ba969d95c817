"""The clusters on which people differ, with the readings that a reviewer can choose."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from ls_consensus.align.outlines import rings
from ls_consensus.kinds.regions.alignment.clusters import RegionCluster
from ls_consensus.kinds.regions.alignment.table import Answers
from ls_consensus.kinds.regions.region import SEGMENT, Region
from ls_consensus.kinds.regions.select.choices import as_drawn
from ls_consensus.records import Json
from ls_consensus.slots import Dispute, Reading

_CUT_WEIGHT = 0.1  # Where a transcript is cut matters less than its words.


def disputes_of(
    clusters: Iterable[RegionCluster], answers: Answers, names: Sequence[str]
) -> Iterator[Dispute]:
    """Labels are the values, and where only edges or cuts differ, labels with their extents."""
    for cluster in clusters:
        displaced = not cluster.gold and any(rival.choice and rival.gold for rival in cluster.rivals)
        if not cluster.disputed or cluster.choice or displaced:
            continue
        drawn, shown = cluster.drawn(), cluster.gold or cluster.central
        labels = {region.labels for region in cluster.members.values()}
        about = "label" if len(labels) > 1 else "missed" if len(drawn) < len(answers) else "boundary"
        if len(labels) == 1 and len({region.reading for region in cluster.members.values()}) > 1:
            about = "words"
        if about == "boundary" and not cluster.gold and any(r.gold and r.disputed for r in cluster.rivals):
            continue  # The cut that won lists this one.
        alternatives: dict[str | None, list[str]] = {}
        for who in answers:
            exact = about == "boundary" or who not in cluster.members
            value = " + ".join(_with_extent(r) if exact else _named(r) for r in drawn.get(who, ()))
            alternatives.setdefault(value or None, []).append(who)
        gold = None if cluster.gold is None else _with_extent(shown) if about == "boundary" else _named(shown)
        where = {"about": about, **place_of(shown), **({"text": shown.text} if shown.text else {})}
        # Words that the gold leaves out are at stake here and nowhere else.
        words = len(shown.text.split()) if about == "missed" and not cluster.gold else 0
        stake = _CUT_WEIGHT if about == "boundary" and shown.text else max(words, 1)
        right, readings = cluster.probability, partial(_readings, cluster, drawn, answers)
        yield Dispute(
            gold,
            right,
            alternatives,
            where,
            stake * (1 - right),
            cluster.central.key,
            names or None,
            readings,
        )


def _named(region: Region) -> str:
    return f"{region.name} “{region.reading}”" if region.reading else region.name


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


def _readings(cluster: RegionCluster, drawn: Mapping[str, list[Region]], answers: Answers) -> list[Reading]:
    """The gold, each other way in which somebody drew it, and nothing."""
    gold: tuple[Region, ...] = (cluster.gold,) if cluster.gold else ()
    sources: dict[tuple[Region, ...], list[str]] = {gold: []}
    for who in answers:
        sources.setdefault(tuple(drawn.get(who, ())), []).append(who)
    sources.setdefault((), [])
    readings = []
    for regions, people in sources.items():
        value = None if not regions else regions[0].name if regions == gold else as_drawn(regions)
        text = " + ".join(_with_extent(r) if r.shape == SEGMENT else _named(r) for r in regions)
        readings.append(Reading(value, text or "nothing", people, _edges(regions)))
    return readings


def _edges(regions: Sequence[Region]) -> Json:
    if not regions or regions[0].shape != SEGMENT:
        return {"rings": [ring for region in regions for ring in rings(region.outline)]} if regions else {}
    last = place_of(regions[-1])
    return place_of(regions[0]) | {key: last[key] for key in ("end", "end_time") if key in last}
