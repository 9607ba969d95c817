"""Label Studio's own OCR and speech templates, from people's annotations to our regions in its editor."""

import re

import pytest

from tests.support.regions import SIZE

pytestmark = pytest.mark.browser


def template(label_studio, title):
    [found] = [
        each for each in label_studio.call("GET", "/api/templates/")["templates"] if each["title"] == title
    ]
    return found["config"]


def tied(id, target, geometry, beside, *parts):
    return [
        {"id": id, "from_name": name, "to_name": target, "type": type, "value": geometry | value, **beside}
        for name, type, value in parts
    ]


def written(x, y, width, text, label="Handwriting", polygon=False):
    shape, geometry = ("bbox", "rectangle", {}), {"x": x, "y": y, "width": width, "height": 10, "rotation": 0}
    if polygon:
        corners = [[x, y], [x + width, y], [x + width, y + 10], [x, y + 10]]
        shape, geometry = ("poly", "polygon", {}), {"points": corners, "closed": True}
    answers = ("label", "labels", {"labels": [label]}), ("transcription", "textarea", {"text": [text]})
    return tied(f"at{int(x)}-{int(y)}", "image", geometry, SIZE, shape, *answers)


def spoken(control, start, end, text=None, *more):
    parts = [(control, "labels", {"labels": ["Speech" if text else "Noise"]}), *more]
    parts += [("transcription", "textarea", {"text": [text]})] if text else []
    geometry = {"start": start, "end": end, "channel": 0}
    return tied(f"at{int(10 * start)}", "audio", geometry, {"original_length": 3.77}, *parts)


def consolidate(label_studio, project, consensus, browser, answers):
    [task] = project.tasks()
    for person, regions in zip(label_studio.annotators(3), answers, strict=True):
        person.submit(task["id"], [item for items in regions for item in items])
    consensus.run("sync", "--project", project.id)
    browser.open(project, task["id"])


def held(browser, type):
    """What the editor would save for one type of control, with the region that each is tied to."""
    return {item["id"]: item["value"] for item in browser.result() if item["type"] == type}


def test_the_ocr_template(label_studio, new_project, consensus, browser):
    config = template(label_studio, "Optical Character Recognition")
    project = new_project(config, [{"ocr": "/static/samples/sample.jpg"}], show_collab_predictions=False)
    words = [written(10 + 15 * n, 11, 14, word) for n, word in enumerate(["we", "sailed", "at", "dawn"])]
    answers = (
        [written(10, 10, 60, "we sailed at down"), written(10, 40, 40, "for Leith", "Text", polygon=True)],
        [written(11, 9, 58, "we soiled at dawn"), written(11, 41, 40, "for Keith", polygon=True)],
        [*words, written(10, 39, 41, "for Beith", "Text")],
    )
    consolidate(label_studio, project, consensus, browser, answers)

    first, second = browser.regions()
    assert re.fullmatch(r"1 Handwriting 0\.\d+", first)
    assert re.fullmatch(r"2 Text 0\.\d+", second)
    [line], [place] = held(browser, "rectangle"), held(browser, "polygon")
    texts = held(browser, "textarea")
    assert texts[line]["text"] == ["we sailed at dawn"]
    assert texts[place]["text"][0] in ("for Leith", "for Keith", "for Beith")
    rows = browser.page.locator(".lsf-outliner-item")
    rows.first.click()
    browser.page.get_by_text("we sailed at dawn").first.wait_for()
    rows.last.click()
    browser.page.get_by_text(re.compile("Drawn by 3 of 3.*Doubtful: .eith")).wait_for()


@pytest.mark.parametrize(
    ("title", "control", "more"),
    [
        ("Automatic Speech Recognition using Segments", "labels", ()),
        ("Speech Transcription", "label", [("sentiment", "choices", {"choices": ["Positive"]})]),
    ],
)
def test_a_speech_template(label_studio, new_project, consensus, browser, title, control, more):
    config = template(label_studio, title)
    project = new_project(config, [{"audio": "/static/samples/game.wav"}], show_collab_predictions=False)
    noise = spoken(control, 3, 3.6)
    answers = (
        [
            spoken(control, 0.2, 1.2, "good mourning", *more),
            spoken(control, 1.3, 2.6, "to you all", *more),
            noise,
        ],
        [
            spoken(control, 0.1, 1.2, "good morning", *more),
            spoken(control, 1.4, 2.6, "to ewe all", *more),
            noise,
        ],
        [spoken(control, 0.2, 2.5, "good morning to you all", *more)],
    )
    consolidate(label_studio, project, consensus, browser, answers)

    assert len(browser.regions()) == 3
    browser.page.locator(".lsf-outliner-item").first.click()
    browser.page.get_by_text("good morning").first.wait_for()
    browser.page.get_by_text("Drawn by 2 of 3; 1 cut it otherwise.").wait_for()
    assert [value["text"] for value in held(browser, "textarea").values()] == [
        ["good morning"],
        ["to you all"],
    ]
    assert len(held(browser, "choices")) == 2 * len(more)
