"""The backend's routes with no Label Studio. These also run on Flask 1.1.2."""

import json
import time
from dataclasses import replace

import pytest

from ls_consensus.service.app import create_app
from ls_consensus.service.settings import load_settings
from ls_consensus.service.status import Status
from ls_consensus.service.store import Store
from tests.support.build import TEXT_CONFIG, annotation, item, task, transcribed, transcript

FOX = "the quick brown fox"
SERVER = {"label_studio_url": "http://127.0.0.1:1", "label_studio_api_key": "the0admin0token"}


def client_for(**settings):
    return create_app(load_settings(**settings), with_worker=False).test_client()


@pytest.fixture
def store():
    return Store(load_settings().folder)


def predict(client, *tasks, config=TEXT_CONFIG):
    reply = client.post("/predict", json={"tasks": list(tasks), "project": "7.1798", "label_config": config})
    assert reply.status_code == 200, reply.get_json()
    return reply.get_json()


def texts(reply):
    return [result and result["result"][0]["value"]["text"][0] for result in reply["results"]]


def test_predict_answers_each_task_in_order_with_no_server():
    reply = predict(
        client_for(),
        transcribed(9, FOX, "the quick brown box", FOX, is_labeled=True),
        transcribed(3, FOX),
        task(4),
        transcribed(9, "hello there", "hello there"),
    )

    assert texts(reply) == [FOX, [], [], "hello there"]
    first = reply["results"][0]
    assert first["model_version"] == "ls-consensus" and 0.5 < first["score"] <= 1
    assert isinstance(first["result"][0]["meta"]["needs_more_annotators"], bool)


def test_one_bad_annotation_is_a_problem_and_stops_nothing():
    broken = [annotation(3, item("textarea", {"text": {"a": 1}})), {"completed_by": 4, "result": "text"}]
    good = [annotation(who, transcript(FOX)) for who in (1, 2)]

    reply = predict(client_for(), task(1, *good, *broken))

    assert texts(reply) == [FOX]
    assert [problem["code"] for problem in reply["problems"]] == ["bad_annotation"] * 2


def test_an_open_task_gets_nothing_unless_prefill_is_known_to_be_off(store):
    client = client_for(**SERVER)
    still_open = transcribed(1, FOX, FOX, is_labeled=False)
    seen_off = Status(prefill_off=True, checked_at=time.time())
    claims_off = {"id": 7, "show_collab_predictions": False}
    client.post("/webhook", json={"action": "PROJECT_UPDATED", "project": claims_off})
    assert texts(predict(client, still_open)) == [[]]

    store.begin(7, "a project")
    for status, expected in (
        (replace(seen_off, prefill_off=False), []),
        (replace(seen_off, checked_at=time.time() - 3600), []),
        (seen_off, FOX),
    ):
        store.save_status(7, status)
        assert texts(predict(client, still_open)) == [expected]

    client.post("/webhook", json={"action": "PROJECT_UPDATED", "project": claims_off})
    assert texts(predict(client, still_open)) == [[]]


@pytest.mark.parametrize("extra", ['{"min-annotators": 3, "k": 1}', {"min_annotators": "3"}])
def test_options_from_setup_reach_predict_in_any_process(extra):
    body = {"project": "7.1798", "schema": TEXT_CONFIG, "extra_params": extra}
    assert client_for().post("/setup", json=body).get_json() == {"model_version": "ls-consensus"}

    assert texts(predict(client_for(), transcribed(1, FOX, FOX), transcribed(2, FOX, FOX, FOX))) == [[], FOX]


def test_variables_are_defaults_for_every_project(monkeypatch):
    monkeypatch.setenv("CONSENSUS_MIN_ANNOTATORS", "1")
    assert texts(predict(client_for(), transcribed(1, FOX))) == [FOX]


UNSUPPORTED = '<View><List name="l" value="$l"/><Sketch name="r" toName="l"/></View>'
SETUP = {"project": "7.1", "schema": TEXT_CONFIG}


@pytest.mark.parametrize(
    ("path", "body", "named"),
    [
        ("/setup", b"{not json", "not valid JSON"),
        ("/predict", b"\xff\xfe\x00", "not valid JSON"),
        ("/webhook", b"[" * 100_000, "not valid JSON"),
        ("/predict", [], "JSON object"),
        ("/setup", {}, "`project`"),
        ("/setup", {**SETUP, "schema": "<View><Text"}, "not valid XML"),
        ("/setup", {**SETUP, "schema": UNSUPPORTED}, "No control that we support"),
        ("/setup", {**SETUP, "extra_params": "max=3"}, "must be JSON"),
        ("/setup", {**SETUP, "extra_params": {"max_anotators": 3}}, "Did you mean max_annotators"),
        ("/setup", {**SETUP, "extra_params": {"cost": "free"}}, "--cost takes a number"),
        ("/setup", {**SETUP, "extra_params": {"controls": "gone"}}, "the controls are: answer"),
        ("/setup", {**SETUP, "extra_params": {"budget": -1}}, "budget takes"),
        ("/predict", {"label_config": TEXT_CONFIG}, "`tasks`"),
        ("/predict", {"tasks": [1], "label_config": TEXT_CONFIG}, "`tasks`"),
        ("/predict", {"tasks": [task(1)], "label_config": 5}, "`label_config`"),
        ("/predict", {"tasks": [task(1)], "label_config": "<View"}, "not valid XML"),
        ("/predict", {"tasks": [], "label_config": "<View"}, "not valid XML"),
        ("/predict", {"tasks": [task(1)], "label_config": UNSUPPORTED}, "No control that we support"),
        ("/webhook", {"project": {"id": 1}}, "`action`"),
        ("/webhook", {"action": "ANNOTATION_CREATED", "project": {"id": "../users"}}, "`project`"),
        ("/webhook", {"action": "ANNOTATION_CREATED", "project": {"id": 2**70}}, "`project`"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_a_400_that_names_the_fault(path, body, named):
    content = body if isinstance(body, bytes) else json.dumps(body)
    reply = client_for(**SERVER).post(path, data=content, content_type="application/json")

    assert reply.status_code == 400
    assert named in reply.get_json()["error"]


def test_a_webhook_only_names_work(store):
    client = client_for(**SERVER)
    project = {"id": 7, "task_data_password": "storage0secret"}
    submit = {
        "action": "ANNOTATION_CREATED",
        "project": project,
        "task": {"id": 3},
        "annotation": {"task": 3},
    }
    others = ("ANNOTATIONS_DELETED", "START_TRAINING", "PROJECT_UPDATED", "LABEL_LINK_CREATED")
    for event in (submit, submit, *({"action": action, "project": project} for action in others)):
        assert client.post("/webhook", json=event).status_code == 200
    client.post(
        "/setup", json={**SETUP, "access_token": "a0token0in0a0request", "hostname": "http://127.0.0.1:2"}
    )

    saved = b"".join(path.read_bytes() for path in load_settings().folder.iterdir())
    assert not any(text in saved for text in (b"secret", b"token", b"127.0.0.1"))
    named = sorted((work.project, work.kind, work.task) for work in store.take())
    assert named == [(7, "changes", 0), (7, "resync", 0), (7, "settings", 0), (7, "task", 3)]


def test_webhooks_are_answered_while_the_store_is_out_of_order():
    client = client_for(**SERVER)
    path = load_settings().folder / "store.sqlite3"
    path.unlink()
    path.mkdir()

    reply = client.post("/webhook", json={"action": "START_TRAINING", "project": {"id": 7}})

    assert (reply.status_code, reply.get_json()["queued"]) == (200, False)
    assert client.post("/setup", json=SETUP).status_code == 200
    assert "ls_consensus_store_up 0.0" in client.get("/metrics").get_data(as_text=True)


def test_metrics_show_depth_lag_last_sync_and_last_error(store):
    client = client_for(**SERVER)
    store.begin(7, "a project")
    status = Status(
        waiting=2, waiting_since=time.time() - 60, last_sync=1000.0, written={"predictions added": 4}
    )
    store.save_status(7, status.with_error("No answer."))
    client.post("/webhook", json={"action": "START_TRAINING", "project": {"id": 7}})

    lines = client.get("/metrics").get_data(as_text=True).splitlines()

    figures = {
        line.split()[0].removeprefix("ls_consensus_"): float(line.split()[1])
        for line in lines
        if line[0] != "#"
    }
    assert figures['queue_depth{project="7"}'] == 3
    assert figures['lag_seconds{project="7"}'] >= 60
    assert figures['last_sync_timestamp_seconds{project="7"}'] == 1000
    assert figures['last_error_timestamp_seconds{project="7"}'] > 1000
    assert figures['writes_total{project="7",what="predictions_added"}'] == 4
