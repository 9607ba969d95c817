"""Tasks grouped by a field of their data, and each group's agreement."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import regex

from ls_consensus import marks
from ls_consensus.records import Project
from ls_consensus.results import ControlResult, TaskResult
from ls_consensus.stats.difference import difference
from ls_consensus.subsets import Subset

MOST_VALUES = 50
NO_VALUE = "(none)"


def why_no_subsets(project: Project, field: str | None) -> str | None:
    if field is None or not project.tasks:
        return None
    if not any(field in task.data for task in project.tasks):
        names = {name: None for task in project.tasks for name in task.data if name not in marks.COLUMNS}
        return f"--by names {field!r}, but the tasks' fields are: {', '.join(list(names)[:30]) or 'none'}."
    if (values := len({_name(task.data.get(field)) for task in project.tasks})) > MOST_VALUES:
        return f"--by compares up to {MOST_VALUES} values, and {field!r} has {values:,}."
    return None


def assess_subsets(
    field: str, controls: Mapping[str, ControlResult], tasks: Sequence[TaskResult]
) -> dict[str, Subset]:
    """In the values' order. Each is compared with the one that has the most shared tasks."""
    groups: dict[str, list[TaskResult]] = {}
    for task in tasks:
        groups.setdefault(_name(task.task_votes.task.data.get(field)), []).append(task)
    values = sorted(groups, key=_natural_order)
    baseline = max(values, key=lambda value: sum(t.annotators > 1 for t in groups[value]), default="")
    subsets = {value: _subset(field, controls, groups[value]) for value in values}
    for value, subset in subsets.items():
        if value != baseline:
            theirs = subsets[baseline].agreement
            gaps = {
                name: difference(_first(own.values()), _first(theirs[name].values()))
                for name, own in subset.agreement.items()
            }
            subsets[value] = replace(subset, baseline=baseline, differences=gaps)
    return subsets


def _subset(field: str, controls: Mapping[str, ControlResult], tasks: Sequence[TaskResult]) -> Subset:
    ids = dict.fromkeys(task.id for task in tasks)
    decided = Counter(task.decision for task in tasks)
    agreement = {name: control.on_tasks(ids).agreement.figures for name, control in controls.items()}
    return Subset(field, tuple(ids), {d: decided[d] for d in ("done", "more", "review")}, agreement, None, {})


def _first(figures: Iterable[Any]) -> Any:
    return next(iter(figures))


def _name(value: Any) -> str:
    """A spreadsheet's 2.0 and an export's 2 are one batch."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False).removesuffix(".0")
    return NO_VALUE if value is None or text == "NaN" else text.strip() or NO_VALUE


def _natural_order(value: str) -> tuple[bool, str, str]:
    return value == NO_VALUE, regex.sub(r"\d+", lambda digits: digits[0].zfill(20), value.casefold()), value
