"""What it shows when people who started from a model's draft change a mark, or leave it alone.

A draft's errors are detected like anything else: each editor mends a share of them, and seldom changes
what was right. So one careful person's change outweighs several who left the draft as it was.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ls_consensus.aggregation.detection import CAREFUL, DetectionModel, DetectionRates, Votes, fit_detection
from ls_consensus.slots import AnswerSet
from ls_consensus.stats.arrays import Floats, logit

USUAL_EDITOR = DetectionRates(0.5, 0.01)
NEW_EDITORS = DetectionModel(USUAL_EDITOR, log_odds=-1.0)
# The log odds that somebody who worked without the draft adds by leaving a mark out, and by making it.
_OWN_VOTE = np.log([(1 - CAREFUL.hit) / (1 - CAREFUL.false_alarm), CAREFUL.hit / CAREFUL.false_alarm])


class DraftedMark(NamedTuple):
    """Something that can be marked, on a task where people started from a draft."""

    in_draft: bool
    marked: Votes  # by every source
    editors: Collection[str]  # the sources that started from the draft

    def changes(self) -> Votes:
        return {who: self.marked[who] != self.in_draft for who in self.editors}


def shared_draft(answer_set: AnswerSet[Any]) -> tuple[Any, list[str]]:
    """The draft that most people started from, and those people. The answer set must have drafts."""
    models = sorted(draft.model for draft in answer_set.drafts.values())
    model = max(models, key=models.count)
    editors = [who for who, draft in answer_set.drafts.items() if draft.model == model]
    return answer_set.drafts[editors[0]].answer, editors


def fit_edits(marks: Iterable[DraftedMark]) -> DetectionModel:
    """How many of a draft's errors each editor mends, and how often they spoil it."""
    changed = [changes for mark in marks if any((changes := mark.changes()).values())]
    return fit_detection(changed, start=NEW_EDITORS)


def log_odds(marks: Sequence[DraftedMark], edits: DetectionModel) -> Floats:
    """That each mark is right, from its editors' changes and anybody else's own votes."""
    wrong = logit(edits.probabilities([mark.changes() for mark in marks]))
    own = [sum(_OWN_VOTE[int(x)] for who, x in m.marked.items() if who not in m.editors) for m in marks]
    odds: Floats = np.where([mark.in_draft for mark in marks], -wrong, wrong) + own
    return odds
