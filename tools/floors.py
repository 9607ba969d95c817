"""Run tests with each dependency at its declared floor, beside the newest of all the others.

make floors                 # every dependency
make floors ARGS="--only typer"
"""

import argparse
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

from tools import installer

ROOT = Path(__file__).resolve().parents[1]
# Flask 1.1.2 is allowed for the [ml] extra's sake, and runs only beside what that pins.
_FLASK = ([".[ml]", "flask==1.1.2"], [".", "flask==2.3.0"])


def _trials() -> list[list[str]]:
    trials = []
    for wanted in map(
        Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    ):
        (floor,) = (bound.version for bound in wanted.specifier if bound.operator == ">=")
        trials += _FLASK if wanted.name == "flask" else [[".", f"{wanted.name}=={floor}"]]
    return trials


def _passes(environment: Path, trial: list[str], tests: list[str]) -> bool:
    # One environment serves every trial, so that most bytecode is compiled once.
    installer.install(environment, "--upgrade", "-e", *trial, "pytest", "hypothesis")
    command = [environment / "bin" / "pytest", "-qx", "--tb=line", "-Wignore", *tests]
    done = subprocess.run(command, capture_output=True, text=True)
    print(
        f"{' '.join(trial):36} {done.stdout if done.returncode else done.stdout.splitlines()[-1]}", flush=True
    )
    return not done.returncode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tests", nargs="+")
    parser.add_argument("--only", metavar="NAME", action="append", help="this dependency; repeatable")
    arguments = parser.parse_args()
    trials = [t for t in _trials() if not arguments.only or t[-1].partition("==")[0] in arguments.only]
    if not trials:
        parser.error("no dependency has that name")
    failed = 0
    with tempfile.TemporaryDirectory(dir=installer.CACHE) as folder:
        for trial in trials:
            # What an extra installs would hold later trials back.
            failed += not _passes(
                Path(folder, "with-extra" if "[" in trial[0] else "plain"), trial, arguments.tests
            )
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
