"""An admin's ordinary steps in Label Studio's pages, on a connected project."""

from contextlib import closing

from playwright.sync_api import expect

from ls_consensus.labelstudio.client import Client
from ls_consensus.labelstudio.stored_settings import read_settings
from tests.support.browser import needs_browser
from tests.support.editor import editor
from tests.support.live import FOX, gold, labels_of_ours, shown, text_project
from tests.support.released_project import released_project
from tests.support.server import wait_until

pytestmark = needs_browser

SAVE_BUTTONS = {
    "settings": "Save general settings",
    "settings/annotation": "Save annotation settings",
    "settings/labeling": "Save configuration",
}


def test_saving_each_settings_page_leaves_our_settings_whole(label_studio, new_project, backend, cli):
    project, _ = text_project(new_project, [])
    cli("connect", project, "--backend-url", backend.url, "--overlap", 2, "--unreadable", '"é" <b>')
    with closing(Client(label_studio.url, label_studio.token)) as client, editor(label_studio) as browser:
        before, page = read_settings(client, project.id), browser.page
        for path, button in SAVE_BUTTONS.items():
            browser.go(project, path)
            browser.save(browser.save_button(button), f"/api/projects/{project.id}/?(\\?|$)")
        browser.go(project, "settings/webhooks")
        page.get_by_text("settings-do-not-delete").click()
        browser.save(browser.save_button("Save Changes"), "/api/webhooks/")

        assert read_settings(client, project.id) == before


def test_the_service_migrates_a_project_of_the_first_release_and_submit_works(
    label_studio, new_project, backend
):
    project, _ = released_project(new_project, labels=(0, 1))
    project.add_backend(backend.url)
    wait_until(lambda: not labels_of_ours(project), "the migration")
    with editor(label_studio) as browser:
        task_id = browser.resume_stream(project)
        browser.type(FOX)
        browser.submit()
        browser.next_task(after=task_id)
    assert labels_of_ours(project) == []


def test_an_edit_of_an_accepted_or_a_resolved_annotation_is_never_silent(label_studio, new_project, cli):
    anna, ben = label_studio.annotators(2)
    project, (accepted, resolved) = text_project(new_project, [(anna, FOX), (ben, FOX)], [(anna, FOX)])
    project.update(
        label_config=project.settings()["label_config"].replace("<TextArea", '<TextArea editable="true"')
    )
    cli("connect", project, "--no-backend")
    (pick,) = project.task(resolved)["annotations"]
    cli("resolve", project, "--task", resolved, "--annotation", pick["id"])
    assert "edited" not in cli("sync", project, "--accept")

    with editor(label_studio) as browser:
        browser.log_in(anna.email)
        for task_id in (resolved, accepted):
            browser.open_task(project, task_id)
            browser.correct("the slow brown fox")
            edited = browser.submit()
        told = cli("sync", project, "--accept")
        assert f"by {anna.email} was edited after a reviewer approved it" in told
        assert f"then edited by {anna.email}. It is not the gold" in told
        assert [shown(task) for task in project.tasks()] == [(FOX, "done")] * 2

        cli("resolve", project, "--task", accepted, "--annotation", edited["id"])
        assert gold(project.task(accepted)) == "the slow brown fox"
        browser.open(project, accepted)
        expect(browser.transcript).to_have_text("the slow brown fox")
