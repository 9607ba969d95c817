"""The stopping rule against a fixed overlap, on finished crowd work.

    python -m benchmarks.stopping [--shipped] [KIND...]

Each set is replayed in arrival order. Where a kind has several sets, the rule's tables are fitted
without the one replayed; otherwise, or with --shipped, the shipped tables are used, and the
row says so.
"""

import sys
from unittest.mock import patch

from benchmarks.fit_dynamics import SETS, fit_dynamics, moves_in
from benchmarks.shared_sets import read_set
from ls_consensus import Options, replay
from ls_consensus.stopping import rule
from ls_consensus.stopping.dynamics import Dynamics, dynamics_for

MOST_ANNOTATORS = {"text": (7, 5)}  # other kinds run at the default alone


def report(name: str, dynamics: Dynamics, most: int, fitted_on: str) -> None:
    project, reference = read_set(name)
    options = Options(max_annotators=most)
    with patch.object(rule, "dynamics_for", lambda _: dynamics):
        [point] = replay(project, options, costs=[options.cost], reference=reference).rule
    print(
        f"| {name} | {most} | {point.annotations:.2f} | {100 * point.error:.2f} "
        f"| {100 * point.fixed_error:.2f} | {1 - point.error / point.fixed_error:.1%} | {fitted_on} |",
        flush=True,
    )


def main() -> None:
    print(
        "| Set | At most | Annotations a task | Error, % | Fixed overlap, % | Less error | Tables fitted on |"
    )
    print("|---|---|---|---|---|---|---|")
    shipped = "--shipped" in sys.argv
    for kind in [name for name in sys.argv[1:] if name != "--shipped"] or SETS:
        names = SETS[kind]
        moves = {name: moves_in(*read_set(name)) for name in names} if len(names) > 1 and not shipped else {}
        for name in names:
            others = [move for other in moves if other != name for move in moves[other]]
            dynamics = fit_dynamics(others) if others else dynamics_for(kind)
            for most in MOST_ANNOTATORS.get(kind, (Options.max_annotators,)):
                report(name, dynamics, most, "other sets" if others else "this set")


if __name__ == "__main__":
    main()
