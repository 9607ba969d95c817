"""Per-region controls: each source's items are matched to the gold's regions through their own."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ls_consensus.kinds.decoding import Decoder
from ls_consensus.records import Control, Item, Task
from ls_consensus.slots import AnswerSet, Consensus, GoldRegion, ModelSource, Source, TaskVotes

TRUTH, GOLD = "(truth)", "(gold)"  # as the names of sources
Tied = Mapping[Source, Mapping[str, list[Item]]]  # one control's items, by source and region id
Given = dict[Source, list[Item]]  # one control's items in one region
Sides = Mapping[str, Sequence[Item]]  # whole results, by name


class TiedItems:
    """One per-region control's items on one task. A true answer is among them if it has regions."""

    def __init__(self, control: Control, votes: TaskVotes, true_regions: Any) -> None:
        self._control, self._votes = control, votes
        self.items = {vote.annotator: items_by_id(vote.items, control) for vote in votes.votes}
        self.true_regions: dict[Source, Any] = {}
        if votes.truth is not None and true_regions is not None:
            self.items[TRUTH] = items_by_id(votes.truth.items, control)
            self.true_regions[TRUTH] = true_regions

    def applicable(
        self, regions: Sequence[GoldRegion], given: Sequence[Given]
    ) -> list[tuple[GoldRegion, Given]]:
        """The regions on which the editor would offer the control, given the gold's label."""
        return [each for each in zip(regions, given, strict=True) if self._applies(*each)]

    def _applies(self, region: GoldRegion, given: Given) -> bool:
        if self._control.attributes.get("whenlabelvalue"):
            return _is_offered(self._control, region.labels)
        if not (self._control.inferred and given and region.labels):
            return True
        # With no config to tell, a control that only the outvoted answered is taken to go with their label.
        return len(given) >= len(region.members) or any(
            label in region.labels
            for vote in self._votes.votes
            if vote.annotator in given
            for label in _labels(vote.items, region.members.get(vote.annotator, ()))
        )

    def with_blanks(self, regions: Iterable[tuple[GoldRegion, Given]]) -> list[tuple[GoldRegion, Given]]:
        """With an empty answer from everybody else who drew a region and was offered the control there."""
        results = {
            v.annotator: v.items for v in self._votes.votes if not isinstance(v.annotator, ModelSource)
        }
        if self._votes.truth is not None:
            results[TRUTH] = self._votes.truth.items
        return [(region, _blank(self._control, region, results) | given) for region, given in regions]


def _blank(control: Control, region: GoldRegion, results: Sides) -> Given:
    drawn = ((who, results[who], ids) for who, ids in region.members.items() if who in results)
    return {who: [] for who, items, ids in drawn if _is_offered(control, _labels(items, ids))}


def _labels(items: Iterable[Item], ids: Collection[str]) -> Iterator[str]:
    for item in items:
        if item.type.endswith("labels") and item.id in ids:
            yield from item.value.get(item.type) or ()


def _is_offered(control: Control, labels: Iterable[str]) -> bool:
    condition = control.attributes.get("whenlabelvalue")
    return not condition or not {condition, *map(str.strip, condition.split(","))}.isdisjoint(labels)


def items_by_id(items: Iterable[Item], control: Control) -> dict[str, list[Item]]:
    by_id = defaultdict(list)
    for item in items:
        if item.control == control.name and item.id:
            by_id[item.id].append(item)
    return dict(by_id)


def members_items(region: GoldRegion, items: Tied) -> Given:
    """Of a person's several pieces, the first that has their commonest answer speaks for them."""
    given = {}
    for who, ids in region.members.items():
        if answered := [items[who][id] for id in ids if id in items.get(who, ())]:
            values = [repr(own[0].value.get(own[0].type, own[0].value.get("text"))) for own in answered]
            given[who] = answered[values.index(max(values, key=values.count))]
    return given


def answer_sets(
    decoder: Decoder, task: Task, regions: Iterable[tuple[GoldRegion, Given]]
) -> list[AnswerSet[Any]]:
    found = []
    for region, given in regions:
        decoded = {who: decoder.answer(given[who], task, who) for who in sorted(given)}
        truth = decoded.pop(TRUTH, None)
        if answers := {who: answer for who, answer in decoded.items() if answer is not None}:
            found.append(AnswerSet(task, answers, truth, region))
    return found


def regions_of(decoder: Decoder, task: Task, sides: Sides) -> dict[str, Any] | None:
    """Each side's answer to the parent control, or None unless all have one."""
    regions = {side: decoder.answer(items, task, side) for side, items in sides.items()}
    return None if None in regions.values() else regions


def matched_pairs(
    decoder: Decoder, regions: Sequence[GoldRegion], consensuses: Sequence[Consensus[Any]], sides: Sides
) -> list[tuple[Any, Any]]:
    """Only where both have the region: a missed one already counts against the regions' own recall."""
    items = {side: items_by_id(own, decoder.kind.control) for side, own in sides.items() if side != GOLD}
    given = {region.id: members_items(region, items) for region in regions}
    if decoder.kind.blank_is_an_answer:
        given = {each.id: _blank(decoder.kind.control, each, sides) | given[each.id] for each in regions}
    pairs = []
    for consensus in consensuses:
        task, region = consensus.answer_set.task, consensus.answer_set.region
        found = given.get(region.id, {}) if region else {}
        answers = {side: decoder.answer(own, task, side) for side, own in found.items()}
        answer, truth = (consensus.final if side == GOLD else answers.get(side) for side in sides)
        if answer is not None and truth is not None:
            pairs.append((answer, truth))
    return pairs
