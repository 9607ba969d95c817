"""One task's consensuses, across its controls, as one gold and one list of disputes."""

from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any

from ls_consensus import marks
from ls_consensus.kinds.base import AnyKind
from ls_consensus.kinds.repeats import id_in, place_of_repeat, restored
from ls_consensus.records import Json
from ls_consensus.slots import AnswerSet, Consensus, ModelSource, Repeat, Slot, Source


def voted_gold(consensuses: Mapping[AnyKind, Sequence[Consensus[Any]]]) -> list[Json]:
    """A Label Studio result list. A per-region control must come after the one that drew its regions."""
    for own in consensuses.values():
        if own[0].answer_set.repeat:
            return _repeated_gold(consensuses)
    return _gold_of(consensuses)


def _repeated_gold(consensuses: Mapping[AnyKind, Sequence[Consensus[Any]]]) -> list[Json]:
    by_repeat: dict[Repeat, dict[AnyKind, list[Consensus[Any]]]] = {}
    for kind, own in consensuses.items():
        for consensus in own:
            by_repeat.setdefault(consensus.answer_set.repeat, {}).setdefault(kind, []).append(consensus)
    return [
        restored(item, repeat) if repeat else item
        for repeat in sorted(by_repeat)
        for item in _gold_of(by_repeat[repeat])
    ]


def _gold_of(consensuses: Mapping[AnyKind, Sequence[Consensus[Any]]]) -> list[Json]:
    items: list[Json] = []
    for kind, own in consensuses.items():
        shown = {item.get("id"): item for item in reversed(items)} if items else {}
        for consensus in own:
            encoded = kind.encode(consensus)
            if region := consensus.answer_set.region:
                _pass_on_doubts(shown[region.id], kind.control.name, consensus, encoded)
                encoded = list(map(region.tie, encoded))
            items += encoded
    for kind, own in consensuses.items():
        items = kind.prune(items, own)
    return items


def _pass_on_doubts(shown: Json, control: str, consensus: Consensus[Any], items: Sequence[Json]) -> None:
    """The editor shows one item of a region, so that one gets the doubts of the items tied to it."""
    shown["score"] = round(shown.get("score", 1) * (1 - consensus.expected_error), 4)
    doubts = [note for item in items for note in item.get("meta", {}).get("text", ())]
    if not doubts and consensus.disputed:
        doubts = ["tied" if consensus.tied else "disputed"]
    if doubts:
        meta = shown.get("meta", {})
        notes = (*meta.get("text", ()), *(f"{control}: {doubt}" for doubt in doubts))
        shown["meta"] = {**meta, "text": [" ".join(f"{note.rstrip('.')}." for note in notes)]}


def unmarked(item: Json) -> Json:
    """A reviewer's corrected copy of our prediction still has our marker, which is not gold."""
    meta = item.pop("meta", None)
    if isinstance(meta, dict):
        meta = {key: value for key, value in meta.items() if key not in (marks.FLAG, marks.META_KEY)}
        if meta:
            item["meta"] = meta
    return item


def ranked_disputes(consensuses: Iterable[tuple[AnyKind, Consensus[Any], Sequence[Slot]]]) -> list[Json]:
    """As the result document has them. Each consensus comes with its slots, or with none."""
    found: list[tuple[float, Json]] = []
    for kind, consensus, slots in consensuses:
        if not (disputes := kind.listed_disputes(consensus, slots)):
            continue
        control, place = kind.control.name, _place(kind, consensus.answer_set, with_edges=True)
        has_models = ModelSource in map(type, consensus.answer_set.answers)
        for gold, probability, alternatives, where, weight, _, _, _ in disputes:
            entry = {
                "control": control,
                "gold": gold,
                "probability": round(probability, 4),
                "alternatives": [{"value": value, "sources": [*who]} for value, who in alternatives.items()],
                **place,
                **where,
            }
            if has_models and _is_overruled(gold, alternatives):
                entry["overruled"] = True
            found.append((weight, entry))
    if len(found) > 1:
        found.sort(key=lambda weighed: -round(weighed[0], 9))
    return list(map(itemgetter(1), found))


def soft_labels(kind: AnyKind, consensuses: Sequence[Consensus[Any]]) -> list[Json]:
    """One control's on a task. Those of a region or of a repeated control say where they belong."""
    found: list[Json] = []
    for consensus in consensuses:
        if labels := kind.soft_labels(consensus):
            place = _place(kind, consensus.answer_set, with_edges=False)
            found += [label | place for label in labels] if place else labels
    return found


def _place(kind: AnyKind, answer_set: AnswerSet[Any], with_edges: bool) -> Json:
    """Which region and which copy of a repeated control, if any."""
    region, repeat = answer_set.region, answer_set.repeat
    place = {"region": id_in(region.id, repeat), **(region.where if with_edges else {})} if region else {}
    return {**place, **place_of_repeat(kind.control, repeat)} if repeat else place


def _is_overruled(gold: str | None, alternatives: Mapping[str | None, Sequence[Source]]) -> bool:
    """Whether the gold follows a model although more people gave something else."""
    backers = alternatives.get(gold, ())
    if not any(isinstance(who, ModelSource) for who in backers):
        return False
    people = {
        value: sum(not isinstance(who, ModelSource) for who in own) for value, own in alternatives.items()
    }
    return people[gold] < max(people.values())
