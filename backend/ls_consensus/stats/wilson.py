"""Intervals for many small groups at once, where a bootstrap would be slow and too narrow.

Wilson's score interval with an effective sample size, after Korn and Graubard (1998).
"""

import numpy as np
from numpy.typing import NDArray

from ls_consensus.records import Figure
from ls_consensus.stats.arrays import Floats

_Z = 1.959964
# A few tasks may happen to score alike, so their spread is blended with this many all-or-nothing ones.
_PRIOR_TASKS = 1


def group_shares(
    group: NDArray[np.intp], groups: int, numerators: Floats, denominators: Floats, undefined: str
) -> list[Figure]:
    """Each group's pooled share, from one row a task. With rows of 0 or 1 it is Wilson's own interval."""

    def total(values: Floats) -> Floats:
        return np.bincount(group, values, groups).astype(float)

    tasks, size = total((denominators > 0).astype(float)), total(denominators)
    with np.errstate(divide="ignore", invalid="ignore"):
        share = total(numerators) / size
        squares = total((numerators - share[group] * denominators) ** 2) * (tasks / size) ** 2
        most = share * (1 - share)
        dispersion = np.where(most > 0, (squares / most + _PRIOR_TASKS) / (tasks + _PRIOR_TASKS), 1)
        low, high = wilson(share, tasks / dispersion)
        # An error rate that counts insertions can pass 1, and is then no share.
        margin = _Z * np.sqrt(squares / (tasks * (tasks - 1)))
        is_share = (share >= 0) & (share <= 1)
        low, high = np.where(is_share, low, share - margin), np.where(is_share, high, share + margin)
    columns = (column.tolist() for column in (share, tasks.astype(int), low, high))
    return [
        Figure(value, n, (lower, upper) if n > 1 else None) if n else Figure(None, 0, reason=undefined)
        for value, n, lower, upper in zip(*columns, strict=True)
    ]


def wilson(share: Floats, n: Floats) -> tuple[Floats, Floats]:
    spread = _Z**2 / n
    centre = (share + spread / 2) / (1 + spread)
    margin = _Z * np.sqrt(share * (1 - share) / n + spread / (4 * n)) / (1 + spread)
    return np.clip(centre - margin, 0, share), np.clip(centre + margin, share, 1)
