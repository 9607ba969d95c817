import json
import re
import subprocess
import sys

import httpx
import pytest

from tests.support.server import need_own_server
from tests.support.shared import ROOT


@pytest.mark.server
def test_off_a_terminal_the_demo_prints_its_result_and_leaves_nothing_running(tmp_path):
    need_own_server()
    export = tmp_path / "export.json"
    command = [sys.executable, "-m", "examples.demo", "--tasks", "8", "--export", export]

    done = subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    rows = re.findall(
        r"(?m)^ *\d+ +\d +[01]\.\d\d +[01]\.\d\d +(?:done|more|review) +(?:yes|no) +\w", done.stdout
    )
    assert len(rows) == 8
    assert min(len(task["annotations"]) for task in json.loads(export.read_text())) >= 2
    with pytest.raises(httpx.ConnectError):
        httpx.get(re.search(r"--backend-url (\S+)", done.stdout)[1], trust_env=False)
