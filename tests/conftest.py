"""Fixtures for a real Label Studio: one server a run, or the one at TEST_LS_URL."""

import os
from contextlib import ExitStack
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import pytest

from examples.server import launcher
from examples.server.processes import end_cleanly_on_signals
from tests.support.server import Installation, LoggedServer, need_own_server

# `make test-lowest` runs these, in the environment that has the [ml] extra.
collect_ignore = [] if find_spec("label_studio_ml") else ["ml"]


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "ignore:The `parse_obj` method")  # in the SDK's token refresh
    end_cleanly_on_signals()
    os.environ.setdefault("TEST_LS_SHORTCUTS", "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "label_studio" in item.fixturenames:
            item.add_marker(pytest.mark.server)


@pytest.fixture(scope="session")
def label_studio(tmp_path_factory):
    """The server, as its admin. `.url` and `.token` (a legacy token) are what the backend needs."""
    if url := os.environ.get("TEST_LS_URL"):
        yield LoggedServer(url, Path(os.environ["TEST_LS_LOG"]))
        return
    need_own_server()
    with launcher.on_chosen_database(tmp_path_factory.mktemp("label-studio")) as server:
        yield LoggedServer(server.url, server.log)


@pytest.fixture(scope="session")
def personal_token(label_studio):
    """On a release from before these, the legacy token stands in."""
    return label_studio.personal_token() if launcher.HAS_PERSONAL_TOKENS else label_studio.token


@pytest.fixture
def new_project(label_studio):
    """Makes projects: `new_project(config, tasks, **settings)`."""
    made = []

    def make(config, tasks=(), **settings):
        made.append(label_studio.create_project(config, tasks, **settings))
        return made[-1]

    yield make
    # A later test's backend may get the same port, and must not find these projects connected to it.
    for project in made:
        label_studio.http.delete(project.path)


@pytest.fixture
def new_installation(label_studio, tmp_path):
    """Makes installations that share no disk: `new_installation(url=, api_key=, **environment)`."""
    numbers = count(1)

    def make(url=label_studio.url, api_key=label_studio.token, **env):
        return Installation(tmp_path / f"installation-{next(numbers)}", url, api_key, **env)

    return make


@pytest.fixture
def consensus(new_installation):
    """Our package, set up for the server: `.run("sync", "--project", 1)` and `.backend()`."""
    return new_installation()


@pytest.fixture
def running():
    """Starts a server, stops it after the test, and shows its log if the test fails."""
    with ExitStack() as stack:

        def start(server):
            stack.callback(lambda: print(f"--- {server.log}\n{server.output()[-8000:]}"))
            return stack.enter_context(server)

        yield start


@pytest.fixture
def backend(consensus, running):
    """`ls-consensus serve` at `.url`, sharing the store of `consensus`."""
    return running(consensus.backend())


@pytest.fixture
def no_settings_of_the_user(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(("LABEL_STUDIO_", "CONSENSUS_", "BASIC_AUTH_")) or name in ("PORT", "LOG_LEVEL"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("MODEL_DIR", str(tmp_path / "store"))


@pytest.fixture
def cli(label_studio, no_settings_of_the_user, monkeypatch, capsys):
    """Runs a command on a project in this process, which is quicker, and gives its output."""
    from ls_consensus.cli.app import main

    monkeypatch.setenv("LABEL_STUDIO_URL", label_studio.url)
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", label_studio.token)

    def run(command, project, *flags, status=0):
        capsys.readouterr()
        with pytest.raises(SystemExit) as exit:
            main([command, "--project", str(project.id), *map(str, flags)])
        printed = capsys.readouterr()
        assert exit.value.code == status, printed.out + printed.err
        return printed.err if status else printed.out

    return run
