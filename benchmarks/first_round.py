"""The headline agreement after the stopping rule has chosen whom to ask, against that at full overlap.

python -m benchmarks.first_round [SET...]
"""

import sys
from dataclasses import replace

from benchmarks.shared_sets import read_set
from ls_consensus import Options, analyze
from ls_consensus.analysis.replay import ReplaySimulator

SETS = (
    "choices-dog",
    "choices-rte",
    "choices-weather",
    "numbers-emotion",
    "speech-clean",
    "spans-entities",
    "boxes",
)
MOST_TASKS = 800


def main():
    print("| Set | Measure | Full overlap | All answers bought | Headline | Its 95% interval |")
    print("|---|---|---|---|---|---|")
    for name in sys.argv[1:] or SETS:
        project = read_set(name)[0]
        full = analyze(replace(project, tasks=project.tasks[:MOST_TASKS]))
        bought = ReplaySimulator(full).by_rule(Options())
        result = analyze(replace(project, tasks=tuple(task.task_votes.task for task in bought)))
        (measure, whole), (_, headline) = full.headline("answer"), result.headline("answer")
        over_all = result.controls["answer"].agreement.details.get("all_answers", {}).get(measure)
        bent = f"{over_all['value']:.3f}" if over_all else "the same"
        low, high = headline.interval
        print(
            f"| {name} | `{measure}` | {whole.value:.3f} | {bent} "
            f"| {headline.value:.3f} | {low:.3f} to {high:.3f} |"
        )


if __name__ == "__main__":
    main()
