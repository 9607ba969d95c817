"""Plain votes on whether something is there, and on what it is."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ls_consensus.stats.arrays import Bools, Ints


class Selection(NamedTuple):
    """For each candidate, whether it enters the gold, and whether a tie-breaking rule decided that."""

    kept: Bools
    tied: Bools


def by_vote(support: Ints, voters: Ints, quorum: float | None) -> Selection:
    """Keep what reaches the quorum: a count, or below 1 a share. Without one, half is a tie and too few."""
    if quorum is None:
        return Selection(2 * support > voters, 2 * support == voters)
    needed = quorum if quorum >= 1 else quorum * voters
    return Selection(support >= needed - 1e-9, np.zeros(len(support), dtype=bool))


def chance_of_commonest(counts: Collection[int]) -> float:
    """Each further vote for a value is taken to make it four times as likely."""
    most = max(counts)
    return 1 / sum(4.0 ** (count - most) for count in counts)
