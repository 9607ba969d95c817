"""How the marks of every two people on a task match, counted by task, by label and by pair."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import chain, pairwise
from typing import Generic, NamedTuple

import numpy as np

from ls_consensus.agreement.summary import MAX_PAIRS
from ls_consensus.records import RecordId
from ls_consensus.stats.arrays import (
    Floats,
    Ints,
    Key,
    find,
    numbered,
    places,
    ranked,
    row_sums,
    starts,
    sums,
)
from ls_consensus.stats.ratings import answer_rows, busiest, pair_counts, rows_by

Pair = tuple[str, str]
LabelPair = tuple[str | None, str | None]  # None is "nothing here"


class MatchType(IntEnum):
    AGREED = 0  # the same label in the same place
    BOUNDARY = 1  # the same label, and they overlap
    LABEL = 2  # another label
    MISSED = 3  # the other person has nothing to match it


# A table has a column for each outcome, then the marks of each person, then the matches' total IoU.
FIRST, SECOND, IOU, WIDTH = 4, 5, 6, 7


class Matches(NamedTuple):
    """Matched marks of two people, by their numbers, either way round."""

    one: Ints
    other: Ints
    outcome: MatchType
    iou: Floats | float = 0.0
    amount: Floats | float = 1.0  # where a mark stands for many, how many of them match


@dataclass(frozen=True)
class CountTable(Generic[Key]):
    """A row for each key and task that go together, sorted by key and then by task."""

    keys: Sequence[Key]
    group: Ints  # each row's place in `keys`
    task: Ints
    columns: Floats
    whole_task: Ints  # of each `task`; the copies of a repeated control share one

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.group, minlength=len(self.keys))

    def parts(self) -> Iterator[tuple[Key, Ints, Floats]]:
        """Each key, with its tasks and its part of the columns."""
        for key, (first, last) in zip(self.keys, pairwise(starts(self.sizes).tolist()), strict=True):
            yield key, self.task[first:last], self.columns[:, first:last]


class MatchCounts:
    """Takes the matches in any number of batches. What is left of a mark's chances is missed.

    Args:
        marks: For each answer set, its task and by person the label of each mark. Marks are numbered
            in this order. A task comes once for each copy of a repeated control.
        amounts: How many each stands for, if not one.
    """

    def __init__(
        self, marks: Sequence[tuple[RecordId, Mapping[str, Sequence[str]]]], amounts: Floats | None = None
    ) -> None:
        self.tasks = [task for task, _ in marks]
        self.whole_task = numbered(self.tasks)[1]
        self._task, self._person, self._people = answer_rows([given for _, given in marks])  # of each answer
        self.teams = np.bincount(self._task, minlength=len(marks))
        answers = [own for _, given in marks for own in given.values()]
        self.answer = np.repeat(np.arange(len(answers)), np.fromiter(map(len, answers), np.intp))
        self.task = self._task[self.answer]  # of each mark, like `answer`
        self._labels = sorted(set(chain.from_iterable(answers)))
        self._label = places(list(chain.from_iterable(answers)), self._labels)
        self._amount = np.ones(len(self.answer)) if amounts is None else amounts
        self._by_mark = np.zeros((WIDTH, len(self.answer)))
        self._confused: Counter[tuple[int, int, int]] = Counter()  # two labels and a task
        self._pairs, self._pair, self._sides = self._busiest_pairs()
        self._by_pair = np.zeros((WIDTH, len(self._pair)))
        keys = self._key(*self._sides)
        self._order = np.argsort(keys)
        self._keys = keys[self._order]

    def add(self, matches: Matches) -> None:
        """Before any table is read."""
        one, other, outcome = matches[:3]
        rows = find(self._keys, self._key(self.answer[one], self.answer[other]))
        listed = np.flatnonzero(rows >= 0)
        for column, given in ((outcome, matches.amount), (IOU, matches.iou)):
            amounts = np.broadcast_to(given, len(one))
            np.add.at(self._by_mark[column], one, amounts)
            np.add.at(self._by_mark[column], other, amounts)
            np.add.at(self._by_pair[column], self._order[rows[listed]], amounts[listed])
        if outcome == MatchType.LABEL:
            cells = self._label[one], self._label[other], self.task[one]
            self._confused.update(zip(*(column.tolist() for column in cells), strict=True))

    @cached_property
    def by_task(self) -> CountTable[None]:
        columns = row_sums(self.task, self._marks, len(self.tasks))
        columns[: MatchType.MISSED] /= 2
        tasks = np.arange(len(self.tasks))
        return CountTable([None], np.zeros_like(tasks), tasks, columns, self.whole_task)

    @cached_property
    def by_label(self) -> CountTable[str]:
        """Over the tasks where somebody used the label. A match between two labels counts for each."""
        cells, cell = ranked(self._label * len(self.tasks) + self.task)
        columns = row_sums(cell, self._marks, len(cells))
        columns[: MatchType.LABEL] /= 2
        label, task = np.divmod(cells, max(len(self.tasks), 1))
        return CountTable(self._labels, label, task, columns, self.whole_task)

    @cached_property
    def by_pair(self) -> CountTable[Pair]:
        """For the pairs that share the most tasks. The missed are not counted."""
        self._by_pair[[FIRST, SECOND]] = sums(self.answer, self._amount, len(self._task))[self._sides]
        return CountTable(self._pairs, self._pair, self._task[self._sides[0]], self._by_pair, self.whole_task)

    def confusion(self) -> tuple[dict[LabelPair, int], dict[LabelPair, set[RecordId]]]:
        """How often two people gave these two labels, in both orders, and on which tasks if they differ."""
        counts: Counter[LabelPair] = Counter()
        tasks: dict[LabelPair, set[RecordId]] = defaultdict(set)

        def count(first: str, second: str | None, task: int, times: int) -> None:
            for cell in {(first, second), (second, first)} if times else ():
                counts[cell] += times
                if first != second:
                    tasks[cell].add(self.tasks[task])

        table, names = self.by_label, self._labels
        agreed, boundary, _, missed = table.columns[:FIRST].astype(int)
        for label, task, same, alone in np.array(
            [table.group, table.task, agreed + boundary, missed]
        ).T.tolist():
            count(names[label], names[label], task, same)
            count(names[label], None, task, alone)
        for (one, other, task), times in self._confused.items():
            count(names[one], names[other], task, times)
        return dict(sorted(counts.items(), key=lambda cell: (cell[0][0] or "", cell[0][1] or ""))), tasks

    @cached_property
    def _marks(self) -> Floats:
        """The columns for each mark. A match shows at both of its marks, each with half of its IoU."""
        columns, others = self._by_mark.copy(), self.teams[self.task] - 1
        seat = np.empty_like(self._task)  # in the order of names
        seat[np.lexsort((self._person, self._task))] = np.arange(len(seat)) - starts(self.teams)[self._task]
        columns[SECOND] = self._amount * seat[self.answer]
        columns[FIRST] = self._amount * others - columns[SECOND]
        columns[MatchType.MISSED] = self._amount * others - columns[: MatchType.MISSED].sum(axis=0)
        columns[IOU] /= 2
        return columns

    def _busiest_pairs(self) -> tuple[list[Pair], Ints, Ints]:
        """Their names, and for each task that one of them shares, which pair it is and its two answers."""
        pairs = list(busiest(pair_counts(self._task, self._person, len(self._people)), MAX_PAIRS))
        answers_of, sides = rows_by(self._person), [np.zeros((2, 0), np.intp)]
        for one, other in pairs:
            mine, theirs = answers_of[one], answers_of[other]
            at = find(self._task[theirs], self._task[mine])
            sides.append(np.array([mine, theirs[at]])[:, at >= 0])
        pair = np.repeat(np.arange(-1, len(pairs)), [own.shape[1] for own in sides])
        return [(self._people[one], self._people[other]) for one, other in pairs], pair, np.hstack(sides)

    def _key(self, one: Ints, other: Ints) -> Ints:
        """Of two answers."""
        keys: Ints = np.minimum(one, other) * len(self._task) + np.maximum(one, other)
        return keys
