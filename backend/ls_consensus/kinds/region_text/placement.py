"""In which of the gold's regions each person's text lies."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ls_consensus.align.outlines import box_outline, overlaps
from ls_consensus.align.reading_order import is_level
from ls_consensus.kinds.region_text.resegment import RegionOverlap
from ls_consensus.kinds.regions.alignment.order import reading_places
from ls_consensus.kinds.regions.alignment.table import Answers
from ls_consensus.kinds.regions.region import SEGMENT, Region
from ls_consensus.stats.arrays import numbered

# A region reaches into a gold region if it holds this much of it. Along a line less will do,
# since there an overlap is a matter of where to cut, and not of a tall letter.
_HOLDS, _HOLDS_ALONG = 0.25, 0.02
_NEAR_SEGMENT, _NEAR_SHAPE = 0.3, 1.5  # in seconds, and in percent of the image
_NESTED = 0.8
_TOUCHES = 0.1  # This much of a region in a gold region keeps its words from having no place at all.

Stacked = set[tuple[int, int]]  # pairs of gold regions that lie one in the other


class Placement(NamedTuple):
    """One person's region, and the gold's regions that its words may go to."""

    region: Region
    shares: list[RegionOverlap]  # empty if the gold has nothing there


class _Intersection(NamedTuple):
    """A person's region with a gold region."""

    iou: float
    gold: int
    of_gold: float
    of_region: float


def place_regions(
    gold: Sequence[Region], answers: Answers, fused_into: Mapping[int, int]
) -> tuple[list[int], dict[str, list[Placement]]]:
    """An order of the gold in which no region's share is interrupted, and the answers in that order.

    `fused_into` gives the place in `gold` for the `id()` of each region that is a member of one.
    """
    drawn = [region for answer in answers.values() for region in answer]
    intersections, stacked = _intersections(gold, drawn)
    strays = [
        r
        for r in drawn
        if r.tiles and r.text and not _main(r, intersections[id(r)], gold, fused_into.get(id(r)))
    ]
    intersections.update(_near_misses(gold, strays))
    reached: dict[int, list[_Intersection]] = {}
    for answer in answers.values():
        mains = {id(r): _main(r, intersections[id(r)], gold, fused_into.get(id(r))) for r in answer}
        unclaimed: dict[int, float] = defaultdict(lambda: 1.0)
        for claim in filter(None, mains.values()):
            unclaimed[claim.gold] -= claim.of_gold
        for region in answer:
            main = mains[id(region)]
            others = (
                m
                for m in intersections[id(region)]
                if m is not main and _reaches(region, gold[m.gold], min(m.of_gold, unclaimed[m.gold]))
            )
            reached[id(region)] = _side_by_side(main, others, stacked, gold) if main else []
    order = _passages(gold, [[m.gold for m in met] for met in reached.values()])
    rank = {place: at for at, place in enumerate(order)}
    placed: dict[str, list[Placement]] = {who: [] for who in answers}
    for who, answer in answers.items():
        groups = defaultdict(list)
        for region in answer:
            own = sorted(RegionOverlap(rank[m.gold], m.of_region, m.of_gold) for m in reached[id(region)])
            groups[(own[0].region, own[-1].region) if own else (len(gold), 0)].append(Placement(region, own))
        for (first, _), group in sorted(groups.items()):
            whole = gold[order[first]].text if first < len(gold) else ""
            placed[who] += (group[at] for at in reading_places([each.region for each in group], whole))
    return order, placed


def _intersections(
    gold: Sequence[Region], drawn: Sequence[Region]
) -> tuple[dict[int, list[_Intersection]], Stacked]:
    """Also the gold regions that lie one in another, as a remark does in somebody else's speech."""
    regions = [*gold, *drawn]
    _, groups = numbered(region.layer for region in regions)
    pairs = overlaps([region.outline for region in regions], groups, len(gold))
    intersections, stacked = defaultdict(list), set()
    for first, second, iou, of_first, of_second in zip(*(column.tolist() for column in pairs), strict=True):
        if second >= len(gold):
            intersections[id(regions[second])].append(_Intersection(iou, first, of_first, of_second))
        elif max(of_first, of_second) >= _NESTED:
            stacked |= {(first, second), (second, first)}
    return intersections, stacked


def _near_misses(gold: Sequence[Region], strays: Sequence[Region]) -> dict[int, list[_Intersection]]:
    """A short word's box may just miss the end of its line. It then votes there, and covers nothing."""
    widened = []
    for region in strays:
        left, top, right, bottom = region.outline[:4]
        margin = _NEAR_SEGMENT if region.shape == SEGMENT else _NEAR_SHAPE
        widened.append(replace(region, outline=box_outline(left - margin, top, right + margin, bottom)))
    intersections = _intersections(gold, widened)[0] if strays else {}
    return {
        id(region): [
            _Intersection(m.iou, m.gold, 0, 1)
            for m in intersections[id(wide)]
            if is_level(region.outline[:4], gold[m.gold].outline[:4])
        ]
        for region, wide in zip(strays, widened, strict=True)
    }


def _main(
    region: Region, met: list[_Intersection], gold: Sequence[Region], member_of: int | None
) -> _Intersection | None:
    near = (m for m in met if m.gold == member_of or m.of_gold >= _HOLDS or m.of_region >= _TOUCHES)
    return max(
        near,
        key=lambda m: (m.gold == member_of, m.iou * (1 + (gold[m.gold].labels == region.labels)), -m.gold),
        default=None,
    )


def _reaches(region: Region, gold: Region, share: float) -> bool:
    least = _HOLDS_ALONG if is_level(region.outline[:4], gold.outline[:4]) else _HOLDS
    return share >= least and region.tiles and bool(gold.text)


def _side_by_side(
    main: _Intersection, others: Iterable[_Intersection], stacked: Stacked, gold: Sequence[Region]
) -> list[_Intersection]:
    reached = [main]
    for other in sorted(others, reverse=True):
        if not (stacked and any((m.gold, other.gold) in stacked for m in reached)):
            reached.append(other)
    # Speech that runs across a noise has no words in it.
    return reached if gold[main.gold].text or len(reached) == 1 else reached[1:]


def _passages(gold: Sequence[Region], reaches: Sequence[Sequence[int]]) -> list[int]:
    """Gold regions that one person's region spans are read together, as a paragraph is in a column."""
    passages = [[place] for place in range(len(gold))]
    for places in reaches:
        for place in places[1:]:
            small, large = sorted((passages[places[0]], passages[place]), key=len)
            if small is not large:
                large += small
                for moved in small:
                    passages[moved] = large
    distinct = {id(passage): passage for passage in passages}.values()
    return [passage[at] for passage in distinct for at in reading_places([gold[place] for place in passage])]
