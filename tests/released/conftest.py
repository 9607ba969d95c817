import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from ls_consensus.cli.app import main


@pytest.fixture(scope="session")
def fixtures():
    return Path(__file__).parent / "fixtures"


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("LABEL_STUDIO_", "CONSENSUS_", "BASIC_AUTH_")) or name in ("PORT", "LOG_LEVEL"):
            monkeypatch.delenv(name)


@pytest.fixture
def command(capsys):
    """Runs `ls-consensus` through its entry point."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as exit:
            main(list(map(str, arguments)))
        printed = capsys.readouterr()
        return SimpleNamespace(status=exit.value.code, out=printed.out, err=printed.err)

    return run
