"""Per-region controls: a sheet for each region of the gold, judged by the control's own kind."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ls_consensus.kinds.base import Kind
from ls_consensus.kinds.decoding import Decoder
from ls_consensus.kinds.grouping import typed_text
from ls_consensus.records import Control, Item, Problem, Task
from ls_consensus.results import ControlResult
from ls_consensus.slots import AnswerSet, GoldRegion, TaskVotes

if TYPE_CHECKING:
    from ls_consensus.kinds.region_text.words import Resegmenter

TRUTH = "(truth)"
Tied = Mapping[str, Mapping[str, list[Item]]]  # one control's items, by annotator and region id
Given = dict[str, list[Item]]  # one control's items in one region, by annotator


def region_answer_sets(
    kind: Kind[Any, Any],
    parents: Sequence[ControlResult],
    project_votes: Sequence[TaskVotes],
    problems: list[Problem],
) -> list[AnswerSet[Any]]:
    control, decoder = kind.control, Decoder(kind, problems)
    task_votes_of = {task_votes.task.id: task_votes for task_votes in project_votes}
    answer_sets: list[AnswerSet[Any]] = []
    for parent in parents:
        recutter = recutter_for(parent.kind, decoder)
        for answer_set, consensus in zip(parent.answer_sets, parent.consensuses, strict=True):
            task_votes = task_votes_of[answer_set.task.id]
            items = {vote.annotator: items_by_id(vote.items, control) for vote in task_votes.votes}
            if task_votes.truth is not None and answer_set.truth is not None:
                items[TRUTH] = items_by_id(task_votes.truth.items, control)
                answer_set = replace(answer_set, answers={**answer_set.answers, TRUTH: answer_set.truth})
            regions = parent.kind.regions(answer_set, consensus)
            if recutter:
                given = recutter.by_region(answer_set, consensus.working, items)
            else:
                given = [members_answers(region, items) for region in regions]
            wanted = [
                each for each in zip(regions, given, strict=True) if _applies(control, *each, task_votes)
            ]
            if recutter:
                problems += _without_text(control, answer_set.task, wanted, items)
            answer_sets += _answer_sets(decoder, answer_set.task, wanted)
    return answer_sets


def recutter_for(parent: Kind[Any, Any], decoder: Decoder) -> "Resegmenter | None":
    """Text on shapes and segments is a transcript. On a span it is a value, as a choice is."""
    if (decoder.kind.name, parent.name) != ("text", "regions"):
        return None
    from ls_consensus.kinds.region_text.words import Resegmenter

    return Resegmenter(decoder)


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


def _applies(control: Control, region: GoldRegion, given: Given, task_votes: TaskVotes) -> bool:
    """Whether the editor would offer the control on a region with the gold's label."""
    if condition := control.attributes.get("whenlabelvalue"):
        return any(label.strip() in region.labels for label in condition.split(","))
    if not (control.inferred and given and region.labels):
        return True
    # With no config to tell, a control that only the outvoted answered is taken to go with their label.
    return len(given) >= len(region.members) or any(
        label in region.labels
        for vote in task_votes.votes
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


def _answer_sets(
    decoder: Decoder, task: Task, regions: Iterable[tuple[GoldRegion, Given]]
) -> Iterator[AnswerSet[Any]]:
    for region, given in regions:
        decoded = {who: decoder.answer(given[who], task, who) for who in sorted(given)}
        truth = decoded.pop(TRUTH, None)
        if answers := {who: answer for who, answer in decoded.items() if answer is not None}:
            yield AnswerSet(task, answers, truth, region)
