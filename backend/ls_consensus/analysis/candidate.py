"""A model as a candidate annotator: it and each person are scored against the remaining people."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from ls_consensus.analysis.scoring import Side, part_pairs
from ls_consensus.records import Figure, RecordId
from ls_consensus.results import ControlResult, TaskResult
from ls_consensus.slots import Source
from ls_consensus.stats.alt_test import MIN_TASKS, AltTest, compare_with_people
from ls_consensus.stats.arrays import Floats, Ints, numbered, sums
from ls_consensus.stats.bootstrap import Bootstrap

# The work grows with the square of the people on a task, so each is scored against this many at most.
_MOST_OTHERS = 50


class PeoplePanel:
    """One control's independent answers by people, each scored against the others on its task.

    A row is a task and the person who is left out there. Its scores are a similarity and an accuracy.
    """

    def __init__(self, control: ControlResult, tasks: Iterable[TaskResult]) -> None:
        self._control = control
        self._tasks: list[TaskResult] = []
        self._answers: list[Any] = []  # by row. For a per-region control, a whole `Side`
        self._people: list[Source] = []
        self._others: list[list[int]] = []
        self._drafted = 0  # tasks that have too few answers once the corrected drafts are left out
        for task in tasks:
            self._add(task)
        compared = [(row, other) for row, others in enumerate(self._others) for other in others]
        self._row, self._other = np.array(compared, dtype=np.intp).reshape(-1, 2).T
        pairs = [(row, self._answers[row], self._answers[other]) for row, other in compared]
        self._scores = self._by_row(self._compare(pairs))

    def test(self, model: Side) -> AltTest:
        """The alternative annotator test, on the tasks that this model answered too."""
        kind, epsilon = self._control.kind, self._control.kind.options.epsilon
        given = model.answers(kind) if kind.control.is_whole else dict.fromkeys(model.results, model)
        rows = [row for row, task in enumerate(self._tasks) if task.id in given]
        against = np.full((len(self._tasks), 2), np.nan)
        against[rows] = self._compare([(row, given[self._tasks[row].id], self._answers[row]) for row in rows])
        scores = np.stack([self._scores, self._by_row(against[self._other])], axis=2)
        rows = np.flatnonzero(~np.isnan(scores).any(axis=(1, 2))).tolist()
        by_person: dict[Source, list[int]] = {}
        for row in rows:
            by_person.setdefault(self._people[row], []).append(row)
        people = compare_with_people({who: scores[own, 0] for who, own in by_person.items()}, epsilon)
        reason = None if people else self._reason(max(map(len, by_person.values()), default=0))
        theirs, its = self._accuracies([self._tasks[row].id for row in rows], scores[rows, 1])
        return AltTest(epsilon, people, its, theirs, reason)

    def _add(self, task: TaskResult) -> None:
        kind, votes = self._control.kind, task.task_votes
        if not (consensuses := task.consensuses.get(kind)):
            return
        if not kind.control.is_whole:
            answers = {v.annotator: Side(v.annotator, [(votes.task, v.items)], []) for v in votes.votes}
        else:
            given = consensuses[0].answer_set.answers
            answers = {v.annotator: given[v.annotator] for v in votes.votes if v.annotator in given}
        # Whoever corrected a prediction is independent neither of a model nor of the others who did.
        people = sorted(
            answers.keys()
            - {vote.annotator for vote in votes.votes if vote.parent_model}
            - votes.drafts.keys()
        )
        if len(people) < 2:
            self._drafted += len(answers) > 1
            return
        first, size = len(self._people), len(people)
        self._tasks += [task] * size
        self._people += people
        self._answers += map(answers.__getitem__, people)
        for seat in range(size):
            following = (first + (seat + step) % size for step in range(1, size))
            self._others.append(list(islice(following, _MOST_OTHERS)))

    def _compare(self, compared: Sequence[tuple[int, Any, Any]]) -> Floats:
        """Scores for each row's answer against a person's. NaN where two sides share no region."""
        kind, model = self._control.kind, self._control.model
        pairs, place = [(answer, other) for _, answer, other in compared], np.arange(len(compared))
        if not kind.control.is_whole:
            matched = [part_pairs(kind, self._tasks[row], *sides) for row, *sides in compared]
            pairs, place = [pair for own in matched for pair in own], place.repeat(list(map(len, matched)))
        if not pairs:
            return np.full((len(compared), 2), np.nan)
        accuracy = kind.score(pairs, model)[:, 0]
        return _means(place, np.column_stack([kind.similarity(pairs, accuracy), accuracy]), len(compared))

    def _by_row(self, scores: Floats) -> Floats:
        return _means(self._row, scores, len(self._tasks))

    def _accuracies(self, tasks: Sequence[RecordId], accuracies: Floats) -> list[Figure]:
        """The mean of each column. Tasks are in the order of their ids, so a file's order moves nothing."""
        ordered = sorted(set(tasks), key=lambda task: (isinstance(task, str), task))
        bootstrap = Bootstrap(numbered(tasks, ordered)[1], self._control.kind.options.seed)
        return [bootstrap.ratio(column, np.ones(len(tasks)), "no shared tasks") for column in accuracies.T]

    def _reason(self, most: int) -> str:
        reason = "no task was answered by the model and two people"
        if most:
            reason = (
                f"a person needs {MIN_TASKS} tasks that the model and a second person answered too, "
                f"and the most that anybody has is {most}"
            )
        return reason + (" (answers that began as a prediction do not count)" if self._drafted else "")


def _means(group: Ints, columns: Floats, groups: int) -> Floats:
    """Each column's mean by group, over the rows that are not NaN."""
    known = ~np.isnan(columns[:, 0])
    counts = sums(group[known], None, groups)
    totals = np.column_stack([sums(group[known], column, groups) for column in columns[known].T])
    return totals / np.where(counts > 0, counts, np.nan)[:, None]
