"""Controls that a task asks once for each entry of a list: those in a Repeater, and those with perItem.

A kind sees each copy as a task of its own, whose items bear the names in the config. The gold is
renamed back.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ls_consensus.records import Control, Item, Json, Task, name_pattern
from ls_consensus.slots import Repeat, TaskVotes

ITEM = "item_index"
_STEP = re.compile(r"[^$.\[\]]+")


class RepeatedItems:
    """One result's items by copy, as far as they matter to a repeated control."""

    def __init__(self, control: Control, items: Sequence[Item]) -> None:
        self._by_repeat: dict[Repeat, list[Item]] = {}
        self._relations = [item for item in items if not item.control]
        # Other controls' items tell that the submission was not empty.
        self._other = [Item("(other)", "", "", {})] if items else []
        self.own: set[Repeat] = set()
        names = (
            *control.names,
            *(condition.control for condition in control.conditions if condition.control),
        )
        regions: list[tuple[Repeat, Item]] = []
        texts: dict[tuple[str, str | None], list[Item]] = {}  # by target and region
        for item in items:
            for name in names:
                if found := name_pattern(name, control.repeaters).fullmatch(item.control):
                    repeat = _repeat_of(control, name, found, item)
                    renamed = item._replace(control=name, target=control.target)
                    self._by_repeat.setdefault(repeat, []).append(renamed)
                    if name == control.name:
                        self.own.add(repeat)
                    regions.append((repeat, item))
                    break
            else:
                if item.type == "textarea" and item.id:
                    texts.setdefault((item.target, item.id), []).append(item._replace(target=control.target))
        # What was typed in a region helps to match it, and to put it in reading order.
        for repeat, item in regions if texts else ():
            self._by_repeat[repeat] += texts.pop((item.target, item.id), ())

    def within(self, repeat: Repeat) -> tuple[Item, ...]:
        items = [item for depth in range(len(repeat) + 1) for item in self._by_repeat.get(repeat[:depth], ())]
        ids = {item.id for item in items}
        return (*items, *(item for item in self._relations if item.extra.get("from_id") in ids), *self._other)


def _repeat_of(control: Control, name: str, found: re.Match[str], item: Item) -> Repeat:
    indexes = found.groupdict()
    repeat = [
        (flag, int(indexes[f"r{at}"]))
        for at, (flag, _) in enumerate(control.repeaters)
        if f"r{at}" in indexes
    ]
    index = item.extra.get(ITEM, 0 if name == control.name else None)
    if control.is_on("peritem") and type(index) is int:
        repeat.append((ITEM, index))
    return tuple(repeat)


def split_votes(control: Control, votes: TaskVotes) -> dict[Repeat, TaskVotes]:
    """The copies that the task's data calls for, and any others that somebody answered."""
    given = [RepeatedItems(control, vote.items) for vote in votes.votes]
    truth = votes.truth and RepeatedItems(control, votes.truth.items)
    drafts = {who: RepeatedItems(control, draft.items) for who, draft in votes.drafts.items()}
    repeats = set(_listed(control, votes.task.data)).union(*(items.own for items in given))
    return {
        repeat: votes._replace(
            task=_entry_task(control, votes.task, repeat),
            votes=tuple(
                v._replace(items=own.within(repeat)) for v, own in zip(votes.votes, given, strict=True)
            ),
            truth=votes.truth._replace(items=truth.within(repeat)) if votes.truth and truth else None,
            drafts={who: votes.drafts[who]._replace(items=own.within(repeat)) for who, own in drafts.items()},
        )
        for repeat in sorted(repeats)
    }


def _listed(control: Control, data: Mapping[str, Any], outer: Repeat = ()) -> Iterator[Repeat]:
    levels = [*control.repeaters, *([(ITEM, _list_path(control))] if control.is_on("peritem") else [])]
    if len(outer) == len(levels):
        yield outer
    elif isinstance(entries := value_at(data, levels[len(outer)][1], outer), list):
        for index in range(len(entries)):
            yield from _listed(control, data, (*outer, (levels[len(outer)][0], index)))


def _list_path(control: Control) -> str:
    return control.target_attributes.get("valuelist") or f"${control.data_key}"


def _entry_task(control: Control, task: Task, repeat: Repeat) -> Task:
    """With the entry's own content in the target's field, and any options that it lists for the control."""
    if not control.repeaters:
        return task
    shown = value_at(task.data, control.target_attributes.get("value") or _list_path(control), repeat)
    data = {**task.data, control.data_key or "": shown}
    if (options := control.attributes.get("value", "")).startswith("$"):
        data[options[1:]] = value_at(task.data, options, repeat)
    return task._replace(data=data)


def value_at(data: Any, path: str, repeat: Repeat = ()) -> Any:
    """The value at a path such as "$turns[{{idx}}].text", or None."""
    for step in _STEP.findall(expanded(path, repeat)):
        if isinstance(data, list) and step.isdecimal() and int(step) < len(data):
            data = data[int(step)]
        else:
            data = data.get(step) if isinstance(data, Mapping) else None
    return data


def expanded(name: str, repeat: Repeat) -> str:
    for flag, index in repeat:
        name = name if flag == ITEM else name.replace(flag, str(index))
    return name


def id_in(id: str, repeat: Repeat) -> str:
    """Ids must differ from copy to copy."""
    return id + "".join(f"-{index}" for _, index in repeat)


def restored(item: Json, repeat: Repeat) -> Json:
    """An item of one copy's gold, as Label Studio names it."""
    names: Json = {key: expanded(item[key], repeat) for key in ("from_name", "to_name") if key in item}
    ids: Json = {key: id_in(item[key], repeat) for key in ("id", "from_id", "to_id") if key in item}
    return {**item, **names, **ids, **({ITEM: repeat[-1][1]} if repeat[-1][0] == ITEM else {})}


def place_of_repeat(control: Control, repeat: Repeat) -> Json:
    """Which copy a dispute lies in."""
    place: Json = {"from_name": expanded(control.name, repeat)} if control.repeaters else {}
    return place | {flag: index for flag, index in repeat if flag == ITEM}


def answered_copies(control: Control, items: Sequence[Item]) -> list[Control]:
    """A control of a Repeater under each name that these items answer."""

    def copy(part: Control, repeat: Repeat) -> Control:
        companions = tuple(copy(companion, repeat) for companion in part.companions)
        return replace(part, name=expanded(part.name, repeat), companions=companions, repeaters=())

    copies = (copy(control, repeat) for repeat in sorted(RepeatedItems(control, items).own))
    return list({each.name: each for each in copies}.values())
