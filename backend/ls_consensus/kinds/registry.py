"""Which kind serves which control tag."""

from importlib import import_module
from typing import Any

from ls_consensus.kinds.base import Kind
from ls_consensus.options import Options
from ls_consensus.records import Control

# Imported on use: a transcription project should not wait for a geometry library to load.
KINDS = {
    "text": ("ls_consensus.kinds.text.kind", "TextKind"),
    "choices": ("ls_consensus.kinds.choices.kind", "choices_kind"),
    "numbers": ("ls_consensus.kinds.numbers.kind", "NumbersKind"),
    "spans": ("ls_consensus.kinds.spans.kind", "SpansKind"),
    "regions": ("ls_consensus.kinds.regions.kind", "RegionsKind"),
}

SHAPES = ("rectangle", "ellipse", "polygon", "keypoint", "brush")
TAGS = {
    "textarea": "text",
    **dict.fromkeys(("choices", "taxonomy", "pairwise"), "choices"),
    **dict.fromkeys(("rating", "number", "datetime"), "numbers"),
    **dict.fromkeys(("labels", "hypertextlabels", "paragraphlabels"), "spans"),
    **dict.fromkeys((*SHAPES, *(f"{shape}labels" for shape in SHAPES)), "regions"),
    **dict.fromkeys(("timeserieslabels", "timelinelabels"), "regions"),
}
# Plain Labels mean whatever their target allows.
LABELS_ON = {
    "audio": "regions",
    "audioplus": "regions",
    "timeseries": "regions",
    "image": None,
    "video": None,
}


def kind_name(control: Control) -> str | None:
    """None if the control is not supported."""
    if control.is_on("peritem"):
        return None
    if control.tag == "labels":
        return LABELS_ON.get(control.target_tag, "spans")
    return TAGS.get(control.tag)


def kind_for(control: Control, options: Options) -> Kind[Any, Any] | None:
    name = kind_name(control)
    if name is None:
        return None
    module, factory = KINDS[name]
    kind: Kind[Any, Any] = getattr(import_module(module), factory)(control, options)
    return kind
