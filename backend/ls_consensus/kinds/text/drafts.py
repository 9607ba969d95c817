"""Which of a person's words they changed in the draft that they started from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ls_consensus.align.word_runs import matching_runs
from ls_consensus.kinds.text.alignment import WordAlignment
from ls_consensus.kinds.text.transcript import Transcript
from ls_consensus.stats.arrays import Bools


def with_changes(alignment: WordAlignment, drafts: Mapping[str, Transcript]) -> WordAlignment:
    """`drafts` are by person. To delete a passage from a draft is a vote against it, not a skip."""
    changed = {
        row: _changed_cells(alignment.rows[row], drafts[who].words)
        for row, who in enumerate(alignment.annotators)
        if who in drafts
    }
    omissions = [
        gap._replace(kept=False, deleted=True)
        if gap.row in changed and changed[gap.row][gap.start : gap.end].any()
        else gap
        for gap in alignment.omissions
    ]
    return replace(alignment, changed=changed, omissions=omissions)


def _changed_cells(row: Sequence[str], draft: Sequence[str]) -> Bools:
    """A word that the draft lacks there, or a gap where it has words."""
    typed = [(column, word) for column, unit in enumerate(row) for word in unit.split()]
    columns = [-1, *(column for column, _ in typed), len(row)]
    drafted = [word for unit in draft for word in unit.split()]
    changed = np.zeros(len(row), dtype=bool)
    in_draft = own = 0  # where the last shared run ended
    for first, start, size in matching_runs(drafted, [word for _, word in typed]):
        changed[columns[own + 1 : start + 1]] = True
        if first - in_draft > start - own:
            changed[columns[own] + 1 : columns[start + 1]] = True
        in_draft, own = first + size, start + size
    return changed
