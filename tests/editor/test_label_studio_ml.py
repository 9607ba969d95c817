"""`label-studio-ml init` and `start` on an installed wheel, behind a password, in the real editor."""

import json
import os
import re
from pathlib import Path

import httpx
import pytest

from examples.server.backend import Installation
from tests.support.browser import needs_browser
from tests.support.build import TEXT_CONFIG, transcript
from tests.support.editor import editor, profile
from tests.support.live import FOX, gold, shown, wait_for
from tests.support.server import wait_until
from tests.support.shared import SHARED
from tests.support.wheels import build_wheel, pins, run
from tools import installer

pytestmark = needs_browser

MASTER = Path(os.environ.get("TEST_ML_MASTER", SHARED / "label-studio" / "label-studio-ml-master.tar.gz"))
LOGIN = ("admin", "a-long-password")
GUARDED = {"BASIC_AUTH_USER": LOGIN[0], "BASIC_AUTH_PASS": LOGIN[1]}
PINNED_BY_VERSION_1 = ("flask", "itsdangerous", "jinja2", "werkzeug")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build_wheel(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="module")
def shared_profile():
    with profile() as context:
        yield context


@pytest.fixture(params=["1.0.9", "master"])
def their_server(request, wheel, label_studio, running, tmp_path):
    environment, constraints = tmp_path / "environment", tmp_path / "constraints.txt"
    versions = pins("requirements.txt")
    if request.param == "master":
        if not MASTER.exists():
            pytest.skip("no archive of label-studio-ml's master: name one in TEST_ML_MASTER")
        # It asks for the SDK from GitHub, so we name what else it needs.
        installer.install(environment, "--no-deps", MASTER.resolve())
        wanted = wheel, "colorama~=0.4", "semver~=3.0.2"
        flags, settings = ["--basic-auth-user", LOGIN[0], "--basic-auth-pass", LOGIN[1]], {}
    else:
        versions = {name: version for name, version in versions.items() if name not in PINNED_BY_VERSION_1}
        wanted, flags, settings = (f"{wheel}[ml]", "label-studio-ml==1.0.9"), [], GUARDED
    constraints.write_text("".join(f"{name}=={version}\n" for name, version in versions.items()))
    installer.install(environment, "-c", constraints, *wanted)

    path = f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}"
    # No catch-up, so that whatever arrives has come as an event.
    settings = {**settings, "PATH": path, "PYTHONPATH": "", "CONSENSUS_CATCH_UP_SECONDS": "3600"}
    home = Installation(tmp_path / "home", label_studio.url, label_studio.token, **settings)
    home.store.mkdir()
    (home.folder / "model.py").write_text("from ls_consensus.model import ConsensusModel\n")
    init = "label-studio-ml", "init", "backend", "--script", "model.py:ConsensusModel"
    run(*init, cwd=home.folder, env=home.env)
    start = ["label-studio-ml", "start", "backend", "--host", "127.0.0.1", "-p", "{port}", *flags]
    return running(home.backend("--log-level", "DEBUG", command=start, env={"PORT": ""}))


def import_file(browser, project, path):
    browser.go(project, "data/import")
    with browser.page.expect_response(lambda reply: "/import?" in reply.url):
        browser.page.locator("input[type=file]").set_input_files(path)
    finish = browser.page.get_by_role("button", name=re.compile("^(Finish import|Import)$")).last
    browser.save(finish, "/reimport")


def delete_annotation(browser, project, task_id):
    page = browser.page
    browser.open_task(project, task_id)
    browser.open_menu(page.locator(".lsf-annotation-button_selected"))
    page.get_by_text("Delete Annotation", exact=True).filter(visible=True).click()
    browser.save(page.get_by_role("button", name="Delete", exact=True), r"/annotations/\d+")


def rename(browser, project, title):
    browser.go(project, "settings")
    browser.page.locator("input[name=title]").fill(title)
    browser.save(browser.save_button("Save general settings"), "/api/projects/")


def test_submits_deletions_new_tasks_and_settings_arrive(
    label_studio, new_project, their_server, cli, shared_profile, tmp_path
):
    project = new_project(TEXT_CONFIG, [{"text": f"clip {number}"} for number in range(3)])
    task_id, people = project.tasks()[0]["id"], label_studio.annotators(2)
    password = "--basic-auth-user", LOGIN[0], "--basic-auth-pass", LOGIN[1]
    cli("connect", project, "--backend-url", their_server.url, "--overlap", 2, *password)
    ask = httpx.Client(base_url=their_server.url, timeout=60, trust_env=False)
    people[0].submit(task_id, [transcript(FOX)])

    with editor(label_studio, shared_profile) as browser:
        browser.log_in(people[1].email)
        assert browser.resume_stream(project) == task_id and browser.result() == []
        browser.type(FOX)
        browser.submit()
        task = wait_for(project, task_id, lambda task: gold(task) == FOX)
        asked = {"tasks": [task], "project": f"{project.id}.1", "label_config": TEXT_CONFIG}
        (prediction,) = ask.post("/predict", json=asked, auth=LOGIN).json()["results"]
        assert prediction["result"][0]["value"]["text"] == [FOX]

        delete_annotation(browser, project, task_id)
        wait_for(project, task_id, lambda task: shown(task) == (None, "more"))

        answers = [{"completed_by": who.id, "result": [transcript("a new line")]} for who in people]
        (tmp_path / "more.json").write_text(json.dumps([{"data": {"text": "new"}, "annotations": answers}]))
        import_file(browser, project, tmp_path / "more.json")
        wait_until(lambda: gold(project.tasks()[-1]) == "a new line", "the imported task's gold")

        rename(browser, project, "Ferry calls")
        wait_until(lambda: "Ferry calls" in ask.get("/projects/", auth=LOGIN).text, "the new title")

    # Any member can read this key.
    (key,) = (hook["headers"] for hook in project.webhooks() if hook["url"].startswith(their_server.url))
    event = {"action": "TASKS_DELETED", "project": {"id": project.id}}
    assert ask.post("/webhook", json=event, headers=key).is_success
    assert ask.post("/webhook", json=event).status_code == 401
    for path in ("/predict", "/setup", "/versions"):
        assert ask.post(path, json=asked, headers=key).status_code == 401
    assert ask.get("/projects/", headers=key).status_code == 401
    log = their_server.output()
    assert "Traceback" not in log and not any(secret in log for secret in (LOGIN[1], label_studio.token))
