import doctest
import inspect
import re
from importlib import import_module

import pytest

import ls_consensus
from ls_consensus.options import SPECS, flag
from tests.support.shared import ROOT

SOURCE = ROOT / "backend"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def with_examples(paths):
    return [path for path in paths if ">>> " in path.read_text(encoding="utf-8")]


@pytest.mark.parametrize("page", with_examples(PAGES), ids=lambda page: page.name)
def test_the_examples_on_a_page_run(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize("path", with_examples(sorted(SOURCE.rglob("*.py"))), ids=lambda path: path.stem)
def test_the_examples_in_docstrings_run(path, monkeypatch):
    monkeypatch.chdir(ROOT)
    name = ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")
    module = import_module(name)
    failed, attempted = doctest.testmod(
        module, extraglobs={name: getattr(module, name) for name in dir(module)}
    )
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize("name", ["Options", "Style", "analyze", "assemble", "read", "replay"])
def test_the_public_arguments_are_documented_with_an_example(name):
    documented = getattr(ls_consensus, name)
    described = re.findall(r"^\s+\**(\w+): ", documented.__doc__, re.MULTILINE)
    assert set(inspect.signature(documented).parameters) - set(described) == set()
    assert ">>> " in documented.__doc__


def test_every_option_is_documented():
    page = (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")
    assert [name for name in SPECS if f"| `{flag(name)}` |" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
