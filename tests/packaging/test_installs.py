"""The package as users install it, in a new environment and run from outside the checkout."""

import json
from pathlib import Path
from zipfile import ZipFile

import httpx
import pytest

from examples.logbook import CONFIG, SAMPLE
from tests.support.pages import everything_in
from tests.support.server import Installation, unavailable
from tests.support.shared import ROOT
from tests.support.wheels import build_wheel, run
from tools import installer

pytestmark = pytest.mark.slow

PINS = "-c", ROOT / "requirements.txt"


def size_of(folder):
    files = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return sum(path.lstat().st_blocks for path in files)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build_wheel(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="module")
def with_the_sdk(tmp_path_factory):
    """An environment and its size. The SDK would take pip a minute, and the rest is left to pip."""
    folder = tmp_path_factory.mktemp("environment")
    installer.install(folder, *PINS, "label-studio-sdk", "pip")
    return folder, size_of(folder)


@pytest.fixture(scope="module", params=["wheel", "git"])
def command(request, with_the_sdk):
    """The second install reuses the dependencies of the first."""
    if request.param == "git" and not (ROOT / ".git").exists():
        unavailable("this is not a git checkout")
    source = request.getfixturevalue("wheel") if request.param == "wheel" else f"git+{ROOT.as_uri()}"
    programs = with_the_sdk[0] / "bin"
    pip = programs / "python", "-I", "-m", "pip"
    run(*pip, "install", "--no-compile", *PINS, source)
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


def test_an_install_adds_under_a_sixth_to_the_sdk(command, with_the_sdk):
    folder, floor = with_the_sdk
    assert size_of(folder) < floor * 7 / 6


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
