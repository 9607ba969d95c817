"""Words in the gold that one person alone typed, because the others drew no region or left it blank."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from itertools import groupby
from typing import NamedTuple

from ls_consensus.kinds.text.disputes import LONE_WEIGHT
from ls_consensus.kinds.text.transcript import UNREACHED, Tokenizer, Transcript
from ls_consensus.slots import Consensus, Dispute, ModelSource, Slot

_KEY = "alone: "


SlotsOf = Callable[[Consensus[Transcript]], Sequence[Slot]]


class _LoneRun(NamedTuple):
    slots: Sequence[Slot]
    text: str
    start: int | None  # in the gold, if that still has it


def lone_disputes(consensus: Consensus[Transcript], slots_of: SlotsOf) -> Iterator[Dispute]:
    """One region's runs of such words, but for those that a reviewer has decided."""
    decided = [key.removeprefix(_KEY).split() for key in consensus.applied if key.startswith(_KEY)]
    for run, text, _ in _lone_runs(consensus, slots_of):
        if text.split() not in decided and (region := consensus.answer_set.region):
            voters = tuple(run[0].votes)
            readings = {text: voters, None: [who for who in region.sources if who not in voters]}
            where, right = {"about": "omission", "words": len(run)}, min(slot.probability for slot in run)
            yield Dispute(text, right, readings, where, 1 + LONE_WEIGHT * len(run), _KEY + text, "text")


def apply_choices(consensus: Consensus[Transcript], slots_of: SlotsOf, tokenizer: Tokenizer) -> None:
    """A reviewer's reading takes the place of the passage that its key quotes, while the gold has that.

    Once others have typed the passage too, it is known by its words alone, so they must occur once.
    """
    choices = [choice for choice in consensus.answer_set.choices if choice.key.startswith(_KEY)]
    text, runs = consensus.gold.text, list(_lone_runs(consensus, slots_of)) if choices else []
    edits: dict[int, tuple[str, str | None]] = {}
    for key, value, _ in choices:
        passage = key.removeprefix(_KEY)
        starts = [run.start for run in runs if run.text == passage and run.start is not None]
        found = [match.start() for match in re.finditer(rf"(?<!\w){re.escape(passage)}(?!\w)", text)]
        if starts := starts or (found if passage and len(found) == 1 else []):
            consensus.applied |= {key}
            edits |= dict.fromkeys(starts if value != passage else (), (passage, value))
    for start, (passage, value) in sorted(edits.items(), reverse=True):
        before, after = text[:start], text[start + len(passage) :]
        text = before + value + after if value else before + after.lstrip(" ")
    if edits:
        consensus.gold = tokenizer.read([text.strip()] if text.strip() else [], limited=False)


def _lone_runs(consensus: Consensus[Transcript], slots_of: SlotsOf) -> Iterator[_LoneRun]:
    answers, region = consensus.answer_set.answers, consensus.answer_set.region
    partial = len(answers) == 1 or any(UNREACHED in answer.text for answer in answers.values())
    if not (partial and region and len(region.sources) > 1):
        return
    people = [who for who in region.sources if not isinstance(who, ModelSource)]
    words = (slot for slot in slots_of(consensus) if slot.gold and "about" not in slot.detail)
    gold, reached = consensus.gold.text, 0
    for voters, group in groupby(words, lambda slot: tuple(slot.votes)):
        run = list(group)
        typed = [slot.gold or "" for slot in run]
        if len(voters) == 1 and [*voters] != people:
            place = _place(typed, gold, reached)
            yield (
                _LoneRun(run, gold[slice(*place)], place[0])
                if place
                else _LoneRun(run, " ".join(typed), None)
            )
        for word in typed:
            if (found := gold.find(word, reached)) >= 0:
                reached = found + len(word)


def _place(words: Sequence[str], gold: str, after: int) -> tuple[int, int] | None:
    """Where the gold next has these words, with nothing but spaces and signs between them."""
    start = gold.find(words[0], after)
    while start >= 0:
        end = start
        for word in words:
            found = gold.find(word, end)
            if found < 0 or any(map(str.isalnum, gold[end:found])):
                break
            end = found + len(word)
        else:
            return start, end
        start = gold.find(words[0], start + 1)
    return None


def lone_reason(passages: Sequence[Dispute], seconds: float | None) -> str:
    """For one task's passages, the first of which is in a region that starts at `seconds`."""
    words = sum(passage.where["words"] for passage in passages)
    size = "1 word" if words == 1 else f"{words:,} words"
    at = "" if seconds is None else f" at {timedelta(seconds=int(min(max(seconds, 0), 1e9)))}"
    if len(passages) == 1:
        return f"a passage of {size} rests on one person{at}"
    return f"{len(passages):,} passages of {size} in all rest on one person{at and ', the first' + at}"
