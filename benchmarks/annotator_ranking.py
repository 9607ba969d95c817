"""How well estimated accuracy ranks annotators: `python -m benchmarks.annotator_ranking [SET...]`.

Estimated is the accuracy against a gold built without the person, and true is the accuracy against the
set's reference, which the analysis never learns from. People with under 20 tasks are left out.
"""

import sys
from collections import defaultdict

import numpy as np
from scipy.stats import spearmanr

import ls_consensus
from benchmarks.shared_sets import DATA, read_set
from ls_consensus.report.summary import accuracy
from ls_consensus.results import MIN_TASKS, Result
from tests.support.build import error_of

TARGET = 0.85


def repeatability(result: Result) -> float:
    """How alike the reference itself ranks people on two random halves of their tasks."""
    control_result, truths = result.controls["answer"], result.references["answer"]
    scores = defaultdict(list)
    for answer_set in (
        answer_set for answer_set in control_result.answer_sets if answer_set.task.id in truths
    ):
        for who, answer in answer_set.answers.items():
            scores[who].append(1 - error_of(control_result, answer, truths[answer_set.task.id]))
    rng, ranks = np.random.default_rng(0), []
    for _ in range(50):
        dealt = [rng.permutation(own) for own in scores.values() if len(own) >= MIN_TASKS]
        ranks.append(spearmanr(*([own[half::2].mean() for own in dealt] for half in (0, 1))).statistic)
    return float(np.nanmean(ranks))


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
    cells = f"{rank:.3f}{verdict}", f"{error:.3f}", f"{repeatability(result):.2f}", f"{gold:.3f}"
    return f"| {name} | {len(pairs)} | {' | '.join(cells)} |"


def main() -> None:
    print("| Set | People | Spearman | Mean error | True ranking, half against half | The gold's accuracy |")
    print("|---|---|---|---|---|---|")
    for name in sys.argv[1:] or sorted(path.name for path in DATA.iterdir() if path.is_dir()):
        print(measure(name), flush=True)


if __name__ == "__main__":
    main()
