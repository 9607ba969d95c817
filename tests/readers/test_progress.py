import io

import pytest

from ls_consensus.cli import inputs
from tests.support.exports import own_export, save


@pytest.mark.parametrize("terminal", [True, False])
def test_a_bar_shows_on_a_terminal_only(tmp_path, monkeypatch, terminal):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setattr("gc.disable", lambda: None)
    monkeypatch.setenv("TERM", "xterm")
    inputs.load([save(tmp_path / f"{name}.json", own_export(name, ["pos", "neg"])) for name in ("a1", "a2")])
    shown = screen.getvalue()
    assert ("Reading a2.json" in shown and "%" in shown) if terminal else not shown
