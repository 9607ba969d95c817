"""Where a project's settings are kept on a real server, and how those of format 1 get there."""

import json
from contextlib import closing
from dataclasses import replace

import pytest

from examples.server import launcher
from ls_consensus.labelstudio.client import Client
from ls_consensus.labelstudio.pull import read_project
from ls_consensus.labelstudio.stored_settings import StoredSettings, read_settings, save_settings
from tests.support.build import TEXT_CONFIG, transcript
from tests.support.live import FOX, gold, labels_of_ours, snapshot, text_project, wait_for
from tests.support.released_project import OPTIONS, released_project
from tests.support.server import Admin, need_own_server

# A style guide of some size, with what JSON, HTML and headers each treat specially.
LONG_TEXT = 'é "a" <b>&amp;</b> \\ \u2028 😀\n' * 10_000


@pytest.fixture
def client(label_studio):
    with closing(Client(label_studio.url, label_studio.token)) as opened:
        yield opened


@pytest.mark.parametrize("labels", [(0,), (0, 1)], ids=["as connected", "with the editor's copy"])
def test_a_project_of_the_first_release_migrates_whole(label_studio, new_project, cli, client, labels):
    project, ids = released_project(new_project, labels)
    old, before = read_settings(client, project.id), snapshot(project)

    assert read_project(project.id)[1] == {"unreadable": ["[né]"], "max_annotators": 4}
    assert "as it was approved" in cli("sync", project, "--dry-run")
    assert snapshot(project) == before

    assert "edited by" not in cli("sync", project)
    new = read_settings(client, project.id)
    assert (new.location.sort, new.options, labels_of_ours(project)) == ("webhook", OPTIONS, [])
    assert replace(new, location=old.location) == old
    assert [task["overlap"] for task in project.tasks()] == [task["overlap"] for task in before["tasks"]]

    pick = next(each for each in project.task(ids[1])["annotations"] if each["ground_truth"])
    label_studio.annotators(1)[0].edit(pick["id"], [transcript("something else")])
    assert "after a reviewer approved it" in cli("sync", project)
    assert gold(project.task(ids[1])) == "north south east west"

    cli("disconnect", project)
    after = snapshot(project)
    original = {"show_collab_predictions": True, "model_version": "", "maximum_annotations": 1}
    assert {name: after["settings"][name] for name in original} == original
    assert [task["overlap"] for task in after["tasks"]] == [1, 1, 1, 1, 4]
    assert after["tabs"] == after["webhooks"] == after["labels"] == []


@pytest.mark.parametrize("command", [("connect", "--no-backend"), ("sync",), ("disconnect",)])
def test_a_copy_that_the_first_release_left_behind_is_removed(new_project, cli, command):
    project, _ = released_project(new_project, labels=(1,))
    theirs = {"project": project.id, "from_name": "tree", "title": f"leaf {project.id}", "value": ["leaf"]}
    (label,) = project.admin.call("POST", "/api/labels/", [theirs])

    cli(command[0], project, *command[1:])

    assert labels_of_ours(project) == []
    links = project.admin.call("GET", "/api/label_links/", project=project.id)["results"]
    assert [link["label"] for link in links] == [label["id"]]


def test_long_settings_come_back_whole_and_two_first_writers_leave_one(new_project, client):
    project = new_project(TEXT_CONFIG)
    saved = save_settings(client, project.id, StoredSettings(options={"style": LONG_TEXT}))
    assert save_settings(client, project.id, StoredSettings()).location == saved.location
    assert (read_settings(client, project.id), len(project.webhooks())) == (saved, 1)


def test_a_style_is_stored_by_its_content_for_the_service_and_for_export(
    label_studio, new_project, backend, cli, tmp_path
):
    style = tmp_path / "house.toml"
    style.write_text('version = 1\nlanguage = "en"\nread = "clean"\nspelling = "british"\n')
    answers = zip(label_studio.annotators(2), ("the um color is fine", "the color is fine"), strict=True)
    project, (task_id,) = text_project(new_project, list(answers))

    cli("connect", project, "--backend-url", backend.url, "--style", style)
    style.unlink()

    wait_for(project, task_id, lambda task: gold(task) == "the colour is fine")
    line = json.loads(cli("export", project, "--format", "jsonl", "--only", "all"))
    assert line["gold"] == {"answer": "the colour is fine"}


@pytest.mark.parametrize(
    ("text", "message"), [(json.dumps({"format": 3}), "newer ls-consensus"), ("{", "DELETE /api/webhooks/")]
)
def test_settings_that_cannot_be_read_are_refused_and_kept(label_studio, new_project, cli, text, message):
    project, _ = text_project(new_project, [])
    cli("connect", project, "--no-backend")
    (hook,) = project.webhooks()
    label_studio.call(
        "PATCH", f"/api/webhooks/{hook['id']}/", {"headers": dict.fromkeys(hook["headers"], text)}
    )

    assert message in cli("sync", project, status=2)
    assert list(project.webhooks()[0]["headers"].values()) == [text]


@pytest.mark.server
def test_a_server_that_blocks_private_addresses_keeps_them_in_a_project(tmp_path, running, cli, monkeypatch):
    need_own_server()
    guards = {"ML_BLOCK_LOCAL_IP": "true", "SSRF_PROTECTION_ENABLED": "true"}
    admin = Admin(running(launcher.label_studio(tmp_path / "guarded", settings=guards)).url)
    monkeypatch.setenv("LABEL_STUDIO_URL", admin.url)
    project, (task_id,) = text_project(
        admin.create_project, [(person, FOX) for person in admin.annotators(2)]
    )
    before = snapshot(project)

    assert "blocks local and private addresses" in cli("connect", project, status=3)
    assert snapshot(project) == before
    assert "an empty project" in cli("connect", project, "--no-backend", "--overlap", 2, "--cost", 0.05)
    cli("sync", project)
    assert (gold(project.task(task_id)), read_project(project.id)[1]) == (FOX, {"cost": 0.05})
    with closing(Client(admin.url, admin.token)) as client:
        long = replace(read_settings(client, project.id), defaults={"unreadable": LONG_TEXT})
        assert save_settings(client, project.id, long) == read_settings(client, project.id)

    cli("disconnect", project)
    assert snapshot(project) == before
