"""From probabilities, or from plain votes, to the spans of the gold."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ls_consensus.kinds.spans.candidates import Candidates
from ls_consensus.options import Options
from ls_consensus.stats.bootstrap import Floats

Flags = NDArray[np.bool_]

# However poor a project's golds are, a span that is less likely than this stays out.
LEAST_LIKELY = 0.3


class Choice(NamedTuple):
    kept: Flags
    tied: Flags


def by_model(candidates: Candidates, real: Floats, usual_f1: float) -> Choice:
    """The likeliest first, passing over its rivals. Among equals the earlier, shorter, then first label wins.

    What everybody marked is kept. Another span raises the expected F1 once its probability is over
    half of the F1 that the project's golds reach.
    """
    c = candidates
    one, other = c.rivals
    # Equal rivals share the probability that one of them is there.
    level = real[one] == real[other]
    shared = real * (1 + np.bincount(one[level], minlength=c.count))
    kept = (c.support == c.team) | (shared > max(usual_f1 / 2, LEAST_LIKELY))
    contested = kept[one] & kept[other]
    beats = contested & ((real[one] > real[other]) | (level & (one < other)))
    order = np.lexsort((one[beats], -real[one[beats]]))
    for winner, loser in zip(one[beats][order].tolist(), other[beats][order].tolist(), strict=True):
        if kept[winner]:
            kept[loser] = False
    tied = np.zeros(c.count, dtype=bool)
    tied[one[level & contested & kept[one]]] = True
    return Choice(kept, tied)


def by_vote(support: NDArray[np.int64], people: NDArray[np.int64], options: Options) -> Choice:
    """Without a quorum it takes a strict majority, and exactly half is a tie."""
    quorum = options.quorum
    if quorum is None:
        return Choice(2 * support > people, 2 * support == people)
    needed = quorum if quorum >= 1 else quorum * people
    return Choice(support >= needed - 1e-9, np.zeros(len(support), dtype=bool))


def is_voted(options: Options) -> bool:
    return options.span_method == "vote" or options.quorum is not None
