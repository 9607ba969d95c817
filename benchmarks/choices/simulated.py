"""The gold against plain votes on simulated crowds: labels, sets of labels and numbers.

python -m benchmarks.choices.simulated [--seed N]
"""

import argparse
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import mean, median
from typing import Any

import numpy as np

from benchmarks.choices.crowds import CROWDS
from benchmarks.choices.scoring import calibration_error, majority_accuracy
from ls_consensus.kinds.choices.trees import distance
from ls_consensus.kinds.registry import kind_for
from ls_consensus.options import Options
from ls_consensus.records import Control, Task
from ls_consensus.slots import AnswerSet, Consensus

TASKS_A_SHAPE = 4000
# Labels, people on a task, and the ranges of a person's miss and false-alarm rates.
SET_CROWDS = {
    "few labels": (4, 3, (0.05, 0.3), (0.01, 0.1)),
    "many labels": (40, 5, (0.1, 0.4), (0.0, 0.02)),
    "people miss much": (10, 5, (0.3, 0.6), (0.0, 0.03)),
    "some tick anything": (10, 5, (0.05, 0.2), (0.0, 0.4)),
    "careful pairs": (8, 2, (0.02, 0.1), (0.0, 0.02)),
}
# The tag, people on a task, the range of their noise, their bias, and the shares of exact and wild answers.
NUMBER_CROWDS = {
    "estimates": ("number", 5, (8, 8), 0, 0, 0),
    "unequal people": ("number", 5, (2, 20), 0, 0, 0),
    "biased people": ("number", 3, (5, 8), 8, 0, 0),
    "typos": ("number", 5, (3, 5), 0, 0, 0.1),
    "counts": ("number", 3, (3, 6), 0, 0.85, 0.03),
    "noisy stars": ("rating", 5, (0.6, 1.4), 0.4, 0, 0),
    "careful stars": ("rating", 3, (0.3, 0.6), 0, 0, 0.03),
}


def consolidate(units: Sequence[Mapping[str, Any]], tag: str, **attributes: str) -> list[Consensus[Any]]:
    kind = kind_for(Control("answer", tag, "item", attributes=attributes), Options())
    assert kind is not None
    answer_sets = [AnswerSet(Task(at, {}), dict(sorted(answers.items()))) for at, answers in enumerate(units)]
    return kind.learn(answer_sets)[1]


def labels(seed: int) -> None:
    print("labels: accuracy, percent     majority    ours    gain  stated  cal. error")
    gains = []
    for name, crowd in CROWDS.items():
        units, truths, consensuses = [], [], []
        for project in range(TASKS_A_SHAPE // crowd.tasks):
            drawn, right = crowd.draw(1000 * seed + project)
            consensuses += consolidate(
                [{who: str(label) for who, label in u.items()} for u in drawn], "choices"
            )
            units, truths = units + drawn, truths + right
        hits = [consensus.gold == str(truth) for consensus, truth in zip(consensuses, truths, strict=True)]
        stated = [1 - consensus.expected_error for consensus in consensuses]
        plain, ours = majority_accuracy(units, truths), 100 * mean(hits)
        gains.append(ours - plain)
        print(
            f"{name:28}{plain:10.1f}{ours:8.1f}{gains[-1]:+8.1f}{100 * mean(stated):8.1f}"
            f"{calibration_error(stated, hits):12.1f}"
        )
    print(f"{len(gains)} shapes: mean gain {mean(gains):+.1f}, worst {min(gains):+.1f}\n")


def sets(seed: int) -> None:
    print(f"{'sets: Jaccard error, percent':28}{'majority':>10}{'ours':>8}{'stated':>8}")
    rng = np.random.default_rng(seed)
    for name, (width, overlap, misses, alarms) in SET_CROWDS.items():
        miss, alarm = rng.uniform(*misses, 15), rng.uniform(*alarms, 15)
        units, truths = [], []
        for true in rng.random((1500, width)) < 1.6 / width:
            people = rng.permutation(15)[:overlap]
            units.append(
                {str(p): _ticked(rng.random(width) < np.where(true, 1 - miss[p], alarm[p])) for p in people}
            )
            truths.append(_ticked(true))
        consensuses = consolidate(units, "choices", choice="multiple")
        votes = [Counter(path for answer in answers.values() for path in answer) for answers in units]
        plain = [frozenset(path for path in count if 2 * count[path] > overlap) for count in votes]
        errors = (100 * mean(map(distance, gold, truths)) for gold in (plain, [v.gold for v in consensuses]))
        print(
            "{:28}{:10.1f}{:8.1f}{:8.1f}".format(
                name, *errors, 100 * mean(v.expected_error for v in consensuses)
            )
        )
    print()


def numbers(seed: int) -> None:
    print(f"{'numbers: mean absolute error':28}{'mean':>10}{'median':>8}{'ours':>8}{'stated':>8}")
    rng = np.random.default_rng(seed)
    for name, (tag, overlap, noises, biases, exact, wild) in NUMBER_CROWDS.items():
        low, high = (1, 5) if tag == "rating" else (0, 100)
        truths = rng.integers(low, high + 1, 1500)
        who = np.argsort(rng.random((len(truths), 15)))[:, :overlap]
        off = rng.normal(rng.normal(0, biases, 15)[who], rng.uniform(*noises, 15)[who])
        given = np.rint(truths[:, None] + off * (rng.random(who.shape) >= exact)).clip(low, high)
        given = np.where(rng.random(who.shape) < wild, rng.integers(low, high + 1, who.shape), given)
        units = [dict(zip(map(str, w), g, strict=True)) for w, g in zip(who, given.tolist(), strict=True)]
        consensuses = consolidate(units, tag, min=str(low), max=str(high))
        golds = (
            given.mean(axis=1),
            [median(row) for row in given],
            [consensus.gold for consensus in consensuses],
        )
        errors = (np.abs(truths - gold).mean() for gold in golds)
        stated = (high - low) * mean(consensus.expected_error for consensus in consensuses)
        print("{:28}{:10.2f}{:8.2f}{:8.2f}{:8.2f}".format(name, *errors, stated))


def _ticked(ticks: np.ndarray) -> frozenset[tuple[str, ...]]:
    return frozenset((str(label),) for label in np.flatnonzero(ticks))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=3)
    chosen_seed = parser.parse_args().seed
    for part in (labels, sets, numbers):
        part(chosen_seed)
