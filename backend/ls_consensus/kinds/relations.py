"""Relations between spans or between shapes, which are voted on once their ends are matched."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ls_consensus.aggregation.detection import DetectionModel, fit_detection
from ls_consensus.aggregation.majority import by_vote, chance_of_commonest
from ls_consensus.errors import BadAnswerError, LimitError
from ls_consensus.kinds.decoding import Note
from ls_consensus.limits import MAX_REGIONS
from ls_consensus.options import Options
from ls_consensus.records import Item, Json
from ls_consensus.slots import Consensus, Dispute, Slot, SlotChoice

End = Any  # what a kind calls a span or shape. Ends can be sorted, and the gold's have a `key`.
Namer = Callable[[End], str]


class Relation(NamedTuple):
    source: End
    target: End
    label: str  # empty for a bare arrow
    mutual: bool = False  # if so, the ends are in order


Arrows = tuple[Relation, ...]


class MatchedRelations(NamedTuple):
    """One answer's relations, and each of its ends' partner in the gold."""

    relations: Sequence[Relation]
    partners: Mapping[End, End]

    def carried_over(self) -> set[Relation]:
        """The relations whose ends both have a partner, drawn between the partners."""
        return {
            _relation(self.partners[source], self.partners[target], label, mutual)
            for source, target, label, mutual in self.relations
            if source in self.partners and target in self.partners
        }


class RelationSlot(NamedTuple):
    """Two ends in the gold that somebody related. Whoever lacks one of them abstains."""

    ends: tuple[End, End]
    votes: Mapping[str, Arrows]

    @property
    def key(self) -> str:
        return " ".join(end.key for end in self.ends)

    @property
    def disputed(self) -> bool:
        return len(set(self.votes.values())) > 1

    def marked(self) -> dict[str, bool]:
        return {who: bool(arrows) for who, arrows in self.votes.items()}


class RelationConsensus(NamedTuple):
    slot: RelationSlot
    gold: Arrows
    probability: float  # that the gold is right here
    tied: bool
    chosen: bool = False  # by a reviewer

    def as_slot(self, name: Namer, detail: Any = True) -> Slot:
        votes = {who: _text(arrows, name) for who, arrows in self.slot.votes.items()}
        gold, slot = _text(self.gold, name), self.slot
        return Slot(votes, gold, self.probability, slot.disputed, self.tied, {"relation": detail}, slot.key)

    def disputes(self, name: Namer, where: Json) -> list[Dispute]:
        """One, unless people agree or a reviewer chose."""
        if self.chosen or not self.slot.disputed:
            return []
        slot, right, where = self.as_slot(name), self.probability, {"about": "relation", **where}
        return [Dispute(slot.gold, right, slot.sources_by_value(), where, 1 - right, slot.key)]


def shown(label: str) -> str:
    return label or "(no label)"


def label_names(given: Any) -> list[str]:
    """An item's labels, sorted. Without any there is one, the empty one."""
    labels = given if isinstance(given, list | tuple) else [] if given is None else [given]
    if not all(isinstance(label, str | int) for label in labels):
        raise BadAnswerError(f"Labels are {given!r:.40}, not a list of names")
    return sorted(set(map(str, labels))) or [""]


def decode_relations(items: Sequence[Item], ends: Mapping[str, End], note: Note) -> Arrows:
    """The relations between these ends, which are given by their items' ids."""
    arrows = [item.extra for item in items if item.type == "relation"]
    if len(arrows) > MAX_REGIONS:
        raise LimitError(f"It has {len(arrows):,} relations, and the limit is {MAX_REGIONS:,}")
    relations: set[Relation] = set()
    loose = 0
    for arrow in arrows:
        source, target = ends.get(str(arrow.get("from_id"))), ends.get(str(arrow.get("to_id")))
        if source is None or target is None:
            loose += source is not target
            continue
        if arrow.get("direction") == "left":
            source, target = target, source
        mutual = arrow.get("direction") == "bi"
        relations.update(_relation(source, target, x, mutual) for x in label_names(arrow.get("labels")))
    if loose:
        note("loose_relation", f"Relations with an end outside this control are left out: {loose}.")
    return tuple(sorted(relations))


def relation_items(links: Iterable[RelationConsensus], ids: Mapping[End, str]) -> list[Json]:
    labels = defaultdict(list)
    for source, target, label, mutual in sorted(arrow for link in links for arrow in link.gold):
        labels[ids[source], ids[target], "bi" if mutual else "right"].append(label)
    return [
        {"type": "relation", "from_id": source, "to_id": target, "direction": direction}
        | {"labels": list(filter(None, dict.fromkeys(names)))}
        for (source, target, direction), names in labels.items()
    ]


def relation_slots(answers: Mapping[str, MatchedRelations]) -> list[RelationSlot]:
    drawn: dict[tuple[End, End], dict[str, list[Relation]]] = defaultdict(lambda: defaultdict(list))
    for who, answer in answers.items():
        for arrow in sorted(answer.carried_over()):
            drawn[min(arrow[:2]), max(arrow[:2])][who].append(arrow)
    has = {who: set(answer.partners.values()) for who, answer in answers.items()}
    return [
        RelationSlot(ends, {who: tuple(drawn[ends][who]) for who in answers if has[who].issuperset(ends)})
        for ends in sorted(drawn)
    ]


def fit_relations(
    tasks: Iterable[tuple[Sequence[RelationConsensus], MatchedRelations | None]],
) -> DetectionModel:
    """How often each person misses or invents a relation, from each task's slots and any true answer."""
    marks, known = [], []
    for links, truth in tasks:
        related = {frozenset(arrow[:2]) for arrow in truth.carried_over()} if truth else None
        marks += [link.slot.marked() for link in links]
        known += [None if related is None else frozenset(link.slot.ends) in related for link in links]
    return fit_detection(marks, known)


def select_relations(
    consensus: Consensus[Any],
    slots: Sequence[RelationSlot],
    model: DetectionModel,
    options: Options,
    name: Namer,
) -> list[RelationConsensus]:
    """Decide the slots, and count them into the consensus on their ends."""
    if not slots:
        return []
    marks = [slot.marked() for slot in slots]
    support, people = np.array([(sum(marked.values()), len(marked)) for marked in marks]).T
    real = np.round(model.probabilities(marks), 9)
    by_model = (support == people) | (real > 0.5), real == 0.5
    kept, tied = by_vote(support, people, options.quorum) if options.by_vote else by_model
    voted = map(_commonest, slots, real.tolist(), kept.tolist(), tied.tolist())
    links = [_as_chosen(link, consensus.answer_set.choices, name) for link in voted]
    consensus.expected_error = max(
        consensus.expected_error, sum(1 - x.probability for x in links) / len(links)
    )
    disputed, size = relation_counts(links)["relation"]
    consensus.size, consensus.disputed = consensus.size + size, consensus.disputed + disputed
    consensus.tied |= any(link.tied for link in links)
    consensus.applied |= {link.slot.key for link in links if link.chosen}
    return links


def relation_counts(links: Sequence[RelationConsensus]) -> dict[str, tuple[int, int]]:
    """How many are disputed, of those that are disputed or in the gold."""
    disputed = sum(link.slot.disputed for link in links)
    return {"relation": (disputed, sum(bool(link.gold) or link.slot.disputed for link in links))}


def _relation(source: End, target: End, label: str, mutual: bool) -> Relation:
    if mutual and target < source:
        source, target = target, source
    return Relation(source, target, label, mutual)


def _text(arrows: Arrows, name: Namer) -> str | None:
    texts = (
        f"{name(a.source)} {'↔' if a.mutual else '→'} {name(a.target)} [{shown(a.label)}]" for a in arrows
    )
    return " + ".join(texts) or None


def _commonest(slot: RelationSlot, real: float, keep: bool, even: bool) -> RelationConsensus:
    """The commonest labels and direction win; among equals, those that sort first."""
    if not keep:
        return RelationConsensus(slot, (), 1 - real, even)
    counts = Counter(arrows for arrows in slot.votes.values() if arrows)
    best, *others = sorted(counts, key=lambda arrows: (-counts[arrows], arrows))
    tied = even or (bool(others) and counts[others[0]] == counts[best])
    return RelationConsensus(slot, best, real * chance_of_commonest(counts.values()), tied)


def _as_chosen(link: RelationConsensus, choices: Sequence[SlotChoice], name: Namer) -> RelationConsensus:
    for key, value, _ in choices:
        for arrows in sorted({(), *link.slot.votes.values()}) if key == link.slot.key else ():
            if _text(arrows, name) == value:
                link = RelationConsensus(link.slot, arrows, 1.0, False, True)
    return link
