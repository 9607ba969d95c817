"""An answer of each other kind, made in the labeling stream of a connected project, reaches the gold."""

import pytest

from tests.support.browser import needs_browser
from tests.support.editor import editor
from tests.support.live import ours, wait_for

pytestmark = needs_browser

TEXT = '<Text name="item" value="$text" granularity="word"/>'
IMAGE = '<Image name="item" value="$image"/>'
ANSWER = 'name="answer" toName="item"'
DATA = {"text": "Lisbon", "image": "/static/samples/sample.jpg"}


def choose(page):
    page.get_by_role("checkbox", name="city").check()


def rate(page):
    page.get_by_role("radio").nth(3).click()


def mark_the_word(page):
    page.locator(".lsf-label", has_text="city").click()
    page.locator(".lsf-richtext__line").dblclick(position={"x": 10, "y": 8})


def draw_a_box(page):
    page.wait_for_function("window.Htx.annotationStore.selected.names.get('item').imageIsLoaded")
    page.locator(".lsf-label", has_text="city").click()
    canvas = page.locator(".konvajs-content").first
    canvas.hover(position={"x": 60, "y": 60})
    page.mouse.down()
    corner = canvas.bounding_box()
    page.mouse.move(corner["x"] + 260, corner["y"] + 200, steps=5)
    page.mouse.up()


KINDS = {
    "choices": (f'{TEXT}<Choices {ANSWER}><Choice value="city"/><Choice value="river"/></Choices>', choose),
    "numbers": (f"{TEXT}<Rating {ANSWER}/>", rate),
    "spans": (f'{TEXT}<Labels {ANSWER}><Label value="city"/></Labels>', mark_the_word),
    "regions": (f'{IMAGE}<RectangleLabels {ANSWER}><Label value="city"/></RectangleLabels>', draw_a_box),
}


def test_a_submit_of_each_kind(label_studio, new_project, backend, cli):
    colleague, person = label_studio.annotators(2)
    with editor(label_studio) as browser:
        browser.log_in(person.email)
        for kind, (config, answer) in KINDS.items():
            project = new_project(f"<View>{config}</View>", [DATA] * 2)
            cli("connect", project, "--backend-url", backend.url, "--overlap", 2, "--requeue")
            task_id = browser.resume_stream(project)
            answer(browser.page)
            browser.page.wait_for_function("window.Htx.annotationStore.selected.serializeAnnotation().length")
            (given,) = browser.submit()["result"]
            browser.next_task(after=task_id)
            colleague.submit(task_id, [given])

            task = wait_for(
                project, task_id, lambda task: ours(task) and "consensus_agreement" in task["data"]
            )
            (item,) = ours(task)[0]["result"]
            for name, value in given["value"].items():
                assert item["value"][name] == pytest.approx(value, abs=0.001), kind
            assert task["data"]["consensus_agreement"] == 1, kind
