"""The two ways to run under label-studio-ml, in the environment that has the [ml] extra."""

import os
import sys
from importlib.metadata import version
from pathlib import Path

import httpx
from label_studio_ml.model import LabelStudioMLBase

from model import ConsensusModel
from tests.support.build import TEXT_CONFIG, transcribed, transcript
from tests.support.server import Installation, wait_until
from tests.support.shared import ROOT

PROGRAMS = Path(sys.executable).parent
TYPED = ("the quick brown fax", "the quack brown fox", "a quick brown fox")
GOLD = {"text": ["the quick brown fox"]}
# As the scripts that `label-studio-ml init` writes do it.
THEIR_SERVER = """
import os
from label_studio_ml.api import init_app
from model import ConsensusModel
app = init_app(model_class=ConsensusModel, model_dir=os.getcwd())
app.run(host="127.0.0.1", port=int(os.environ["PORT"]))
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


def test_the_model_follows_a_real_project_from_their_server(label_studio, new_project, consensus, running):
    backend = running(consensus.backend(command=[sys.executable, "-c", THEIR_SERVER]))
    project = new_project(TEXT_CONFIG, [{"text": "a scan"}])
    consensus.run("connect", "--project", project.id, "--backend-url", backend.url, "--overlap", 3)

    for person, text in zip(label_studio.annotators(3), TYPED, strict=True):
        task = person.next_task(project)
        assert task["predictions"] == []
        person.submit(task["id"], [transcript(text)])

    def shown():
        [task] = project.tasks()
        return [values(each) for each in task["predictions"]] == [[GOLD]] and "consensus_status" in task[
            "data"
        ]

    wait_until(shown, "the gold and the flag")
