"""Time on a task, and people who take implausibly little."""

from collections.abc import Iterator, Sequence

import numpy as np

from ls_consensus.results import MIN_TASKS, AnnotatorWarning, TaskResult
from ls_consensus.stats.arrays import Floats, Ints

# Honest people differ in pace by a factor of two or three.
TIMES_FASTER = 5
# Too short to read anything, so a smaller lead over colleagues is already suspect.
GLANCE_SECONDS, GLANCE_TIMES_FASTER = 2, 3


class Timings:
    """A row for each vote whose time is known. Annotations made through the API have none, or zero."""

    def __init__(self, tasks: Sequence[TaskResult], people: Sequence[str]) -> None:
        self.tasks, self.people = tasks, people
        number = {who: index for index, who in enumerate(people)}
        votes = [vote for task in tasks for vote in task.task_votes.votes]
        seconds = np.array([vote.lead_time or 0 for vote in votes], dtype=float)
        timed = np.isfinite(seconds) & (seconds > 0)
        self.seconds = seconds[timed]
        self.task: Ints = np.repeat(np.arange(len(tasks)), [len(task.task_votes.votes) for task in tasks])[
            timed
        ]
        self.person = np.array([number[votes[row].annotator] for row in np.flatnonzero(timed)], dtype=np.intp)
        self.medians = _medians(self.person, self.seconds, len(people))
        self._totals = np.bincount(self.person, self.seconds, len(people))

    def median(self, person: int) -> float | None:
        return None if np.isnan(self.medians[person]) else float(self.medians[person])

    def total(self, person: int) -> float | None:
        return round(float(self._totals[person]), 3) or None

    def too_fast(self) -> Iterator[AnnotatorWarning]:
        """Compared on the same tasks, which differ in length, and by medians, as tabs get left open."""
        logs = np.log(self.seconds)
        colleagues = np.bincount(self.task)[self.task] - 1
        shared = colleagues > 0
        others = (np.bincount(self.task, logs)[self.task] - logs)[shared] / colleagues[shared]
        person, task, lead = self.person[shared], self.task[shared], others - logs[shared]
        counts = np.bincount(person, minlength=len(self.people))
        leads = _medians(person, lead, len(self.people))
        for who in np.flatnonzero((counts >= MIN_TASKS) & (leads >= np.log(GLANCE_TIMES_FASTER))).tolist():
            rows = person == who
            own, usual = float(np.median(self.seconds[shared][rows])), float(np.exp(np.median(others[rows])))
            # One slow colleague must not make the rest look fast, so the typical person is the yardstick.
            pace = np.delete(leads, who)[np.delete(counts, who) > 0]
            glance = own <= GLANCE_SECONDS
            typical = np.quantile(pace, 0.5, method="lower" if glance else "higher")
            if leads[who] - max(typical, 0) < np.log(GLANCE_TIMES_FASTER if glance else TIMES_FASTER):
                continue
            message = (
                f"Takes a median of {own:.1f} s over {counts[who]:,} tasks, "
                f"on which other people take {usual:.1f} s."
            )
            evidence = {"seconds": own, "others": usual, "n": int(counts[who])}
            rushed = task[rows & (lead >= np.log(GLANCE_TIMES_FASTER))]
            tasks = tuple(self.tasks[index].id for index in rushed.tolist())
            yield AnnotatorWarning(self.people[who], "too_fast", message, None, evidence, tasks)


def _medians(group: Ints, values: Floats, groups: int) -> Floats:
    """NaN for an empty group."""
    counts = np.bincount(group, minlength=groups)
    by_group = values[np.argsort(group, kind="stable")]
    parts = np.split(by_group, np.cumsum(counts)[:-1]) if groups else []
    return np.array([np.median(part) if len(part) else np.nan for part in parts])
