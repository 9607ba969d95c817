"""Answers that began as a model's draft: how likely each is, given what is true.

The draft counts once, however many people left it alone. Each person has a rate of changing a wrong draft
and one of changing a right draft. So leaving alone says little unless that person mends what others mend.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ls_consensus.aggregation.dawid_skene.candidates import CandidateLabels
from ls_consensus.slots import AnswerSet
from ls_consensus.stats.arrays import Floats, Ints, find, sums
from ls_consensus.stats.shrinkage import shrink

Drafts = Mapping[int, Any]  # by an answer's row, the value that it started from

# Before any data: the shares of wrong and of right drafts that are changed, of changes to a wrong draft
# that give the true label, and of drafts that are right. Each weighs as much as `_PRIOR` answers.
CAUGHT, SPOILT, MENDED, DRAFT_ACCURACY, _PRIOR = 0.5, 0.04, 0.85, 0.75, 8.0
# It takes more to believe that somebody spoils right drafts: the only careful editor looks just the same.
_SPOILT_PRIOR = 25.0
# A draft that nobody edits looks perfect whether it is or not.
MAX_DRAFT_ACCURACY = 0.9
# What leaving a draft alone is worth wherever plain votes are counted. Four who do are worth twice this.
KEPT_VOTE = 0.25


def drafts_by_row(answer_sets: Sequence[AnswerSet[Any]]) -> Drafts:
    """With the rows in the order of the answer sets, and of the answers within each."""
    if not any(answer_set.drafts for answer_set in answer_sets):
        return {}
    rows = (answer_set.drafts.get(who) for answer_set in answer_sets for who in answer_set.answers)
    return {row: draft.answer for row, draft in enumerate(rows) if draft}


class EditCounts(NamedTuple):
    """Expected counts. Each has a row of hits and a row of chances."""

    caught: Floats  # by annotator, with a last column for newcomers
    spoilt: Floats  # likewise
    mended: Floats  # one column
    right: Floats  # by the draft's label, with a last column for new ones


class DraftedAnswers:
    """The answers of a table that began as a draft, and their links."""

    def __init__(self, table: CandidateLabels, drafts: Drafts) -> None:
        ratings, width = table.ratings, len(table.ratings.values) + 1
        self.table = table
        self.rows = np.array(sorted(drafts), dtype=np.intp)
        place = {label: at for at, label in enumerate(ratings.values)}
        draft = np.array([place.get(drafts[row], width - 1) for row in self.rows.tolist()], dtype=np.intp)
        given, self._unit = ratings.value[self.rows], ratings.unit[self.rows]
        self.kept = draft == given
        keys = table.unit * width + table.label
        # The candidate that the draft gave, or -1 where it is none, and the one that the person gave.
        self._draft, self._given = (find(keys, self._unit * width + label) for label in (draft, given))
        self._drafted = np.unique(self._draft[self._draft >= 0])
        self._first = np.unique(self._unit * width + draft, return_index=True)[1]  # a row for each draft
        self._label = draft[self._first]
        answer, candidate = table.links()
        among = find(self.rows, answer)
        self.links = np.flatnonzero(among >= 0)
        self._row, self._candidate = among[self.links], candidate[self.links]

    def votes(self) -> Floats:
        """Each candidate's votes, of which those that left a draft alone count for less."""
        kept = sums(self._given[self.kept], None, len(self.table.unit))
        return self.table.people_votes - kept + KEPT_VOTE * np.sqrt(kept)

    def count(self, belief: Floats, weight: Floats, person: Ints) -> EditCounts:
        """`belief` is each candidate's probability times its unit's `weight`."""
        table, changed = self.table, ~self.kept
        right = np.append(belief, 0)[self._draft]
        wrong = weight[self._unit] - right
        who, people = person[self.rows], len(table.ratings.annotators) + 1
        labels, drafts = len(table.ratings.values) + 1, (right, right + wrong)
        return EditCounts(
            np.array([sums(who, wrong * changed, people), sums(who, wrong, people)]),
            np.array([sums(who, right * changed, people), sums(who, right, people)]),
            np.array([[belief[self._given] @ changed], [wrong @ changed]]),
            np.array([sums(self._label, amounts[self._first], labels) for amounts in drafts]),
        )

    def likelihoods(self, counts: EditCounts | None, person: Ints, labels: int) -> tuple[Floats, Floats]:
        """The chance of the answer for each link, and for each answer if no candidate is true."""
        caught, spoilt, mended, _ = counts or _NO_COUNTS
        who = person[self.rows]
        spoils = _rates(spoilt, SPOILT, who, _SPOILT_PRIOR)
        # Leaving alone must never count against the draft, nor a change for it.
        catches = np.maximum(_rates(caught, CAUGHT, who), spoils)
        mends = _rates(mended, MENDED, who) if labels > 2 else np.ones(len(who))
        if_right = np.where(self.kept, 1 - spoils, spoils / (labels - 1))
        if_neither = np.where(self.kept, 1 - catches, catches * (1 - mends) / max(labels - 2, 1) + 1e-12)
        row, true = self._row, self._candidate
        otherwise = np.where(true == self._given[row], (catches * mends)[row], if_neither[row])
        return np.where(true == self._draft[row], if_right[row], otherwise), if_neither

    def head_start(self, counts: EditCounts | None, share: Floats, rest: Floats) -> Floats:
        """What to add to each candidate's log prior, so that a draft is right as often as drafts are."""
        table, at = self.table, self._drafted
        right = _rates((counts or _NO_COUNTS).right, DRAFT_ACCURACY, table.label[at])
        others = (table.by_unit(share) + rest)[table.unit[at]] - share[at]
        right = np.minimum(right, np.maximum(MAX_DRAFT_ACCURACY, share[at] / (share[at] + others + 1e-9)))
        head_start = np.zeros(len(share))
        head_start[at] = np.log(right / (1 - right) * np.maximum(others, 1e-9) / share[at])
        return head_start


_NO_COUNTS = EditCounts(*np.zeros((4, 2, 1)))


def _rates(counts: Floats, usual: float, columns: Ints, strength: float = _PRIOR) -> Floats:
    """Shrunk toward the rate over all columns, and that toward the usual one."""
    hits, chances = counts.take(columns, axis=1, mode="clip")
    rates: Floats = shrink(hits, chances, shrink(counts[0].sum(), counts[1].sum(), usual, strength), strength)
    return rates
