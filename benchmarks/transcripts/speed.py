"""The whole `analyze` process on speech-clean against ROVER's `fit_predict` alone, and long texts.

python -m benchmarks.transcripts.speed
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.shared_sets import DATA

RUNS = 3


def analyze(*arguments):
    """Median wall seconds, CPU seconds and peak megabytes of a fresh process."""
    runs = []
    for _ in range(RUNS):
        started = time.perf_counter()
        command = [sys.executable, "-m", "ls_consensus", "analyze", *map(str, arguments), "--json"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{' '.join(command)} failed.")
        runs.append((time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return tuple(map(median, zip(*runs, strict=True)))


def long_task(length):
    """Three simulated annotators, who each drop, add or change 15% of the words."""
    draw = random.Random(0)
    vocabulary = ["".join(draw.choices("etaoinshrdlucm", k=draw.randint(2, 9))) for _ in range(3000)]
    words = draw.choices(vocabulary, [1 / rank for rank in range(1, 3001)], k=length)

    def heard(word):
        other = draw.choice(vocabulary)
        return draw.choice(["", other, f"{word} {other}"]) if draw.random() < 0.15 else word

    item = {"from_name": "answer", "to_name": "item", "type": "textarea"}
    annotations = [
        {"completed_by": who, "result": [{**item, "value": {"text": [" ".join(map(heard, words))]}}]}
        for who in range(1, 4)
    ]
    return {"id": 1, "data": {"source": "long"}, "annotations": annotations}


def main():
    config = "--config", DATA / "speech-clean" / "config.xml"
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "long.json")
        for length in (10_000, 99_000):  # a transcript may have 100,000 words
            export.write_text(json.dumps([long_task(length)]))
            wall, cpu, memory = analyze(export, *config)
            print(f"3 x {length:,} words: {wall:.2f} s, {cpu:.2f} s of CPU, {memory:.0f} MB", flush=True)
    wall, cpu, memory = analyze(DATA / "speech-clean" / "export.json.gz", *config)
    print(f"speech-clean: {wall:.2f} s, {cpu:.2f} s of CPU, {memory:.0f} MB", flush=True)

    # Imported last: a child process's peak memory starts from its parent's size.
    from benchmarks.transcripts.peer import run_rover
    from benchmarks.transcripts.projects import transcripts

    _, rover_wall, rover_cpu = run_rover(transcripts("speech-clean")[0])
    print(f"ROVER: {rover_wall:.1f} s, {rover_cpu:.1f} s of CPU")
    print(f"Faster by: {rover_wall / wall:.1f}x, {rover_cpu / cpu:.1f}x in CPU time")


if __name__ == "__main__":
    main()
