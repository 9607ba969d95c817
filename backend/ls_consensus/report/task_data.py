"""One task as the JSON that its page is drawn from."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ls_consensus.analysis.drafts import latest_by_version
from ls_consensus.kinds.base import AnyKind, View
from ls_consensus.kinds.combine import ranked_disputes
from ls_consensus.kinds.repeats import id_in, place_of_repeat
from ls_consensus.records import Annotation, Item, Json, RecordId
from ls_consensus.report import formatting
from ls_consensus.report.task_content import TaskContent
from ls_consensus.results import Result, TaskResult
from ls_consensus.review.chosen import final_slots
from ls_consensus.slots import Consensus, Slot

# How a vote is written, besides its text and null for "nothing here". static/store.js reads them.
_AS_GOLD, _ABSTAINS = 0, False
_DISPUTED, _TIED = 1, 2
_MOST_DESCRIBED, _MOST_PROBLEMS, _MOST_DISPUTES = 400, 20, 500
_WORST, _SURE = 3, 0.9  # past its worst few disputes, a page lists only those that are less sure
_MANY_TASKS = 5000  # beyond which done tasks go without that list, to leave room for every page


class Shown(NamedTuple):
    """One control on one task or region, ready for the pages."""

    kind: AnyKind
    consensus: Consensus[Any]
    slots: list[Slot]
    view: View


Slotted = Sequence[Shown]


class TaskData:
    """Makes the JSON of each task's page."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self.content = TaskContent(result.project)
        self._numbers = {name: number for number, name in enumerate(result.controls)}
        self._problems: dict[RecordId | None, list[str]] = {}
        for problem in result.problems:
            self._problems.setdefault(problem.task, []).append(formatting.shorten(problem.message, 1000))

    def slotted(self, task: TaskResult) -> Slotted:
        return [
            Shown(kind, consensus, slots, kind.describe(consensus, slots))
            for kind, consensus, slots in final_slots(task, self.result.controls.values())
        ]

    def to_json(self, task: TaskResult, slotted: Slotted) -> Json:
        source, chosen = task.task_votes.task, task.task_votes.truth
        parts = [self._part(shown, chosen) for shown in slotted]
        # A task that is one slot shows its dispute in that slot's own table.
        listed = chosen is None and sum([len(shown.slots) for shown in slotted]) > 1
        listed = listed and (task.decision != "done" or len(self.result.tasks) <= _MANY_TASKS)
        disputes = ranked_disputes((s.kind, s.consensus, s.slots) for s in slotted) if listed else []
        doubtful = disputes[:_WORST] + [
            d for d in disputes[_WORST:] if d["probability"] < _SURE or "overruled" in d
        ]
        models = latest_by_version(source) if source.predictions else {}
        drawn = [part["text"] for part in parts if "text" in part]
        return {
            "id": str(task.id),
            "reason": task.reason,
            "fields": self.content.fields(source, without=drawn),
            "parts": parts,
            "disputes": doubtful[:_MOST_DISPUTES],
            "disputeCount": len(disputes),
            "answers": list(map(_answer, task.task_votes.votes)),
            "uncounted": list(map(_answer, task.task_votes.uncounted)),
            "problems": self._problems.get(task.id, [])[:_MOST_PROBLEMS],
            "chosen": chosen and {"by": chosen.annotator, "text": describe(chosen.items)},
            "models": [[version, describe(p.items)] for version, p in models.items()],
        }

    def _part(self, shown: Shown, chosen: Annotation | None) -> Json:
        answer_set = shown.consensus.answer_set
        entry: Json = {
            "control": self._numbers[shown.kind.control.name],
            "who": list(answer_set.answers),
            "slots": [_slot(slot, answer_set.answers) for slot in shown.slots],
            **shown.view.data,
        }
        if chosen is not None and chosen.annotator in answer_set.answers:
            entry["chosen"] = chosen.annotator
        if answer_set.repeat:
            entry["repeat"] = place_of_repeat(shown.kind.control, answer_set.repeat)
        if answer_set.region is not None:
            text = answer_set.region.geometry.get("text")
            quoted = [f"“{formatting.shorten(text, 60)}”"] if isinstance(text, str) else []
            name = (
                f"Region {answer_set.region.number}:" if answer_set.region.number and chosen is None else "On"
            )
            entry["regionId"] = id_in(answer_set.region.id, answer_set.repeat)
            entry["region"] = " ".join([name, *answer_set.region.labels, *quoted]).rstrip(":")
        return entry


def _answer(annotation: Annotation) -> list[Any]:
    return [annotation.annotator, annotation.id, annotation.lead_time, describe(annotation.items)]


def describe(items: Sequence[Item]) -> str:
    """An answer in one line, whatever its kind."""
    texts = list(map(_describe_item, items))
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
        if len(value) == 1 and type(value[0]) is str:
            return value[0]
        return between.join([entry if type(entry) is str else _joined(entry, " / ") for entry in value])
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)


def _slot(slot: Slot, people: Iterable[str]) -> list[Any]:
    given, gold = slot.votes, slot.gold
    entry = [
        gold,
        # Whole percents, rounded down so that a doubt never reads as certainty.
        int(slot.probability * 100 + 1e-6),
        _DISPUTED * slot.disputed + _TIED * slot.tied,
        [_AS_GOLD if (vote := given.get(who, _ABSTAINS)) == gold else vote for who in people],
    ]
    if slot.detail:
        entry.append(_rounded(slot.detail))
    return entry


def _rounded(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 3)
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, (dict, Mapping)):  # the test for a dict is much quicker
        # A series may count in tiny units.
        return {key: entry if key in ("start", "end") else _rounded(entry) for key, entry in value.items()}
    return list(map(_rounded, value)) if isinstance(value, (list, tuple)) else value
