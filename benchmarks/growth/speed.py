"""How the CPU time of `analyze` grows with people and labels: python -m benchmarks.growth.speed [KIND...]

Each line is a small and a large project in one run. Times add up from left to right: reading and the gold,
then the result document, then the report and the other files of --out. Imports are not timed.
"""

import argparse
import gc
import json
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np

import ls_consensus
from benchmarks.growth.projects import KINDS, Size, simulate
from ls_consensus.report.files import write_outputs

STAGES = "gold", "document", "--out"
CASES = {
    "team": ("5 to 50 people a task", Size(answers=5), Size(answers=50)),
    "crowd": ("10 to 1,000 people in all", Size(2000, people=10), Size(2000, people=1000)),
    "unused": ("50 to 5,000 labels, 50 used", Size(2000, labels=50), Size(2000, labels=5000, used=50)),
    "labels": ("50 to 5,000 labels, all used", Size(2000, labels=50), Size(2000, labels=5000)),
}


def saved(kind: str, size: Size, folder: Path) -> Path:
    export, config = simulate(kind, size)
    folder.mkdir()
    (folder / "export.json").write_text(json.dumps(export))
    (folder / "config.xml").write_text(config)
    return folder


def seconds(folder: Path) -> list[float]:
    """Until the end of each stage."""
    gc.collect()
    began, ends = time.process_time(), []
    result = ls_consensus.analyze(ls_consensus.read(folder / "export.json", config=folder / "config.xml"))
    ends.append(time.process_time())
    json.dumps(result.to_json())
    ends.append(time.process_time())
    write_outputs(result, folder / "out")
    return [end - began for end in (*ends, time.process_time())]


def megabytes(folder: Path) -> float:
    """The most that Python and NumPy hold at once."""
    tracemalloc.start()
    seconds(folder)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def compare(kind: str, sizes: list[Size], runs: int, memory: bool) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        seconds(saved(kind, Size(tasks=5), Path(scratch, "imports")))
        folders = [saved(kind, size, Path(scratch, str(n))) for n, size in enumerate(sizes)]
        small, large = np.median([list(map(seconds, folders)) for _ in range(runs)], axis=0)
        line = "".join(f"{a:8.2f}{b:7.2f}{b / a:6.1f}x" for a, b in zip(small, large, strict=True))
        return line + ("{:8.0f}{:6.0f} MB".format(*map(megabytes, folders)) if memory else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=", ".join(KINDS))
    parser.add_argument("--case", action="append", choices=CASES)
    parser.add_argument("--runs", type=int, default=3, help="of which the median is shown")
    parser.add_argument("--memory", action="store_true", help="one more, slow run for the peak of memory")
    given = parser.parse_args()
    gc.disable()  # as the command does
    print(" " * 39 + "".join(f"{stage:>22}" for stage in STAGES))
    for case in given.case or CASES:
        title, *sizes = CASES[case]
        for kind in given.kinds or KINDS:
            if KINDS[kind].labels or sizes[0].labels == sizes[1].labels:
                print(f"{kind:10}{title:29}{compare(kind, sizes, given.runs, given.memory)}", flush=True)


if __name__ == "__main__":
    main()
