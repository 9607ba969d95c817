"""The package as users install it, in a new environment and run from outside the checkout."""

import json
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import httpx
import pytest

from examples.logbook import CONFIG, SAMPLE
from tests.support.pages import everything_in
from tests.support.server import Installation, unavailable
from tests.support.shared import ROOT

pytestmark = pytest.mark.slow


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source archive, so a file that either one leaves out is missed."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin"


@pytest.fixture(scope="module", params=["wheel", "git"])
def command(request, programs):
    """The second install reuses the dependencies of the first, which take most of the time."""
    if request.param == "git" and not (ROOT / ".git").exists():
        unavailable("this is not a git checkout")
    source = request.getfixturevalue("wheel") if request.param == "wheel" else f"git+{ROOT.as_uri()}"
    pip = programs / "python", "-I", "-m", "pip"
    run(*pip, "install", "--no-compile", "-c", ROOT / "requirements.txt", source)
    yield str(programs / "ls-consensus")
    run(*pip, "uninstall", "--yes", "label-studio-consensus")


@pytest.fixture
def elsewhere(command, tmp_path):
    return Installation(tmp_path, command=[command], PYTHONPATH="", PYTHONDONTWRITEBYTECODE="")


def test_the_wheel_holds_every_file_of_the_package(wheel):
    source = ROOT / "backend"
    files = (path for path in source.glob("ls_consensus/**/*") if path.is_file() and path.suffix != ".pyc")
    packed = {Path(name) for name in ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == {path.relative_to(source) for path in files}


def test_analyze_writes_the_result_and_the_report(elsewhere, tmp_path):
    out = tmp_path / "out"
    elsewhere.run("analyze", SAMPLE / "export.json", "--config", SAMPLE / "config.xml", "--out", out)

    result = json.loads((out / "result.json").read_text())
    assert set(result["controls"]) == {"transcript", "topic"}
    assert len(result["tasks"]) == 60
    assert all(task["gold"] for task in result["tasks"])
    assert "puffins" in everything_in((out / "report.html").read_text())


def test_serve_predicts(elsewhere, running):
    backend = running(elsewhere.backend())
    task = json.loads((SAMPLE / "export.json").read_text())[0]
    task |= {"predictions": [], "is_labeled": True}
    request = {"tasks": [task], "project": "1.1", "label_config": CONFIG}

    reply = httpx.post(f"{backend.url}/predict", json=request, timeout=60, trust_env=False)

    [prediction] = reply.json()["results"]
    assert {item["from_name"] for item in prediction["result"]} == {"transcript", "topic"}
    assert httpx.get(f"{backend.url}/projects/", timeout=60, trust_env=False).status_code == 200
