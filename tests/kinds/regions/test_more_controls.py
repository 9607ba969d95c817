"""Vectors, OcrLabels, relations between shapes, Taxonomy spans, and answers with one unreadable item."""

import pytest

from ls_consensus import analyze
from ls_consensus.report.html import render_report
from tests.support import spans
from tests.support.build import annotation, item, project, task
from tests.support.regions import BOXES, LABELS, SIZE, analyzed, box, config, gold, region

VECTORS = config("VectorLabels")


def vertices(*points):
    joined = ({"prevPointId": f"v{n - 1}"} if n else {} for n in range(len(points)))
    return [
        {"id": f"v{n}", "x": x, "y": y, **more}
        for n, ((x, y), more) in enumerate(zip(points, joined, strict=True))
    ]


def vector(points, closed=False):
    return region("vectorlabels", {"vertices": points, "closed": closed}, **SIZE)


def f1(config, *answers):
    return analyzed(config, *answers).headline("answer")[1].value


def test_open_paths_are_compared_along_their_edges():
    corner = vertices((10, 10), (60, 10), (60, 80))
    assert f1(VECTORS, [vector(corner)], [vector(corner[::-1])]) == 1
    assert f1(VECTORS, [vector(corner)], [vector(vertices((60, 80), (60, 11), (30, 10), (10, 10)))]) == 1
    assert f1(VECTORS, [vector(corner)], [vector(vertices((10, 10), (10, 80), (60, 80)))]) == 0
    assert f1(VECTORS, [vector(corner)], [vector(corner, closed=True)]) == 0


def test_a_curve_is_not_its_chord():
    chord = vertices((10, 10), (90, 10))
    curved = [{**chord[0], "isBezier": True, "controlPoint2": {"x": 50, "y": 95}}, chord[1]]
    assert f1(VECTORS, [vector(chord)], [vector(curved)]) == 0


@pytest.mark.parametrize("closed", [False, True])
def test_vertices_are_fused(closed):
    answers = ([vector(vertices((10 + off, 10), (60 + off, 10), (60 + off, 80)), closed)] for off in (0, 1))
    [fused] = gold(VECTORS, *answers)
    assert fused["vertices"] == vertices((10.5, 10), (60.5, 10), (60.5, 80))


def test_a_bare_vector_and_a_rectangle_share_their_labels():
    tools = '<Vector name="answer" toName="item"/><Rectangle name="box" toName="item"/>'
    labels = f'<Labels name="sort" toName="item">{LABELS}</Labels>'
    both = f'<View><Image name="item" value="$text"/>{tools}{labels}</View>'
    path = {"vertices": vertices((10, 10), (60, 10)), "closed": False}
    answer = [
        item("vector", path, id="v", **SIZE),
        item("labels", {**path, "labels": ["B"]}, "sort", id="v", **SIZE),
    ]
    result = analyzed(both, [answer], [answer])
    assert ([each["value"] for each in result.tasks[0].gold], result.problems) == (
        [each["value"] for each in answer],
        [],
    )


def test_ocr_labels_keep_their_pages_scale_and_text():
    def total(text, page=2):
        place = {"x": 0.6, "y": 0.8, "width": 0.2, "height": 0.03, "rotation": 0, "pageIndex": page}
        return [region("ocrlabels", {**place, "ocrtext": text})]

    pdf = config("OcrLabels", "Pdf")
    [task] = analyzed(pdf, total("41.50"), total("47.50"), total("41.50")).tasks
    assert [each["value"] for each in task.gold] == [total("41.50")[0][0]["value"]]
    assert [(each["about"], each["gold"]) for each in task.disputes] == [("words", "A “41.50”")]
    assert analyzed(pdf, total("41.50"), total("47.50")).tasks[0].decision != "done"
    assert f1(pdf, total("41.50"), total("41.50", page=3)) == 0


def related(label, direction="right", off=0):
    [holder], [held] = box(10 + off, 10, 20, 20), box(50 + off, 10, 20, 20, "B")
    return [[holder, held, spans.arrow(holder["id"], held["id"], label, direction=direction)]]


def test_relations_between_shapes_are_voted_between_the_golds_regions():
    result = analyzed(BOXES, related("holds"), related("holds", off=1), related("holds", "left"))
    holder, held, arrow = result.tasks[0].gold
    assert arrow == spans.arrow(holder["id"], held["id"], "holds")
    assert result.controls["answer"].agreement.figures["relation_f1"].value == pytest.approx(1 / 3)
    [dispute] = result.tasks[0].disputes
    assert (dispute["about"], dispute["gold"]) == ("relation", "A 1 → B 2 [holds]")
    assert "Relation F1" in render_report(result)


def test_conflicting_relations_keep_a_task_open():
    assert analyzed(BOXES, related("holds"), related("holds")).tasks[0].decision == "done"
    assert analyzed(BOXES, related("holds"), related("drops")).tasks[0].decision != "done"


@pytest.mark.parametrize("given", [True, False], ids=["with a config", "without"])
def test_a_taxonomy_that_labels_text_gives_spans(given):
    tree = '<Choice value="Place"><Choice value="City"/></Choice>'
    config = spans.config("Taxonomy").replace(f">{spans.LABELS}", f' labeling="true">{tree}')
    warsaw, paris = (
        {"start": start, "end": end, "text": spans.TEXT[start:end], "taxonomy": [["Place", "City"]]}
        for start, end in ((17, 23), (46, 51))
    )
    answers = ([item("taxonomy", value, id="s")] for value in (warsaw, warsaw, paris))
    result = analyze(project(spans.marked(1, *answers), config=config if given else None))
    assert result.headline("answer")[1].value == pytest.approx(1 / 3)
    assert [(each["type"], each["value"]) for each in result.tasks[0].gold] == [("taxonomy", warsaw)]


@pytest.mark.parametrize(
    ("config", "good", "bad"),
    [
        (BOXES, box(10, 10, 20, 20), box("here", 10, 20, 20)),
        (spans.config(), [spans.span("Warsaw", "LOC")], [item("labels", {"start": -4, "end": 2})]),
    ],
    ids=["boxes", "spans"],
)
def test_only_the_unreadable_item_is_left_out(config, good, bad):
    marked = task(1, annotation(1, *good), annotation(2, *good, *bad), data={"text": spans.TEXT})
    result = analyze(project(marked, config=config))
    assert (result.headline("answer")[1].value, result.tasks[0].annotators) == (1, 2)
    assert [problem.code for problem in result.problems] == ["bad_annotation"]
