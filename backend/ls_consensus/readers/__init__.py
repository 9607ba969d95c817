"""Files in: exports and tables as records."""

from ls_consensus.readers.reading import read, read_reference

__all__ = ["read", "read_reference"]
