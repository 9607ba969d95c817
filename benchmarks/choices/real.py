"""Gold, confidence and fitting time on the public sets, beside crowd-kit.

python -m benchmarks.choices.real [--mace] [--no-peers]
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from statistics import mean, median
from typing import Any

import ls_consensus
from benchmarks.choices.scoring import calibration_error, majority_accuracy
from benchmarks.shared_sets import read_set
from ls_consensus.analysis.track import Track

SETS = ("bluebird", "dog", "music", "product", "rte", "weather")
FEWER = (1, 2, 3)


def load(name: str) -> tuple[Track, list[Any]]:
    project, reference = read_set(name)
    result = ls_consensus.analyze(project, reference=reference)
    track = result.controls["answer"]
    return track, [result.references["answer"][sheet.task.id] for sheet in track.sheets]


def frame(track: Track) -> Any:
    import pandas as pd

    rows = [(at, who, label) for at, sheet in enumerate(track.sheets) for who, label in sheet.answers.items()]
    return pd.DataFrame(rows, columns=["task", "worker", "label"])


def peer_accuracy(peer: str, track: Track, truths: list[str]) -> float:
    from crowdkit import aggregation

    gold = getattr(aggregation, peer)().fit_predict(frame(track))
    return 100 * mean(gold[at] == truth for at, truth in enumerate(truths))


def with_fewer(track: Track, answers: int) -> list[Any]:
    """Verdicts from a few answers of each task, taken from a different place on each."""
    sheets = []
    for at, sheet in enumerate(track.sheets):
        given = list(sheet.answers.items())
        turned = given[at % len(given) :] + given[: at % len(given)]
        sheets.append(replace(sheet, answers=dict(sorted(turned[:answers]))))
    return track.kind.judge(sheets, track.model)


def miscalibration(verdicts: list[Any], truths: list[str]) -> float:
    right = [verdict.gold == truth for verdict, truth in zip(verdicts, truths, strict=True)]
    return calibration_error([1 - verdict.expected_error for verdict in verdicts], right)


def choices(peers: list[str]) -> None:
    rows: dict[str, list[float]] = {}
    for name in SETS:
        track, truths = load(f"choices-{name}")
        row = {"majority": majority_accuracy([sheet.answers for sheet in track.sheets], truths)}
        row |= {f"crowd-kit {peer}": peer_accuracy(peer, track, truths) for peer in peers}
        row["ours"] = 100 * mean(v.gold == truth for v, truth in zip(track.verdicts, truths, strict=True))
        row["calibration error"] = miscalibration(list(track.verdicts), truths)
        row |= {f"  with {n} of the answers": miscalibration(with_fewer(track, n), truths) for n in FEWER}
        for label, value in row.items():
            rows.setdefault(label, []).append(value)
    print(f"{'accuracy, percent':26}" + "".join(f"{name:>10}" for name in (*SETS, "mean")))
    for label, values in rows.items():
        print(f"{label:26}" + "".join(f"{value:10.2f}" for value in (*values, mean(values))))
    print("Target: a mean of 87.8, and no set over a point below the majority.\n")


def numbers() -> None:
    track, truths = load("numbers-emotion")
    golds = {
        "mean": [mean(sheet.answers.values()) for sheet in track.sheets],
        "median": [median(sheet.answers.values()) for sheet in track.sheets],
        "ours": [verdict.gold for verdict in track.verdicts],
    }
    for label, gold in golds.items():
        error = mean(abs(value - truth) for value, truth in zip(gold, truths, strict=True))
        print(f"numbers-emotion, mean absolute error, {label}: {error:.2f}")
    print(f"  we expect {100 * mean(verdict.expected_error for verdict in track.verdicts):.2f}")
    print("Target: no worse than the mean.\n")


def cpu_seconds(job: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return median(times)


def speed() -> None:
    from crowdkit.aggregation import DawidSkene

    track, _ = load("choices-product")
    table = frame(track)
    ours = cpu_seconds(lambda: track.kind.fit(track.sheets), 7)
    theirs = cpu_seconds(lambda: DawidSkene().fit_predict(table), 3)
    print(f"Fitting choices-product, CPU time: ours {ours:.3f} s, Dawid-Skene {theirs:.2f} s")
    print(f"{theirs / ours:.0f} times faster. Target: 20.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mace", action="store_true", help="also run MACE, which takes minutes")
    parser.add_argument("--no-peers", action="store_true", help="run without crowd-kit")
    arguments = parser.parse_args()
    choices([] if arguments.no_peers else ["DawidSkene", *["MACE"] * arguments.mace])
    numbers()
    if not arguments.no_peers:
        speed()


if __name__ == "__main__":
    main()
