"""Fit the stopping rule's tables, each kind's stopping.json.

    python -m benchmarks.fit_dynamics [KIND...]

Each set is analyzed with its first 2, 3, ... 7 answers a task, in several orders. That shows how a
belief moves with one more answer, and how much true error the answer removes. Run this again
after a change to how any kind estimates its error.
"""

import json
import random
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

import ls_consensus
from benchmarks.shared_sets import read_set
from ls_consensus import kinds
from ls_consensus.records import Project, RecordId
from ls_consensus.stats.arrays import Floats
from ls_consensus.stopping import dynamics
from ls_consensus.stopping.belief import (
    Belief,
    Consensuses,
    belief_of,
    consolidated,
    history_of,
    last_changes,
)
from ls_consensus.stopping.dynamics import KNOTS, Dynamics, Transition, observed
from ls_consensus.stopping.rule import arrival_order

SETS = {
    "text": ["speech-clean", "speech-other"],
    "choices": [f"choices-{name}" for name in ("bluebird", "dog", "music", "product", "rte", "weather")],
    "numbers": ["numbers-emotion"],
    "spans": ["spans-entities", "spans-opinions-zh"],
    "regions": ["boxes"],
}
CREDIT = "Fitted on the public crowd annotations that docs/data.md credits."

MOST_ANSWERS = 7
HISTORIES = 4000  # a set is shuffled again until it has given about this many
MOST_ORDERS = 12
OUTCOMES = 10
NEIGHBOURS = 400  # the fewest moves that a knot is estimated from
FLOOR = 0.003  # added to errors before taking logarithms or ratios
RIDGE = 0.02


class Moment(NamedTuple):
    belief: Belief
    change: float
    true_error: float


Move = tuple[Moment, Moment]


def moves_in(project: Project, reference: Project) -> list[Move]:
    moves: list[Move] = []
    for seed in range(min(MOST_ORDERS, 1 + HISTORIES // len(project.tasks))):
        shuffle = random.Random(seed).sample
        tasks = [t._replace(annotations=shuffle(t.annotations, len(t.annotations))) for t in project.tasks]
        changes: dict[RecordId, float] = {}
        for answers in range(2, MOST_ANSWERS + 1):
            firsts = tuple(task._replace(annotations=tuple(task.annotations[:answers])) for task in tasks)
            found = last_moves(replace(project, tasks=firsts), reference, answers, changes)
            changes = {task: after.change for task, (_, after) in found.items()}
            moves += found.values()
    return moves


def last_moves(
    project: Project, reference: Project, answers: int, changes: Mapping[RecordId, float]
) -> dict[RecordId, Move]:
    """Before and after are judged by one model, so that what the whole project taught is no task's gain."""
    options = ls_consensus.Options(min_annotators=1, max_annotators=1)
    result = ls_consensus.analyze(project, options, reference=reference)
    control_result, truths = result.controls["answer"], result.references["answer"]
    order = arrival_order([task.task_votes for task in result.tasks])
    now = {
        task: parts
        for task, parts in control_result.by_task(truths).items()
        if belief_of(parts).answers == answers
    }
    histories = [history_of(parts, order).until(-1) for parts in now.values()]

    kind, model = control_result.kind, control_result.model

    def moment(task: RecordId, own: Consensuses, change: float) -> Moment:
        return Moment(belief_of(own), change, kind.errors([(own[0].gold, truths[task])], model)[0])

    earlier, moved = (
        consolidated(kind, model, histories),
        last_changes(kind, model, list(now.values()), order),
    )
    return {
        task: (moment(task, before, changes.get(task, 0.0)), moment(task, after, change))
        for (task, after), before, change in zip(now.items(), earlier, moved, strict=True)
    }


def fit_dynamics(moves: Iterable[Move]) -> Dynamics:
    by_answers: dict[int, list[Move]] = {}
    for move in moves:
        by_answers.setdefault(move[0].belief.answers, []).append(move)
    steps = []
    while len(by_answers.get(len(steps) + 1, ())) >= NEIGHBOURS:
        steps.append(fit_step(by_answers[len(steps) + 1]))
    return Dynamics(steps)


def fit_step(moves: Sequence[Move]) -> Transition:
    errors = np.array([before.belief.error for before, _ in moves])
    later = np.array([after.belief.error for _, after in moves])
    gains = np.array([before.true_error - after.true_error for before, after in moves])
    gain, after = np.zeros(len(KNOTS)), np.zeros((len(KNOTS), OUTCOMES))
    for row, knot in enumerate(KNOTS):
        near = nearest(errors, knot)
        gain[row] = knot * np.clip(gains[near].sum() / (errors[near] + 1e-9).sum(), 0, 1)
        ratios = np.sort((later[near] + FLOOR) / (errors[near] + FLOOR))
        means = np.array([share.mean() for share in np.array_split(ratios, OUTCOMES)])
        after[row] = np.clip(means * (knot + FLOOR) - FLOOR, 0, 1)
    usual = np.interp(errors, KNOTS, gain)
    shown = observed([m.belief for m, _ in moves], np.array([m.change for m, _ in moves]), usual)
    return Transition(gain, after, ridge(shown, gains - usual, 1 / (errors + 0.02)))


def nearest(errors: Floats, knot: float) -> Floats:
    distance = np.abs(np.log((errors + FLOOR) / (knot + FLOOR)))
    return distance <= max(0.3, np.sort(distance)[NEIGHBOURS - 1])


def ridge(columns: Floats, targets: Floats, weights: Floats) -> Floats:
    """Weighted, since the gains of tasks with a large error are far noisier."""
    gram = columns.T @ (columns * weights[:, None])
    penalty = (RIDGE * gram[0, 0] + 1e-9) * np.eye(len(gram))
    return np.linalg.solve(gram + penalty, columns.T @ (targets * weights))


def save(kind: str, fitted: Dynamics) -> None:
    steps = [{name: table.round(4).tolist() for name, table in asdict(s).items()} for s in fitted.steps]
    document = {"format": dynamics.FORMAT, "credit": CREDIT, "steps": steps}
    path = Path(kinds.__file__).parent / kind / "stopping.json"
    path.write_text(json.dumps(document, separators=(",", ":")) + "\n")


def main() -> None:
    for kind in sys.argv[1:] or SETS:
        fitted = fit_dynamics(move for name in SETS[kind] for move in moves_in(*read_set(name)))
        save(kind, fitted)
        print(f"{kind}: {len(fitted.steps)} steps", flush=True)


if __name__ == "__main__":
    main()
