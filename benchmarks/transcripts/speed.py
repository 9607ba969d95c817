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

RUNS = 5


def analyze(*arguments):
    """Median wall seconds, CPU seconds and peak megabytes of a fresh process, and what it printed."""
    runs = []
    for _ in range(RUNS):
        started = time.perf_counter()
        command = [sys.executable, "-m", "ls_consensus", "analyze", *map(str, arguments), "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            document = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{' '.join(command)} failed.")
        runs.append((time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return *map(median, zip(*runs, strict=True)), document


def made_up_words(draw):
    """A vocabulary, and a function that draws a text from it by Zipf's law."""
    vocabulary = ["".join(draw.choices("etaoinshrdlucm", k=draw.randint(2, 9))) for _ in range(3000)]
    return vocabulary, lambda length: draw.choices(
        vocabulary, [1 / rank for rank in range(1, 3001)], k=length
    )


def related(length):
    """Three simulated annotators, who each drop, add or change 15% of the words."""
    draw = random.Random(0)
    vocabulary, text = made_up_words(draw)
    words = text(length)

    def heard(word):
        other = draw.choice(vocabulary)
        return draw.choice(["", other, f"{word} {other}"]) if draw.random() < 0.15 else word

    return [" ".join(map(heard, words)) for _ in range(3)]


def unrelated(length):
    """Three texts that share only their vocabulary, and some conventions to compare."""
    draw = random.Random(0)
    text = made_up_words(draw)[1]
    variants = ["it's", "it is", "20", "twenty", "Note:", "café."]
    return [
        " ".join(draw.choice(variants) if draw.random() < 0.03 else word for word in text(length))
        for _ in range(3)
    ]


def one_task(texts):
    item = {"from_name": "answer", "to_name": "item", "type": "textarea"}
    annotations = [
        {"completed_by": who, "result": [{**item, "value": {"text": [text]}}]}
        for who, text in enumerate(texts, 1)
    ]
    return {"id": 1, "data": {"source": "long"}, "annotations": annotations}


def main():
    config = "--config", DATA / "speech-clean" / "config.xml"
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "long.json")
        # A transcript may have 100,000 words.
        for texts, length in ((related, 10_000), (related, 99_000), (unrelated, 60_000)):
            export.write_text(json.dumps([one_task(texts(length))]))
            wall, cpu, memory, document = analyze(export, *config)
            [task] = json.loads(document)["tasks"]
            print(
                f"3 x {length:,} words, {texts.__name__}: {wall:.2f} s, {cpu:.2f} s of CPU, {memory:.0f} MB"
            )
            print(f"  {task['decision']}: {task['reason']}", flush=True)
    wall, cpu, memory, _ = analyze(DATA / "speech-clean" / "export.json.gz", *config)
    print(f"speech-clean: {wall:.2f} s, {cpu:.2f} s of CPU, {memory:.0f} MB", flush=True)

    # Imported last: a child process's peak memory starts from its parent's size.
    from benchmarks.transcripts.peer import run_rover
    from benchmarks.transcripts.projects import transcripts

    _, rover_wall, rover_cpu = run_rover(transcripts("speech-clean")[0])
    print(f"ROVER: {rover_wall:.1f} s, {rover_cpu:.1f} s of CPU")
    print(f"Faster by: {rover_wall / wall:.1f}x, {rover_cpu / cpu:.1f}x in CPU time")


if __name__ == "__main__":
    main()
