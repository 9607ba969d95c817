"""`sync`, `--dry-run`, `--accept` and `resolve` on a real server."""

import gzip
import json

import pytest

import ls_consensus
from tests.support.build import transcript
from tests.support.live import DISCORD, FOX, gold, ours, shown, snapshot, text_project
from tests.support.shared import SHARED, needs_shared

FOG = "the quick brown fox jumps over the hazy fog"


def writes(requests):
    return [request for request in requests if request[0] != "GET"]


def accepted(task):
    return [
        annotation for annotation in task["annotations"] if "accepted" in json.dumps(annotation["result"])
    ]


@needs_shared
def test_500_speech_tasks_read_back_with_the_offline_gold(
    label_studio, new_project, cli, requests_made, tmp_path
):
    folder = SHARED / "data" / "speech-clean"
    tasks = json.loads(gzip.decompress((folder / "export.json.gz").read_bytes()))[:500]
    # The crowd is folded onto a few accounts, since making one for each of them would take minutes.
    accounts = [annotator.id for annotator in label_studio.annotators(7)]
    for task in tasks:
        task["annotations"] = [
            {"completed_by": account, "result": annotation["result"]}
            for account, annotation in zip(accounts, task["annotations"], strict=False)
        ]
    project = new_project((folder / "config.xml").read_text())
    ids = project.import_tasks({"data": task["data"], "annotations": task["annotations"]} for task in tasks)
    export = tmp_path / "export.json"
    export.write_text(json.dumps([{**task, "id": id} for id, task in zip(ids, tasks, strict=True)]))
    offline = ls_consensus.analyze(ls_consensus.read(export, config=folder / "config.xml")).tasks

    cli("sync", project)

    assert len(writes(requests_made)) < 50
    for task, expected in zip(project.tasks(), offline, strict=True):
        (prediction,) = task["predictions"]
        assert [item["value"] for item in prediction["result"]] == [item["value"] for item in expected.gold]
        assert prediction["score"] == pytest.approx(expected.confidence, abs=1e-4)
        assert task["data"]["consensus_status"] == expected.decision
    requests_made.clear()
    assert "Nothing to change." in cli("sync", project)
    assert writes(requests_made) == []


def test_sync_lists_then_repairs_only_what_is_ours(label_studio, new_project, cli, requests_made):
    anna, ben, cleo = label_studio.annotators(3)
    agreed = [(anna, FOX), (ben, FOX), (cleo, FOX)]
    project, (first, second, lone, untouched) = text_project(new_project, agreed, agreed, agreed[:1], [])
    stray = {"result": [transcript("stale")], "score": 0.1}
    predictions = [(first, "other"), (first, "ls-consensus"), (first, "ls-consensus"), (lone, "ls-consensus")]
    for task_id, version in predictions:
        label_studio.call("POST", "/api/predictions/", {**stray, "task": task_id, "model_version": version})
    before = snapshot(project)

    listed = cli("sync", project, "--dry-run")
    assert writes(requests_made) == []
    assert f"Task {first}: delete our prediction" in listed and "update our prediction" in listed
    assert f"Task {second}: add a prediction" in listed and "set needs_more_annotators to no" in listed
    assert f"Task {untouched}" not in listed

    cli("sync", project)
    tasks = project.tasks()
    assert [shown(task) for task in tasks] == [(FOX, "done"), (FOX, "done"), (None, "more"), (None, None)]
    after = snapshot(project)
    assert before["tasks"][0]["predictions"][0] in after["tasks"][0]["predictions"]
    for old, new in zip(before["tasks"], after["tasks"], strict=True):
        assert old["data"].items() <= new["data"].items()
        assert all(old[name] == new[name] for name in ("annotations", "meta", "overlap", "is_labeled"))

    path, score = f"/api/predictions/{ours(tasks[1])[0]['id']}/", ours(tasks[1])[0]["score"]
    label_studio.call("PATCH", path, {"score": score - 0.04})
    assert "Nothing to change." in cli("sync", project)
    label_studio.call("PATCH", path, {"score": score - 0.06})
    assert "Predictions updated: 1." in cli("sync", project)


def test_accepted_gold_is_repeatable_never_votes_and_displaces_nobody(label_studio, new_project, cli):
    anna, ben, cleo = label_studio.annotators(3)
    agreed = [(anna, FOX), (ben, FOX)]
    project, ids = text_project(
        new_project, agreed, agreed, agreed, list(zip((anna, ben), DISCORD, strict=False))
    )
    expert = cleo.submit(ids[1], [transcript(FOG)], ground_truth=True)
    flags = ("--accept", "--cost", 0.05)

    cli("sync", project, *flags)
    tasks = project.tasks()
    assert [len(accepted(task)) for task in tasks] == [1, 0, 1, 0]
    assert accepted(tasks[0])[0]["ground_truth"]
    assert [a["id"] for a in tasks[1]["annotations"] if a["ground_truth"]] == [expert["id"]]
    counted = json.loads(cli("analyze", project, "--json"))["tasks"]
    assert [task["annotators"] for task in counted] == [2, 2, 2, 2]
    assert "Nothing to change." in cli("sync", project, *flags)

    # The gold moves on both tasks, but a person has corrected our annotation on the second.
    corrected = accepted(tasks[2])[0]
    corrected["result"][0]["value"]["text"] = ["as a person heard it"]
    cleo.edit(corrected["id"], corrected["result"])
    for task in (tasks[0], tasks[2]):
        for who, annotation in zip((anna, ben), task["annotations"], strict=False):
            who.edit(annotation["id"], [transcript(FOG)])
    cli("sync", project, *flags)
    texts = [[a["result"][0]["value"]["text"] for a in accepted(task)] for task in project.tasks()]
    assert texts == [[[FOG]], [], [["as a person heard it"]], []]

    cli("disconnect", project, "--remove-accepted", "--keep-columns")
    assert [len(task["annotations"]) for task in project.tasks()] == [2, 3, 3, 2]


def test_an_accepted_empty_gold_is_no_vote(label_studio, new_project, cli):
    config = (
        '<View><Text name="t" value="$text"/><Labels name="l" toName="t"><Label value="A"/></Labels></View>'
    )
    empty = [{"completed_by": who.id, "result": []} for who in label_studio.annotators(3)]
    project = new_project(config, [{"data": {"text": "nothing to mark"}, "annotations": empty}])
    flags = ("--accept", "--max-annotators", 3, "--review-below", 0)

    cli("sync", project, *flags)

    (task,) = project.tasks()
    # The import marked all three as ground truth, and a mark on ours would have cleared theirs.
    assert sorted(annotation["ground_truth"] for annotation in task["annotations"]) == [
        False,
        True,
        True,
        True,
    ]
    assert json.loads(cli("analyze", project, "--json"))["tasks"][0]["annotators"] == 3
    assert "Nothing to change." in cli("sync", project, *flags)


def test_a_resolved_task_keeps_its_gold_through_every_sync(label_studio, new_project, cli):
    people = label_studio.annotators(3)
    project, (task_id, other_id) = text_project(new_project, list(zip(people, DISCORD, strict=False)), [])
    skip = people[0].skip(other_id)
    cli("sync", project)
    first, second, _ = sorted(annotation["id"] for annotation in project.task(task_id)["annotations"])
    assert shown(project.task(task_id))[1] != "done"

    for annotation, text in ((second, DISCORD[1]), (first, DISCORD[0])):
        cli("resolve", project, "--task", task_id, "--annotation", annotation)
        assert shown(project.task(task_id)) == (text, "done")
    cli("sync", project, "--ground-truth", "ignore")
    assert shown(project.task(task_id)) == (DISCORD[0], "done")

    assert "has no annotation" in cli("resolve", project, "--task", other_id, "--annotation", first, status=2)
    assert "is a skip" in cli("resolve", project, "--task", other_id, "--annotation", skip["id"], status=2)
    elsewhere, _ = text_project(new_project)
    assert "has no task" in cli("resolve", elsewhere, "--task", task_id, "--annotation", first, status=2)


def test_a_reviewer_named_by_address_decides_and_people_get_their_names(label_studio, new_project, cli):
    anna, ben, cleo = label_studio.annotators(3)
    project, (task_id,) = text_project(new_project, [(anna, FOX), (ben, FOX), (cleo, FOG)])
    cli("connect", project, "--no-backend", "--reviewers", cleo.email)

    cli("sync", project)

    assert gold(project.task(task_id)) == FOG
    assert project.settings()["model_version"] == "ls-consensus"
    names = {person["name"] for person in json.loads(cli("analyze", project, "--json"))["annotators"]}
    assert {anna.email, ben.email} <= names
