import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.shared import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def pins(name):
    lines = [line for line in (ROOT / name).read_text().splitlines() if not line.startswith("#")]
    return dict(line.partition(" ;")[0].split("==") for line in lines)


@pytest.mark.parametrize(
    ("name", "extra"),
    [("requirements.txt", None), ("requirements-dev.txt", "dev"), ("requirements-ml.txt", "ml")],
)
def test_the_pins_satisfy_pyproject(name, extra):
    pinned = pins(name)
    for text in PROJECT["dependencies"] + PROJECT["optional-dependencies"].get(extra, []):
        wanted = Requirement(text)
        version = pinned.get(canonicalize_name(wanted.name))
        assert version and version in wanted.specifier, f"{name} does not satisfy {text}: run `make lock`"


def test_tests_run_on_the_versions_that_ship():
    assert pins("requirements.txt").items() <= pins("requirements-dev.txt").items()
