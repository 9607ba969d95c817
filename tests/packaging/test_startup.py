import pytest

from tests.support.server import Installation


@pytest.mark.parametrize("command", [[], ["analyze"], ["serve"], ["connect"]], ids=str)
def test_help_loads_no_heavy_library(command, tmp_path):
    done = Installation(tmp_path).run(*command, "--help", PYTHONPROFILEIMPORTTIME="1")

    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"label_studio_sdk", "scipy", "flask", "pandas"}
