"""What release 0.1.0 wrote into tasks on users' servers is still recognised as ours."""

import json

import pytest

from ls_consensus import Options, analyze, read


@pytest.fixture
def document(fixtures):
    project = read(fixtures / "marked-tasks.json", config=fixtures / "marked-config.xml")
    return analyze(project, Options(ground_truth="ignore")).to_json()


def test_our_predictions_are_no_model(document):
    assert document["models"] == []


def test_accepted_gold_and_copies_of_our_prediction_are_no_votes(document):
    assert [task["annotators"] for task in document["tasks"]] == [3, 3, 2, 3, 2, 2]
    assert "9" not in {person["id"] for person in document["annotators"] if person["tasks"]}
    assert [p["task"] for p in document["problems"] if p["code"] == "copied_annotation"] == [3]


def test_a_resolved_task_keeps_its_gold(document):
    resolved = document["tasks"][3]
    assert (resolved["decision"], resolved["confidence"]) == ("done", 1)
    assert resolved["gold"][0]["value"] == {"choices": ["neg"]}


def test_our_columns_do_not_keep_tasks_from_matching(fixtures):
    marked = json.loads((fixtures / "marked-tasks.json").read_text())
    assert marked[0]["data"].keys() == {
        "text",
        "needs_more_annotators",
        "consensus_status",
        "consensus_agreement",
    }
    changed = [{**task, "data": {**task["data"], "consensus_status": "review"}} for task in marked]
    assert len(analyze(read(marked, changed)).tasks) == len(marked)
