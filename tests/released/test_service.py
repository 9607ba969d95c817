"""The routes, served by `gunicorn _wsgi:app` from a store that release 0.1.0 wrote."""

import json
import os
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import httpx
import pytest

import ls_consensus

CHECKOUT = Path(ls_consensus.__file__).parents[2]
METRICS = (
    "queue_depth lag_seconds last_sync_timestamp_seconds last_error_timestamp_seconds failing errors_total "
    "prefill_leak tasks writes_total projects store_up server_failing"
)


def answer(client, path):
    """The first reply that is not a wait."""
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if (reply := client.get(path)).status_code != 503:
                return reply
        time.sleep(0.1)
    pytest.fail(f"{path} gave no answer")


@pytest.fixture(scope="module")
def client(fixtures, tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    with closing(sqlite3.connect(folder / "store.sqlite3")) as store:
        store.executescript((fixtures / "store.sql").read_text())
    # Label Studio is down: its socket never listens, so all that is shown comes from the store.
    with socket.socket() as label_studio, socket.create_server(("127.0.0.1", 0)) as ours:
        label_studio.bind(("127.0.0.1", 0))
        environment = {
            "PATH": os.environ["PATH"],
            "MODEL_DIR": str(folder),
            "LABEL_STUDIO_URL": f"http://127.0.0.1:{label_studio.getsockname()[1]}",
            "LABEL_STUDIO_API_KEY": "a0test0token",
            "BASIC_AUTH_USER": "admin",
            "BASIC_AUTH_PASS": "a0test0password",
            "CONSENSUS_MAX_BODY_MB": "0.1",
        }
        command = [sys.executable, "-m", "gunicorn", "--bind", f"fd://{ours.fileno()}", "_wsgi:app"]
        with subprocess.Popen(command, cwd=CHECKOUT, env=environment, pass_fds=[ours.fileno()]) as service:
            url, login = f"http://127.0.0.1:{ours.getsockname()[1]}", ("admin", "a0test0password")
            try:
                with httpx.Client(base_url=url, auth=login, timeout=30, trust_env=False) as client:
                    # The service drops a connection whose body it refused unread.
                    client.headers["Connection"] = "close"
                    answer(client, "/health")
                    yield client
            finally:
                service.terminate()


@pytest.fixture
def config(fixtures):
    return (fixtures / "marked-config.xml").read_text()


def test_only_health_needs_no_password(client):
    assert client.get("/health", auth=None).json()["status"] == "UP"
    assert client.get("/versions", auth=None).status_code == 401
    assert "ls-consensus" in client.get("/versions").json()["versions"]


def test_the_released_store_is_shown(client):
    assert "Shop reviews" in answer(client, "/projects/").text
    page = answer(client, "/projects/3")
    assert page.status_code == 200 and "Annotator one" in page.text
    for task in range(1, 7):
        assert f"Review {task}" in answer(client, f"/projects/3/tasks/{task}").text


def test_metrics(client):
    lines = client.get("/metrics").text.splitlines()
    names = {line.split("{")[0].split()[0] for line in lines}
    assert names >= {f"ls_consensus_{name}" for name in METRICS.split()}
    assert 'ls_consensus_tasks{project="3"} 6.0' in lines


def test_setup_checks_each_extra_param(client, config):
    def setup(**extra):
        return client.post(
            "/setup", json={"project": "8.1", "schema": config, "extra_params": json.dumps(extra)}
        )

    assert setup(max_annotators=4, requeue=True, budget=10).json()["model_version"] == "ls-consensus"
    released = json.loads((Path(__file__).parent / "fixtures" / "text-result.json").read_text())["signature"]
    for name in [setting.partition(":")[0] for setting in released.split("|")[1:]] + ["requeue", "budget"]:
        refused = setup(**{name: {"not": "a value"}})
        assert refused.status_code == 400 and name in refused.json()["error"].replace("-", "_")


def test_predict(client, config, fixtures):
    tasks = json.loads((fixtures / "marked-tasks.json").read_text())
    bare = {"id": 7, "data": {"text": "new"}, "annotations": []}
    reply = client.post("/predict", json={"tasks": [tasks[0], bare], "label_config": config}).json()

    prediction, nothing = reply["results"]
    assert nothing == [] and reply["problems"] == []
    assert prediction["model_version"] == "ls-consensus" and 0 <= prediction["score"] <= 1
    (item,), (released,) = prediction["result"], tasks[0]["predictions"][0]["result"]
    assert {key: item[key] for key in released if key != "meta"}.items() <= released.items()
    assert item["meta"]["ls_consensus"].items() >= released["meta"]["ls_consensus"].items()
    assert isinstance(item["meta"]["needs_more_annotators"], bool)


def test_webhook(client):
    assert (
        client.post("/webhook", json={"action": "PROJECT_UPDATED", "project": {"id": 8}}).status_code == 200
    )


def test_bad_requests(client):
    assert "error" in client.post("/predict", content=b"{").json()
    assert client.post("/predict", content=b" " * 110_000).status_code == 413
    resolve, headers = "/projects/3/tasks/5/resolve", {"X-Requested-With": "ls-consensus"}
    assert client.post(resolve, json={"annotation": 51}).status_code == 403
    assert client.post(resolve, json={"annotation": "x"}, headers=headers).status_code == 400
