"""How often warnings fall on honest simulated people, and how often they catch planted ones.

python -m benchmarks.warning_rates [--runs 10] [--seed 100] [KIND...]
"""

import argparse
from collections import Counter

from ls_consensus import analyze
from tests.support.crowd import WORK, crowd

PLANTED = {
    "guesser": "near_chance",
    "constant": "constant_answer",
    "hasty": "too_fast",
    "copier": "shared_mistakes",
}
# Tasks, people, and answers on each task.
TEAMS = ((100, 5, 5), (300, 6, 3), (200, 12, 5))


def warnings(kind: str, team: tuple[int, int, int], planted: str | None, seed: int) -> list[set[str]]:
    """Each person's, with the planted one first."""
    tasks, people, overlap = team
    result = analyze(crowd(kind, tasks=tasks, people=people, overlap=overlap, planted=planted, seed=seed))
    return [{warning.code for warning in person.warnings} for person in result.annotators]


def measure(kind: str, seeds: range) -> str:
    honest = [codes for team in TEAMS for seed in seeds for codes in warnings(kind, team, None, seed)]
    false = Counter(code for codes in honest for code in codes)
    cells = [f"{sum(map(bool, honest))} of {len(honest)}" + (f" {dict(false)}" if false else "")]
    for planted, code in PLANTED.items():
        caught = (sum(code in warnings(kind, team, planted, seed)[0] for seed in seeds) for team in TEAMS)
        cells.append(" / ".join(map(str, caught)))
    return f"| {kind} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(WORK))
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=100, help="thresholds were chosen on seeds below 100")
    arguments = parser.parse_args()
    print(f"Caught, out of {arguments.runs} runs, for each of (tasks, people, answers a task) = {TEAMS}")
    print(f"| Work | Honest people warned | {' | '.join(PLANTED)} |\n|---|---|---|---|---|---|")
    for kind in arguments.kinds:
        print(measure(kind, range(arguments.seed, arguments.seed + arguments.runs)), flush=True)


if __name__ == "__main__":
    main()
