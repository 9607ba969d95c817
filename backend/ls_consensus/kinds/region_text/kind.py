"""Text typed in boxes and segments: one transcript, which people cut in different places."""

from collections import Counter
from collections.abc import Sequence

from ls_consensus.kinds import per_region
from ls_consensus.kinds.base import Parent
from ls_consensus.kinds.decoding import Decoder
from ls_consensus.kinds.grouping import typed_text
from ls_consensus.kinds.per_region import GOLD, TRUTH, Given, Sides, Tied
from ls_consensus.kinds.region_text.alignment import Resegmenter
from ls_consensus.kinds.text.kind import TextKind
from ls_consensus.kinds.text.transcript import Transcript
from ls_consensus.records import Json, Problem, Task
from ls_consensus.slots import AnswerSet, Consensus, GoldRegion, TaskVotes


class RegionTextKind(TextKind):
    def collect(
        self, votes: TaskVotes, parent: Parent | None, decoder: Decoder
    ) -> list[AnswerSet[Transcript]]:
        assert parent is not None
        tied = per_region.TiedItems(self.control, votes, parent.consensus.answer_set.truth)
        regions = parent.kind.regions(parent.consensus, tied.true_regions)
        given = Resegmenter(decoder).by_region(parent.consensus, tied.true_regions, tied.items)
        wanted = tied.applicable(regions, given)
        decoder.problems += _without_text(decoder, votes.task, wanted, tied.items)
        return per_region.answer_sets(decoder, votes.task, wanted)

    def prune(self, items: list[Json], consensuses: Sequence[Consensus[Transcript]]) -> list[Json]:
        """A box or segment whose words all went to its neighbours, or were voted out, is left out."""
        empty = {c.answer_set.region.id for c in consensuses if c.answer_set.region}
        empty -= {item["id"] for item in items if item["type"] == self.control.tag}
        return [item for item in items if item.get("id") not in empty]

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
