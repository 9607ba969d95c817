"""Reviewers' choices, from our mark on a task to the answer sets that they settle."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ls_consensus import marks
from ls_consensus.kinds.repeats import id_in
from ls_consensus.records import Json, Problem, display_name
from ls_consensus.results import ControlResult, TaskResult
from ls_consensus.slots import AnswerSet, SlotChoice


def attach_choices(answer_sets: Iterable[AnswerSet[Any]], control: str) -> None:
    for answer_set in answer_sets:
        if answer_set.task.meta and (stored := _stored(answer_set, control)):
            answer_set.choices = tuple(SlotChoice(c["key"], c["value"], str(c.get("by"))) for c in stored)


def region_names(answer_set: AnswerSet[Any]) -> list[str | None]:
    """What a choice may call a region: any person's own id for it, since the gold's moves with its edges.

    In a repeated control, the copy's indexes follow.
    """
    region, repeat = answer_set.region, answer_set.repeat
    if region is None:
        return [id_in("", repeat) or None]
    own = (f"{who}/{id}" for who, ids in sorted(region.members.items()) for id in ids)
    return [id_in(name, repeat) for name in (*own, region.id)]


def settle(
    tasks: Sequence[TaskResult], controls: Mapping[str, ControlResult], least: int, names: Mapping[str, str]
) -> Iterator[Problem]:
    """Revise the decisions of tasks on which reviewers chose, and yield a problem for each lost choice.

    Args:
        tasks: As the stopping rule decided them.
        controls: Those that count. A choice in another, or in one that the gold hides, is not lost.
        least: The number of annotators that no review makes up for.
        names: Of the reviewers, by id.
    """
    for task in tasks:
        source = task.task_votes.task
        chosen = marks.choices_in(marks.task_mark(source)) if source.meta else []
        if not chosen or task.task_votes.truth is not None:
            continue
        shown = {kind.control.name for kind in task.consensuses}
        shown |= {name for name, control in controls.items() if not control.kind.control.conditions}
        chosen = [choice for choice in chosen if choice["control"] in shown]
        applied = [
            choice
            for kind, own in task.consensuses.items()
            for consensus in own
            for choice in _stored(consensus.answer_set, kind.control.name)
            if choice["key"] in consensus.applied
        ]
        for choice in chosen:
            if choice not in applied:
                who = display_name(names, str(choice.get("by")))
                message = f"A choice by {who} in {choice['control']!r} no longer fits the task's answers."
                yield Problem("choice_not_applied", message, task.id)
        if any(kind.disputes(c) for kind, own in task.consensuses.items() for c in own):
            if task.decision == "done" and len(applied) < len(chosen):
                task.decision, task.reason = "review", "the answers have changed since a reviewer's choice"
        elif applied and task.annotators >= least:
            task.decision, task.reason, task.wanted = "done", "a reviewer has decided every dispute", 0


def _stored(answer_set: AnswerSet[Any], control: str) -> list[Json]:
    choices = [
        choice
        for choice in marks.choices_in(marks.task_mark(answer_set.task))
        if choice["control"] == control
    ]
    names = region_names(answer_set) if choices else []
    return [choice for choice in choices if choice.get("region") in names]
