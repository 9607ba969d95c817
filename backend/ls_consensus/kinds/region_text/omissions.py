"""Words in the gold that one person alone typed, because the others drew no region or left it blank."""

from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from itertools import groupby

from ls_consensus.kinds.text.transcript import UNREACHED, Transcript
from ls_consensus.slots import Consensus, Dispute, Slot

_WEIGHT = 0.5  # of each such word among the disputes: nobody has checked that it belongs


def lone_passages(
    consensus: Consensus[Transcript], slots_of: Callable[[Consensus[Transcript]], Sequence[Slot]]
) -> Iterator[Dispute]:
    """One region's runs of such words, but for those that a reviewer confirmed."""
    answers, region = consensus.answer_set.answers, consensus.answer_set.region
    partial = len(answers) == 1 or any(UNREACHED in answer.text for answer in answers.values())
    if not (partial and region and len(region.sources) > 1):
        return
    chosen = {choice.key for choice in consensus.answer_set.choices}
    words = (slot for slot in slots_of(consensus) if slot.gold and "about" not in slot.detail)
    for voters, group in groupby(words, lambda slot: () if slot.key in chosen else tuple(slot.votes)):
        if len(voters) == 1:
            run = list(group)
            text = " ".join(slot.gold or "" for slot in run) if len(answers) > 1 else consensus.gold.text
            readings = {text: voters, None: [who for who in region.sources if who not in voters]}
            where = {"about": "omission", "words": len(run)}
            yield Dispute(
                text, min(slot.probability for slot in run), readings, where, 1 + _WEIGHT * len(run)
            )


def review_reason(passages: Sequence[Dispute], seconds: float | None) -> str:
    """For one task's passages, the first of which is in a region that starts at `seconds`."""
    words = sum(passage.where["words"] for passage in passages)
    size = "1 word" if words == 1 else f"{words:,} words"
    at = "" if seconds is None else f" at {timedelta(seconds=int(min(max(seconds, 0), 1e9)))}"
    if len(passages) == 1:
        return f"a passage of {size} rests on one person{at}"
    return f"{len(passages):,} passages of {size} in all rest on one person{at and ', the first' + at}"
