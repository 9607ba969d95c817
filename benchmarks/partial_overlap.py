"""A fifth of the tasks doubled and the rest single: confidence of single answers, and whom to ask again.

python -m benchmarks.partial_overlap [SET...]
"""

import random
import sys
from dataclasses import replace
from statistics import fmean

import numpy as np

from benchmarks.shared_sets import read_set
from ls_consensus import Options
from ls_consensus.analysis.pipeline import fit

SETS = (
    *("speech-clean", "speech-other", "choices-dog", "choices-rte", "choices-product", "choices-weather"),
    *(
        "choices-music",
        "choices-relevance",
        "numbers-emotion",
        "spans-entities",
        "spans-opinions-zh",
        "boxes",
    ),
)
DOUBLED, EXTRA, MOST_TASKS, SEEDS = 0.2, 0.1, 1500, 3


def errors_of(result, tasks):
    control, truths = result.controls["answer"], result.references["answer"]
    tasks = [task for task in tasks if task.id in truths and task.consensuses]
    pairs = [(task.consensuses[control.kind][0].gold, truths[task.id]) for task in tasks]
    return dict(zip((task.id for task in tasks), control.kind.errors(pairs, control.model), strict=True))


def run(project, reference, seed):
    """Each single task is judged again with its second answer, so random spending is an exact mean."""
    rng = random.Random(seed)
    known = {task.id for task in reference.tasks}
    tasks = [task for task in project.tasks if len(task.annotations) > 1 and task.id in known][:MOST_TASKS]
    pairs = {task.id: task._replace(annotations=tuple(rng.sample(task.annotations, 2))) for task in tasks}
    doubled = set(rng.sample(list(pairs), int(DOUBLED * len(pairs))))
    thinned = (t if t.id in doubled else t._replace(annotations=t.annotations[:1]) for t in pairs.values())
    fitted, result = fit(replace(project, tasks=tuple(thinned)), Options(), reference=reference)
    singles = [task for task in result.tasks if task.annotators == 1]
    before = errors_of(result, singles)
    after = errors_of(result, fitted.assess(pairs[id] for id in before))
    singles = sorted((task for task in singles if task.id in before), key=lambda task: -task.gain)
    removed = np.array([before[task.id] - after[task.id] for task in singles])
    budget = round(EXTRA * (len(pairs) + len(doubled)))
    done = [before[task.id] for task in singles if task.decision == "done"]
    return (
        fmean(1 - task.confidence for task in singles),
        fmean(before.values()),
        len(done) / len(singles),
        fmean(done) if done else np.nan,
        removed[:budget].mean(),
        removed.mean(),
    )


def main():
    print(
        "| Set | Expected error | True error | `done` | Their error | Removed, ranked | At random | Ratio |"
    )
    print("|---|---|---|---|---|---|---|---|")
    for name in sys.argv[1:] or SETS:
        data = read_set(name)
        *_, ranked, blind = means = np.mean([run(*data, seed) for seed in range(SEEDS)], axis=0)
        ratio = f"{ranked / blind:.1f}" if blind > 0.01 else "–"
        print(
            f"| {name} | {' | '.join(f'{100 * mean:.1f}' for mean in means)} | {ratio} |".replace("nan", "–"),
            flush=True,
        )


if __name__ == "__main__":
    main()
