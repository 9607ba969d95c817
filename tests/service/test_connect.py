"""`connect` and `disconnect` on a real server."""

import json
import shutil
import socket

import httpx
import pytest

from ls_consensus.labelstudio import client, disconnect
from tests.support.build import transcript
from tests.support.live import COLUMNS, DISCORD, FOX, connect, ours, snapshot, text_project, wait_for
from tests.support.server import wait_until


@pytest.fixture
def dead_url():
    """A loopback port that is ours, and on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def test_each_common_failure_names_its_remedy_and_changes_nothing(
    label_studio, new_project, cli, no_project, dead_url, monkeypatch
):
    monkeypatch.setattr(client, "_ATTEMPTS", 1)
    project, _ = text_project(new_project, [])
    unsupported = new_project('<View><List name="l" value="$items"/><Sketch name="r" toName="l"/></View>')
    before = snapshot(project)

    assert "No control that we support" in cli("connect", unsupported, status=2)
    assert "There is no project" in cli("connect", no_project, status=3)
    assert "needs --requeue" in cli("connect", project, "--budget", 5, status=2)
    assert "cannot reach the backend" in cli("connect", project, "--backend-url", dead_url, status=3)
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", "not0the0token")
    refusal = cli("connect", project, status=3)
    assert "refused the token" in refusal and "not0the0token" not in refusal
    for url, status in ((dead_url, 3), (f"{label_studio.url}/projects/1/data", 3), ("localhost:8080", 2)):
        monkeypatch.setenv("LABEL_STUDIO_URL", url)
        assert "LABEL_STUDIO_URL" in cli("connect", project, status=status)
    assert snapshot(project) == before


def test_another_models_prefill_is_left_alone_and_a_lone_annotator_is_noticed(label_studio, new_project, cli):
    project, (task_id,) = text_project(new_project, [])
    other = {"task": task_id, "result": [transcript("a guess")], "model_version": "whisper"}
    label_studio.call("POST", "/api/predictions/", other)
    project.update(model_version="whisper")

    told = cli("connect", project, "--no-backend")

    assert "Left pre-fill on" in told and "--overlap 3" in told
    assert (project.settings()["show_collab_predictions"], project.settings()["model_version"]) == (
        True,
        "whisper",
    )
    assert (project.backends(), [hook["is_active"] for hook in project.webhooks()]) == ([], [False])
    tabs = project.tabs()
    assert all("tasks:annotations_results" in tab["data"]["hiddenColumns"]["explore"] for tab in tabs)
    cli("connect", project, "--no-backend")
    assert project.tabs() == tabs


def test_the_tabs_list_the_flagged_tasks(label_studio, new_project, cli):
    anna, ben = label_studio.annotators(2)
    answers = [(anna, FOX)], [(anna, DISCORD[0]), (ben, DISCORD[1])], [(anna, FOX), (ben, FOX)]
    project, (more, review, _) = text_project(new_project, *answers)
    cli("connect", project, "--no-backend", "--max-annotators", 2)
    cli("sync", project)

    listed = {
        tab["data"]["title"]: [
            task["id"] for task in label_studio.call("GET", "/api/tasks/", view=tab["id"])["tasks"]
        ]
        for tab in project.tabs()[1:]
    }
    assert listed == {"Needs more annotators": [more], "Needs review": [review]}


def test_with_the_store_deleted_disconnect_leaves_the_project_as_it_began(
    label_studio, new_project, consensus, backend
):
    anna, ben = label_studio.annotators(2)
    answers = [(anna, FOX), (ben, FOX)], [(anna, DISCORD[0]), (ben, DISCORD[1])], [(anna, FOX)], []
    project, ids = text_project(new_project, *answers)
    label_studio.call("PATCH", f"/api/tasks/{ids[3]}/", {"overlap": 4, "meta": {"batch": 7}})
    label_studio.call("POST", "/api/predictions/", {"task": ids[0], "result": [], "model_version": "other"})
    before = snapshot(project)

    connect(consensus, project, backend, "--overlap", 3, "--requeue", "--cost", 0.05)
    wait_for(project, ids[0], lambda task: ours(task) and task["overlap"] == 2)
    wait_until(lambda: all(task["data"].keys() & COLUMNS for task in project.tasks()[:3]), "the flags")
    assert [task["overlap"] for task in project.tasks()[2:]] == [3, 3]
    # Saving the backend on the settings page replaces its extra params.
    (entry,) = project.backends()
    assert json.loads(entry["extra_params"]) == {"cost": 0.05, "requeue": True}
    saved = {"project": project.id, "url": entry["url"], "title": "Renamed", "extra_params": '{"cost": 0.04}'}
    label_studio.call("PATCH", f"/api/ml/{entry['id']}", saved)
    shutil.rmtree(consensus.store)

    consensus.run("disconnect", "--project", project.id)

    assert snapshot(project) == before
    wait_until(
        lambda: f'project="{project.id}"' not in httpx.get(f"{backend.url}/metrics").text,
        "the service to let go",
    )
    assert snapshot(project) == before


def test_an_interrupted_disconnect_stops_other_writers_and_resumes(
    label_studio, new_project, cli, monkeypatch
):
    anna, ben = label_studio.annotators(2)
    project, _ = text_project(new_project, *[[(anna, FOX), (ben, FOX)]] * 3, maximum_annotations=2)
    before = snapshot(project)
    cli("connect", project, "--no-backend", "--overlap", 3)
    cli("sync", project)
    patch_task, patched = disconnect.patch_task, []

    def once(*arguments):
        if patched:
            raise KeyboardInterrupt
        patched.append(patch_task(*arguments))
        return patched[0]

    with monkeypatch.context() as patch:
        patch.setattr(disconnect, "patch_task", once)
        assert "again to finish" in cli("disconnect", project, status=130)
    assert "being disconnected" in cli("sync", project, status=2)
    task = project.tasks()[0]
    pick = "--task", task["id"], "--annotation", task["annotations"][0]["id"]
    assert "being disconnected" in cli("resolve", project, *pick, status=2)

    assert "of 2 tasks" in cli("disconnect", project)
    assert "was not connected" in cli("disconnect", project)
    assert snapshot(project) == before


def test_connect_warns_of_people_whom_the_server_does_not_know(label_studio, new_project, cli):
    (anna,) = label_studio.annotators(1)
    project, _ = text_project(new_project, [])
    people = f"{anna.email.upper()},{anna.id},rita@example.com"

    told = cli("connect", project, "--no-backend", "--reviewers", people, "--exclude-annotator", "nobody")

    warned = [line.split("'")[1] for line in told.splitlines() if "nobody on the server" in line]
    assert warned == ["rita@example.com", "nobody"]
