"""Names at the paths that the first release gave them."""

from ls_consensus.results import AnnotatorResult

__all__ = ["AnnotatorResult"]
