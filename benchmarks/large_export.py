"""Time and peak memory of `analyze` on a large export, against `json.load` on the same file.

python -m benchmarks.large_export [--tasks 100000] [--runs 3] [--shape lean]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

LABELS = ("positive", "neutral", "negative", "mixed")
PEOPLE, ANSWERS = 20, 5
SHAPES = ("lean", "full")
LOAD = "import json, sys; json.load(open(sys.argv[1], encoding='utf-8'))"


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def simulated_tasks(count: int, shape: str) -> Iterator[dict]:
    """`lean` has only the fields that matter, which favours json.load. `full` is as the server writes."""
    rng = random.Random(0)
    skills = [rng.uniform(0.55, 0.95) for _ in range(PEOPLE)]
    for id in range(1, count + 1):
        truth = rng.choice(LABELS)
        annotations = []
        for number, who in enumerate(rng.sample(range(PEOPLE), ANSWERS), id * ANSWERS):
            label = truth if rng.random() < skills[who] else rng.choice(LABELS)
            item = {"from_name": "mood", "to_name": "text", "type": "choices", "value": {"choices": [label]}}
            annotation = {"id": number, "completed_by": who + 1, "was_cancelled": False, "result": [item]}
            if shape == "full":
                item.update(id=f"{rng.getrandbits(40):010x}", origin="manual")
                annotation.update(_server_fields(rng, number), task=id, updated_by=who + 1)
            annotations.append(annotation)
        yield {"id": id, "data": {"text": f"Review number {id}"}, "annotations": annotations}


def _server_fields(rng: random.Random, number: int) -> dict:
    moment = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=number + rng.random())
    unset = "draft_created_at import_id last_action parent_prediction parent_annotation last_created_by"
    return {
        **dict.fromkeys(("created_at", "updated_at"), f"{moment:%Y-%m-%dT%H:%M:%S.%f}Z"),
        **dict.fromkeys(unset.split()),
        "ground_truth": False,
        "lead_time": round(rng.uniform(2, 30), 3),
        "prediction": {},
        "result_count": 1,
        "unique_id": f"{rng.getrandbits(144):036x}",
        "bulk_created": False,
        "project": 1,
    }


def write_export(path: Path, count: int, shape: str) -> None:
    with path.open("w") as file:
        for number, task in enumerate(simulated_tasks(count, shape)):
            file.write(("," if number else "[") + json.dumps(task, separators=(",", ":")))
        file.write("]")


def cost_of(*arguments: object) -> Cost:
    """Of a whole Python process, from start to exit."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed")
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=3, help="the best of these counts")
    parser.add_argument("--shape", choices=SHAPES, action="append")
    arguments = parser.parse_args()
    for shape in arguments.shape or SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "export.json")
            write_export(path, arguments.tasks, shape)
            print(f"{shape}: {arguments.tasks:,} tasks, {path.stat().st_size / 2**20:.0f} MiB")
            analyze = "-m", "ls_consensus", "analyze", path
            commands = {
                "json.load": ("-c", LOAD, path),
                "analyze": analyze,
                "analyze --json": (*analyze, "--json"),
            }
            runs = [[cost_of(*command) for command in commands.values()] for _ in range(arguments.runs)]
        best = [Cost(*map(min, zip(*costs, strict=True))) for costs in zip(*runs, strict=True)]
        for name, cost in zip(commands, best, strict=True):
            cpu, wall, memory = (ours / peer for ours, peer in zip(cost, best[0], strict=True))
            print(
                f"  {name:15} CPU {cost.cpu:5.1f} s ({cpu:.1f}x)   wall {cost.wall:5.1f} s ({wall:.1f}x)   "
                f"peak {cost.megabytes:5.0f} MiB ({memory:.2f}x)"
            )


if __name__ == "__main__":
    main()
