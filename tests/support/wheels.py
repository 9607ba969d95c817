"""The package as it is handed to users."""

import subprocess

from tests.support.shared import ROOT
from tools import installer


def run(*command, **how):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **how)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def build_wheel(folder):
    """Built from the source archive, so a file that either one leaves out is missed."""
    installer.uv("build", "--quiet", "--out-dir", folder, ROOT).check_returncode()
    return next(folder.glob("*.whl"))


def pins(name):
    """The versions in a requirements file, by package."""
    lines = [line for line in (ROOT / name).read_text().splitlines() if not line.startswith("#")]
    return dict(line.partition(" ;")[0].split("==") for line in lines)
