"""The checkout under label-studio-ml 1.0.9. tests/editor has an installed wheel, under both versions."""

import os
import socket
import sys
from importlib.metadata import version
from pathlib import Path

import httpx
from label_studio_ml.model import LabelStudioMLBase

from model import ConsensusModel
from tests.support.build import TEXT_CONFIG, transcribed
from tests.support.server import Installation, wait_until
from tests.support.shared import ROOT

PROGRAMS = Path(sys.executable).parent
TYPED = ("the quick brown fax", "the quack brown fox", "a quick brown fox")
GOLD = {"text": ["the quick brown fox"]}
# As the script that `label-studio-ml init` writes does it, for a model that adds to ours.
SUBCLASS = """
import os
from label_studio_ml.api import init_app
from model import ConsensusModel

class Listening(ConsensusModel):
    def process_event(self, event, data, *more):
        print("heard", event, super().process_event(event, data, *more), flush=True)

init_app(model_class=Listening, model_dir=os.getcwd()).run(host="127.0.0.1", port=int(os.environ["PORT"]))
"""


def values(prediction):
    return [item["value"] for item in prediction["result"]]


def test_this_environment_has_the_old_flask():
    assert version("flask") == "1.1.2"


def test_the_model_predicts_from_the_annotations_that_it_is_given(tmp_path, monkeypatch):
    monkeypatch.setenv("MODEL_DIR", str(tmp_path))
    monkeypatch.delenv("LABEL_STUDIO_URL", raising=False)
    model = ConsensusModel(label_config=TEXT_CONFIG)

    closed, still_open = model.predict(
        [transcribed(1, *TYPED, is_labeled=True), transcribed(2, *TYPED, is_labeled=False)]
    )

    assert isinstance(model, LabelStudioMLBase)
    assert values(closed) == [GOLD]
    assert still_open == []


def test_label_studio_ml_start_serves_this_checkout(tmp_path, running):
    installation = Installation(tmp_path, PATH=f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}", PYTHONPATH="")
    backend = installation.backend(
        command=["label-studio-ml", "start", ".", "-p", "{port}"], env={"PORT": ""}
    )
    backend.cwd = ROOT
    running(backend)
    request = {
        "tasks": [transcribed(1, *TYPED, is_labeled=True)],
        "project": "1.1",
        "label_config": TEXT_CONFIG,
    }

    reply = httpx.post(f"{backend.url}/predict", json=request, timeout=60, trust_env=False)

    assert values(reply.json()["results"][0]) == [GOLD]


def test_the_worker_starts_unasked_and_a_subclass_still_gets_events(tmp_path, running):
    with socket.socket() as down:  # a Label Studio that never answers
        down.bind(("127.0.0.1", 0))
        installation = Installation(tmp_path, f"http://127.0.0.1:{down.getsockname()[1]}", "a0test0token")
        backend = installation.backend(command=[sys.executable, "-c", SUBCLASS])
        backend._is_up = lambda: all(line in backend.output() for line in ("The worker (", "Running on"))
        running(backend)

        event = {"action": "TASKS_DELETED", "project": {"id": 1}}
        assert httpx.post(f"{backend.url}/webhook", json=event, trust_env=False).status_code == 201
        wait_until(lambda: "heard TASKS_DELETED {'status': 'queued'}" in backend.output(), "the event")
