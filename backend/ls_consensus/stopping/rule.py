"""The stopping rule for one control of one project."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from ls_consensus.records import RecordId
from ls_consensus.results import ControlResult
from ls_consensus.slots import TaskVotes
from ls_consensus.stats.arrays import Floats
from ls_consensus.stopping.belief import (
    Consensuses,
    History,
    Order,
    belief_of,
    consolidated,
    history_of,
    last_changes,
    people_of,
)
from ls_consensus.stopping.dynamics import Dynamics, dynamics_for
from ls_consensus.stopping.policy import Action, PolicyState, StoppingPolicy

_AT_ONCE = 2000  # tasks whose earlier gold is held
_PACE_SAMPLE = 200  # tasks
_PACE_STEPS = 6  # answers of each
_PACE_PRIOR = 1.0  # how much error must be seen to go before the project counts as much as the fitted sets
_PACE_RANGE = 0.25, 4.0


def arrival_order(project_votes: Sequence[TaskVotes]) -> Order:
    return {task_votes.task.id: [vote.annotator for vote in task_votes.votes] for task_votes in project_votes}


class StoppingRule:
    """Keeps only a sample of the project, since the service holds on to it between refits."""

    def __init__(self, control: ControlResult, project_votes: Sequence[TaskVotes]) -> None:
        """`project_votes` are the whole project's, in an order that does not depend on their source."""
        self._kind, self._model = control.kind, control.model
        long = [task_votes for task_votes in project_votes if len(task_votes.votes) > 2]
        order = arrival_order(long[:: 1 + len(long) // _PACE_SAMPLE])
        sample = control.by_task(order).values()
        self._sample = [history_of(own, order) for own in sample]
        self._sampled = {each.answer_sets[0].task.id: each.answer_sets[0] for each in self._sample}
        # What a history came to after so many answers, where no reviewer's choice has a part in that.
        self._reached = {
            (own[0].answer_set.task.id, len(people_of(own))): belief_of(own).error
            for own in sample
            if not any(consensus.answer_set.choices for consensus in own)
        }

    def plans(
        self, by_task: Mapping[RecordId, Consensuses], order: Order, rooms: Mapping[RecordId, int]
    ) -> dict[RecordId, Action]:
        """A plan for each task on which this control is answered and somebody can still be asked."""
        undecided = {task: own for task, own in by_task.items() if rooms[task] > 0}
        if not undecided:
            return {}
        tasks = list(undecided.values())
        changes = [
            change
            for start in range(0, len(tasks), _AT_ONCE)
            for change in last_changes(
                self._kind, self._model, tasks[start : start + _AT_ONCE], order, self._note
            )
        ]
        states = []
        for (task, own), change in zip(undecided.items(), changes, strict=True):
            belief = belief_of(own)
            # Where several people passed a control over, the next one may well do so too.
            people = len(people_of(own)) if self._kind.options.models else belief.answers
            answer_rate = min(1.0, (people + 1) / len(order[task]))
            states.append(PolicyState(belief, change, rooms[task], answer_rate))
        return dict(zip(undecided, self._policy.plans(states), strict=True))

    def _note(self, now: Consensuses, before: Consensuses) -> None:
        """Saves `pace` from aligning the same answers again, which for long recordings takes seconds."""
        task = now[0].answer_set.task.id
        if before and self._sampled.get(task) is now[0].answer_set:
            self._reached[task, len(people_of(before))] = belief_of(before).error

    @cached_property
    def _policy(self) -> StoppingPolicy:
        dynamics = dynamics_for(self._kind.name)
        return StoppingPolicy(dynamics, self._kind.options.cost, self.pace(dynamics))

    def pace(self, dynamics: Dynamics) -> float:
        """How far expected error fell with each answer past the second, against what the tables say.

        Whole histories are used: the last steps alone would be those that happened to settle a task.
        """
        histories = [history for history in self._sample if len(history.people) > 2]
        models = max((len(history.answer_sets[0].models) for history in histories), default=0)
        seen = expected = _PACE_PRIOR
        before = self._errors(histories, 2)
        for answers in range(2, _PACE_STEPS):
            before = before[np.array([len(history.people) > answers for history in histories], dtype=bool)]
            histories = [history for history in histories if len(history.people) > answers]
            after = self._errors(histories, answers + 1)
            seen += float(np.sum(before - after))
            expected += float(np.sum(before - dynamics.step(answers + models).mean_after(before)))
            before = after
        # Expected error only estimates the true one, so the ratio is followed half way.
        return float(np.clip(seen / max(expected, _PACE_PRIOR), *_PACE_RANGE) ** 0.5)

    def _errors(self, histories: Sequence[History], answers: int) -> Floats:
        tasks = (history.answer_sets[0].task.id for history in histories)
        errors = np.array([self._reached.get((task, answers), np.nan) for task in tasks], dtype=float)
        unknown = np.isnan(errors)
        cuts = [history.until(answers) for history in compress(histories, unknown)]
        errors[unknown] = [belief_of(own).error for own in consolidated(self._kind, self._model, cuts)]
        return errors
