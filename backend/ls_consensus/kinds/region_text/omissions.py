"""Words in the gold that one person alone typed, because the others drew no region or left it blank."""

from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from itertools import groupby

from ls_consensus.kinds.text.transcript import UNREACHED, Tokenizer, Transcript
from ls_consensus.slots import Consensus, Dispute, ModelSource, Slot

_WEIGHT = 0.5  # of each such word among the disputes: nobody has checked that it belongs
_KEY = "alone: "


def lone_passages(
    consensus: Consensus[Transcript], slots_of: Callable[[Consensus[Transcript]], Sequence[Slot]]
) -> Iterator[Dispute]:
    """One region's runs of such words, but for those that a reviewer confirmed."""
    answers, region = consensus.answer_set.answers, consensus.answer_set.region
    partial = len(answers) == 1 or any(UNREACHED in answer.text for answer in answers.values())
    if not (partial and region and len(region.sources) > 1):
        return
    people = [who for who in region.sources if not isinstance(who, ModelSource)]
    words = (slot for slot in slots_of(consensus) if slot.gold and "about" not in slot.detail)
    for voters, group in groupby(words, lambda slot: tuple(slot.votes)):
        if len(voters) == 1 and [*voters] != people:
            run = list(group)
            typed = [slot.gold or "" for slot in run]
            text = _as_written(typed, consensus.gold.text) or " ".join(typed)
            if not any(
                key.startswith(_KEY) and text.split() == key[len(_KEY) :].split() for key in consensus.applied
            ):
                readings = {text: voters, None: [who for who in region.sources if who not in voters]}
                where, right = {"about": "omission", "words": len(run)}, min(slot.probability for slot in run)
                yield Dispute(text, right, readings, where, 1 + _WEIGHT * len(run), _KEY + text, "text")


def apply_choices(consensus: Consensus[Transcript], tokenizer: Tokenizer) -> None:
    """A reviewer's reading takes the place of the passage that its key quotes, while the gold has that."""
    for key, value, _ in consensus.answer_set.choices:
        passage, text = key.removeprefix(_KEY), consensus.gold.text
        if key.startswith(_KEY) and passage and passage in text:
            consensus.applied |= {key}
            if value != passage:
                before, _, after = text.partition(passage)
                typed = (before + value + after if value else before + after.lstrip(" ")).strip()
                consensus.gold = tokenizer.read([typed] if typed else [], limited=False)


def _as_written(words: Sequence[str], gold: str) -> str | None:
    """The words with what the gold has between them."""
    start = gold.find(words[0])
    while start >= 0:
        end = start
        for word in words:
            found = gold.find(word, end)
            if found < 0 or any(map(str.isalnum, gold[end:found])):
                break
            end = found + len(word)
        else:
            return gold[start:end]
        start = gold.find(words[0], start + 1)
    return None


def review_reason(passages: Sequence[Dispute], seconds: float | None) -> str:
    """For one task's passages, the first of which is in a region that starts at `seconds`."""
    words = sum(passage.where["words"] for passage in passages)
    size = "1 word" if words == 1 else f"{words:,} words"
    at = "" if seconds is None else f" at {timedelta(seconds=int(min(max(seconds, 0), 1e9)))}"
    if len(passages) == 1:
        return f"a passage of {size} rests on one person{at}"
    return f"{len(passages):,} passages of {size} in all rest on one person{at and ', the first' + at}"
