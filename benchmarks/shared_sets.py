"""The public crowd sets, in BENCHMARK_DATA or a folder beside the checkout. docs/data.md credits them."""

import os
from pathlib import Path

import ls_consensus
from ls_consensus.records import Project

DATA = Path(os.environ.get("BENCHMARK_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")


def read_set(name: str) -> tuple[Project, Project]:
    """A set's annotations and its reference. The control is called `answer`."""
    if not (DATA / name).is_dir():
        raise SystemExit(f"This benchmark needs {DATA / name}: see docs/data.md.")
    config = DATA / name / "config.xml"
    export, truth = (DATA / name / f"{part}.json.gz" for part in ("export", "truth"))
    return ls_consensus.read(export, config=config), ls_consensus.read(truth, config=config)
