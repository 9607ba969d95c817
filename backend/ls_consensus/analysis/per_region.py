"""Per-region controls: a sheet for each region of the gold, judged by the control's own kind."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ls_consensus.analysis.sheets import Decoder
from ls_consensus.analysis.track import Part, Track
from ls_consensus.analysis.votes import Ballot
from ls_consensus.kinds.base import GoldRegion, Kind, Sheet
from ls_consensus.kinds.grouping import typed_text
from ls_consensus.records import Control, Item, Json, Problem, Task

if TYPE_CHECKING:
    from ls_consensus.analysis.region_words import Recutter

TRUTH = "(truth)"
Tied = Mapping[str, Mapping[str, list[Item]]]  # one control's items, by annotator and region id
Given = dict[str, list[Item]]  # one control's items in one region, by annotator


def region_sheets(
    kind: Kind[Any, Any], parents: Sequence[Track], ballots: Sequence[Ballot], problems: list[Problem]
) -> list[Sheet[Any]]:
    control, decoder = kind.control, Decoder(kind, problems)
    ballot_of = {ballot.task.id: ballot for ballot in ballots}
    sheets: list[Sheet[Any]] = []
    for parent in parents:
        recutter = recutter_for(parent.kind, decoder)
        for sheet, verdict in zip(parent.sheets, parent.verdicts, strict=True):
            ballot = ballot_of[sheet.task.id]
            items = {vote.annotator: items_by_id(vote.items, control) for vote in ballot.votes}
            if ballot.truth is not None and sheet.truth is not None:
                items[TRUTH] = items_by_id(ballot.truth.items, control)
                sheet = replace(sheet, answers={**sheet.answers, TRUTH: sheet.truth})
            regions = parent.kind.regions(sheet, verdict)
            if recutter:
                given = recutter.by_region(sheet, verdict.working, items)
            else:
                given = [members_answers(region, items) for region in regions]
            wanted = [each for each in zip(regions, given, strict=True) if _applies(control, *each, ballot)]
            if recutter:
                problems += _without_text(control, sheet.task, wanted, items)
            sheets += _sheets(decoder, sheet.task, wanted)
    return sheets


def recutter_for(parent: Kind[Any, Any], decoder: Decoder) -> "Recutter | None":
    """Text on shapes and segments is a transcript. On a span it is a value, as a choice is."""
    if (decoder.kind.name, parent.name) != ("text", "regions"):
        return None
    from ls_consensus.analysis.region_words import Recutter

    return Recutter(decoder)


def items_by_id(items: Iterable[Item], control: Control) -> dict[str, list[Item]]:
    by_id = defaultdict(list)
    for item in items:
        if item.control == control.name and item.id:
            by_id[item.id].append(item)
    return dict(by_id)


def members_answers(region: GoldRegion, items: Tied) -> Given:
    """Of a person's several pieces, the first that has their commonest answer speaks for them."""
    given = {}
    for who, ids in region.members.items():
        if answered := [items[who][id] for id in ids if id in items.get(who, ())]:
            values = [repr(own[0].value.get(own[0].type, own[0].value.get("text"))) for own in answered]
            given[who] = answered[values.index(max(values, key=values.count))]
    return given


def _applies(control: Control, region: GoldRegion, given: Given, ballot: Ballot) -> bool:
    """Whether the editor would offer the control on a region with the gold's label."""
    if condition := control.attributes.get("whenlabelvalue"):
        return any(label.strip() in region.labels for label in condition.split(","))
    if not (control.inferred and given and region.labels):
        return True
    # With no config to tell, a control that only the outvoted answered is taken to go with their label.
    return len(given) >= len(region.members) or any(
        label in region.labels
        for vote in ballot.votes
        if vote.annotator in given
        for item in vote.items
        if item.type.endswith("labels") and item.id in region.members.get(vote.annotator, ())
        for label in item.value.get(item.type) or ()
    )


def _without_text(
    control: Control, task: Task, regions: Sequence[tuple[GoldRegion, Given]], items: Tied
) -> list[Problem]:
    """Regions that lack text although it is required, or although somebody else gave some."""
    required = control.is_on("required")
    expected = {
        (who, id)
        for region, given in regions
        if given or required
        for who, ids in region.members.items()
        for id in ids
    }
    blank = Counter(who for who, id in expected if who != TRUTH and not typed_text(items[who].get(id, ())))
    message = (
        "Annotator {}, control {!r}: no text in {} of their regions, which is no vote on the words there."
    )
    return [
        Problem("region_without_text", message.format(who, control.name, count), task.id)
        for who, count in sorted(blank.items())
    ]


def _sheets(
    decoder: Decoder, task: Task, regions: Iterable[tuple[GoldRegion, Given]]
) -> Iterator[Sheet[Any]]:
    for region, given in regions:
        decoded = {who: decoder.answer(given[who], task, who) for who in sorted(given)}
        truth = decoded.pop(TRUTH, None)
        if answers := {who: answer for who, answer in decoded.items() if answer is not None}:
            yield Sheet(task, answers, truth, region)


def gold_items(parts: Sequence[Part]) -> list[Json]:
    """The editor shows one item of a region, so that one gets the doubts of the answers tied to it.

    A box or segment whose words all went to its neighbours, or were voted out, is left out.
    """
    items, shown = [], {}
    shapes: set[str] = set()
    has_text: dict[str, bool] = {}
    for part in sorted(parts, key=lambda part: part.sheet.region is not None):
        own, region = part.items(), part.sheet.region
        items += own
        if region is None:
            shown.update({item.get("id"): item for item in reversed(own)})
            shapes.update(item["id"] for item in own if part.kind.name == "regions")
            continue
        if part.kind.name == "text" and region.id in shapes:
            has_text[region.id] = has_text.get(region.id) or bool(own)
        if item := shown.get(region.id):
            item["score"] = round(item.get("score", 1) * (1 - part.verdict.expected_error), 4)
            if notes := _doubts(part, own):
                meta = item.get("meta", {})
                item["meta"] = {
                    **meta,
                    "text": [" ".join(f"{note.rstrip('.')}." for note in (*meta.get("text", ()), *notes))],
                }
    return [item for item in items if has_text.get(item.get("id", ""), True)]


def _doubts(part: Part, items: Sequence[Json]) -> list[str]:
    notes = [note for item in items for note in item.get("meta", {}).get("text", ())]
    if not notes and part.verdict.disputed:
        notes = ["tied" if part.verdict.tied else "disputed"]
    return [f"{part.kind.control.name}: {note}" for note in notes]
