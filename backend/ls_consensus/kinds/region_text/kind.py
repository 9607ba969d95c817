"""Text typed in boxes and segments: one transcript, which people cut in different places."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from ls_consensus.kinds import per_region
from ls_consensus.kinds.base import Parent
from ls_consensus.kinds.decoding import Decoder
from ls_consensus.kinds.grouping import typed_text
from ls_consensus.kinds.per_region import GOLD, TRUTH, Given, Sides, Tied
from ls_consensus.kinds.region_text.alignment import Resegmenter
from ls_consensus.kinds.region_text.export import FORMATS
from ls_consensus.kinds.region_text.omissions import apply_choices, lone_disputes, lone_reason
from ls_consensus.kinds.text.batch import WordTable
from ls_consensus.kinds.text.kind import TextKind
from ls_consensus.kinds.text.model import TextModel
from ls_consensus.kinds.text.transcript import Transcript
from ls_consensus.records import Json, Problem, Task
from ls_consensus.slots import AnswerSet, Consensus, Dispute, GoldRegion, Slot, TaskVotes


class RegionTextKind(TextKind):
    formats = FORMATS

    def collect(
        self, votes: TaskVotes, parent: Parent | None, decoder: Decoder
    ) -> list[AnswerSet[Transcript]]:
        assert parent is not None
        tied = per_region.TiedItems(self.control, votes, parent.consensus.answer_set.truth)
        regions = parent.kind.regions(parent.consensus, tied.true_regions)
        regions = [region._replace(sources=tuple(parent.consensus.answer_set.answers)) for region in regions]
        given = Resegmenter(decoder).by_region(parent.consensus, tied.true_regions, tied.items)
        wanted = tied.applicable(regions, given)
        decoder.problems += _without_text(decoder, votes.task, wanted, tied.items)
        return per_region.answer_sets(decoder, votes.task, wanted)

    def select(self, table: WordTable, probabilities: Any, model: TextModel) -> list[Consensus[Transcript]]:
        """A task is never done while some of its words rest on one person."""
        consensuses = super().select(table, probabilities, model)
        for consensus in consensuses:
            apply_choices(consensus, self.slots, self.tokenizer)
        for _, own in groupby(consensuses, lambda consensus: consensus.answer_set.task.id):
            if lone := [(c, passage) for c in own for passage in lone_disputes(c, self.slots)]:
                first, region = lone[0][0], lone[0][0].answer_set.region
                first.review_reason = lone_reason([p for _, p in lone], region and region.where.get("time"))
        return consensuses

    def encode(self, consensus: Consensus[Transcript]) -> list[Json]:
        items = super().encode(consensus)
        for text in (p.gold or "" for p in lone_disputes(consensus, self.slots) if items):
            note = f"Only one person typed “{text[:60]}{'…' * (len(text) > 60)}”"
            items[0].setdefault("meta", {}).setdefault("text", []).append(note)
        return items

    def disputes(self, consensus: Consensus[Transcript], slots: Sequence[Slot] = ()) -> list[Dispute]:
        return [*lone_disputes(consensus, self.slots), *super().disputes(consensus, slots)]

    def listed_disputes(self, consensus: Consensus[Transcript], slots: Sequence[Slot] = ()) -> list[Dispute]:
        return [*lone_disputes(consensus, self.slots), *super().listed_disputes(consensus, slots)]

    def prune(self, items: list[Json], consensuses: Sequence[Consensus[Transcript]]) -> list[Json]:
        """A box or segment whose words all went to its neighbours, or were voted out, is left out."""
        empty = {c.answer_set.region.id for c in consensuses if c.answer_set.region}
        empty -= {item["id"] for item in items if item["type"] == self.control.tag}
        return [item for item in items if empty.isdisjoint(map(item.get, ("id", "from_id", "to_id")))]

    def pairs(
        self, parent: Parent, consensuses: Sequence[Consensus[Transcript]], sides: Sides, decoder: Decoder
    ) -> list[tuple[Transcript, Transcript]]:
        """All the text in one order, so that lost and invented words count and different cuts do not."""
        task, (answer, truth) = parent.consensus.answer_set.task, sides
        if (regions := per_region.regions_of(Decoder(parent.kind, []), task, sides)) is None:
            return []
        items = {side: per_region.items_by_id(own, self.control) for side, own in sides.items()}
        texts = Resegmenter(decoder).whole_texts(task, regions, GOLD if GOLD in sides else truth, items)
        return [(texts[answer], texts[truth])] if texts[answer].entries or texts[truth].entries else []


def _without_text(
    decoder: Decoder, task: Task, regions: Sequence[tuple[GoldRegion, Given]], items: Tied
) -> list[Problem]:
    """Regions that lack text although it is required, or although somebody else gave some."""
    control = decoder.kind.control
    required = control.is_on("required")
    expected = {
        (who, id)
        for region, given in regions
        if given or required
        for who, ids in region.members.items()
        for id in ids
    }
    blank = Counter(who for who, id in expected if who != TRUTH and not typed_text(items[who].get(id, ())))
    message = "{}, control {!r}: no text in {} of their regions, which is no vote on the words there."
    return [
        Problem("region_without_text", message.format(decoder.person(who), control.name, count), task.id)
        for who, count in sorted(blank.items())
    ]
