import os
from types import SimpleNamespace

import pytest

from ls_consensus.cli.app import main


@pytest.fixture(autouse=True)
def no_settings_of_the_user(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(("LABEL_STUDIO_", "CONSENSUS_", "BASIC_AUTH_")) or name in ("PORT", "LOG_LEVEL"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("MODEL_DIR", str(tmp_path / "store"))


@pytest.fixture
def cli(label_studio, no_settings_of_the_user, monkeypatch, capsys):
    """Runs a command on a project in this process, which is quicker, and gives its output."""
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


@pytest.fixture
def no_project():
    return SimpleNamespace(id=2**31 - 1)


@pytest.fixture
def requests_made(monkeypatch):
    """The method and path of each request that this process sends to Label Studio."""
    from ls_consensus.labelstudio.client import Client

    made, send = [], Client._send

    def recorded(self, method, path, *rest):
        made.append((method, path))
        return send(self, method, path, *rest)

    monkeypatch.setattr(Client, "_send", recorded)
    return made
