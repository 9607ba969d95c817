"""Scoring a per-region control where each side has regions of its own: the gold, a reference or a model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ls_consensus.analysis.controls import has_regions
from ls_consensus.analysis.per_region import items_by_id, members_answers, recutter_for
from ls_consensus.kinds.base import ScoreCounts
from ls_consensus.kinds.decoding import Decoder
from ls_consensus.records import NOTHING, Item
from ls_consensus.results import Part, TaskResult

if TYPE_CHECKING:
    from ls_consensus.kinds.region_text.words import Resegmenter

GOLD = "(gold)"
Sides = Mapping[str, Sequence[Item]]  # by name, the items of each side that is not the gold


def region_tallies(
    decoder: Decoder, task: TaskResult, sides: Sides, answer: str, truth: str
) -> list[ScoreCounts]:
    """One side against another, either of which may be GOLD: a row for a transcript, else one a region."""
    tallies: list[ScoreCounts] = []
    for parent in task.parts:
        if parent.kind.control.target != decoder.kind.control.target or not has_regions(parent.kind.control):
            continue
        if recutter := recutter_for(parent.kind, decoder):
            answers = _whole_text(recutter, parent, task, sides, GOLD if GOLD in (answer, truth) else truth)
        else:
            answers = _matched(decoder, parent, task, sides)
        tallies += (decoder.kind.score(by_side[answer], by_side[truth]) for by_side in answers)
    return tallies


def _regions_of(parent: Part, sides: Sides) -> dict[str, Any] | None:
    # What is wrong with a side's regions is listed where those are scored.
    decoder = Decoder(parent.kind, [])
    regions = {side: decoder.answer(items, parent.answer_set.task, side) for side, items in sides.items()}
    return None if None in regions.values() else regions


def _matched(decoder: Decoder, parent: Part, task: TaskResult, sides: Sides) -> Iterator[dict[str, Any]]:
    """Only where all have the region: a missed one already counts against the regions' own recall."""
    kind, answer_set, consensus = parent
    if (drawn := _regions_of(parent, sides)) is None:
        return
    control = decoder.kind.control
    items = {side: items_by_id(own, control) for side, own in sides.items()}
    regions = kind.regions(replace(answer_set, answers={**answer_set.answers, **drawn}), consensus)
    given = {region.id: members_answers(region, items) for region in regions}
    for part in task.parts:
        if part.kind.control is not control or part.answer_set.region is None:
            continue
        found = given.get(part.answer_set.region.id, {})
        answers = {side: decoder.answer(own, answer_set.task, side) for side, own in found.items()}
        if len(answers) == len(sides) and None not in answers.values():
            yield {
                GOLD: part.consensus.gold if part.answer_set.truth is None else part.answer_set.truth,
                **answers,
            }


def _whole_text(
    recutter: "Resegmenter", parent: Part, task: TaskResult, sides: Sides, leader: str
) -> Iterator[dict[str, Any]]:
    """All the text in the leader's order, so that lost and invented words count and different cuts do not."""
    if leader == GOLD:
        sides = {GOLD: [_item(entry) for entry in task.gold], **sides}
    if (regions := _regions_of(parent, sides)) is not None:
        items = {side: items_by_id(own, recutter.kind.control) for side, own in sides.items()}
        texts = recutter.whole_texts(parent.answer_set.task, regions, leader, items)
        if any(text.entries for text in texts.values()):
            yield texts


def _item(entry: Mapping[str, Any]) -> Item:
    get = entry.get
    return Item(
        get("from_name", ""), get("to_name", ""), entry["type"], get("value", NOTHING), get("id"), entry
    )
