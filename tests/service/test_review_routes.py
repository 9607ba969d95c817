"""The review, media and API routes over a store, with no server."""

import hashlib
import json
import sqlite3
import zlib
from contextlib import closing
from types import SimpleNamespace

import httpx
import pytest

from ls_consensus.service.dashboard.data import DashboardData
from tests.support.build import annotation, item, task
from tests.support.stored_service import OURS

CONFIG = """<View><Audio name="item" value="$audio"/>
<Choices name="answer" toName="item"><Choice value="cat"/><Choice value="dog"/></Choices></View>"""
VOTES = {1: ("cat", "cat", "cat"), 2: ("cat", "dog"), 3: ("cat", "cat", "dog"), 4: ()}


def store_tasks(service, *tasks, config=CONFIG):
    service.change("a b", config=config)
    rows = [
        (each["id"], zlib.compress(json.dumps({**each, "meta": {}, "predictions": []}).encode()))
        for each in tasks
    ]
    service.store.save_tasks(3, [(5, None), *rows])


@pytest.fixture
def pets(service, client):
    def voted(labels):
        return (annotation(who, item("choices", {"choices": [label]})) for who, label in enumerate(labels, 1))

    store_tasks(service, *(task(id, *voted(labels)) for id, labels in VOTES.items()))
    return client


def choose(client, task_id, by="Rita", headers=OURS, **choice):
    body = {"by": by, "choices": [{"control": "answer", "key": "", **choice}]}
    return client.post(f"/projects/3/tasks/{task_id}/choices", json=body, headers=headers)


def queue(client, query=""):
    reply = client.get(f"/projects/3/disputes?{query}").json
    return [dispute["task"] for dispute in reply["disputes"]], reply["open"], reply["saving"]


def test_a_long_list_of_labels_is_stored_once_and_offered_with_each_dispute(service, client):
    codes = [hashlib.sha1(b"%d" % number).hexdigest() for number in range(500)]
    config = CONFIG.replace(
        "</Choices>", "".join(f'<Choice value="{code}"/>' for code in codes) + "</Choices>"
    )
    votes = [annotation(who, item("choices", {"choices": [label]})) for who, label in enumerate(VOTES[2], 1)]
    store_tasks(service, *(task(id, *votes) for id in range(10, 110)), config=config)

    disputes = client.get("/projects/3/disputes?limit=2").json["disputes"]
    assert [dispute["other"] for dispute in disputes] == [["cat", "dog", *codes]] * 2
    with closing(sqlite3.connect(service.settings.folder / "store.sqlite3")) as db:
        assert db.execute("SELECT max(length(packed)) FROM disputes").fetchone()[0] < 1000


def test_a_choice_leaves_the_queue_at_once_and_only_an_undo_lets_another_replace_it(pets):
    assert (queue(pets), queue(pets, "task=3")) == (([2, 3], 2, 0), ([3], 1, 0))
    assert choose(pets, 2, value="dog").status_code == 202
    assert queue(pets) == ([3], 1, 1)

    refused = choose(pets, 2, by="Sam", value="cat")
    assert (refused.status_code, refused.json["error"][:24]) == (409, "Rita has already decided")
    assert choose(pets, 2, by="Sam").status_code == 202
    assert queue(pets)[0] == [2, 3]
    assert choose(pets, 2, by="Sam", value="cat").status_code == 202
    (choice,) = pets.get("/projects/3/tasks/2/choices").json["choices"]
    assert (choice["by"], choice["value"]) == ("Sam", "cat")


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"headers": {}}, 403),
        ({"by": " "}, 400),
        ({"value": 3}, 400),
        ({"value": "a\0b"}, 400),
        ({"key": None}, 400),
        ({"task_id": 9}, 404),
        ({"task_id": 10**30}, 404),
    ],
)
def test_a_bad_choice_is_refused(pets, request_, status):
    assert choose(pets, **{"task_id": 2, "value": "dog", **request_}).status_code == status
    assert queue(pets) == ([2, 3], 2, 0)


def test_a_download_holds_unsaved_choices_and_says_what_it_leaves_out(pets):
    choose(pets, 2, value="dog")
    reply = pets.get("/projects/3/download?format=jsonl")
    golds = {line["id"]: line["gold"]["answer"] for line in map(json.loads, reply.text.splitlines())}
    assert (golds[1], golds[2], 4 in golds) == ("cat", "dog", False)
    assert "1 not annotated" in reply.headers["X-Export-Summary"]
    refused = pets.get("/projects/3/download?format=coco")
    assert (refused.status_code, "cannot be written as coco" in refused.json["error"]) == (400, True)


def test_the_api_gives_the_result_document_and_its_tasks_in_pages(pets):
    document = pets.get("/api/projects/3?page_size=3").json
    assert (document["schema"], document["total"], list(document["controls"])) == (1, 4, ["answer"])
    last = pets.get(document["next"]).json
    assert ([each["id"] for each in document["tasks"] + last["tasks"]], last["next"]) == ([1, 2, 3, 4], None)

    def ids(query):
        return [each["id"] for each in pets.get(f"/api/projects/3/tasks?{query}").json["tasks"]]

    assert (ids("decision=none"), ids("max_agreement=0.5&min_agreement=0.1")) == ([4], [3])
    assert ids("decision=done") == [t["id"] for t in document["tasks"] if t["decision"] == "done"] != []
    for query in ("page=0", "page_size=1001", "decision=maybe", "min_confidence=nan", "status=done"):
        assert pets.get(f"/api/projects/3/tasks?{query}").status_code == 400, query
    assert pets.get("/api/projects/4").status_code == 404
    assert pets.get("/api/projects/3", headers={"Host": "other.example"}).status_code == 403


@pytest.mark.parametrize(
    ("address", "asked"),
    [
        ("/data/upload/3/a b.wav", "/data/upload/3/a b.wav"),
        ("http://127.0.0.1:9/data/local-files/?d=a.wav", "/data/local-files/?d=a.wav"),
        ("upload/3/a.wav", "/storage-data/uploaded/?filepath=upload/3/a.wav"),
        ("s3://b/k", "/tasks/1/presign/?fileuri=czM6Ly9iL2s="),
        ("http://other.example/data/upload/3/a.wav", None),
        ("http://127.0.0.1:9.other.example/data/upload/3/a.wav", None),
        ("//other.example/data/upload/3/a.wav", None),
        ("/api/current-user/token", None),
        ("/data/upload/../../api/users/", None),
        ("/data/upload/%2e%2e/%2e%2e/api/users/", None),
        ("/tasks/2/resolve/?fileuri=czM6Ly9iL2s=", None),
        (7, None),
    ],
)
def test_only_a_tasks_own_file_on_the_server_is_fetched(service, client, monkeypatch, address, asked):
    fetched = []

    def open_file(path, byte_range):
        fetched.append((path, byte_range))
        headers = {"Content-Type": "text/html", "Set-Cookie": "sessionid=1"}
        return httpx.Response(206, headers=headers, stream=httpx.ByteStream(b"sound"))

    monkeypatch.setattr(DashboardData, "client", SimpleNamespace(open_file=open_file))
    store_tasks(service, task(1, data={"audio": [address]}))
    reply = client.get("/projects/3/tasks/1/media?field=audio&item=0", headers={"Range": "bytes=10-"})

    assert fetched == ([] if asked is None else [(asked, f"bytes=10-{10 + 2**21 - 1}")])
    assert reply.status_code == (404 if asked is None else 206)
    if asked:
        assert (reply.data, reply.mimetype) == (b"sound", "application/octet-stream")
        assert "Set-Cookie" not in reply.headers
