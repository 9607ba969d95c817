"""The difference between two figures from separate tasks."""

from math import hypot

from ls_consensus.records import Figure

# On fewer tasks a bootstrap interval is too narrow, and would show differences that are not there.
FEWEST_TASKS = 10


def difference(one: Figure, other: Figure) -> Figure:
    """`one` less `other`. Their intervals are combined end by end (MOVER), so each may be lopsided."""
    n = one.n + other.n
    if one.value is None or other.value is None:
        return Figure(None, n, reason="one of the two figures is undefined")
    value = one.value - other.value
    if one.interval is None or other.interval is None or min(one.n, other.n) < FEWEST_TASKS:
        return Figure(value, n, note=f"An interval needs {FEWEST_TASKS} shared tasks on each side.")
    below = hypot(one.value - one.interval[0], other.interval[1] - other.value)
    above = hypot(one.interval[1] - one.value, other.value - other.interval[0])
    return Figure(value, n, (value - below, value + above))
