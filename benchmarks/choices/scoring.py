"""How a gold of labels is scored."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

import numpy as np


def majority_accuracy(units: Sequence[Mapping[str, Hashable]], truths: Sequence[Hashable]) -> float:
    """In percent. Ties share the credit."""
    credit = 0.0
    for answers, truth in zip(units, truths, strict=True):
        votes = Counter(answers.values())
        leaders = [label for label, count in votes.items() if count == max(votes.values())]
        credit += (truth in leaders) / len(leaders)
    return 100 * credit / len(units)


def calibration_error(confidence: Sequence[float], right: Sequence[bool]) -> float:
    """The mean gap between confidence and accuracy over ten equal bins of confidence, in points."""
    stated = np.array(confidence)
    gaps = np.bincount(np.minimum(stated * 10, 9).astype(int), stated - np.array(right))
    return float(100 * np.abs(gaps).sum() / len(stated))
