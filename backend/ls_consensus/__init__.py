"""Agreement, a consolidated gold and a more-annotators flag for Label Studio projects."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ls_consensus.errors import ConsensusError, InputError, ServerError
from ls_consensus.options import Options
from ls_consensus.records import Project
from ls_consensus.version import __version__

if TYPE_CHECKING:
    from ls_consensus.analysis.pipeline import analyze
    from ls_consensus.analysis.replay import replay
    from ls_consensus.kinds.text.assemble import assemble
    from ls_consensus.readers import read
    from ls_consensus.results import Result

__all__ = [
    "ConsensusError",
    "InputError",
    "Options",
    "Project",
    "Result",
    "ServerError",
    "__version__",
    "analyze",
    "assemble",
    "read",
    "replay",
]

# Imported on use, so that `ls-consensus --help` starts at once.
_HOMES = {
    "Result": "results",
    "analyze": "analysis.pipeline",
    "assemble": "kinds.text.assemble",
    "read": "readers",
    "replay": "analysis.replay",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
