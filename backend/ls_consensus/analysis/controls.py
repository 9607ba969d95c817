"""Which controls count."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from ls_consensus.errors import InputError
from ls_consensus.kinds.base import Kind
from ls_consensus.kinds.grouping import group_controls
from ls_consensus.kinds.registry import kind_for, kind_name
from ls_consensus.options import Options
from ls_consensus.records import Annotation, Control, Problem
from ls_consensus.slots import TaskVotes

_COMMENT_NAME = re.compile("comment|note|remark|feedback", re.IGNORECASE)
_REGION_KINDS = ("spans", "regions")


def supported_controls(controls: Sequence[Control], options: Options) -> list[Control]:
    """The controls that can count, among those asked for. Raises InputError if there is none."""
    grouped = group_controls(controls)
    _check_names([control.name for control in controls], options)
    asked = [control for control in grouped if not options.controls or _is_named(control, options)]
    supported = [control for control in asked if _is_supported(control, grouped)]
    if not supported:
        found = ", ".join(f"{control.name} ({control.tag})" for control in asked) or "none"
        raise InputError(
            f"No control that we support was found (found: {found}). "
            "We read text areas, choices, ratings, numbers, dates, spans, shapes and segments."
        )
    # Per-region answers are matched through their regions, so those count too.
    targets = {control.target for control in supported if control.per_region}
    return [c for c in grouped if c in supported or (c.target in targets and has_regions(c))]


def has_regions(control: Control) -> bool:
    return not control.per_region and kind_name(control) in _REGION_KINDS


def counted_kinds(
    controls: Sequence[Control], project_votes: Sequence[TaskVotes], options: Options, problems: list[Problem]
) -> list[Kind[Any, Any]]:
    supported = supported_controls(controls, options)
    grouped = group_controls(controls)
    for control in grouped:
        if not _is_supported(control, grouped) and (not options.controls or _is_named(control, options)):
            message = f"Control {control.name!r} ({control.tag}) is not supported, and is left out."
            problems.append(Problem("unsupported_control", message))
    comments = [] if options.controls else _comments(supported, project_votes)
    for control in comments:
        message = (
            f"Control {control.name!r} is left empty by most people, so it is taken for a comment box "
            "and left out. Name it in --controls to count it."
        )
        problems.append(Problem("comment_control", message))
    kinds = (kind_for(control, options) for control in supported if control not in comments)
    return [kind for kind in kinds if kind is not None]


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
    if control.per_region and not any(c.target == control.target and has_regions(c) for c in controls):
        return False
    return kind_name(control) is not None


def _comments(controls: Sequence[Control], project_votes: Sequence[TaskVotes]) -> list[Control]:
    optional = [
        control for control in controls if kind_name(control) == "text" and not control.is_on("required")
    ]
    if not optional or len(controls) == 1:
        return []
    votes = [vote for task_votes in project_votes for vote in task_votes.votes if vote.items]
    filled = Counter(name for vote in votes for name in _filled_texts(vote))
    # Where exactly half fill it in, as one of two people, its name decides.
    comments = [
        control
        for control in optional
        if 2 * filled[control.name] < len(votes) + bool(_COMMENT_NAME.search(control.name))
    ]
    if len(comments) == len(controls):
        comments.remove(max(comments, key=lambda control: filled[control.name]))
    return comments


def _filled_texts(vote: Annotation) -> set[str]:
    filled = set()
    for item in vote.items:
        text = item.value.get("text") if item.type == "textarea" else None
        if any(str(entry or "").strip() for entry in (text if isinstance(text, list) else [text])):
            filled.add(item.control)
    return filled
