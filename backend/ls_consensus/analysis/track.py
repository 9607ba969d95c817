"""Names at the paths that the first release gave them."""

from ls_consensus.results import ControlResult as Track

__all__ = ["Track"]
