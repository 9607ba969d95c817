"""People who start from a model's draft: how much they change, and how many of its errors they catch."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ls_consensus.annotators.answer_table import AnswerTable, evenly
from ls_consensus.records import Figure, RecordId
from ls_consensus.results import MIN_TASKS, AnnotatorWarning
from ls_consensus.stats.arrays import Floats, sums
from ls_consensus.stats.wilson import group_shares

IDLE_SHARE = 0.15  # of what colleagues change
_LEAST_CHANGED = 8  # tasks that colleagues would have changed
_CATCHES = 0.3  # whoever mends this share of the errors is only leaving matters of taste alone
_MOST_JUDGED = 5000  # answers, each of which takes a gold made without it


class Edits:
    """A row for each answer that began as a draft."""

    def __init__(self, table: AnswerTable, reference: Mapping[RecordId, Any]) -> None:
        self._table, self._reference, control = table, reference, table.control
        drafts = [each.drafts.get(who) for each in control.answer_sets for who in each.answers]
        rows = np.flatnonzero([draft is not None for draft in drafts])
        self._drafts = [draft.answer for draft in drafts if draft]
        self._answers = [table.answers[row] for row in rows]
        self.person, self.answer_set = table.person[rows], table.answer_set[rows]
        self.amount = self._errors(self._drafts, self._answers).round(9)
        self._caught = self._errors_caught()

    def figures(self) -> dict[str, dict[str, Figure]]:
        """By person: the share of drafts changed, the mean change, and the share of errors caught."""
        people, ones = self._table.people, np.ones(len(self.person))
        changed = group_shares(self.person, len(people), (self.amount > 0).astype(float), ones, "no draft")
        rate = group_shares(self.person, len(people), self.amount, ones, "no draft")
        return {
            people[who]: {"changed": changed[who], "edit_rate": rate[who], "caught": self._caught[who]}
            for who in np.unique(self.person).tolist()
        }

    def rubber_stamps(self) -> Iterator[AnnotatorWarning]:
        """People who change far less than colleagues do, on the same drafts or else on their own."""
        changed = (self.amount > 0).astype(float)
        for who in np.unique(self.person).tolist():
            own = self.person == who
            tasks = len(self._table.task_ids(self.answer_set[own]))
            if tasks < MIN_TASKS or own.all() or (self._caught[who].value or 0) >= _CATCHES:
                continue
            usual, usually_changed = (self._of_colleagues(values, own) for values in (self.amount, changed))
            if usually_changed.sum() < _LEAST_CHANGED or self.amount[own].sum() >= IDLE_SHARE * usual.sum():
                continue
            message = (
                f"Changed {changed[own].sum():,.0f} of {own.sum():,} drafts, with an edit rate of "
                f"{self.amount[own].mean():.1%}. Other people change {usually_changed.mean():.0%} "
                f"of such drafts, with an edit rate of {usual.mean():.1%}."
            )
            evidence = {
                "edit_rate": float(self.amount[own].mean()),
                "others": float(usual.mean()),
                "n": tasks,
            }
            shown = self._table.task_ids(self.answer_set[own][self.amount[own] < usual])
            control = self._table.control.kind.control.name
            yield AnnotatorWarning(self._table.people[who], "rubber_stamp", message, control, evidence, shown)

    def _of_colleagues(self, values: Floats, own: Any) -> Floats:
        """For each of a person's rows, the others' mean on that answer set, or else over the project."""
        size = len(self._table.sizes)
        total, count = (
            sums(self.answer_set[~own], each, size)[self.answer_set[own]] for each in (values[~own], None)
        )
        means: Floats = np.where(count > 0, total / np.maximum(count, 1), values[~own].mean())
        return means

    def _errors_caught(self) -> list[Figure]:
        """The draft's errors are where it differs from a true answer, or else from the others' gold."""
        control, truths, rests = self._table.control, {}, {}
        for row in evenly(np.arange(len(self.person)), _MOST_JUDGED).tolist():
            whole = control.answer_sets[self.answer_set[row]]
            if (truth := self._reference.get(whole.task.id, whole.truth)) is not None:
                truths[row] = truth
            elif len(whole.answers) > 1:
                rests[row] = whole.only(whole.answers.keys() - {self._table.people[self.person[row]]})
        golds = control.kind.consolidate(list(rests.values()), control.model) if rests else []
        truths |= {row: consensus.gold for row, consensus in zip(rests, golds, strict=True)}
        rows, true = list(truths), list(truths.values())
        before, after = (
            self._errors([side[row] for row in rows], true) for side in (self._drafts, self._answers)
        )
        # A change either mends an error or makes one, so the three distances tell how much was mended.
        mended = np.clip((before + self.amount[rows] - after) / 2, 0, before)
        wrong = before > 1e-9
        person, people = self.person[rows][wrong], len(self._table.people)
        return list(
            group_shares(person, people, mended[wrong], before[wrong], "no known error in their drafts")
        )

    def _errors(self, answers: list[Any], truths: list[Any]) -> Floats:
        control = self._table.control
        return control.kind.errors(list(zip(answers, truths, strict=True)), control.model)
