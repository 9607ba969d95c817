"""Gold, confidence and fitting time on the public sets, beside crowd-kit.

python -m benchmarks.choices.real [--mace] [--no-peers]
"""

import argparse
import random
import time
from collections.abc import Callable
from dataclasses import replace
from statistics import mean, median
from typing import Any

import ls_consensus
from benchmarks.choices.scoring import calibration_error, majority_accuracy
from benchmarks.shared_sets import read_set
from ls_consensus.results import ControlResult

SETS = ("bluebird", "dog", "music", "product", "rte", "weather")
HARDER = ("links", "weather-2", "reviews", "relevance")
EBCC = {"links": 78.1, "weather-2": 85.7, "reviews": 94.4}  # as Li, Rubinstein and Cohn publish it
THINNINGS = 10
FEWER = (1, 2, 3)


def load(name: str) -> tuple[ControlResult, list[Any]]:
    project, reference = read_set(name)
    result = ls_consensus.analyze(project, reference=reference)
    control_result = result.controls["answer"]
    return control_result, [
        result.references["answer"].get(answer_set.task.id) for answer_set in control_result.answer_sets
    ]


def frame(control_result: ControlResult) -> Any:
    import pandas as pd

    rows = [
        (at, who, label)
        for at, answer_set in enumerate(control_result.answer_sets)
        for who, label in answer_set.answers.items()
    ]
    return pd.DataFrame(rows, columns=["task", "worker", "label"])


def peer_accuracy(peer: str, control_result: ControlResult, truths: list[str]) -> float:
    from crowdkit import aggregation

    gold = getattr(aggregation, peer)().fit_predict(frame(control_result))
    return 100 * mean(gold[at] == truth for at, truth in enumerate(truths) if truth is not None)


def with_fewer(control_result: ControlResult, answers: int) -> list[Any]:
    """Verdicts from a few answers of each task, taken from a different place on each."""
    answer_sets = []
    for at, answer_set in enumerate(control_result.answer_sets):
        given = list(answer_set.answers.items())
        turned = given[at % len(given) :] + given[: at % len(given)]
        answer_sets.append(replace(answer_set, answers=dict(sorted(turned[:answers]))))
    return control_result.kind.consolidate(answer_sets, control_result.model)


def miscalibration(consensuses: list[Any], truths: list[str]) -> float:
    right = [consensus.gold == truth for consensus, truth in zip(consensuses, truths, strict=True)]
    return calibration_error([1 - consensus.expected_error for consensus in consensuses], right)


def choices(peers: list[str]) -> None:
    rows: dict[str, list[float]] = {}
    for name in SETS:
        control_result, truths = load(f"choices-{name}")
        row = {
            "majority": majority_accuracy(
                [answer_set.answers for answer_set in control_result.answer_sets], truths
            )
        }
        row |= {f"crowd-kit {peer}": peer_accuracy(peer, control_result, truths) for peer in peers}
        row["ours"] = 100 * mean(
            v.gold == truth for v, truth in zip(control_result.consensuses, truths, strict=True)
        )
        row["calibration error"] = miscalibration(list(control_result.consensuses), truths)
        row |= {
            f"  with {n} of the answers": miscalibration(with_fewer(control_result, n), truths) for n in FEWER
        }
        for label, value in row.items():
            rows.setdefault(label, []).append(value)
    print_table(SETS, rows)
    print("Target: a mean of 87.5, and no set over a point below the majority.\n")


def harder(peers: list[str]) -> None:
    """Accuracy on the tasks that have a true answer; every task's answers take part in the fit."""
    rows: dict[str, list[float]] = {}
    for name in HARDER:
        control_result, truths = load(f"choices-{name}")
        known = [at for at, truth in enumerate(truths) if truth is not None]
        answers = [control_result.answer_sets[at].answers for at in known]
        row = {"majority": majority_accuracy(answers, [truths[at] for at in known])}
        row |= {f"crowd-kit {peer}": peer_accuracy(peer, control_result, truths) for peer in peers}
        row["ours"] = 100 * mean(control_result.consensuses[at].gold == truths[at] for at in known)
        for label, value in row.items():
            rows.setdefault(label, []).append(value)
    print_table(HARDER, rows)
    print(f"Target: EBCC's {EBCC}, and 60.6 on relevance.\n")


def lead_with_three(control_result: ControlResult, truths: list[str], seed: int) -> float:
    """Points above the majority, when the model is fitted on three random answers a task."""
    rng = random.Random(seed)
    few = [s.only(rng.sample(list(s.answers), min(3, len(s.answers)))) for s in control_result.answer_sets]
    known = [(c, truth) for c, truth in zip(control_result.kind.learn(few)[1], truths, strict=True) if truth]
    plain = majority_accuracy([c.answer_set.answers for c, _ in known], [truth for _, truth in known])
    return 100 * mean(c.gold == truth for c, truth in known) - plain


def thinned() -> None:
    rows: dict[str, list[float]] = {"three answers: mean lead": [], "  the worst draw's": []}
    for name in (*SETS, *HARDER):
        loaded = load(f"choices-{name}")
        leads = [lead_with_three(*loaded, seed) for seed in range(THINNINGS)]
        for row, figure in zip(rows.values(), (mean(leads), min(leads)), strict=True):
            row.append(figure)
    print_table((*SETS, *HARDER), rows)
    print("Target: never a point under the majority.\n")


def print_table(sets: tuple[str, ...], rows: dict[str, list[float]]) -> None:
    print(f"{'accuracy, percent':26}" + "".join(f"{name:>10}" for name in (*sets, "mean")))
    for label, values in rows.items():
        print(f"{label:26}" + "".join(f"{value:10.2f}" for value in (*values, mean(values))))


def numbers() -> None:
    control_result, truths = load("numbers-emotion")
    golds = {
        "mean": [mean(answer_set.answers.values()) for answer_set in control_result.answer_sets],
        "median": [median(answer_set.answers.values()) for answer_set in control_result.answer_sets],
        "ours": [consensus.gold for consensus in control_result.consensuses],
    }
    for label, gold in golds.items():
        error = mean(abs(value - truth) for value, truth in zip(gold, truths, strict=True))
        print(f"numbers-emotion, mean absolute error, {label}: {error:.2f}")
    print(
        f"  we expect {100 * mean(consensus.expected_error for consensus in control_result.consensuses):.2f}"
    )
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

    control_result, _ = load("choices-product")
    table = frame(control_result)
    ours = cpu_seconds(lambda: control_result.kind.learn(control_result.answer_sets), 7)
    theirs = cpu_seconds(lambda: DawidSkene().fit_predict(table), 3)
    print(f"Fitting choices-product, CPU time: ours {ours:.3f} s, Dawid-Skene {theirs:.2f} s")
    print(f"{theirs / ours:.0f} times faster. Target: 20.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mace", action="store_true", help="also run MACE, which takes minutes")
    parser.add_argument("--no-peers", action="store_true", help="run without crowd-kit")
    arguments = parser.parse_args()
    peers = [] if arguments.no_peers else ["DawidSkene", *["MACE"] * arguments.mace]
    choices(peers)
    harder(peers)
    thinned()
    numbers()
    if not arguments.no_peers:
        speed()


if __name__ == "__main__":
    main()
