"""Names at the paths that the first release gave them."""

from ls_consensus.results import AnnotatorWarning as Concern

__all__ = ["Concern"]
