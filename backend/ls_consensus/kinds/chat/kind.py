"""Chat. Two people's messages are the same only if they have the same role and text."""

import reprlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np

from ls_consensus.agreement.summary import Agreement
from ls_consensus.errors import BadAnswerError
from ls_consensus.kinds.base import Kind, View, stable_id
from ls_consensus.kinds.decoding import Note
from ls_consensus.records import Item, Json, Task
from ls_consensus.slots import AnswerSet, Consensus, GoldRegion, Slot, SlotTable, Source
from ls_consensus.stats.arrays import Floats
from ls_consensus.stats.bootstrap import Bootstrap

_SMOOTHING = 0.1  # votes against a message that everybody has


@dataclass(frozen=True)
class Message:
    role: str
    content: str
    repeat: int  # how often the conversation has said the same before
    id: str | None = field(compare=False)
    saved: Mapping[str, Any] = field(compare=False)

    @property
    def key(self) -> str:
        return stable_id(repr((self.role, self.content, self.repeat)))

    @property
    def text(self) -> str:
        return f"{self.role}: {self.content}"


Conversation = tuple[Message, ...]


class ChatKind(Kind[Conversation, SlotTable[Conversation], None]):
    """A slot is a message. The gold is the conversation most like the others: a mix would not make sense."""

    name = "chat"
    slot_name = "message"

    def decode(self, items: Sequence[Item], task: Task, note: Note) -> Conversation | None:
        own = [
            (item.id, item.value.get("chatmessage")) for item in items if item.control == self.control.name
        ]
        # A per-message answer repeats its message, which need not have an item of its own.
        beside = {
            i.id: i.value["chatmessage"]
            for i in items
            if i.target == self.control.name and "chatmessage" in i.value
        }
        own += [(id, saved) for id, saved in beside.items() if id not in dict(own)]
        for _, saved in own:
            if not isinstance(saved, Mapping) or not isinstance(saved.get("content"), str):
                raise BadAnswerError(f"A message must have a content, not {reprlib.repr(saved)}")
        given: list[tuple[str | None, Any]] = own
        if all(type(saved.get("createdAt")) in (int, float) for _, saved in given):
            given.sort(key=lambda message: message[1]["createdAt"])
        said: Counter[tuple[str, str]] = Counter()
        messages = []
        for id, saved in given:
            what = str(saved.get("role", "")), saved["content"].strip()
            messages.append(Message(*what, said[what], id, saved))
            said[what] += 1
        return tuple(messages) or None

    def encode(self, consensus: Consensus[Conversation]) -> list[Json]:
        return [
            self.item({"chatmessage": dict(m.saved)}, id=m.key, type="chatmessage") for m in consensus.gold
        ]

    def align(self, answer_sets: Sequence[AnswerSet[Conversation]]) -> SlotTable[Conversation]:
        return SlotTable(answer_sets)

    def fit(self, table: SlotTable[Conversation]) -> None:
        """Nothing is learnt: messages are what was said, not judgements."""

    def predict(self, table: SlotTable[Conversation], model: None) -> list[dict[Message, float]]:
        return [
            {m: n / (len(s.answers) + _SMOOTHING) for m, n in Counter(_all_messages(s)).items()}
            for s in table.answer_sets
        ]

    def select(
        self, table: SlotTable[Conversation], probabilities: list[dict[Message, float]], model: None
    ) -> list[Consensus[Conversation]]:
        return list(map(_consensus, table.answer_sets, probabilities))

    def slots(self, consensus: Consensus[Conversation]) -> list[Slot]:
        right, tied = consensus.alignment
        slots = []
        for message in right:
            votes = {
                who: message.text if message in own else None
                for who, own in consensus.answer_set.answers.items()
            }
            gold, disputed = message.text if message in consensus.gold else None, None in votes.values()
            where = {"text": message.text[:200]}
            slots.append(
                Slot(votes, gold, right[message], disputed, message in tied, key=message.key, where=where)
            )
        return slots

    def score(self, pairs: Sequence[tuple[Conversation, Conversation]], model: None) -> Floats:
        return np.array([(_f1(answer, truth), 1) for answer, truth in pairs], dtype=float)

    def agreement(self, consensuses: Sequence[Consensus[Conversation]]) -> Agreement:
        pairs = [(c, *two) for c in consensuses for two in combinations(c.answer_set.answers.values(), 2)]
        shared = np.array([2.0 * len(set(one) & set(other)) for _, one, other in pairs])
        sizes = np.array([len(one) + len(other) for _, one, other in pairs], dtype=float)
        bootstrap = Bootstrap([c.answer_set.task.id for c, _, _ in pairs], self.options.seed)
        note = (
            "People held different conversations. Per-message answers are compared on shared messages only."
        )
        return Agreement(
            {"f1": bootstrap.ratio(shared, sizes, "no shared tasks")},
            notes=(note,) * bool((shared < sizes).any()),
        )

    def regions(
        self, consensus: Consensus[Conversation], others: Mapping[Source, Conversation]
    ) -> list[GoldRegion]:
        everybody = {**consensus.answer_set.answers, **others}
        return [
            GoldRegion(
                message.key,
                {"chatmessage": dict(message.saved)},
                {who: (m.id,) for who, own in everybody.items() for m in own if m == message and m.id},
                labels=(message.role,),
                number=number,
                where={"text": message.text[:200]},
            )
            for number, message in enumerate(consensus.gold, 1)
        ]

    def describe(self, consensus: Consensus[Conversation], slots: Sequence[Slot]) -> View:
        return View(" | ".join(slot.gold for slot in slots if slot.gold), ())


def _consensus(
    answer_set: AnswerSet[Conversation], chances: Mapping[Message, float]
) -> Consensus[Conversation]:
    given = sorted(answer_set.answers.values(), key=_sort_key)
    likeness = [round(sum(_f1(one, other) for other in given), 9) for one in given]
    best, *equals = (own for own, like in zip(given, likeness, strict=True) if like == max(likeness))
    messages = list(dict.fromkeys(best))
    for own in given:
        for before, message in zip((None, *own), own, strict=False):
            if message not in messages:  # it follows what it follows in its own conversation
                messages.insert(messages.index(before) + 1 if before else 0, message)
    choices = {key: value for key, value, _ in answer_set.choices}
    chosen = {m: bool(choices[m.key]) for m in messages if choices.get(m.key, "") in (m.text, None)}
    gold = tuple(message for message in messages if chosen.get(message, message in best))
    right = {m: 1.0 if m in chosen else chances[m] if m in gold else 1 - chances[m] for m in messages}
    tied = {message for own in equals for message in set(own) ^ set(best)} - chosen.keys()
    return Consensus(
        answer_set,
        gold,
        round(1 - fmean(right.values()), 9),
        fmean(_f1(*two) for two in combinations(given, 2)) if len(given) > 1 else None,
        len(messages),
        sum(any(message not in own for own in given) for message in messages),
        bool(tied),
        (right, tied),
        applied=frozenset(message.key for message in chosen),
    )


def _sort_key(conversation: Conversation) -> list[tuple[str, str]]:
    """By content, so that the order of people settles no tie."""
    return [(message.text, repr(sorted(message.saved.items()))) for message in conversation]


def _all_messages(answer_set: AnswerSet[Conversation]) -> list[Message]:
    return [message for conversation in answer_set.answers.values() for message in conversation]


def _f1(one: Conversation, other: Conversation) -> float:
    return 2 * len(set(one) & set(other)) / (len(one) + len(other)) if one or other else 1.0
