"""One control's answers as arrays with a row for each, so that figures on people are vectorised."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ls_consensus.analysis.track import Track
from ls_consensus.records import Figure, RecordId
from ls_consensus.stats.arrays import Floats, Ints, numbered
from ls_consensus.stats.wilson import group_shares


class AnswerTable:
    """Rows are in the order of the sheets, and of the answers within each."""

    def __init__(self, track: Track, people: Sequence[str]) -> None:
        self.track, self.people = track, people
        number = {who: index for index, who in enumerate(people)}
        sheets = track.sheets
        self.answers = [answer for sheet in sheets for answer in sheet.answers.values()]
        self.person: Ints = np.array([number[who] for s in sheets for who in s.answers], dtype=np.intp)
        self.sizes: Ints = np.array([len(sheet.answers) for sheet in sheets], dtype=np.intp)
        self.sheet: Ints = np.repeat(np.arange(len(sheets)), self.sizes)
        self.task = self.sheet
        if track.kind.control.per_region:
            self.task = numbered(sheet.task.id for sheet in sheets)[1][self.sheet]

    @cached_property
    def held_out(self) -> Floats:
        track = self.track
        if not self.answers:
            return np.zeros((0, 2 * len(track.kind.scores)))
        return track.kind.held_out(track.sheets, track.verdicts, track.model)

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
        person = self.person if self.task is self.sheet else self._by_task(self.person, self.task)[0]
        return np.bincount(person, minlength=len(self.people))

    def rows_of(self, person: int) -> Ints:
        return np.flatnonzero(self.person == person)

    def task_ids(self, sheets: Ints) -> tuple[RecordId, ...]:
        return tuple(dict.fromkeys(self.track.sheets[sheet].task.id for sheet in sheets.tolist()))

    def against_others(self) -> dict[str, dict[str, Figure]]:
        """Each person's scores against a gold built without them."""
        return self._scores(
            np.flatnonzero(self.sizes[self.sheet] > 1), self.held_out[self.sizes[self.sheet] > 1]
        )

    def against(self, truths: Mapping[int, Any]) -> dict[str, dict[str, Figure]]:
        """Each person's scores against true answers, given by the number of their sheet."""
        rows = np.flatnonzero(np.isin(self.sheet, list(truths)))
        tally = self.track.kind.tally
        pairs = zip(rows.tolist(), self.sheet[rows].tolist(), strict=True)
        return self._scores(rows, np.array([tally(self.answers[row], truths[s]) for row, s in pairs], float))

    def _scores(self, rows: Ints, tallies: Floats) -> dict[str, dict[str, Figure]]:
        if not len(rows):
            return {}
        person = self.person[rows]
        if self.task is not self.sheet:
            person, merged = self._by_task(person, self.task[rows])
            tallies = np.column_stack([np.bincount(merged, column) for column in tallies.T])
        columns = {
            score: group_shares(
                person, len(self.people), tallies[:, 2 * i], tallies[:, 2 * i + 1], "nothing to compare with"
            )
            for i, score in enumerate(self.track.kind.scores)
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
