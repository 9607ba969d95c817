"""The list of tasks, in columns, and the named sets of tasks that the other pages link to."""

import hashlib
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any
from urllib.parse import quote

from ls_consensus.records import Json, RecordId
from ls_consensus.report import formatting
from ls_consensus.report.task_data import Slotted, TaskData
from ls_consensus.results import TaskResult

MOST_LISTED = 50_000
# Bytes of searchable text, shared out among the listed tasks.
_SEARCHABLE = 5_000_000
_COLUMNS = (
    *("id", "decision", "confidence", "agreement", "people", "wanted", "tied", "source"),
    *("content", "gold", "dissent"),
)


class TaskList:
    """A task is known by its position in the ranking, worst first."""

    def __init__(self, ranked: Sequence[TaskResult], data: TaskData) -> None:
        self.ranked, self._data = ranked, data
        self.listed = min(len(ranked), MOST_LISTED)
        self.room = _SEARCHABLE // max(self.listed, 1)
        self.clipped = False  # whether some task has more text than can be searched
        self._positions = {task.id: position for position, task in enumerate(ranked)}
        self._rows: list[tuple[Any, ...]] = []
        self._topics: dict[str, Json] = {}

    def add(self, task: TaskResult, slotted: Slotted) -> None:
        if len(self._rows) == self.listed:
            return
        content = " · ".join(self._data.content.texts(task.task_votes.task))
        texts = [content, " · ".join(_golds(slotted)), " ".join(_dissent(slotted))]
        characters, size = sum(map(len, texts)), len("".join(texts).encode(errors="replace"))
        self.clipped |= size > self.room
        self._rows.append(
            (
                str(task.id),
                task.decision,
                None if task.confidence is None else round(task.confidence, 4),
                None if task.agreement is None else round(task.agreement, 4),
                [vote.annotator for vote in task.task_votes.votes],
                task.wanted,
                task.tied,
                task.task_votes.source,
                *_fitted(texts, self.room * characters // max(size, 1)),
            )
        )

    def topic(
        self, title: str, positions: Iterable[int], *scope: object, sought: Json | None = None
    ) -> str | None:
        """A link to the list showing these tasks, or None if there are none.

        `sought` has the `control` and the two `votes` that their pages highlight.
        """
        listed = [position for position in positions if position < self.listed]
        if not listed:
            return None
        # Named by content, so that a link to the live page holds as the project moves on.
        key = hashlib.blake2s(ascii((title, scope)).encode(), digest_size=6).hexdigest()
        listed.sort()
        gaps = [position - before for before, position in zip([0, *listed], listed, strict=False)]
        self._topics[key] = {"title": title, "gaps": gaps, **(sought or {})}
        return f"#/tasks?topic={key}"

    def topic_of_ids(self, title: str, ids: Iterable[RecordId], *scope: object) -> str | None:
        return self.topic(title, self.positions(ids), *scope)

    def positions(self, ids: Iterable[RecordId]) -> list[int]:
        return [self._positions[id] for id in ids]

    def link(self, id: RecordId | None) -> str | None:
        listed = id is not None and self._positions.get(id, self.listed) < self.listed
        return f"#/task/{quote(str(id), safe='', errors='replace')}" if listed else None

    def to_json(self) -> Json:
        columns = {name: list(map(itemgetter(index), self._rows)) for index, name in enumerate(_COLUMNS)}
        return {"columns": columns, "topics": self._topics}


def _golds(slotted: Slotted) -> Iterable[str]:
    return [s.view.line or "(nothing)" for s in slotted if s.view.line or not s.consensus.answer_set.region]


def _dissent(slotted: Slotted) -> Iterable[str]:
    return dict.fromkeys(
        vote
        for shown in slotted
        for slot in shown.slots
        if slot.disputed
        for vote in slot.votes.values()
        if vote and vote != slot.gold
    )


def _fitted(texts: Sequence[str], room: int) -> list[str]:
    """The texts within `room` characters in all. Short ones leave their share to long ones."""
    if sum(map(len, texts)) <= room:
        return [" ".join(text.split()) for text in texts]
    fitted = list(texts)
    for done, index in enumerate(sorted(range(len(texts)), key=lambda index: len(texts[index]))):
        fitted[index] = formatting.shorten(texts[index], room // (len(texts) - done))
        room -= len(fitted[index])
    return fitted
