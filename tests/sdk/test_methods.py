"""What we rely on in the SDK. It runs with the oldest release that we allow, and with the newest."""

import json
import re
import time
from contextlib import closing

import httpx
import jwt
import pytest

from examples.server.processes import ROOT
from ls_consensus.labelstudio.client import Client, RefusedError, UnavailableError
from tests.support import proxy

RESULT = [{"id": "a", "value": {"text": ["half a pair \ud83d"]}, "meta": {"by": None}}]
PREDICTION = {"task": 5, "result": RESULT, "score": 0.5, "model_version": "v"}
TASK = {"data": {"a": None}, "meta": None, "overlap": 2, "is_labeled": False, "total_annotations": 1}
HOOK = {
    "headers": {},
    "is_active": False,
    "send_payload": False,
    "send_for_all_actions": False,
    "actions": [],
}
TAB = {"project": 7, "data": {"title": "A", "hiddenColumns": {"explore": []}, "filters": {"items": []}}}
BACKEND = {"project": 7, "url": "u", "title": "t", "extra_params": "{}", "auth_method": "NONE"}
SETTINGS = {"show_collab_predictions": False, "model_version": "", "maximum_annotations": 2}
ANNOTATION = {"result": RESULT, "ground_truth": True, "unique_id": "u"}
SELECTION = {"all": False, "included": [5]}
LISTING = {
    "project": 7,
    "query": "{}",
    "resolve_uri": False,
    "review": True,
    "fields": "all",
    "include": "id",
}
NAMED = object()  # the body is the named arguments

# Each method's arguments, and the request that it must send.
CALLS = {
    "tasks.list": (
        (),
        LISTING,
        "GET tasks/?project=7&query={}&resolve_uri=false&review=true&fields=all&include=id&page=1",
        None,
    ),
    "tasks.update": ((5,), TASK, "PATCH tasks/5/", NAMED),
    "projects.list": (
        (),
        {"title": "t", "include": "id", "page": 2},
        "GET projects/?title=t&include=id&page=2",
        None,
    ),
    "projects.get": (
        (7,),
        {"request_options": {"additional_query_parameters": {"include": "id"}}},
        "GET projects/7/?include=id",
        None,
    ),
    "projects.create": ((), {"title": "t", "expert_instruction": "{}"}, "POST projects/", NAMED),
    "projects.update": ((7,), SETTINGS, "PATCH projects/7/", NAMED),
    "projects.delete": ((7,), {}, "DELETE projects/7/", None),
    "projects.import_predictions": (
        (7,),
        {"request": [PREDICTION], "request_options": {"timeout_in_seconds": 90}},
        "POST projects/7/import/predictions",
        [PREDICTION],
    ),
    "predictions.create": ((), PREDICTION, "POST predictions/", NAMED),
    "predictions.update": ((3,), PREDICTION, "PATCH predictions/3/", NAMED),
    "predictions.delete": ((3,), {}, "DELETE predictions/3/", None),
    "annotations.create": ((5,), ANNOTATION, "POST tasks/5/annotations/", NAMED),
    "annotations.update": ((3,), {"result": []}, "PATCH annotations/3/", NAMED),
    "annotations.delete": ((3,), {}, "DELETE annotations/3/", None),
    "ml.create": ((), BACKEND, "POST ml/", NAMED),
    "ml.update": ((3,), BACKEND, "PATCH ml/3", NAMED),
    "ml.delete": ((3,), {}, "DELETE ml/3", None),
    "ml.list_model_versions": ((3,), {}, "GET ml/3/versions", None),
    "webhooks.list": ((), {"project": 7}, "GET webhooks/?project=7", None),
    "webhooks.create": ((), {**HOOK, "project": 7, "url": "u"}, "POST webhooks/", NAMED),
    "webhooks.update": ((3,), HOOK, "PATCH webhooks/3/", NAMED),
    "webhooks.delete": ((3,), {}, "DELETE webhooks/3/", None),
    "views.list": ((), {"project": 7}, "GET dm/views/?project=7", None),
    "views.create": ((), TAB, "POST dm/views/", NAMED),
    "views.update": ((3,), TAB, "PATCH dm/views/3/", NAMED),
    "views.delete": ((3,), {}, "DELETE dm/views/3/", None),
    "users.list": ((), {}, "GET users/", None),
    "users.whoami": ((), {}, "GET current-user/whoami", None),
    "actions.create": (
        (),
        {
            "id": "add_data_field",
            "project": 7,
            "selected_items": SELECTION,
            "request_options": {"additional_body_parameters": {"value": 0.5}},
        },
        "POST dm/actions/?id=add_data_field&project=7",
        {"selectedItems": SELECTION, "value": 0.5},
    ),
    "list_columns": ((7,), {}, "GET dm/columns/?project=7", None),
    "recount_columns": ((7,), {}, "POST projects/7/summary/reset/", {}),
    "set_data_column": (
        (7, "c", "Number", {5: 0.5}),
        {},
        "POST projects/7/tasks/data-column/",
        {"column_name": "c", "value_type": "Number", "values": {"5": 0.5}},
    ),
    "list_backends": (
        (7,),
        {},
        "GET projects/7/model-versions/?extended=true&include_live_models=true",
        None,
    ),
    "list_label_links": ((7, 2), {}, "GET label_links/?project=7&expand=label&page=2", None),
    "delete_label": ((3,), {}, "DELETE labels/3/", None),
}


def token(sort, seconds=300):
    claims = {"token_type": sort, "exp": int(time.time()) + seconds}
    return jwt.encode(claims, "a key that signs tokens for these tests alone")


def test_each_method_sends_what_we_mean_and_gives_the_reply_as_it_came(stub, client):
    stub.reply = [{"updated_at": "2026-01-02T03:04:05.060000Z", "fits": "no model"}]
    for method, (arguments, named, line, body) in CALLS.items():
        assert client.call(method, *arguments, **named) == stub.reply, method

        (sent,), (verb, address) = stub.requests, line.split()
        got, wanted = httpx.URL(sent.path), httpx.URL(f"/api/{address}")
        assert (sent.method, got.path, dict(got.params)) == (verb, wanted.path, dict(wanted.params))
        assert json.loads(sent.body or "null") == (named if body is NAMED else body), method
        assert sent.headers["Authorization"] == "Token a-legacy-token"
        stub.requests.clear()


def test_every_method_that_the_source_names_is_checked_and_only_one_module_is_private():
    sources = {path: path.read_text(encoding="utf-8") for path in (ROOT / "backend").rglob("*.py")}
    named = re.findall(r'client\.(?:call|delete)\(\s*"([\w.]+)"', "".join(sources.values()))

    assert len(named) > 30 and set(named) <= CALLS.keys()
    assert [path.name for path, text in sources.items() if "_client_wrapper" in text] == ["sdk.py"]


def test_a_personal_token_is_exchanged_under_a_sub_path_and_again_once_it_is_refused(stub):
    stub.reply = {"access": token("access")}
    stub.inject(proxy.status(401), "POST /ls/api/predictions", times=1)
    with closing(Client(f"{stub.url}/ls", token("refresh"))) as client:
        client.call("predictions.create", **PREDICTION)
        client.open_file("/data/upload/1/a.wav", "bytes=0-9").close()

    paths = [request.path.removeprefix("/ls") for request in stub.seen(r"\w+ /ls/")]
    assert paths == [*["/api/token/refresh/", "/api/predictions/"] * 2, "/data/upload/1/a.wav"]
    assert stub.requests[-1].headers["Authorization"] == f"Bearer {stub.reply['access']}"


@pytest.mark.parametrize(
    ("seconds", "reply", "told"),
    [
        (-5, None, "refused the token"),
        (300, httpx.Response(400, json={}), "refused the token"),
        (300, httpx.Response(404, text="<html>"), "does not answer like"),
        (300, httpx.Response(200, text="<html>"), "does not answer like"),
        (300, httpx.Response(200, json={}), "does not answer like"),
    ],
)
def test_a_failed_exchange_is_explained_without_the_token(stub, seconds, reply, told):
    stub.inject(lambda request, forward: reply)
    secret = token("refresh", seconds)
    with closing(Client(stub.url, secret)) as client, pytest.raises(UnavailableError, match=told) as caught:
        client.call("users.whoami")
    assert secret not in str(caught.value)


@pytest.mark.parametrize(
    "fault", [proxy.lose_reply, proxy.gateway_timeout, *map(proxy.status, (408, 409, 500))]
)
def test_a_create_is_sent_once_whatever_became_of_it(stub, client, fault):
    stub.inject(fault)
    with pytest.raises((UnavailableError, RefusedError)):
        client.call("predictions.create", **PREDICTION)
    assert len(stub.requests) == 1


def test_a_read_is_repeated_and_no_redirect_is_followed(stub, client):
    stub.inject(proxy.lose_reply, times=2)
    assert client.call("users.whoami") == stub.reply

    stub.inject(lambda *_: httpx.Response(302, headers={"Location": f"{stub.url}/login?secret=1"}))
    with pytest.raises(UnavailableError, match=r"redirects to \S+/login\. "):
        client.call("tasks.update", 5, overlap=2)
    assert len(stub.requests) == 4
