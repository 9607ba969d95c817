"""The text of people's own boxes and segments, cut again to fit the gold's."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

from ls_consensus.kinds.decoding import Decoder
from ls_consensus.kinds.region_text.placement import place_regions
from ls_consensus.kinds.region_text.resegment import Fragment, Fragments, SourceRegion, resegment
from ls_consensus.kinds.regions.alignment.order import in_reading_order
from ls_consensus.kinds.regions.alignment.table import Answers, by_content
from ls_consensus.kinds.regions.region import Region, Regions
from ls_consensus.kinds.regions.select.aggregator import RegionSlots
from ls_consensus.kinds.text.kind import TextKind
from ls_consensus.kinds.text.transcript import ENTRY_BREAK, UNREACHED, Transcript
from ls_consensus.records import Item, Task
from ls_consensus.slots import Consensus

ItemsById = Mapping[str, Sequence[Item]]


class Resegmenter:
    """Moves each person's words into the regions of the gold, as items of the text control."""

    def __init__(self, decoder: Decoder) -> None:
        assert isinstance(decoder.kind, TextKind)
        self.kind, self.decoder = decoder.kind, decoder
        self._unread = self._item([UNREACHED])

    def by_region(
        self, consensus: Consensus[Regions], others: Answers, items: Mapping[str, ItemsById]
    ) -> list[dict[str, list[Item]]]:
        """Each person's items, for each region of the gold in reading order."""
        answer_set = consensus.answer_set
        slots: RegionSlots = consensus.alignment
        gold = [region for region, _ in slots.kept]
        fused_into = {id(r): at for at, (_, c) in enumerate(slots.kept) for r in c.members.values()}
        dealt, _ = self._deal(answer_set.task, gold, slots.answers, items, fused_into)
        # A true answer is dealt out apart, so that it cannot move the votes' words.
        for who in others:
            everybody = {**slots.answers, who: others[who]}
            for place, given in self._deal(answer_set.task, gold, everybody, items, fused_into)[0].items():
                if who in given:
                    dealt[place][who] = given[who]
        return [dealt[place] for place in range(len(gold))]

    def whole_texts(
        self, task: Task, answers: Answers, leader: str, items: Mapping[str, ItemsById]
    ) -> dict[str, Transcript]:
        """All of each person's text, in the order of the leader's regions."""
        gold = in_reading_order(answers[leader])
        dealt, homeless = self._deal(task, gold, answers, items, {id(r): at for at, r in enumerate(gold)})
        texts = {}
        for who in answers:
            found = (item for given in (*dealt.values(), homeless) for item in given.get(who, ()))
            own = [item for item in found if item is not self._unread]
            texts[who] = self.decoder.answer(own, task, who) or self.kind.tokenizer.read([])
        return texts

    def _deal(
        self,
        task: Task,
        gold: Sequence[Region],
        answers: Answers,
        items: Mapping[str, ItemsById],
        fused_into: Mapping[int, int],
    ) -> tuple[dict[int, dict[str, list[Item]]], dict[str, list[Item]]]:
        """Each person's items by place in `gold`, in reading order, and their items that lie in none."""
        people = by_content(answers)
        order, placed = place_regions(gold, {who: answers[who] for who in people}, fused_into)
        drawn_regions: dict[SourceRegion, tuple[Transcript, Sequence[Item]]] = {}
        homeless: dict[str, list[Item]] = {who: [] for who in people}
        for person, who in enumerate(people):
            unused = dict(items[who])
            for region, shares in placed[who]:
                own = unused.pop(region.id, ())
                text = self.decoder.answer(own, task, who) if own else None
                if text is None or not text.entries:
                    continue
                if shares:
                    # Punctuation alone is dealt out like one word.
                    drawn_regions[SourceRegion(person, text.words or (text.tail,), shares)] = text, own
                else:
                    homeless[who] += own
        dealt: dict[int, dict[str, list[Item]]] = {place: {} for place in order}
        for (rank, person), reading in resegment(list(drawn_regions)).items():
            # A box around a dash holds no word, so having no word for it is no vote against it.
            if reading or self.kind.tokenizer.read([gold[order[rank]].text], limited=False).words:
                dealt[order[rank]][people[person]] = self._items(reading, drawn_regions)
        return dealt, homeless

    def _items(
        self, reading: Fragments, texts: Mapping[SourceRegion, tuple[Transcript, Sequence[Item]]]
    ) -> list[Item]:
        items: list[Item] = []
        for fragment in reading:
            if fragment is None:
                items.append(self._unread)
            elif fragment.end - fragment.start == len(fragment.drawn.words):
                items += texts[fragment.drawn][1]
            else:
                items.append(self._item(self._cut(texts[fragment.drawn][0], fragment)))
        return items or [self._item([])]

    def _item(self, entries: list[str]) -> Item:
        control = self.kind.control
        return Item(control.name, control.target, control.tag, {"text": entries})

    def _cut(self, text: Transcript, fragment: Fragment) -> list[str]:
        whole = "".join(text.pieces) + text.tail
        starts = [0, *accumulate(map(len, text.pieces[: fragment.end]))]
        start = starts[fragment.start] + self._clinging(text.pieces[fragment.start]) if fragment.start else 0
        last = fragment.end == len(text.pieces)
        end = len(whole) if last else starts[fragment.end] + self._clinging(text.pieces[fragment.end])
        return whole[start:end].strip().split(ENTRY_BREAK)

    def _clinging(self, piece: str) -> int:
        """How much of the punctuation before a word belongs to the word before it."""
        before = self.kind.tokenizer.split(piece)[0]
        return max((at for at, character in enumerate(before) if character.isspace()), default=len(before))
