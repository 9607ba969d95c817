"""Which controls count."""

from collections.abc import Mapping, Sequence

from ls_consensus.errors import InputError
from ls_consensus.kinds.base import AnyKind
from ls_consensus.kinds.grouping import group_controls, times_filled
from ls_consensus.kinds.registry import kind_for, kind_name, parents_of
from ls_consensus.options import Options
from ls_consensus.records import Control, Problem
from ls_consensus.results import ControlResult, TaskResult
from ls_consensus.slots import TaskVotes


def supported_controls(controls: Sequence[Control], options: Options) -> list[Control]:
    """The controls that can count, among those asked for. Raises InputError if there is none."""
    grouped = group_controls(controls)
    _check_names([control.name for control in controls], options)
    asked = [control for control in grouped if not options.controls or _is_named(control, options)]
    supported = [control for control in asked if _is_supported(control, grouped)]
    if not supported:
        found = "; ".join(
            f"{control.name} ({control.tag}) is not supported{_why_unsupported(control)}" for control in asked
        )
        raise InputError(f"No control that we support was found: {found or 'there is no control at all'}.")
    # Per-region answers are matched through their regions, so those count too.
    parents = [parent for control in supported for parent in parents_of(control, grouped)]
    return [c for c in grouped if c in supported or c in parents]


def counted_kinds(
    controls: Sequence[Control], project_votes: Sequence[TaskVotes], options: Options, problems: list[Problem]
) -> list[AnyKind]:
    supported = supported_controls(controls, options)
    for control in unsupported_controls(controls, options):
        message = (
            f"Control {control.name!r} ({control.tag}) is not supported{_why_unsupported(control)}, and is "
            "left out. A task that answers it is not done, unless --controls names the others."
        )
        problems.append(Problem("unsupported_control", message))
    kinds = [kind_for(control, options, supported) for control in supported]
    comments = {} if options.controls else _comments(kinds, project_votes)
    for kind, reason in comments.items():
        message = (
            f"Control {kind.control.name!r} {reason}, so it is taken for a comment box "
            "and left out. Name it in --controls to count it."
        )
        problems.append(Problem("comment_control", message))
    return [kind for kind in kinds if kind not in comments]


def unsupported_controls(controls: Sequence[Control], options: Options) -> list[Control]:
    """Among those asked for."""
    grouped = group_controls(controls)
    return [
        c
        for c in grouped
        if not _is_supported(c, grouped) and (not options.controls or _is_named(c, options))
    ]


def hold_unread(
    tasks: Sequence[TaskResult], controls: Mapping[str, ControlResult], unsupported: Sequence[Control]
) -> None:
    """A task with answers that were not read is not done on the strength of the rest."""
    if not (unsupported or any(control.unread for control in controls.values())):
        return
    for task in tasks:
        if task.decision == "done" and task.task_votes.truth is None:
            given = {item.control for vote in task.task_votes.votes for item in vote.items}
            names = [name for name, control in controls.items() if task.id in control.unread]
            if names := names + [control.name for control in unsupported if any(map(control.gave, given))]:
                task.decision, task.reason = "review", f"an answer to {', '.join(names)} could not be read"


def _why_unsupported(control: Control) -> str:
    if kind_name(control) is not None:
        return f" per region while no supported control draws regions on {control.target!r}"
    if control.tag == "labels":
        return f" while no supported control draws shapes on {control.target!r}"
    return ""


def _check_names(names: Sequence[str], options: Options) -> None:
    named = [
        *(("--controls", name) for name in options.controls),
        *(("--scale", entry.partition("=")[0].strip()) for entry in options.scale),
        *(("--level", entry.rpartition("=")[0].strip()) for entry in options.level if "=" in entry),
    ]
    for option, name in named:
        if name not in names:
            raise InputError(f"{option} names {name!r}, but the controls are: {', '.join(names) or 'none'}.")


def _is_named(control: Control, options: Options) -> bool:
    return any(part.name in options.controls for part in (control, *control.companions))


def _is_supported(control: Control, controls: Sequence[Control]) -> bool:
    return kind_name(control) is not None and (not control.per_region or bool(parents_of(control, controls)))


def _comments(kinds: Sequence[AnyKind], project_votes: Sequence[TaskVotes]) -> dict[AnyKind, str]:
    """The comment boxes, each with the reason. If there is nothing else, the most used one counts."""
    if len(kinds) == 1:
        return {}
    comments = {kind: reason for kind in kinds if (reason := kind.comment_reason(project_votes))}
    if len(comments) == len(kinds):
        del comments[max(kinds, key=lambda kind: times_filled(kind.control, project_votes))]
    return comments
