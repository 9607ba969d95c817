"""Names at the paths that the first release gave them."""

from ls_consensus.results import SCHEMA, Result

__all__ = ["SCHEMA", "Result"]
