"""Dynamic choices: the options that a task brings in its own data."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ls_consensus.kinds.choices.codec import MAX_DEPTH, Path, is_tree
from ls_consensus.kinds.repeats import value_at
from ls_consensus.records import Control, Task
from ls_consensus.slots import AnswerSet


def offered_paths(control: Control, task: Task) -> list[Path] | None:
    """What the editor showed, in order. None unless the control finds options in the task."""
    field = control.attributes.get("value", "").strip()
    if not field.startswith("$"):
        return None
    # A Repeater's copy has its own options under the whole path.
    entries = _parsed(task.data.get(field[1:]) or value_at(task.data, field))
    if not isinstance(entries, list):
        return None
    nested = is_tree(control)
    return [
        path for path in dict.fromkeys([*control.paths, *_paths(entries, ())]) if nested or len(path) == 1
    ]


def varying_options(control: Control, answer_sets: Sequence[AnswerSet[Any]]) -> list[list[Path]] | None:
    """Each answer set's options, if all are known and they are not the same everywhere."""
    options = []
    for answer_set in answer_sets:
        if (own := offered_paths(control, answer_set.task)) is None:
            return None
        options.append(own)
    return options if len(set(map(frozenset, options))) > 1 else None


def labels_by_place(control: Control, answer_set: AnswerSet[str]) -> list[str]:
    """A single choice's options, followed by any other label that was given."""
    offered = [path[0] for path in offered_paths(control, answer_set.task) or ()]
    return list(dict.fromkeys([*offered, *sorted(answer_set.answers.values())]))


def by_place(answer_set: AnswerSet[str], labels: Sequence[str]) -> AnswerSet[Any]:
    """With each label replaced by its place among these, or by -1."""
    place = {label: at for at, label in enumerate(labels)}
    placed: AnswerSet[Any] = answer_set
    return replace(
        placed,
        answers={who: place[label] for who, label in answer_set.answers.items()},
        truth=None if answer_set.truth is None else place.get(answer_set.truth, -1),
        drafts={who: d._replace(answer=place.get(d.answer, -1)) for who, d in answer_set.drafts.items()},
    )


def _parsed(value: Any) -> Any:
    """A table holds a list as JSON text."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return None


def _paths(entries: Any, above: Path) -> Iterator[Path]:
    for entry in entries if isinstance(entries, list) and len(above) < MAX_DEPTH else ():
        option = entry if isinstance(entry, Mapping) else {"value": entry}
        if isinstance(label := option.get("alias") or option.get("value"), str | int):
            yield (path := (*above, str(label)))
            yield from _paths(option.get("children"), path)
