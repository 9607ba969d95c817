"""Which kind serves which control. Code above this module reaches the kinds only through it."""

from collections.abc import Sequence
from importlib import import_module
from importlib.resources import files
from importlib.util import find_spec
from typing import NamedTuple

from ls_consensus.kinds.base import AnyKind
from ls_consensus.kinds.delivery import Exporter
from ls_consensus.options import Options
from ls_consensus.records import Control


class Registration(NamedTuple):
    """A kind is imported on use: a transcription project should not wait for a geometry library."""

    module: str
    factory: str  # in that module; takes a control and the options
    tags: tuple[str, ...] = ()  # of the controls that it serves, in lower case
    has_regions: bool = False  # whether per-region controls can be tied to its answers


SHAPES = ("rectangle", "ellipse", "polygon", "keypoint", "brush", "vector")
_REGION_TAGS = (*SHAPES, *(f"{name}labels" for name in (*SHAPES, "timeseries", "timeline", "ocr")))
_SPAN_TAGS = ("labels", "hypertextlabels", "paragraphlabels")
KINDS = {
    "choices": Registration(
        "ls_consensus.kinds.choices.kind", "choices_kind", ("choices", "taxonomy", "pairwise")
    ),
    "numbers": Registration(
        "ls_consensus.kinds.numbers.kind", "NumbersKind", ("rating", "number", "datetime")
    ),
    "text": Registration("ls_consensus.kinds.text.kind", "TextKind", ("textarea",)),
    "spans": Registration("ls_consensus.kinds.spans.kind", "SpansKind", _SPAN_TAGS, has_regions=True),
    "regions": Registration("ls_consensus.kinds.regions.kind", "RegionsKind", _REGION_TAGS, has_regions=True),
    "ranking": Registration("ls_consensus.kinds.ranking.kind", "RankingKind", ("ranker",)),
    "chat": Registration("ls_consensus.kinds.chat.kind", "ChatKind", ("chatmessage",), has_regions=True),
    "tracks": Registration(
        "ls_consensus.kinds.tracks.kind", "TracksKind", ("videorectangle",), has_regions=True
    ),
    "region_text": Registration("ls_consensus.kinds.region_text.kind", "RegionTextKind"),
}
# Plain Labels mean whatever their target allows.
_LABELS_ON = {
    "audio": "regions",
    "audioplus": "regions",
    "timeseries": "regions",
    "image": None,
    "video": None,
}


def kind_name(control: Control, beside: Sequence[Control] = ()) -> str | None:
    """The key in `KINDS`, given the controls beside this one, or None if it is not supported."""
    if control.tag == "taxonomy" and control.is_on("labeling"):
        return "spans"
    if control.tag == "labels" and control.target_tag in _LABELS_ON:
        return _LABELS_ON[control.target_tag]
    # Text on shapes and segments is a transcript. On a span it is a value, as a choice is.
    if control.tag == "textarea" and "regions" in map(kind_name, parents_of(control, beside)):
        return "region_text"
    return next((name for name, kind in KINDS.items() if control.tag in kind.tags), None)


def parents_of(control: Control, controls: Sequence[Control]) -> list[Control]:
    """The controls that draw the regions which a per-region control is answered on."""
    beside = (c for c in controls if control.per_region and not c.per_region and c.target == control.target)
    return [c for c in beside if (name := kind_name(c)) and KINDS[name].has_regions]


def kind_for(control: Control, options: Options, beside: Sequence[Control] = ()) -> AnyKind:
    """The kind of a supported control."""
    entry = KINDS[kind_name(control, beside) or ""]
    kind: AnyKind = getattr(import_module(entry.module), entry.factory)(control, options)
    return kind


def resource(name: str, file: str) -> str | None:
    """The text of a file in a kind's folder, such as view.js or stopping.json, if it has one."""
    path = files(KINDS[name].module.rpartition(".")[0]) / file
    return path.read_text(encoding="utf-8") if path.is_file() else None


def all_formats() -> dict[str, Exporter]:
    """The delivery formats in every kind's export module, which this imports."""
    modules = (f"{entry.module.rpartition('.')[0]}.export" for entry in KINDS.values())
    found = [import_module(module).FORMATS for module in modules if find_spec(module)]
    return {name: exporter for formats in reversed(found) for name, exporter in formats.items()}


def draws_regions(control: Control) -> bool:
    return not control.per_region and (name := kind_name(control)) is not None and KINDS[name].has_regions


def stopping_tables(name: str) -> str:
    """A kind without a stopping.json borrows that of choices."""
    return resource(name, "stopping.json") or stopping_tables("choices")
