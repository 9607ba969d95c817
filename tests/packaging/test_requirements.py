import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from tests.support.shared import ROOT
from tests.support.wheels import pins

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


@pytest.mark.parametrize(
    ("name", "extra"),
    [("requirements.txt", None), ("requirements-dev.txt", "dev"), ("requirements-lowest.txt", "ml")],
)
def test_the_pins_satisfy_pyproject(name, extra):
    pinned = pins(name)
    for text in PROJECT["dependencies"] + PROJECT["optional-dependencies"].get(extra, []):
        wanted = Requirement(text)
        version = pinned.get(canonicalize_name(wanted.name))
        assert version and version in wanted.specifier, f"{name} does not satisfy {text}: run `make lock`"


def test_tests_run_on_the_versions_that_ship():
    assert pins("requirements.txt").items() <= pins("requirements-dev.txt").items()


def test_the_lowest_set_has_every_declared_floor():
    pinned = pins("requirements-lowest.txt")
    for wanted in map(Requirement, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["ml"]):
        (floor,) = (bound.version for bound in wanted.specifier if bound.operator == ">=")
        assert Version(pinned[canonicalize_name(wanted.name)]) == Version(floor), wanted
