"""Each route for our columns. A proxy in front of the real server plays the releases after it."""

from itertools import count

import pytest

from ls_consensus.labelstudio.writeback import columns
from tests.support import newer_server, proxy
from tests.support.live import FOX, shown, text_project
from tests.support.newer_server import ADD_DATA_FIELD, DATA_COLUMN
from tests.support.proxy import Proxy

PATCHES = "PATCH /api/tasks"


@pytest.fixture
def server(label_studio, cli, monkeypatch):
    with Proxy(label_studio.url) as started:
        monkeypatch.setenv("LABEL_STUDIO_URL", started.url)
        yield started


@pytest.fixture
def project(label_studio, new_project):
    anna, ben = label_studio.annotators(2)
    return text_project(new_project, [(anna, FOX), (ben, FOX)], [(anna, FOX)], [])[0]


def sync(cli, project):
    cli("sync", project, "--cost", 0.05)
    tasks = project.tasks()
    assert [shown(task) for task in tasks] == [(FOX, "done"), (None, "more"), (None, None)]
    assert [task["data"].get("consensus_agreement") for task in tasks] == [1, None, None]
    assert tasks[0]["data"]["audio"] == "s3://bucket/1.wav"


def test_the_data_column_route_takes_one_request_a_column(cli, server, project):
    server.inject(newer_server.data_column(project), DATA_COLUMN)
    sync(cli, project)
    assert [len(server.seen(each)) for each in (DATA_COLUMN, ADD_DATA_FIELD, PATCHES)] == [3, 0, 0]


def test_with_both_routes_switched_off_each_is_tried_once_and_tasks_are_patched(cli, server, project):
    server.inject(proxy.status(403), f"{DATA_COLUMN}|{ADD_DATA_FIELD}")
    sync(cli, project)
    assert [len(server.seen(each)) for each in (DATA_COLUMN, ADD_DATA_FIELD, PATCHES)] == [1, 1, 2]


def test_a_queued_action_is_awaited_and_its_nulls_cost_no_patch(cli, server, project, monkeypatch):
    monkeypatch.setattr(columns, "_POLL_SECONDS", 0)
    action, reads = newer_server.QueuedAction(project), count(1)

    def run_jobs_late(request, forward):
        if next(reads) % 2 == 0:
            action.run_jobs()
        return forward(request)

    server.inject(action, ADD_DATA_FIELD)
    server.inject(run_jobs_late, "GET /api/tasks")
    sync(cli, project)

    assert project.tasks()[2]["data"]["consensus_status"] is None
    assert [len(server.seen(each)) for each in (ADD_DATA_FIELD, PATCHES)] == [5, 0]
    cli("disconnect", project)
    assert [sorted(task["data"]) for task in project.tasks()] == [["audio", "text"]] * 3


def test_tasks_are_patched_where_no_worker_takes_the_queued_action(cli, server, project, monkeypatch):
    monkeypatch.setattr(columns, "_JOB_SECONDS", 0)
    server.inject(action := newer_server.QueuedAction(project), ADD_DATA_FIELD)
    sync(cli, project)
    assert len(action.jobs) == 1
