"""Spans and regions that people corrected in a model's draft, and a model beside them."""

import pytest

from benchmarks.marks_with_models import CARES, f1, simulate
from ls_consensus import Options, analyze
from tests.support import regions, spans
from tests.support.build import annotation, project, task


def corrected(config, draft, *answers, **options):
    annotations = (annotation(who, *items, parent_prediction=7) for who, items in enumerate(answers, 1))
    predictions = [{"id": 7, "model_version": "m", "result": draft}]
    built = project(task(1, *annotations, data={"text": spans.TEXT}, predictions=predictions), config=config)
    return analyze(built, Options(**options)).tasks[0].gold


def test_one_careful_editor_of_spans_outweighs_two_who_left_the_draft_alone():
    draft = [spans.span("Curie", "PER"), spans.span("1891", "LOC")]
    mended = [spans.span("Marie Curie", "PER"), spans.span("Warsaw", "LOC")]
    assert spans.quotes(corrected(spans.config(), draft, draft, draft, mended)) == spans.quotes(mended)
    by_vote = corrected(spans.config(), draft, draft, draft, mended, span_method="vote")
    assert spans.quotes(by_vote) == spans.quotes(draft)


def test_one_careful_editor_of_boxes_deletes_adds_relabels_and_resizes():
    draft = [*regions.box(5, 5, 10, 10), *regions.box(30, 5, 10, 10), *regions.box(60, 5, 10, 10)]
    mended = [*regions.box(30, 5, 10, 10, "B"), *regions.box(60, 5, 10, 14), *regions.box(80, 60, 10, 10)]
    gold = corrected(regions.BOXES, draft, draft, draft, mended)
    assert [each["value"] for each in gold] == [each["value"] for each in mended]


@pytest.mark.parametrize("kind", ["spans", "boxes"])
def test_two_people_and_a_model_beat_either_alone(kind):
    built = simulate(kind, 25, 0.1, (0.1, 0.15))
    assert f1(*built, models=["m"])[0] > max(f1(*built)) + 3


def test_the_editor_who_changes_nothing_scores_lowest():
    people = analyze(simulate("boxes", 25, 0.25, (0.02,) * 3, CARES)[0]).annotators
    assert min(people, key=lambda person: person.controls["answer"]["gold"]["f1"].value).id == "1"
