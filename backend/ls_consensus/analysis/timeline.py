"""A control's agreement over time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ls_consensus.records import Figure
from ls_consensus.results import ControlResult, TaskResult
from ls_consensus.stats.arrays import Floats
from ls_consensus.stats.wilson import group_shares

HOUR, DAY = 3600, 86400
_STEPS = (600, HOUR, 6 * HOUR, DAY, 7 * DAY, 28 * DAY, 91 * DAY, 364 * DAY)
_MONDAY = 4 * DAY  # the first after the epoch
_MOST_PERIODS, _BATCHES, _TASKS_A_PERIOD = 30, 12, 5


@dataclass(frozen=True, slots=True)
class Timeline:
    """Mean task agreement in each period. Without dates that tell periods apart, in batches of tasks."""

    dated: bool
    step: int | None  # seconds in a period; None for batches
    starts: tuple[float, ...]  # seconds since the epoch, or a batch's first position, from 1
    figures: tuple[Figure, ...]


def task_agreement(task: TaskResult, control: ControlResult) -> float | None:
    """On one control; for a per-region control, the mean over the regions."""
    known = [c.agreement for c in task.consensuses.get(control.kind, ()) if c.agreement is not None]
    return sum(known) / len(known) if known else None


def timeline(control: ControlResult, tasks: Sequence[TaskResult]) -> Timeline:
    """A task is dated by its last vote, which is when its agreement came about."""
    values, dates = [], []
    for task in tasks:
        if (value := task_agreement(task, control)) is not None:
            values.append(value)
            dates.append(task.task_votes.votes[-1].created_at)
    agreement, date = np.array(values), np.array(dates, dtype=float)
    dated = np.isfinite(date)
    has_dates = bool(2 * dated.sum() > len(date))
    if has_dates:
        order = np.argsort(date, kind="stable")[: dated.sum()]
        agreement, date = agreement[order], date[order]
    step = _step(date) if has_dates else None
    if step is None:
        size = max(-(-len(agreement) // _BATCHES), _TASKS_A_PERIOD)
        start = np.arange(len(agreement)) // size * size + 1.0
    else:
        start = (date - _MONDAY) // step * step + _MONDAY
    starts, period = np.unique(start, return_inverse=True)
    figures = group_shares(period, len(starts), agreement, np.ones(len(agreement)), "no task")
    return Timeline(has_dates, step, tuple(starts.tolist()), tuple(figures))


def _step(dates: Floats) -> int | None:
    """The finest period that leaves enough tasks in each. None if all share one, as after an import."""
    most = min(_MOST_PERIODS, max(len(dates) // _TASKS_A_PERIOD, 3))
    periods = ((step, len(np.unique((dates - _MONDAY) // step))) for step in _STEPS)
    step, count = next(((step, count) for step, count in periods if count <= most), (None, 0))
    return step if count > 1 else None
