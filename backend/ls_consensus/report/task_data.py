"""One task as the JSON that its page is drawn from."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from ls_consensus.analysis.models import latest_by_version
from ls_consensus.kinds.decoding import Decoder
from ls_consensus.records import Annotation, Item, Json, RecordId
from ls_consensus.report import formatting
from ls_consensus.report.task_content import TaskContent
from ls_consensus.results import Part, Result, TaskResult
from ls_consensus.slots import AnswerSet, Slot

Slotted = Sequence[tuple[Part, list[Slot]]]

# How a vote is written, besides its text and null for "nothing here". static/store.js reads them.
_AS_GOLD, _ABSTAINS = 0, False
_DISPUTED, _TIED = 1, 2
_MOST_DESCRIBED, _MOST_PROBLEMS = 400, 20


@runtime_checkable
class _OverText(Protocol):
    def text(self, answer_set: AnswerSet[Any]) -> str | None:
        """What the offsets in the kind's slots index."""


class TaskData:
    def __init__(self, result: Result) -> None:
        self.result = result
        self.content = TaskContent(result.project)
        self._numbers = {name: number for number, name in enumerate(result.controls)}
        self._problems: dict[RecordId | None, list[str]] = {}
        for problem in result.problems:
            self._problems.setdefault(problem.task, []).append(formatting.shorten(problem.message, 1000))
        self._over_text = {n: t.kind for n, t in result.controls.items() if isinstance(t.kind, _OverText)}

    def slotted(self, task: TaskResult) -> Slotted:
        """Each part with its slots. Where a person chose the gold, the votes are aligned with that."""
        chosen = task.task_votes.truth
        if chosen is None:
            return [(part, part.slots()) for part in task.parts]
        whole = (self._beside_choice(task, name, chosen) for name in self.result.controls)
        per_region = [(part, part.slots()) for part in task.parts if part.answer_set.region is not None]
        return [*filter(None, whole), *per_region]

    def to_json(self, task: TaskResult, slotted: Slotted) -> Json:
        source, chosen = task.task_votes.task, task.task_votes.truth
        numbers = _region_numbers(task)
        parts = [self._part(part, slots, chosen, numbers) for part, slots in slotted]
        drawn = [part["text"] for part in parts if "text" in part]
        return {
            "id": str(task.id),
            "reason": task.reason,
            "fields": self.content.fields(source, without=drawn),
            "parts": parts,
            "answers": list(map(_answer, task.task_votes.votes)),
            "uncounted": list(map(_answer, task.task_votes.uncounted)),
            "problems": self._problems.get(task.id, [])[:_MOST_PROBLEMS],
            "chosen": chosen and {"by": chosen.annotator, "text": describe(chosen.items)},
            "models": [[version, describe(p.items)] for version, p in latest_by_version(source).items()],
        }

    def _beside_choice(
        self, task: TaskResult, name: str, chosen: Annotation
    ) -> tuple[Part, list[Slot]] | None:
        control_result, source = self.result.controls[name], task.task_votes.task
        kind = control_result.kind
        if kind.control.per_region:
            return None
        voted = next((part for part in task.parts if part.kind is kind), None)
        truth = Decoder(kind, []).answer(chosen.items, source, chosen.annotator)
        if truth is None:
            return None if voted is None else (voted, voted.slots())
        answers = {**(voted.answer_set.answers if voted else {}), chosen.annotator: truth}
        answer_set = AnswerSet(source, {who: answers[who] for who in sorted(answers)})
        part = Part(kind, answer_set, kind.judge([answer_set], control_result.model)[0])
        return part, [_decided_by(chosen.annotator, slot) for slot in part.slots()]

    def _part(
        self, part: Part, slots: list[Slot], chosen: Annotation | None, numbers: Mapping[str, int]
    ) -> Json:
        kind, answer_set, _ = part
        entry: Json = {
            "control": self._numbers[kind.control.name],
            "who": list(answer_set.answers),
            "slots": [_slot(slot, answer_set.answers) for slot in slots],
        }
        if chosen is not None and chosen.annotator in answer_set.answers:
            entry["chosen"] = chosen.annotator
        if kind.control.name in self._over_text:
            entry["text"] = self._over_text[kind.control.name].text(answer_set)
        if answer_set.region is not None:
            text = answer_set.region.geometry.get("text")
            quoted = [f"“{formatting.shorten(text, 60)}”"] if isinstance(text, str) else []
            name = f"Region {numbers[answer_set.region.id]}:" if answer_set.region.id in numbers else "On"
            entry["region"] = " ".join([name, *answer_set.region.labels, *quoted]).rstrip(":")
        return entry


def _answer(annotation: Annotation) -> list[Any]:
    return [annotation.annotator, annotation.id, annotation.lead_time, describe(annotation.items)]


def describe(items: Sequence[Item]) -> str:
    """An answer in one line, whatever its kind."""
    texts = [_describe_item(item) for item in items]
    if len(texts) > 1:
        texts = [text if times == 1 else f"{text} ×{times}" for text, times in Counter(texts).items()]
    text = " · ".join(texts) or "nothing"
    return text if len(text) <= _MOST_DESCRIBED else formatting.shorten(text, _MOST_DESCRIBED)


def _describe_item(item: Item) -> str:
    value = item.value
    labels = _joined(value.get(item.type, value.get("selected")), ", ")
    text = _joined(value.get("text"), " ")
    return f"{text} [{labels}]" if text and labels else text or labels or f"({item.type})"


def _joined(value: Any, between: str) -> str:
    if isinstance(value, list):
        return between.join([entry if type(entry) is str else _joined(entry, " / ") for entry in value])
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)


def _region_numbers(task: TaskResult) -> dict[str, int]:
    """By id, the numbers that the drawing gives the gold's regions, if per-region answers refer to them."""
    if task.task_votes.truth is not None or all(part.answer_set.region is None for part in task.parts):
        return {}
    drawn = (
        kind.regions(answer_set, consensus)
        for kind, answer_set, consensus in task.parts
        if kind.name == "regions"
    )
    return {region.id: number for regions in drawn for number, region in enumerate(regions, 1)}


def _decided_by(who: str, slot: Slot) -> Slot:
    gold = slot.votes.get(who)
    disputed = slot.disputed or any(vote != gold for vote in slot.votes.values())
    detail = {key: value for key, value in slot.detail.items() if key != "probabilities"}
    return Slot(slot.votes, gold, 1, disputed, False, detail)


def _slot(slot: Slot, people: Iterable[str]) -> list[Any]:
    votes = [slot.votes.get(who, _ABSTAINS) for who in people]
    entry = [
        slot.gold,
        # Whole percents, rounded down so that a doubt never reads as certainty.
        int(slot.probability * 100 + 1e-6),
        _DISPUTED * slot.disputed + _TIED * slot.tied,
        [_AS_GOLD if vote == slot.gold else vote for vote in votes],
    ]
    return [*entry, _rounded(slot.detail)] if slot.detail else entry


def _rounded(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 3)
    if isinstance(value, Mapping):
        # A series may count in tiny units.
        return {key: entry if key in ("start", "end") else _rounded(entry) for key, entry in value.items()}
    return [_rounded(entry) for entry in value] if isinstance(value, list | tuple) else value
