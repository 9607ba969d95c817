"""One control's answers as arrays with a row for each, so that figures on people are vectorised."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ls_consensus.records import Figure, RecordId
from ls_consensus.results import ControlResult
from ls_consensus.stats.arrays import Floats, Ints, numbered
from ls_consensus.stats.wilson import group_shares


class AnswerTable:
    """Rows are in the order of the answer sets, and of the answers within each."""

    def __init__(self, control: ControlResult, people: Sequence[str]) -> None:
        self.control, self.people = control, people
        number = {who: index for index, who in enumerate(people)}
        answer_sets = control.answer_sets
        self.answers = [answer for answer_set in answer_sets for answer in answer_set.answers.values()]
        self.person: Ints = np.array([number[who] for s in answer_sets for who in s.answers], dtype=np.intp)
        self.sizes: Ints = np.array([len(answer_set.answers) for answer_set in answer_sets], dtype=np.intp)
        self.answer_set: Ints = np.repeat(np.arange(len(answer_sets)), self.sizes)
        self.task = self.answer_set
        if not control.kind.control.is_whole:
            self.task = numbered(answer_set.task.id for answer_set in answer_sets)[1][self.answer_set]

    @cached_property
    def leave_one_out(self) -> Floats:
        control = self.control
        if not self.answers:
            return np.zeros((0, 2 * len(control.kind.scores)))
        return control.kind.leave_one_out(control.consensuses, control.model)

    @cached_property
    def code(self) -> Ints:
        """Equal answers have equal numbers."""
        try:
            return numbered(self.answers)[1]
        except TypeError:
            return numbered(map(repr, self.answers))[1]

    @cached_property
    def tasks_done(self) -> Ints:
        """For each person."""
        person = self.person if self.task is self.answer_set else self._by_task(self.person, self.task)[0]
        return np.bincount(person, minlength=len(self.people))

    def rows_of(self, person: int) -> Ints:
        return np.flatnonzero(self.person == person)

    def task_ids(self, answer_sets: Ints) -> tuple[RecordId, ...]:
        return tuple(
            dict.fromkeys(self.control.answer_sets[answer_set].task.id for answer_set in answer_sets.tolist())
        )

    def against_others(self) -> dict[str, dict[str, Figure]]:
        """Each person's scores against a gold built without them."""
        return self._scores(
            np.flatnonzero(self.sizes[self.answer_set] > 1),
            self.leave_one_out[self.sizes[self.answer_set] > 1],
        )

    def against(self, truths: Mapping[int, Any]) -> dict[str, dict[str, Figure]]:
        """Each person's scores against true answers, given by the number of their answer set."""
        rows = np.flatnonzero(np.isin(self.answer_set, list(truths)))
        pairs = [
            (self.answers[row], truths[s])
            for row, s in zip(rows.tolist(), self.answer_set[rows].tolist(), strict=True)
        ]
        return self._scores(rows, self.control.kind.score(pairs, self.control.model)) if pairs else {}

    def _scores(self, rows: Ints, counts: Floats) -> dict[str, dict[str, Figure]]:
        if not len(rows):
            return {}
        person = self.person[rows]
        if self.task is not self.answer_set:
            person, merged = self._by_task(person, self.task[rows])
            counts = np.column_stack([np.bincount(merged, column) for column in counts.T])
        columns = {
            score: group_shares(
                person, len(self.people), counts[:, 2 * i], counts[:, 2 * i + 1], "nothing to compare with"
            )
            for i, score in enumerate(self.control.kind.scores)
        }
        return {
            self.people[index]: {score: figures[index] for score, figures in columns.items()}
            for index in np.flatnonzero(np.bincount(person)).tolist()
        }

    def _by_task(self, person: Ints, task: Ints) -> tuple[Ints, Ints]:
        """The person of each (person, task) that occurs, and which of those each row belongs to."""
        keys, merged = np.unique(task * len(self.people) + person, return_inverse=True)
        return keys % len(self.people), merged


def evenly(rows: Ints, most: int) -> Ints:
    """All the rows, or an even sample of them."""
    return rows if len(rows) <= most else rows[np.arange(most) * len(rows) // most]
