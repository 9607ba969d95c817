"""How well estimated accuracy ranks annotators: `python -m benchmarks.annotator_ranking [SET...]`.

Estimated is the accuracy against a gold built without the person, and true is the accuracy against the
set's reference, which the analysis never learns from. People with under 20 tasks are left out.
"""

import sys

import numpy as np
from scipy.stats import spearmanr

import ls_consensus
from benchmarks.shared_sets import DATA, read_set
from ls_consensus.analysis.concerns.record import MIN_TASKS
from ls_consensus.report.summary import accuracy

TARGET = 0.85


def measure(name: str) -> str:
    project, reference = read_set(name)
    result = ls_consensus.analyze(project, reference=reference)
    figures = [(accuracy(who, "answer"), accuracy(who, "answer", "reference")) for who in result.annotators]
    pairs = [(ours, true) for ours, true in figures if ours and true and min(ours.n, true.n) >= MIN_TASKS]
    if len(pairs) < 3:
        return f"| {name} | {len(pairs)} | too few people | | | |"
    estimated, true = (np.array([pair[side].value for pair in pairs]) for side in (0, 1))
    rank = spearmanr(estimated, true).statistic
    gold = result.reference_scores["answer"]["accuracy"].value
    verdict = "" if rank >= TARGET else " (missed)"
    error = np.abs(estimated - true).mean()
    return f"| {name} | {len(pairs)} | {rank:.3f}{verdict} | {error:.3f} | {true.std():.3f} | {gold:.3f} |"


def main() -> None:
    print("| Set | People | Spearman | Mean error | Spread of true accuracy | The gold's accuracy |")
    print("|---|---|---|---|---|---|")
    for name in sys.argv[1:] or sorted(path.name for path in DATA.iterdir() if path.is_dir()):
        print(measure(name), flush=True)


if __name__ == "__main__":
    main()
