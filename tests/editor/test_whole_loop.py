"""From connecting to disconnecting, with every annotation made in the real editor."""

import re

import pytest

from examples.server.launcher import RELEASE
from tests.support.browser import needs_browser
from tests.support.editor import Editor, editor, profile
from tests.support.live import gold, ours, set_up_of, shown, wait_for

pytestmark = needs_browser

CONFIG = (
    '<View><Text name="item" value="$text"/><TextArea name="answer" toName="item" editable="true"/></View>'
)
HEARD = "the ferry leaves at nine", "a fairy lives in time", "the ferry leaves at nine"
CORRECTED = "the ferry leaves at five"
# Enough that nobody's stream runs out, which the server answers with a 404.
TASKS = [{"text": f"clip {number}"} for number in range(5)]


@pytest.fixture(scope="module")
def shared_profile():
    with profile() as context:
        yield context


def new_team_project(new_project, **settings):
    project = new_project(CONFIG, TASKS, **settings)
    # The Data Manager would add this tab itself, the first time that somebody opens it.
    project.admin.call("POST", "/api/dm/views/", {"project": project.id, "data": {"title": "Default"}})
    return project, project.tasks()[0]["id"]


def transcribe(browser, project, task_id, person, text, enter=Editor.label_all_tasks):
    browser.log_in(person.email)
    assert enter(browser, project) == task_id
    assert browser.result() == [], "the form was pre-filled"
    browser.type(text)
    browser.submit()
    browser.next_task(after=task_id)


def add_backend_by_hand(browser, project, url, extra_params):
    page = browser.page
    browser.go(project, "settings/ml")
    page.get_by_role("button", name=re.compile("Add machine learning model|Connect Model")).click()
    page.locator("input[name=title]").fill("Consensus")
    page.locator("input[name=url]").fill(url)
    page.locator("textarea[name=extra_params]").fill(extra_params)
    browser.save(browser.save_button("Save machine learning form"), "/api/ml")


def test_without_us_these_steps_cause_no_fault(label_studio, new_project, add_team_webhook, shared_profile):
    project, task_id = new_team_project(new_project, show_collab_predictions=False)
    add_team_webhook(project)
    person, reviewer = label_studio.annotators(2)
    with editor(label_studio, shared_profile) as browser:
        transcribe(browser, project, task_id, person, HEARD[0])
        copy = {"task": task_id, "result": project.task(task_id)["annotations"][0]["result"]}
        label_studio.call("POST", "/api/predictions/", {**copy, "model_version": "ls-consensus"})
        browser.log_in(reviewer.email)
        browser.copy_prediction(project, task_id)
        browser.correct(CORRECTED)
        browser.submit()


@pytest.mark.skipif(RELEASE <= (1, 16), reason="there a label does not bring up this dialog")
def test_a_dialog_a_failed_request_and_a_traceback_each_fail_a_test(
    label_studio, new_project, add_team_webhook, shared_profile
):
    """Any label in the registry breaks Submit in a project that has a webhook for all actions."""
    project, _ = new_team_project(new_project)
    label = {"project": project.id, "from_name": "tree", "title": f"leaf {project.id}", "value": ["leaf"]}
    (made,) = label_studio.call("POST", "/api/labels/", [label])
    add_team_webhook(project)
    with pytest.raises(AssertionError) as failure, editor(label_studio, shared_profile) as browser:
        browser.label_all_tasks(project)
        browser.page.get_by_role("button", name="Submit").first.click()
        browser.page.get_by_text("Runtime error").wait_for()
        kinds = {fault.partition(":")[0] for fault in browser.faults()}
    label_studio.call("DELETE", f"/api/labels/{made['id']}/")

    assert kinds == {"dialog", "500", "traceback"}, failure


@pytest.mark.parametrize("team_webhook", [False, True], ids=["alone", "beside a webhook"])
@pytest.mark.parametrize("way", ["connect", "by hand", "no backend"])
def test_the_whole_loop(
    label_studio, new_project, consensus, running, cli, add_team_webhook, way, team_webhook, shared_profile
):
    *annotators, reviewer = label_studio.annotators(4)
    # Added by hand, we change no setting, so the project has to ask for three people itself.
    project, task_id = new_team_project(new_project, maximum_annotations=3 if way == "by hand" else 1)
    events = add_team_webhook(project) if team_webhook else None
    before = set_up_of(project)
    options = "--overlap", 2, "--requeue", "--reviewers", reviewer.email

    def caught_up(condition):
        if way == "no backend":
            cli("sync", project)
        return wait_for(project, task_id, condition)

    with editor(label_studio, shared_profile) as browser:
        if way == "no backend":
            cli("connect", project, "--no-backend", *options)
        else:
            backend = running(consensus.backend("--max-annotators", "4"))
        if way == "connect":
            cli("connect", project, "--backend-url", backend.url, *options)
        if way == "by hand":
            add_backend_by_hand(browser, project, backend.url, f'{{"reviewers": "{reviewer.email}"}}')

        transcribe(browser, project, task_id, annotators[0], HEARD[0])
        transcribe(browser, project, task_id, annotators[1], HEARD[1], Editor.resume_stream)
        task = caught_up(
            lambda task: (
                "consensus_agreement" in task["data"] and shown(task)[1] == "more" and task["overlap"] > 2
            )
        )
        # With pre-fill on, a prediction would reach the third person's form.
        assert bool(ours(task)) == (way != "by hand")

        transcribe(browser, project, task_id, annotators[2], HEARD[2], Editor.resume_stream)
        overlap = caught_up(
            lambda task: gold(task) == HEARD[0] and task["data"]["consensus_agreement"] > 0.2
        )["overlap"]

        browser.log_in(reviewer.email)
        browser.copy_prediction(project, task_id)
        browser.correct(CORRECTED)
        browser.submit()
        task = caught_up(lambda task: shown(task) == (CORRECTED, "done") and task["is_labeled"])
        assert (ours(task)[0]["score"], task["overlap"] <= overlap) == (1, True)

        told = cli("disconnect", project)
        assert reviewer.email in told.splitlines()[0]
        assert set_up_of(project) == before
        assert [each["result"] for each in project.task(task_id)["annotations"]] == [
            each["result"] for each in task["annotations"]
        ]
        assert "Nothing" not in cli("sync", project, "--dry-run")

    assert events is None or sum(b"ANNOTATION_CREATED" in body for body in events) == 4
