"""Estimates from few observations."""

from typing import TypeVar

from ls_consensus.stats.arrays import Floats

Amount = TypeVar("Amount", float, Floats)


def shrink(total: Amount, count: Amount | float, prior: Amount | float, strength: float) -> Amount:
    """Estimate a mean from few observations by shrinking it toward a prior.

    Args:
        total: The sum of the observations.
        count: Their number.
        prior: The estimate when there are none.
        strength: How many observations the prior is worth.
    """
    return (total + strength * prior) / (count + strength)
