"""The dashboard in Chromium, over the running service and a real Label Studio."""

import httpx
from playwright.sync_api import expect

from tests.support.browser import chromium, needs_browser, visit
from tests.support.live import DISCORD, connect, shown, text_project, wait_for
from tests.support.media import AUDIO, tone, upload
from tests.support.server import wait_until

PASSWORD = {"BASIC_AUTH_USER": "admin", "BASIC_AUTH_PASS": "a-long-password"}


@needs_browser
def test_a_reviewer_resolves_a_task_with_the_button(label_studio, new_project, new_installation, running):
    consensus = new_installation(api_key=label_studio.token, **PASSWORD)
    backend = running(consensus.backend())
    people = label_studio.annotators(3)
    project, (task_id,) = text_project(new_project, list(zip(people, DISCORD, strict=False)))
    connect(consensus, project, backend, "--max-annotators", 3)
    wait_for(project, task_id, lambda task: shown(task)[1] == "review")

    login = {"username": "admin", "password": "a-long-password"}
    with chromium() as browser, visit(browser, backend.url, http_credentials=login) as seen:
        page = seen.page
        page.goto(f"{backend.url}/projects/")
        page.locator("tbody a").click()
        expect(page.get_by_role("complementary", name="Service")).to_contain_text(" ago")
        page.get_by_role("link", name="Review 1 task").click()
        page.locator("#task-table tbody th a").click()
        link = page.get_by_role("link", name="Open in Label Studio")
        expect(link).to_have_attribute(
            "href", f"{label_studio.url}/projects/{project.id}/data?task={task_id}"
        )
        page.locator(".answers tr", has_text=DISCORD[1]).get_by_role("button").click()
        expect(page.locator(".task-head .status")).to_have_text("Reviewed", timeout=60_000)
        expect(page.locator(".gold-text")).to_have_text(DISCORD[1])
        task = wait_for(project, task_id, lambda task: shown(task) == (DISCORD[1], "done"))
        assert [a["completed_by"] for a in task["annotations"] if a["ground_truth"]] == [people[1].id]

        page.get_by_role("button", name="Undo").click()
        expect(page.locator(".task-head .status")).to_have_text("Review")
        assert (seen.errors, seen.outside) == ([], [])

    task = wait_for(project, task_id, lambda task: shown(task)[1] == "review")
    assert not any(annotation["ground_truth"] for annotation in task["annotations"])
    assert "edited by" not in consensus.run("sync", "--project", project.id, "--dry-run").stdout


@needs_browser
def test_added_by_hand_it_warns_of_overlap_one_and_plays_media_under_any_host_name(
    label_studio, new_project, backend
):
    project = new_project(f'<View>{AUDIO}<TextArea name="answer" toName="item"/></View>')
    task_id = upload(project, "clip.wav", tone(1))
    project.add_backend(backend.url)
    dashboard = f"{backend.url}/projects/{project.id}".replace("127.0.0.1", "localhost")
    wait_until(lambda: "one person only" in httpx.get(dashboard).text, "the warning")

    with chromium() as browser, visit(browser, dashboard) as seen:
        page = seen.page
        page.goto(f"{dashboard}#/task/{task_id}")
        first_line = page.locator("main").inner_text().splitlines()[0]
        assert f"ls-consensus connect --project {project.id} --overlap 2" in first_line
        page.get_by_role("button", name="Load the audio").click()
        expect(page.locator("audio")).to_have_js_property("duration", 1)
        assert (seen.errors, seen.outside) == ([], [])
