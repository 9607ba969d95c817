"""The gold of a per-region control against a reference, whose regions are its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ls_consensus.analysis.controls import has_regions
from ls_consensus.analysis.outcome import TaskResult
from ls_consensus.analysis.per_region import items_by_id, members_answers, recutter_for
from ls_consensus.analysis.sheets import Decoder
from ls_consensus.analysis.track import Part, Track
from ls_consensus.records import NOTHING, Annotation, Item, Problem, Project, RecordId, Task
from ls_consensus.stats.arrays import Floats

if TYPE_CHECKING:
    from ls_consensus.analysis.region_words import Recutter

GOLD, REFERENCE = "(gold)", "(reference)"
Tally = tuple[float, ...]


def reference_tallies(
    track: Track, tasks: Sequence[TaskResult], reference: Project, problems: list[Problem]
) -> tuple[list[RecordId], Floats]:
    """Rows of `Kind.tally` with their tasks: one a task for transcripts, else one a matched region."""
    decoder, target = Decoder(track.kind, problems), track.kind.control.target
    truths = {task.id: reference_annotation(task) for task in reference.tasks}
    ids, tallies = [], []
    for result in tasks:
        truth = truths.get(result.id)
        for parent in result.parts:
            if truth is None or parent.kind.control.target != target or not has_regions(parent.kind.control):
                continue
            if recutter := recutter_for(parent.kind, decoder):
                rows = list(_whole_text(recutter, parent, result, truth))
            else:
                rows = list(_matched(decoder, parent, result, truth))
            ids += [result.id] * len(rows)
            tallies += rows
    return ids, np.array(tallies, dtype=float)


def reference_annotation(task: Task) -> Annotation | None:
    """Its ground-truth annotation, else its last one."""
    given = [annotation for annotation in task.annotations if not annotation.skipped]
    return max(reversed(given), key=lambda annotation: annotation.ground_truth, default=None)


def _regions_of(parent: Part, items: Sequence[Item]) -> Any:
    # What is wrong with the reference's regions is listed where those are scored.
    return Decoder(parent.kind, []).answer(items, parent.sheet.task, REFERENCE)


def _matched(decoder: Decoder, parent: Part, result: TaskResult, truth: Annotation) -> Iterator[Tally]:
    """Only where both have the region: a missed one already counts against the regions' own recall."""
    kind, sheet, verdict = parent
    if (true_regions := _regions_of(parent, truth.items)) is None:
        return
    items = {REFERENCE: items_by_id(truth.items, decoder.kind.control)}
    regions = kind.regions(replace(sheet, answers={**sheet.answers, REFERENCE: true_regions}), verdict)
    given = {region.id: members_answers(region, items).get(REFERENCE) for region in regions}
    for part in result.parts:
        if (
            part.kind.control is decoder.kind.control
            and part.sheet.region
            and (own := given.get(part.sheet.region.id))
        ):
            answer = decoder.answer(own, sheet.task, REFERENCE)
            if answer is not None:
                yield part.kind.tally(
                    part.verdict.gold if part.sheet.truth is None else part.sheet.truth, answer
                )


def _whole_text(recutter: "Recutter", parent: Part, result: TaskResult, truth: Annotation) -> Iterator[Tally]:
    """All the text in one order, so that lost and invented words count and different cuts do not."""
    gold = [
        Item(i.get("from_name", ""), i.get("to_name", ""), i["type"], i.get("value", NOTHING), i.get("id"), i)
        for i in result.gold
    ]
    sides = {GOLD: gold, REFERENCE: truth.items}
    regions = {side: _regions_of(parent, items) for side, items in sides.items()}
    if None not in regions.values():
        items = {side: items_by_id(own, recutter.kind.control) for side, own in sides.items()}
        texts = recutter.whole_texts(parent.sheet.task, regions, GOLD, items)
        if texts[GOLD].entries or texts[REFERENCE].entries:
            yield recutter.kind.tally(texts[GOLD], texts[REFERENCE])
