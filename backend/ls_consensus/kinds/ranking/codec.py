"""A Ranker's answers, and the state in which the editor starts it."""

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ls_consensus.errors import BadAnswerError, LimitError
from ls_consensus.records import DEFAULT_BUCKET, Control, Item, Task

MAX_ITEMS = 200  # every pair of them is a slot
UNPLACED = "_"  # the editor's column of items that are in no bucket


class Ranking(NamedTuple):
    """Lists of ids, the top first, sorted by their names. Without buckets the one list has the name ""."""

    lists: tuple[tuple[str, tuple[str, ...]], ...]

    @property
    def has_buckets(self) -> bool:
        return any(name for name, _ in self.lists)

    def places(self) -> dict[str, tuple[str, int]]:
        """Each item's list, and its place there."""
        return {item: (name, at) for name, items in self.lists for at, item in enumerate(items)}


def decode_ranking(control: Control, items: Sequence[Item]) -> Ranking | None:
    own = next((item for item in items if item.control == control.name), None)
    if own is None:
        return None
    given = own.value.get("ranker")
    if not isinstance(given, Mapping) or not all(isinstance(ids, list | tuple) for ids in given.values()):
        raise BadAnswerError(f"A ranking must hold lists of ids, not {reprlib.repr(given)}")
    if (size := sum(map(len, given.values()))) > MAX_ITEMS or len(given) > MAX_ITEMS:
        raise LimitError(f"There are {size:,} items in {len(given):,} lists, over the limit of {MAX_ITEMS}")
    lists = {str(name): tuple(map(_id, ids)) for name, ids in given.items()}
    if len({item for ids in lists.values() for item in ids}) < size:
        raise BadAnswerError("An item is ranked twice")
    # In a Repeater, the one list bears the copy's name.
    if list(lists) == [control.name] or (len(lists) == 1 and control.repeaters and not control.labels):
        lists = {"": next(iter(lists.values()))}
    elif not control.inferred and not control.labels and lists:
        raise BadAnswerError(f"The Ranker has no buckets, but the answer has {reprlib.repr(list(lists))}")
    elif unknown := [name for name in lists if control.labels and name not in (UNPLACED, *control.labels)]:
        raise BadAnswerError(f"The Ranker has no bucket {reprlib.repr(unknown[0])}")
    return Ranking(tuple(sorted(lists.items()))) if size else None


def listed_items(control: Control, task: Task) -> dict[str, Mapping[str, Any]]:
    """The List's entries by id, in the order in which it shows them. Empty if the data does not have them."""
    for entries in (task.data.get(control.data_key or ""), *(task.data.values() if control.inferred else ())):
        if (
            isinstance(entries, list)
            and entries
            and all(isinstance(e, Mapping) and "id" in e for e in entries)
        ):
            return {str(entry["id"]): entry for entry in entries}
    return {}


def is_untouched(control: Control, ranking: Ranking, listed: Sequence[str]) -> bool:
    """The editor saves a Ranker that nobody moved: every item is where it started, in the data's order."""
    filled = [(name, items) for name, items in ranking.lists if items]
    if len(filled) != 1 or len(filled[0][1]) < 2:
        return False
    [(name, items)] = filled
    if name == UNPLACED:
        return True
    # Without a config, a default bucket shows in that there is no column for unplaced items.
    may_be_default = control.inferred and UNPLACED not in dict(ranking.lists)
    if name not in ("", control.attributes.get(DEFAULT_BUCKET)) and not may_be_default:
        return False
    # A browser puts ids that look like whole numbers first, in ascending order.
    by_number = sorted(listed, key=lambda item: (0, len(item), item) if item.isdecimal() else (1, 0, ""))
    return list(items) in (list(listed), by_number)


def _id(given: Any) -> str:
    if type(given) not in (str, int):
        raise BadAnswerError(f"An item's id must be text, not {reprlib.repr(given)}")
    return str(given)
