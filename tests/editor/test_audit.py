"""docs/audit.md on the real server: from a fifth of the tasks labelled twice to the gold's accuracy."""

import re

import httpx
import pytest

from tests.support.browser import needs_browser
from tests.support.build import item
from tests.support.editor import editor
from tests.support.live import ours, set_up_of
from tests.support.server import wait_until

CONFIG = """<View><Text name="item" value="$text"/>
<Choices name="answer" toName="item"><Choice value="cat"/><Choice value="dog"/></Choices></View>"""
TASKS, SAMPLE = 50, 5


def said(label):
    return [item("choices", {"choices": [label]})]


def partly_doubled_project(new_project, people):
    """The truth is in the text. On every fifth task the first annotator is wrong."""
    tasks = []
    for number in range(TASKS):
        true, false = ("cat", "dog") if number % 3 else ("dog", "cat")
        answers = [true if number % 5 else false, *[true] * (number < TASKS / 5)]
        annotations = [
            {"completed_by": people[(number + n) % 2].id, "result": said(answer), "ground_truth": False}
            for n, answer in enumerate(answers)
        ]
        tasks.append({"data": {"text": true}, "annotations": annotations})
    project = new_project(CONFIG, tasks)
    project.update(maximum_annotations=2, overlap_cohort_percentage=20)
    return project


@needs_browser
def test_from_partial_overlap_to_a_sentence_for_the_contract(label_studio, new_project, backend, cli):
    *people, third, expert = label_studio.annotators(4)
    project = partly_doubled_project(new_project, people)
    singles = {task["id"] for task in project.tasks() if task["overlap"] == 1}
    before = set_up_of(project)

    def reopened():
        return {task["id"] for task in project.tasks() if task["overlap"] > 1} & singles

    cli("connect", project, "--no-backend", "--requeue", "--max-annotators", 2)
    cli("sync", project)
    assert (len(singles), reopened()) == (40, set())
    cli("connect", project, "--no-backend", "--budget", 3)
    cli("sync", project)
    assert len(reopened()) == 3
    assert "Name the expert first" in cli("audit", project, status=2)

    cli("connect", project, "--backend-url", backend.url, "--reviewers", expert.email, "--budget", 0)
    tab = re.search(r"data\?tab=\d+", cli("audit", project, "--sample", SAMPLE))[0]
    sample = [task for task in project.tasks() if "consensus_audit_order" in task["data"]]
    sample.sort(key=lambda task: task["data"]["consensus_audit_order"])
    assert (len(sample), any(map(ours, sample)), third.next_task(project)) == (SAMPLE, False, None)

    with editor(label_studio) as browser:
        browser.log_in(expert.email)
        assert browser.label_as_displayed(project, tab) == sample[0]["id"]
        assert browser.result() == []
        assert (
            browser.page.evaluate(
                "Htx.annotationStore.annotations.length + Htx.annotationStore.predictions.length"
            )
            == 1
        )
        browser.page.get_by_role("checkbox", name=sample[0]["data"]["text"]).check()
        browser.submit()
        assert browser.next_task(after=sample[0]["id"]) == sample[1]["id"]
    for task in sample[1:]:
        expert.submit(task["id"], said(task["data"]["text"]))

    def audited():
        control = httpx.get(f"{backend.url}/api/projects/{project.id}", timeout=60).json()["controls"][
            "answer"
        ]
        return control["audit"] and control["audit"]["answered"] == SAMPLE and control["gold_error"]

    low, high = wait_until(audited, "the audit's figure")["interval"]
    assert low < 0.2 < high
    page = re.sub("<.*?>", "", httpx.get(f"{backend.url}/projects/{project.id}", timeout=60).text)
    for told in cli("analyze", project), page:
        bounds = re.search(r"accurate,\s+between\s+(\S+)%\s+and\s+(\S+)%", told).groups()
        assert list(map(float, bounds)) == pytest.approx([100 * (1 - high), 100 * (1 - low)], abs=0.1)

    assert f"{SAMPLE} tasks" in cli("audit", project, "--cancel")
    cli("disconnect", project)
    assert set_up_of(project) == {**before, "tabs": []}
