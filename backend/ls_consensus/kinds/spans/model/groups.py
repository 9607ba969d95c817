"""The sums behind the span model's rates, which leave out the span in question."""

from typing import NamedTuple

import numpy as np

from ls_consensus.stats.arrays import Floats, Ints, sums
from ls_consensus.stats.leave_one_out import KeyedRows, Keys, LeaveOneOutSums, combine_keys

# A project's sums by name. Fitting starts with an empty one, which takes each sum as it is first asked for.
ProjectSums = dict[str, LeaveOneOutSums]


class GroupSums(NamedTuple):
    """For each row, the sum over the other rows with its key."""

    elsewhere: Floats  # in the project's other tasks
    here: Floats  # in its own answer set

    @property
    def everywhere(self) -> Floats:
        return self.elsewhere + self.here


class RowGroups:
    """Rows grouped by key. Rows of one `cluster` do not count each other."""

    def __init__(self, keys: Keys, answer_set: Ints, tasks: Keys, cluster: Ints | None = None) -> None:
        self._kin = cluster
        if cluster is not None:
            _, self._kin = np.unique(combine_keys(keys, cluster), return_inverse=True)
        cells = combine_keys(keys, answer_set)  # one for each key in each answer set
        _, first, self._cell = np.unique(cells, return_index=True, return_inverse=True)
        self._cells = KeyedRows(tasks[answer_set[first]], keys[first])

    def sums(self, project: ProjectSums, name: str, amounts: Floats) -> GroupSums:
        cells = sums(self._cell, amounts, 0)
        if name not in project:
            project[name] = LeaveOneOutSums(self._cells, cells)
        [elsewhere] = project[name].elsewhere_for(self._cells)
        own = amounts if self._kin is None else sums(self._kin, amounts, 0)[self._kin]
        return GroupSums(np.maximum(elsewhere, 0)[self._cell], np.maximum(cells[self._cell] - own, 0))
