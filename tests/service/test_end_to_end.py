"""From a project with default settings to predictions and flags, through the labeling stream."""

import json

import pytest

from tests.support.build import transcript
from tests.support.live import (
    COLUMNS,
    FOX,
    answer_next,
    connect,
    gold,
    ours,
    shown,
    text_project,
    wait_for,
)
from tests.support.server import wait_until

FOG = "the quick brown fox jumps over the hazy fog"
CAT = "a quick brown cat jumps over the lazy dog"


def test_the_prediction_and_flag_follow_submits_edits_and_deletions(
    label_studio, new_project, new_installation, personal_token, running
):
    consensus = new_installation(api_key=personal_token)
    backend = running(consensus.backend())
    anna, ben, cleo = label_studio.annotators(3)
    project, (task_id,) = text_project(new_project, [])

    told = connect(consensus, project, backend, "--overlap", 3, "--max-annotators", 3, "--review-below", 0.5)
    assert "Turned off pre-fill" in told
    assert [tab["data"]["title"] for tab in project.tabs()] == [
        "All tasks",
        "Needs more annotators",
        "Needs review",
    ]

    first = answer_next(anna, project, FOG)
    wait_for(project, task_id, lambda task: shown(task) == (None, "more"))
    second = answer_next(ben, project, CAT)
    wait_for(project, task_id, lambda task: gold(task) and "consensus_agreement" in task["data"])
    third = answer_next(cleo, project, FOX)
    task = wait_for(project, task_id, lambda task: shown(task) == (FOX, "done"))

    (offline,) = json.loads(consensus.run("analyze", "--project", project.id, "--json").stdout)["tasks"]
    (prediction,) = ours(task)
    assert prediction["score"] == pytest.approx(offline["confidence"], abs=0.05)
    assert task["data"]["consensus_agreement"] == pytest.approx(offline["agreement"], abs=0.026)
    assert prediction["result"][0]["meta"]["needs_more_annotators"] is False
    assert task["data"]["audio"] == "s3://bucket/1.wav"

    cleo.edit(third["id"], [transcript(FOG)])
    wait_for(project, task_id, lambda task: gold(task) == FOG)
    ben.delete(second["id"])
    wait_for(project, task_id, lambda task: task["data"]["consensus_agreement"] == 1)
    assert ben.next_task(project)["predictions"] == []
    cleo.delete(third["id"])
    wait_for(
        project,
        task_id,
        lambda task: shown(task) == (None, "more") and "consensus_agreement" not in task["data"],
    )
    anna.delete(first["id"])
    task = wait_for(project, task_id, lambda task: not task["data"].keys() & COLUMNS)
    assert task["data"] == {"text": "task 1", "audio": "s3://bucket/1.wav"}
    assert personal_token not in backend.output()


def test_connected_through_the_settings_page_only_closed_tasks_get_a_prediction(
    label_studio, new_project, backend
):
    anna, ben, cleo = label_studio.annotators(3)
    project, (task_id,) = text_project(new_project, [], maximum_annotations=3)
    project.add_backend(backend.url)
    settings = {name: project.settings()[name] for name in ("show_collab_predictions", "model_version")}
    assert settings == {"show_collab_predictions": True, "model_version": "Consensus"}

    answer_next(anna, project, FOX)
    answer_next(ben, project, FOX)
    task = wait_for(project, task_id, lambda task: task["data"].get("consensus_agreement") == 1)
    assert task["predictions"] == []
    last = answer_next(cleo, project, FOG)
    wait_for(project, task_id, lambda task: gold(task) == FOX)

    cleo.delete(last["id"])
    wait_for(project, task_id, lambda task: not task["predictions"])
    assert cleo.next_task(project)["predictions"] == []
    assert settings.items() <= project.settings().items()
    assert project.tabs() == []
    assert "Pre-fill would show our prediction" in backend.output()


def test_turning_prefill_on_again_withdraws_predictions_from_open_tasks(
    label_studio, new_project, consensus, backend
):
    people = label_studio.annotators(3)
    answers = [(who, FOX) for who in people]
    project, (open_id, closed_id) = text_project(new_project, answers[:2], answers, maximum_annotations=3)
    connect(consensus, project, backend)
    wait_until(lambda: all(map(ours, project.tasks())), "both predictions")

    project.update(show_collab_predictions=True, model_version="ls-consensus")
    wait_for(project, open_id, lambda task: not task["predictions"])
    assert people[2].next_task(project)["predictions"] == []
    assert gold(project.task(closed_id)) == FOX
    assert project.settings()["show_collab_predictions"] is True

    project.update(show_collab_predictions=False)
    wait_for(project, open_id, lambda task: gold(task) == FOX)
