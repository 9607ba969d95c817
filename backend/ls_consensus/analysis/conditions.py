"""Controls that show only after a choice in another. Not being asked is neither an answer nor agreement."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ls_consensus.kinds.base import AnyKind
from ls_consensus.records import Annotation, Condition, Control, Item
from ls_consensus.results import ControlResult
from ls_consensus.slots import AnswerSet, Consensus, TaskVotes

_CHOICE_TAGS = ("choices", "taxonomy")


def parents_first(kinds: Sequence[AnyKind]) -> list[AnyKind]:
    """Per-region controls last, and each control after those that its conditions name."""
    waiting, ordered = sorted(kinds, key=lambda kind: kind.control.per_region), []
    while waiting:
        names = {
            kind.control.name for kind in waiting if kind.control.per_region == waiting[0].control.per_region
        }
        free = (
            k
            for k in waiting
            if k.control.name in names and names.isdisjoint(c.control for c in k.control.conditions)
        )
        ordered.append(next(free, waiting[0]))
        waiting.remove(ordered[-1])
    return ordered


def asked(control: Control, votes: TaskVotes) -> TaskVotes:
    """Without the people who were not shown the control. What they answered before it was hidden is stale."""
    if _lacks_content(control, votes):
        return votes._replace(votes=(), truth=None)
    if not control.conditions:
        return votes
    shown = (_if_shown(control, vote) for vote in votes.votes)
    return votes._replace(
        votes=tuple(filter(None, shown)), truth=votes.truth and _if_shown(control, votes.truth)
    )


def _lacks_content(control: Control, votes: TaskVotes) -> bool:
    """Whether the task has nothing to ask about, and nobody answered."""
    data = votes.task.data
    if (
        control.per_region
        or control.needs_field is None
        or data.get(control.needs_field) not in (None, "", [])
    ):
        return False
    return not any(item.control == control.name for vote in votes.votes for item in vote.items)


def _if_shown(control: Control, vote: Annotation) -> Annotation | None:
    chosen = [item for item in vote.items if item.type in _CHOICE_TAGS]

    def is_shown(region: str | None) -> bool:
        return all(
            _holds(c, (i.value.get(i.type) for i in chosen if _is_meant(c, i, region)))
            for c in control.conditions
        )

    if not control.per_region:
        return vote if is_shown(None) else None
    return vote._replace(items=tuple(i for i in vote.items if i.control != control.name or is_shown(i.id)))


def _is_meant(condition: Condition, item: Item, region: str | None) -> bool:
    return condition.control in (None, item.control) and (
        not condition.per_region or region in (None, item.id)
    )


def _holds(condition: Condition, answers: Iterable[Any]) -> bool:
    """Each answer is an item's list of choices or paths. A path is known by its last step."""
    entries = [entry for answer in answers for entry in (answer if isinstance(answer, list) else [answer])]
    labels = [str(entry[-1] if isinstance(entry, list) else entry) for entry in entries if entry]
    return condition.selected == any(label in condition.values or not condition.values for label in labels)


def hide_unasked(
    control: Control, consensuses: Sequence[Consensus[Any]], done: Mapping[str, ControlResult]
) -> None:
    """Keep a control out of the gold wherever the gold of the others does not show it."""
    for condition in control.conditions:
        parents = [
            (parent.kind, parent.by_task())
            for name, parent in done.items()
            if condition.control in (None, name) and parent.kind.control.tag in _CHOICE_TAGS
        ]
        for consensus in consensuses if parents else ():
            own = consensus.answer_set
            golds = (
                item["value"].get(item["type"])
                for kind, by_task in parents
                for other in by_task.get(own.task.id, ())
                if _governs(other.answer_set, own)
                for item in kind.encode(other)
            )
            consensus.asked = consensus.asked and _holds(condition, golds)


def _governs(parent: AnswerSet[Any], child: AnswerSet[Any]) -> bool:
    depth = min(len(parent.repeat), len(child.repeat))
    same_region = not (parent.region and child.region) or parent.region.id == child.region.id
    return same_region and parent.repeat[:depth] == child.repeat[:depth]
