"""Controls that only make sense together, such as a Rectangle and its separate Labels."""

from collections.abc import Sequence
from dataclasses import replace

from ls_consensus.kinds.registry import SHAPES, kind_name
from ls_consensus.records import Control, Item
from ls_consensus.slots import TaskVotes


def group_controls(controls: Sequence[Control]) -> list[Control]:
    """Fold the controls that describe one set of regions into the first of them, as companions."""
    grouped = []
    for control in controls:
        beside = [other for other in controls if other.target == control.target]
        if control.tag == "videorectangle":  # whose items hold the labels that its Labels offer
            grouped.append(replace(control, companions=tuple(c for c in beside if c.tag == "labels")))
            continue
        if control.tag == "labels" and any(other.tag == "videorectangle" for other in beside):
            continue
        if control.tag == "labels" and any(other.tag.startswith("video") for other in beside):
            # Without a config nothing else tells these from spans of text.
            grouped.append(replace(control, target_tag="video"))
            continue
        groups = _groups(beside)
        if not any(control in group for group in groups):
            grouped.append(control)
        grouped += [replace(control, companions=tuple(group[1:])) for group in groups if group[0] is control]
    return grouped


def _groups(controls: Sequence[Control]) -> list[list[Control]]:
    """Among the controls of one target. Each group begins with a control that draws."""
    shapes = [control for control in controls if control.tag.removesuffix("labels") in SHAPES]
    labels = [control for control in controls if control.tag == "labels"] if shapes else []
    drawing = shapes or [control for control in controls if kind_name(control) == "regions"]
    # A line is the same line whichever tool drew it, and its text must not enter the gold twice.
    if drawing and any(control.per_region and control.tag == "textarea" for control in controls):
        return [drawing + labels]
    bare = [control for control in shapes if control.tag in SHAPES]
    groups = [[control] for control in shapes if control not in bare] + ([bare] if bare else [])
    return [group + labels for group in groups]


def typed_text(items: Sequence[Item]) -> str:
    """What the text areas among a region's items hold."""
    texts = [item.value.get("text") for item in items if item.type == "textarea"]
    entries = (entry for text in texts for entry in (text if isinstance(text, list) else [text]))
    return " ".join(str(entry) for entry in entries if isinstance(entry, str | int | float)).strip()


def times_filled(control: Control, project_votes: Sequence[TaskVotes]) -> int:
    """How many votes have text in this text area."""
    votes = (vote for task_votes in project_votes for vote in task_votes.votes)
    return sum(
        bool(typed_text([item for item in vote.items if control.gave(item.control)])) for vote in votes
    )
