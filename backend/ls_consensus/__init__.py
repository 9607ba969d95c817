"""Agreement, a consolidated gold and a more-annotators flag for Label Studio projects.

`analyze` does all of it for an export or a table, `assemble` combines a few transcripts, and `replay` shows
what the stopping rule would have saved. `read` takes the same inputs, for use in several calls.

>>> result = analyze("examples/sample/export.json", Options(max_annotators=4))
>>> len(result.tasks), result.headline("transcript")[0]
(60, 'word_agreement')
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ls_consensus.errors import ConsensusError, InputError, ServerError
from ls_consensus.options import Options
from ls_consensus.records import Project
from ls_consensus.style import Style
from ls_consensus.version import __version__

if TYPE_CHECKING:
    from ls_consensus.kinds.text.assemble import assemble
    from ls_consensus.library import analyze, replay
    from ls_consensus.readers import read
    from ls_consensus.results import Result

__all__ = [
    "ConsensusError",
    "InputError",
    "Options",
    "Project",
    "Result",
    "ServerError",
    "Style",
    "__version__",
    "analyze",
    "assemble",
    "read",
    "replay",
]

# Imported on use, so that `ls-consensus --help` starts at once.
_HOMES = {
    "Result": "results",
    "analyze": "library",
    "assemble": "kinds.text.assemble",
    "read": "readers",
    "replay": "library",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*__all__, *(name for name in globals() if name.startswith("__"))})
