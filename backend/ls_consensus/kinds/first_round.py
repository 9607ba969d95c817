"""Agreement that asking again does not bend.

Where disputed tasks get more answers, figures over all answers drift. Each task's first answers were
given before anybody looked, so they are a fair sample.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ls_consensus.agreement.summary import Agreement
from ls_consensus.kinds.base import AnyKind
from ls_consensus.slots import AnswerSet, Consensus, TaskVotes
from ls_consensus.stats.arrays import numbered

_SAMPLE, _LEAST = 1000, 6  # answer sets
_STOPPED = 0.05  # Asking again leaves at least this share of the tasks with the fewest answers.
_CLEAR = 3  # Student's t of the correlation between a dispute and the number of answers


def project_agreement(
    kind: AnyKind, model: Any, consensuses: Sequence[Consensus[Any]], project_votes: Sequence[TaskVotes]
) -> Agreement:
    """`Kind.agreement`, with the figures of the first round if disputed tasks got more answers."""
    agreement = kind.agreement(consensuses)
    size = max(2, kind.options.min_annotators)
    votes = {each.task.id: each.votes for each in project_votes if len(each.votes) >= size}
    counts = Counter(map(len, votes.values()))
    if len(counts) < 2 or counts[min(counts)] < _STOPPED * len(votes):
        return agreement

    def first_round(whole: AnswerSet[Any]) -> AnswerSet[Any]:
        own = votes.get(whole.task.id)
        return whole.only([vote.annotator for vote in own[:size]]) if own else whole

    full = [c.answer_set for c in consensuses if c.answer_set.task.id in votes]
    sample = [cut for cut in map(first_round, full[:: 1 + len(full) // _SAMPLE]) if len(cut.answers) > 1]
    if not _disputes_got_more(kind, model, sample, [len(votes[cut.task.id]) for cut in sample]):
        return agreement
    cuts = [cut for consensus in consensuses if (cut := first_round(consensus.answer_set)).answers]
    figures = kind.agreement(kind.consolidate(cuts, model)).figures
    headline, over_all = next(iter(agreement.figures.items()))
    note = f"Disputed tasks got more answers, so these figures use each task's first {size}."
    if over_all.value is not None:
        note += f" Over all answers, {headline} is {over_all.value:.2f}."
    details = {**agreement.details, "all_answers": {key: f.to_json() for key, f in agreement.figures.items()}}
    return replace(agreement, figures=figures, notes=(note, *agreement.notes), details=details)


def _disputes_got_more(
    kind: AnyKind, model: Any, firsts: Sequence[AnswerSet[Any]], counts: Sequence[int]
) -> bool:
    """Tested by task, as the regions of one task got their answers together."""
    answers = [list(first.answers.values()) for first in firsts]
    errors = kind.errors([(own[0], other) for own in answers for other in own[1:]], model)
    rows = np.repeat(np.arange(len(answers)), [len(own) - 1 for own in answers])
    task = numbered(first.task.id for first in firsts)[1][rows]
    pairs = np.bincount(task)
    if len(pairs) < _LEAST:
        return False
    apart, asked = (np.bincount(task, values) / pairs for values in (errors, np.array(counts)[rows]))
    if min(np.ptp(apart), np.ptp(asked)) < 1e-9:
        return False
    r = float(np.corrcoef(apart, asked)[0, 1])
    return r > 0 and r**2 * (len(pairs) - 2) > _CLEAR**2 * (1 - r**2)
