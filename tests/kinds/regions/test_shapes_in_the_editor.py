"""Every shape, from simulated people's annotations to our gold in Label Studio's editor and in the report."""

import numpy as np
import pytest
from playwright.sync_api import expect

from ls_consensus.kinds.regions.codec.masks import decode_mask, encode_mask
from ls_consensus.marks import MODEL_VERSION
from ls_consensus.report.html import render_report
from tests.support.browser import chromium, needs_browser, visit
from tests.support.editor import editor
from tests.support.regions import LABELS, LINES, analyzed, box

WIDTH, HEIGHT = 600, 403  # of sample.jpg: the editor throws on a mask of another size
IMAGE = {"original_width": WIDTH, "original_height": HEIGHT, "image_rotation": 0}
TIMES = {"numeric": [n / 10_000 for n in range(30)], "dated": [f"{n + 1}/3/2024 6:00" for n in range(30)]}
DATA = {
    "image": "/static/samples/sample.jpg",
    "video": "/static/samples/opossum_snow.mp4",
    **{name: {"t": times, "v": [n % 7 for n in range(30)]} for name, times in TIMES.items()},
}
CONTROLS = {
    **{
        tag.lower(): (f"{tag}Labels", "image")
        for tag in ("Rectangle", "Ellipse", "Polygon", "KeyPoint", "Brush")
    },
    "numbers": ("TimeSeriesLabels", "numeric"),
    "dates": ("TimeSeriesLabels", "dated"),
    "frames": ("TimelineLabels", "video"),
}
CONFIG = f"""<View>
  <Image name="image" value="$image"/>
  <Video name="video" value="$video"/>
  <TimeSeries name="numeric" value="$numeric" valueType="json" timeColumn="t">
    <Channel column="v"/>
  </TimeSeries>
  <TimeSeries name="dated" value="$dated" valueType="json" timeColumn="t" timeFormat="%-d/%-m/%Y %-H:%M">
    <Channel column="v"/>
  </TimeSeries>
  {"".join(f'<{tag} name="{name}" toName="{to}">{LABELS}</{tag}>' for name, (tag, to) in CONTROLS.items())}
</View>"""


def ring_and_island(x):
    rows, columns = np.ogrid[:HEIGHT, :WIDTH]
    far = np.hypot(columns - x, rows - 300)
    return ((far > 30) & (far < 70)) | (np.hypot(columns - x - 130, rows - 300) < 25)


def answer(off):
    """One of each shape, moved by `off`. Of -1, 0 and 1, the middle is 0."""
    corners = [[8 + off, 50], [30, 45 + off], [22, 62], [30 + off, 85], [6, 80]]
    places = [
        ("rectangle", {"x": 5 + off, "y": 5, "width": 20, "height": 15 + off, "rotation": 0}),
        ("rectangle", {"x": 42 + off, "y": 5, "width": 20, "height": 12, "rotation": 30 + 2 * off}),
        ("ellipse", {"x": 82 + off, "y": 22, "radiusX": 12, "radiusY": 7, "rotation": (355 + 8 * off) % 360}),
        ("polygon", {"points": corners, "closed": True}),
        ("keypoint", {"x": 45 + off / 2, "y": 50 - off / 2, "width": 0.5}),
        ("brush", {"format": "rle", "rle": encode_mask(ring_and_island(390 + 5 * off))}),
        *(
            (name, {"start": times[start], "end": times[end], "instant": start == end})
            for name, times in zip(("numbers", "dates"), TIMES.values(), strict=True)
            for start, end in ((4 + off, 18 - off), (25, 25))
        ),
        ("frames", {"ranges": [{"start": 10 + off, "end": 30 + 2 * off}]}),
        ("frames", {"ranges": [{"start": 40, "end": 40}]}),
    ]
    items = []
    for id, (name, geometry) in enumerate(places):
        tag, target = map(str.lower, CONTROLS[name])
        item = {"id": f"r{id}", "from_name": name, "to_name": target, "type": tag}
        items.append(item | {"value": geometry | {tag: ["B"]}} | (IMAGE if target == "image" else {}))
    return items


def values(items):
    return [(item["from_name"], item["value"]) for item in items]


@needs_browser
def test_the_editor_holds_the_gold_of_every_shape(label_studio, new_project, consensus):
    project = new_project(CONFIG, [DATA], show_collab_predictions=False)
    [task] = project.tasks()
    for person, off in zip(label_studio.annotators(3), (-1, 0, 1), strict=True):
        person.submit(task["id"], answer(off))
    consensus.run("sync", "--project", project.id)

    [prediction] = project.task(task["id"])["predictions"]
    gold = prediction["result"]
    for (name, fused), (_, middle) in zip(values(gold), values(answer(0)), strict=True):
        if name == "brush":
            assert (decode_mask(fused["rle"], WIDTH, HEIGHT) != ring_and_island(390)).sum() < 100
        else:
            assert fused == middle

    with editor(label_studio) as browser:
        browser.open(project, task["id"])
        expect(browser.page.locator(".lsf-outliner-item").first).to_contain_text("B")
        # Until the image and the series have loaded, the editor only hands back what it was given.
        browser.page.wait_for_function("""() => {
            const tag = (name) => window.Htx.annotationStore.selected.names.get(name)
            return tag("image").imageIsLoaded && tag("numeric").dataObj && tag("dated").dataObj
        }""")
        assert values(browser.result()) == values(gold)


@needs_browser
@pytest.mark.slow
def test_the_report_draws_every_shape_as_it_was_given(tmp_path):
    path = tmp_path / "report.html"
    path.write_text(render_report(analyzed(CONFIG, *([answer(off)] for off in (-1, 0, 1)))), encoding="utf-8")
    with chromium() as browser, visit(browser) as seen:
        page = seen.page
        page.goto(f"{path.as_uri()}#/task/1")
        expect(page.locator(".canvas .shape.gold")).to_have_count(6)
        # Along the mask's middle: the ring, its hole, the gap, and the island.
        filled = "(mask) => [340, 390, 477, 520].map((x) => mask.isPointInFill(new DOMPoint(x, 300)))"
        assert page.locator(".canvas .shape.gold").last.evaluate(filled) == [True, False, False, True]
        titles = [
            "0.0004 to 0.0018",
            "0.0025",
            "5/3/2024 6:00 to 19/3/2024 6:00",
            "26/3/2024 6:00",
            "10 to 30",
            "40",
        ]
        for place, title in enumerate(titles):
            expect(page.locator(".mark-bar.gold").nth(place)).to_have_attribute("title", f"B: {title}")
        expect(page.locator(".time-axis").nth(1).locator("span")).to_have_text(
            ["4/3/2024 6:00", "26/3/2024 6:00"]
        )
        assert seen.errors == []


def test_retrieve_predictions_gives_boxes_with_their_text(
    label_studio, new_project, new_installation, running
):
    project = new_project(LINES, [{"text": DATA["image"]}] * 2, show_collab_predictions=False)
    task, _ = project.tasks()
    texts = "we sailed at down", "we soiled at dawn", "he sailed at dawn"
    for person, x, text in zip(label_studio.annotators(3), (9, 10, 12), texts, strict=True):
        person.submit(task["id"], box(x, 10, 60, 10, text=text))
    # With no key the backend cannot write by itself, so the prediction is its answer to /predict.
    project.add_backend(running(new_installation(api_key=None).backend()).url)
    everything = {"selectedItems": {"all": True, "excluded": []}}
    label_studio.call(
        "POST", "/api/dm/actions", everything, id="retrieve_tasks_predictions", project=project.id
    )

    [prediction], unanswered = (each["predictions"] for each in project.tasks())
    assert (prediction["model_version"], unanswered) == (MODEL_VERSION, [])
    shape, text = prediction["result"]
    place = {"x": 10, "y": 10, "width": 60, "height": 10, "rotation": 0}
    assert shape["value"] == place | {"rectanglelabels": ["A"]}
    assert (text["id"], text["value"]) == (shape["id"], place | {"text": ["we sailed at dawn"]})
