"""The dashboard in Chromium, over the running service and a real Label Studio."""

import io
import wave

import httpx
from playwright.sync_api import expect

from examples.server.launcher import ADMIN_EMAIL
from tests.support.browser import chromium, needs_browser, visit
from tests.support.editor import log_in
from tests.support.live import DISCORD, connect, shown, text_project, wait_for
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
        assert (seen.errors, seen.outside) == ([], [])

    task = wait_for(project, task_id, lambda task: shown(task) == (DISCORD[1], "done"))
    assert [a["completed_by"] for a in task["annotations"] if a["ground_truth"]] == [people[1].id]


def silence():
    stream = io.BytesIO()
    with wave.open(stream, "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16_000))
    return stream.getvalue()


@needs_browser
def test_added_by_hand_it_warns_of_overlap_one_and_plays_media_or_says_why_not(
    label_studio, new_project, backend
):
    project = new_project(
        '<View><Audio name="item" value="$audio"/><TextArea name="answer" toName="item"/></View>'
    )
    label_studio.http.post(
        f"{project.path}import", files={"file": ("clip.wav", silence())}
    ).raise_for_status()
    (task,) = project.tasks()
    project.add_backend(backend.url)
    dashboard = f"{backend.url}/projects/{project.id}"
    wait_until(lambda: "one person only" in httpx.get(dashboard).text, "the warning")

    def play(page):
        page.get_by_role("button", name="Load the audio").click()
        ended = (
            "document.querySelector('audio')?.duration === 1 || !!document.querySelector('.fields .error')"
        )
        wait_until(lambda: page.evaluate(ended), "the audio to load or fail")
        return page.locator("audio").count() == 1

    def as_localhost(url):
        return url.replace("127.0.0.1", "localhost")

    origins = backend.url, label_studio.url, as_localhost(backend.url), as_localhost(label_studio.url)
    with chromium() as browser, visit(browser, *origins) as seen:
        page = seen.page
        log_in(page, label_studio.url, ADMIN_EMAIL)
        page.goto(as_localhost(f"{dashboard}#/task/{task['id']}"))
        first_line = page.locator("main").inner_text().splitlines()[0]
        assert f"ls-consensus connect --project {project.id} --overlap 2" in first_line
        assert not play(page)
        page.get_by_role("link", name="Open this page at 127.0.0.1").click()
        assert play(page)

        log_in(page, as_localhost(label_studio.url), ADMIN_EMAIL)
        page.goto(as_localhost(f"{dashboard}#/task/{task['id']}"))
        assert play(page)
