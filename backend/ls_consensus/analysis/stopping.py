"""The stopping rule for one control of one project."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from ls_consensus.analysis.belief import (
    Judged,
    Order,
    arrivals,
    belief_of,
    judged_by_task,
    judged_earlier,
    last_changes,
)
from ls_consensus.analysis.dynamics import Dynamics, dynamics_for
from ls_consensus.analysis.planner import Plan, Planner, Question
from ls_consensus.analysis.track import Track
from ls_consensus.records import RecordId
from ls_consensus.stats.bootstrap import Floats

History = tuple[Judged, list[str]]  # a task, and who answered it in order

_PACE_SAMPLE = 200  # tasks
_PACE_STEPS = 6  # answers of each
_PACE_PRIOR = 1.0  # how much error must be seen to go before the project counts as much as the fitted sets
_PACE_RANGE = 0.25, 4.0


class StoppingRule:
    def __init__(self, track: Track, order: Order) -> None:
        """`track` and `order` are the whole project's, from which the rule takes its pace."""
        self._track = track
        self._order = order

    @cached_property
    def _planner(self) -> Planner:
        dynamics = dynamics_for(self._track.kind.name)
        return Planner(dynamics, self._track.kind.options.cost, _pace(self._track, self._order, dynamics))

    def plans(
        self, judged: Mapping[RecordId, Judged], order: Order, rooms: Mapping[RecordId, int]
    ) -> dict[RecordId, Plan]:
        """A plan for each task on which this control is answered and somebody can still be asked."""
        undecided = {task: parts for task, parts in judged.items() if rooms[task] > 0}
        if not undecided:
            return {}
        changes = last_changes(self._track, list(undecided.values()), order)
        questions = []
        for (task, parts), change in zip(undecided.items(), changes, strict=True):
            belief = belief_of(parts)
            # Where several people passed a control over, the next one may well do so too.
            answer_rate = min(1.0, (belief.answers + 1) / len(order[task]))
            questions.append(Question(belief, change, rooms[task], answer_rate))
        return dict(zip(undecided, self._planner.plans(questions), strict=True))


def _pace(track: Track, order: Order, dynamics: Dynamics) -> float:
    """How far expected error fell with each answer past the second, over how far the tables say.

    Whole histories are used: the last steps alone would be those that happened to settle a task.
    """
    histories = [(parts, arrivals(parts, order)[:_PACE_STEPS]) for parts in judged_by_task(track).values()]
    histories = _evenly([history for history in histories if len(history[1]) > 2])
    seen = expected = _PACE_PRIOR
    if not histories:
        return 1.0
    before = _errors(track, histories, 2)
    for answers in range(2, _PACE_STEPS):
        before = before[[len(people) > answers for _, people in histories]]
        histories = [history for history in histories if len(history[1]) > answers]
        if not histories:
            break
        after = _errors(track, histories, answers + 1)
        seen += float(np.sum(before - after))
        expected += float(np.sum(before - dynamics.step(answers).mean_after(before)))
        before = after
    # Expected error only estimates the true one, so the ratio is followed half way.
    return float(np.clip(seen / max(expected, _PACE_PRIOR), *_PACE_RANGE) ** 0.5)


def _evenly(histories: list[History]) -> list[History]:
    return histories[:: 1 + len(histories) // _PACE_SAMPLE]


def _errors(track: Track, histories: Sequence[History], answers: int) -> Floats:
    earlier = judged_earlier(track, [(parts, people[:answers]) for parts, people in histories])
    return np.array([belief_of(parts).error for parts in earlier])
