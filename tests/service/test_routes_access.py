"""Passwords, addresses, size limits and secrets, with no Label Studio."""

import io
import logging
import runpy

import pytest

from ls_consensus.errors import InputError
from ls_consensus.labelstudio.addresses import Login
from ls_consensus.service import predict
from ls_consensus.service.app import create_app
from ls_consensus.service.settings import load_settings
from tests.support.shared import ROOT

LOGIN = Login("admin", "pässword-1")
GUARDED = {"basic_auth_user": LOGIN.user, "basic_auth_pass": LOGIN.password}
EVENT = {"action": "START_TRAINING", "project": {"id": 1}}


def app_for(**settings):
    return create_app(load_settings(**settings), with_worker=False)


def test_every_route_but_health_needs_the_password():
    app = app_for(**GUARDED)
    client, webhook_key = app.test_client(), LOGIN.for_webhooks().header()
    routes = {
        (method, rule.build(dict.fromkeys(rule.arguments, 1))[1])
        for rule in app.url_map.iter_rules()
        for method in rule.methods
    }
    assert {("POST", "/webhook"), ("GET", "/metrics"), ("GET", "/projects/")} < routes

    for method, path in routes | {("GET", "/nowhere")}:
        for header in (
            "",
            Login("admin", "guess").header(),
            Login("other", LOGIN.password).header(),
            webhook_key,
        ):
            status = client.open(path, method=method, headers={"Authorization": header}).status_code
            let_in = path == "/health" or (path == "/webhook" and header == webhook_key)
            assert (status != 401) == let_in, (method, path)
    assert client.get("/metrics").headers["WWW-Authenticate"].startswith("Basic ")
    for encoding in ("utf-8", "latin-1"):
        assert client.get("/metrics", headers={"Authorization": LOGIN.header(encoding)}).status_code == 200


def test_listening_beyond_loopback_needs_a_password_or_leave():
    for host in ("127.0.0.1", "localhost", "::1"):
        load_settings(consensus_host=host).check_host()
    assert load_settings().consensus_host == "127.0.0.1"
    with pytest.raises(InputError, match="without a password"):
        load_settings(consensus_host="0.0.0.0").check_host()
    load_settings(consensus_host="0.0.0.0", **GUARDED).check_host()
    load_settings(consensus_host="0.0.0.0", consensus_allow_no_password=True).check_host()
    with pytest.raises(InputError, match="both"):
        load_settings(basic_auth_user="admin")


def seen_from(address, app):
    """The test client of Flask 1.1.2 drops a REMOTE_ADDR that it is given."""
    inner = app.wsgi_app
    app.wsgi_app = lambda environ, respond: inner({**environ, "REMOTE_ADDR": address}, respond)
    return app.test_client()


def test_under_another_wsgi_server_the_same_rule_holds_for_each_request():
    near, afar = seen_from("127.0.0.1", app_for()), seen_from("192.0.2.1", app_for())
    told = seen_from("192.0.2.1", app_for(consensus_allow_no_password=True))

    assert afar.post("/webhook", json=EVENT).status_code == 403
    assert afar.get("/health").status_code == 200
    assert near.get("/projects/", headers={"Host": "rebound.example"}).status_code == 403
    assert near.get("/projects/", headers={"Host": "localhost:9090"}).status_code == 200
    assert told.post("/webhook", json=EVENT).status_code == 200


def test_a_body_over_the_limit_is_refused_whether_or_not_it_declares_its_length():
    client = app_for(consensus_max_body_mb=0.01).test_client()
    body = b" " * 20_000 + b"{}"
    chunked = {"environ_overrides": {"wsgi.input_terminated": True, "CONTENT_LENGTH": ""}}

    for reply in (
        client.post("/predict", data=body),
        client.post("/predict", input_stream=io.BytesIO(body), **chunked),
    ):
        assert reply.status_code == 413
        assert "CONSENSUS_MAX_BODY_MB" in reply.get_json()["error"]


def test_an_unforeseen_error_shows_no_secret_in_the_reply_or_the_log(monkeypatch, capsys):
    secrets = ("the0admin0token", LOGIN.password, "proxy0pass", "eyJhbGci.eyJ0b2tlbg.c2ln")
    url = f"http://me:{secrets[2]}@127.0.0.1:1"
    client = app_for(
        label_studio_url=url, label_studio_api_key=secrets[0], log_level="debug", **GUARDED
    ).test_client()
    message = f"{secrets[0]} {secrets[1]} {url} {secrets[3]}"

    def fail(*_):
        raise RuntimeError(message)

    monkeypatch.setattr(predict, "analyze", fail)
    body = {
        "tasks": [{"id": 1}],
        "label_config": '<View><Text name="t" value="$t"/><TextArea name="a" toName="t"/></View>',
    }
    reply = client.post("/predict", json=body, headers={"Authorization": LOGIN.header()})
    logging.getLogger("ls_consensus.service").info("a title\nERROR with a line break")

    logged = capsys.readouterr().err
    assert reply.status_code == 500 and "RuntimeError" in logged
    assert not any(secret in logged + reply.get_data(as_text=True) for secret in secrets)
    assert "a title ERROR with a line break" in logged
    assert not any(secret in repr(load_settings(label_studio_url=url, **GUARDED)) for secret in secrets)


@pytest.mark.parametrize(
    ("environment", "address"),
    [
        ({}, "127.0.0.1:9090"),
        ({"PORT": "9191"}, "127.0.0.1:9191"),
        ({"CONSENSUS_HOST": "::1"}, "[::1]:9090"),
    ],
)
def test_plain_gunicorn_listens_where_serve_would(monkeypatch, environment, address):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert runpy.run_path(str(ROOT / "gunicorn.conf.py"))["bind"] == address
