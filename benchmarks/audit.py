"""Coverage, width and recalibration over seeded audits, with each public set's reference as the expert.

python -m benchmarks.audit [--audits 200] [--size 100] [SET...]
"""

import argparse
from functools import partial

import numpy as np

from benchmarks.shared_sets import read_set
from ls_consensus.analysis.audit.answers import AuditAnswers
from ls_consensus.analysis.audit.measure import measure
from ls_consensus.analysis.audit.sample import draw_sample
from ls_consensus.analysis.pipeline import fit
from ls_consensus.analysis.scoring import reference_side, score
from ls_consensus.results import Result
from ls_consensus.stats.prediction_powered import mean_error
from ls_consensus.stopping.belief import belief_of

SETS = (
    *("speech-clean", "speech-other", "spans-entities", "spans-opinions-zh", "boxes", "numbers-emotion"),
    *(f"choices-{name}" for name in ("dog", "links", "music", "product", "relevance", "reviews", "rte")),
    *("choices-weather", "choices-weather-2"),
)


def audited(name: str, audits: int, size: int) -> str:
    project, reference = read_set(name)
    _, result = fit(project)
    answers = {task.id: task.annotations[0] for task in reference.tasks if task.annotations}
    control = result.controls["answer"]
    scored = score(control, result.tasks, None, reference_side(reference, []))
    errors = dict(zip(scored.tasks, (1 - scored.rows[:, 0]).clip(0, 1), strict=True))
    # Only the tasks with a true answer can be audited, or checked.
    result.tasks = [task for task in result.tasks if task.id in errors]
    size = min(size, len(errors) // 2)
    true = np.array([errors[task.id] for task in result.tasks])
    expected = np.array([belief_of(task.consensuses[control.kind]).error for task in result.tasks])
    was_done = np.array([task.decision == "done" for task in result.tasks])
    rows = []
    for seed in range(audits):
        sample = draw_sample(result, size, seed, 0)
        found = AuditAnswers(
            project, {id: answers[id] for id in sample.ids}, drawn=size, population=len(true)
        )
        audit = measure(result, found, partial(_redecided, result))["answer"]
        confidence = 1 - np.array(list(map(audit.recalibration.error, expected)))
        done = np.array(
            [task.decision == "done" for task in _redecided(result, {"answer": audit.recalibration})]
        )
        own = np.array([errors[id] for id in sample.ids])
        alone = mean_error(own, np.zeros(size), np.zeros(len(true)))
        low, high = audit.gold_error.interval
        done_low, done_high = audit.done_error.interval or (np.nan, np.nan)
        rows.append(
            (
                low <= true.mean() <= high,
                done_low <= true[done].mean() <= done_high if audit.done_error.interval else np.nan,
                high - low,
                alone.high - alone.low,
                2 * 1.96 * own.std(ddof=1) / size**0.5,
                confidence[done].mean() - 1 + true[done].mean() if done.any() else np.nan,
            )
        )
    table = 100 * np.array(rows, dtype=float)
    covered, done_covered, width, alone, plain, gap = _mean(table)
    before = 100 * (true - expected)[was_done].mean() if was_done.any() else np.nan
    cells = (100 * true.mean(), covered, done_covered, width, alone, plain, before, gap, _mean(abs(table))[5])
    return f"{name:20}{size:6}" + "".join(f"{cell:10.1f}" for cell in cells)


def _mean(table: np.ndarray) -> np.ndarray:
    return np.ma.masked_invalid(table).mean(axis=0).filled(np.nan)


class _Decided:
    def __init__(self, id: object, decision: str | None) -> None:
        self.id, self.decision = id, decision


def _redecided(result: Result, recalibrations: dict) -> list:
    """What `decide` would give, without planning every task again for each audit."""
    kind, scale = result.controls["answer"].kind, recalibrations["answer"].error
    tasks = []
    for task in result.tasks:
        own = task.consensuses[kind]
        is_sure = 1 - scale(belief_of(own).error) >= result.options.review_below and not own[0].review_reason
        tasks.append(
            _Decided(task.id, "more" if task.decision == "more" else "done" if is_sure else "review")
        )
    return tasks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--audits", type=int, default=200)
    parser.add_argument("--size", type=int, default=100, help="at most half of a set is drawn")
    arguments = parser.parse_args()
    heads = ("error", "covered", "of done", "width", "Wilson's", "normal", "gap before", "after", "abs after")
    print(f"{'percent':20}{'tasks':>6}" + "".join(f"{head:>10}" for head in heads))
    for name in arguments.sets:
        print(audited(name, arguments.audits, arguments.size), flush=True)
    print("Targets: 93% covered; no wider than the sample's own; done tasks' confidence within 4 points.")


if __name__ == "__main__":
    main()
