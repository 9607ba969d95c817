"""How the agreement figures move when only disputed tasks get more annotators.

python -m benchmarks.choices.selective_overlap
"""

import random
from collections.abc import Callable
from dataclasses import replace

from benchmarks.choices.real import load

KEYS = ("alpha", "percent", "cohen_kappa", "fleiss_kappa")
# How many answers a task gets, given its answers in the order of asking.
DESIGNS: dict[str, Callable[[list[str]], int]] = {
    "2 on every task": lambda labels: 2,
    "5 on every task": lambda labels: 5,
    "3 where 2 differ": lambda labels: 2 if labels[0] == labels[1] else 3,
    "5 where 2 differ": lambda labels: 2 if labels[0] == labels[1] else 5,
}


def main() -> None:
    for name in ("choices-dog", "choices-rte"):
        control_result, _ = load(name)
        rng = random.Random(0)
        queues = [
            rng.sample(list(answer_set.answers.items()), len(answer_set.answers))
            for answer_set in control_result.answer_sets
        ]
        print(f"{name:20}" + "".join(f"{key:>14}" for key in KEYS))
        for design, wanted in DESIGNS.items():
            answer_sets = [
                replace(answer_set, answers=dict(sorted(queue[: wanted([label for _, label in queue])])))
                for answer_set, queue in zip(control_result.answer_sets, queues, strict=True)
            ]
            figures = control_result.kind.agreement(
                control_result.kind.consolidate(answer_sets, control_result.model)
            ).figures
            print(f"{design:20}" + "".join(f"{figures[key].value:14.2f}" for key in KEYS))


if __name__ == "__main__":
    main()
