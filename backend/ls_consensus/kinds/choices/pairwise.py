"""Pairwise comparisons, and how often each system wins them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import regex

from ls_consensus.agreement.summary import Agreement
from ls_consensus.errors import BadAnswerError
from ls_consensus.kinds.choices.single import SingleChoice
from ls_consensus.kinds.decoding import Note
from ls_consensus.options import Options
from ls_consensus.records import CONDITIONS, Control, Item, Json, Task
from ls_consensus.slots import Consensus
from ls_consensus.stats.arrays import numbered
from ls_consensus.stats.wilson import group_shares

LEFT, RIGHT, NEITHER = "left", "right", "neither"
_CREDIT = {LEFT: 1.0, RIGHT: 0.0, NEITHER: 0.5}  # of the left side
_NAMES_A_SYSTEM = regex.compile(r"model|system|engine|method|source|provider|variant", regex.IGNORECASE)
_SIDE_WORDS = {"a": "b", "A": "B", "1": "2", "0": "1", "left": "right", "Left": "Right", "first": "second"}
_SIDE = regex.compile(r"(?<![a-z])(?:a|left|first)(?![a-z])|A(?![a-zA-Z])|Left|(?<!\d)[01](?!\d)")
_LONGEST_NAME, _MOST_IN_NOTE = 100, 6


class PairwiseChoice(SingleChoice):
    """The editor has no button for a tie, so picking neither side is that answer. Its gold is no item."""

    def __init__(self, control: Control, options: Options) -> None:
        super().__init__(control, options)
        self._listed = [LEFT, RIGHT, NEITHER]
        self._surely_asked = not any(control.attributes.get(condition) for condition in CONDITIONS)

    def decode(self, items: Sequence[Item], task: Task, note: Note) -> str | None:
        answer = super().decode(items, task, note)
        if answer not in (None, "none", *self._listed):
            raise BadAnswerError(f"A comparison is 'left' or 'right', not {answer[:40]!r}")  # type: ignore[index]
        return NEITHER if answer == "none" or (answer is None and self._surely_asked) else answer

    def encode(self, consensus: Consensus[str]) -> list[Json]:
        return [] if consensus.gold == NEITHER else [self.item({"selected": consensus.gold}, id=self.item_id)]

    def with_findings(self, agreement: Agreement, consensuses: Sequence[Consensus[str]]) -> Agreement:
        tasks = [consensus.answer_set.task for consensus in consensuses]
        fields = self._system_fields(tasks)
        if tasks and fields and not all(any(field in task.data for task in tasks) for field in fields):
            note = f"There are no win rates: the tasks lack a field of --systems {','.join(fields)}."
            return replace(agreement, notes=(*agreement.notes, note))
        sides = [side.strip() for side in self.control.attributes.get("toname", "").split(",")]
        sides = sides if len(sides) == 2 else [LEFT, RIGHT]
        outcomes = []
        for task, consensus in zip(tasks, consensuses, strict=True):
            left, right = (_name(task, field) for field in fields) if fields else sides
            tied = consensus.tied and consensus.answer_set.truth is None
            credit = 0.5 if tied else _CREDIT[consensus.final]
            if left and right and left != right:
                outcomes += [(left, credit), (right, 1 - credit)]
        rates = _win_rates(outcomes)
        details = {**agreement.details, "win_rates": rates, "system_fields": fields and list(fields)}
        notes = (*agreement.notes, *_notes(rates, fields, consensuses))
        return replace(agreement, details=details, notes=notes)

    def _in_order(self, seen: Any, scale: Any) -> list[str]:
        return [label for label in self._listed if label != NEITHER or label in seen]

    def _system_fields(self, tasks: Sequence[Task]) -> Sequence[str] | None:
        """The fields of the data that name the left and the right system."""
        if self.options.systems:
            return self.options.systems
        keys = sorted({key for task in tasks for key in task.data})
        named = [key for key in keys if _NAMES_A_SYSTEM.search(key) and key != self.control.data_key]
        pairs = [(key, other) for key in named for other in _counterparts(key) if other in named]
        # A field such as model_a_answer holds what was compared, which is another text each time.
        return next((pair for pair in pairs if _holds_names(tasks, pair)), None)


def _counterparts(key: str) -> Iterator[str]:
    return (key[: side.start()] + _SIDE_WORDS[side[0]] + key[side.end() :] for side in _SIDE.finditer(key))


def _holds_names(tasks: Sequence[Task], fields: Sequence[str]) -> bool:
    names = [name for task in tasks for field in fields if (name := _name(task, field))]
    return bool(names) and len(set(names)) <= max(2, 0.75 * len(names))


def _name(task: Task, field: str) -> str | None:
    name = task.data.get(field)
    return str(name).strip() if isinstance(name, str | int) and len(str(name)) <= _LONGEST_NAME else None


def _win_rates(outcomes: Sequence[tuple[str, float]]) -> list[Json]:
    """From each system's credit in each of its comparisons. The best system comes first."""
    systems, system = numbered(name for name, _ in outcomes)
    credits, times = np.array([credit for _, credit in outcomes]), Counter(outcomes)
    figures = group_shares(system, len(systems), credits, np.ones(len(credits)), "no comparisons")
    counted = {"wins": 1.0, "ties": 0.5, "losses": 0.0}
    return [
        {
            "system": name,
            "win_rate": figure.to_json(),
            **{key: times[name, of] for key, of in counted.items()},
        }
        for name, figure in sorted(
            zip(systems, figures, strict=True), key=lambda e: (-(e[1].value or 0), e[0])
        )
    ]


def _notes(rates: Sequence[Json], fields: Any, consensuses: Sequence[Consensus[str]]) -> Iterator[str]:
    if rates:
        listed = ", ".join(f"{rate['system']} {_percent(rate['win_rate'])}" for rate in rates[:_MOST_IN_NOTE])
        more = f", and {len(rates) - _MOST_IN_NOTE:,} more" if len(rates) > _MOST_IN_NOTE else ""
        by = (
            f"by {' and '.join(fields)}"
            if fields
            else "by side (--systems names the fields with the systems)"
        )
        yield f"Win rates {by}, with 95% intervals and a tie as half: {listed}{more}."
    if neither := sum(answer == NEITHER for c in consensuses for answer in c.answer_set.answers.values()):
        yield f"Picking neither side counts as the answer “no preference”, which {neither:,} answers gave."


def _percent(figure: Mapping[str, Any]) -> str:
    interval = " ({:.0%} to {:.0%})".format(*figure["interval"]) if figure["interval"] else ""
    return f"{figure['value']:.0%}{interval}"
