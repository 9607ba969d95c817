"""From probabilities, or from plain votes, to the spans of the gold."""

import numpy as np

from ls_consensus.aggregation.majority import Selection
from ls_consensus.kinds.spans.candidates import Candidates
from ls_consensus.stats.arrays import Floats, sums

# However poor a project's golds are, a span that is less likely than this does not get in by itself.
LEAST_LIKELY = 0.3
SOMETHING_THERE = 0.6
# The usual F1 is reckoned among candidates. Spans that nobody marked take about a tenth off it.
SEEN = 0.9
# A rival this close to the winner is a tie: the model is not that precise.
AS_LIKELY = 0.95


def by_model(candidates: Candidates, real: Floats, usual_f1: float) -> Selection:
    """The likeliest first, passing over its rivals. Among equals the earlier, shorter, then first label wins.

    A span raises the expected F1 once its probability is over half of the F1 that golds reach here.
    So that a quarrel over the edges or the label does not lose a span, the best of several rivals
    also gets in if one of them is probably right. What everybody marked always does.
    """
    c = candidates
    one, other = c.rivals
    beats = (real[one] > real[other]) | ((real[one] == real[other]) & (one < other))
    unbeaten = np.bincount(other[beats], minlength=c.count) == 0
    kept = real > max(SEEN * usual_f1 / 2, LEAST_LIKELY)
    kept |= (c.support == c.team) | (unbeaten & (real + sums(one, real[other], c.count) > SOMETHING_THERE))
    contests = np.flatnonzero(beats & kept[one] & kept[other])
    contests = contests[np.lexsort((one[contests], -real[one[contests]]))]
    for winner, loser in zip(one[contests].tolist(), other[contests].tolist(), strict=True):
        if kept[winner]:
            kept[loser] = False
    level = kept[one] & beats & (real[other] >= AS_LIKELY * real[one])
    return Selection(kept, np.bincount(one[level], minlength=c.count) > 0)
