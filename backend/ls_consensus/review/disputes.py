"""What people disagree about across a project, and on which tasks."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from heapq import nlargest
from itertools import combinations

from ls_consensus.slots import Slot

Vote = str | None
Pair = tuple[Vote, Vote]


def pair_of(first: Vote, second: Vote) -> Pair:
    """The same for either order. "Nothing here" comes last."""
    return (second, first) if first is None or (second is not None and second < first) else (first, second)


class Disputes:
    """One control's disputed slots, added task by task. Tasks are whatever numbers the caller gives."""

    def __init__(self) -> None:
        self.slots: defaultdict[Pair, int] = defaultdict(int)  # in which both votes were given
        self.tasks: defaultdict[Pair, list[int]] = defaultdict(list)
        self.slips: defaultdict[str, Counter[Pair]] = defaultdict(Counter)  # a person's (gold, vote)

    def add(self, task: int, slots: Iterable[Slot]) -> None:
        for slot in slots:
            if not slot.disputed:
                continue
            given = set(slot.votes.values())
            # People who give one label may still dispute its extent.
            for first, second in combinations(given, 2) if len(given) > 1 else zip(given, given, strict=True):
                pair = pair_of(first, second)
                self.slots[pair] += first != second
                tasks = self.tasks[pair]
                if not tasks or tasks[-1] != task:
                    tasks.append(task)
            if not slot.tied:
                for who, vote in slot.votes.items():
                    if vote != slot.gold:
                        self.slips[who][slot.gold, vote] += 1

    def most_frequent(self, most: int, omissions: bool) -> list[Pair]:
        """Either two values against each other, or one against nothing; those on most tasks first."""
        pairs = [pair for pair, n in self.slots.items() if n and (pair[1] is None) == omissions]
        least = min(nlargest(most, map(len, map(self.tasks.__getitem__, pairs))), default=0)
        return sorted(
            (pair for pair in pairs if len(self.tasks[pair]) >= least),
            key=lambda pair: (-len(self.tasks[pair]), -self.slots[pair], pair[0] or "", pair[1] or ""),
        )[:most]

    def tasks_on(self, label: str) -> list[int]:
        return sorted({task for pair, tasks in self.tasks.items() if label in pair for task in tasks})
