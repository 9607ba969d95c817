"""Transcription conventions: ways of writing one thing that are no disagreement about what was said."""

from ls_consensus.kinds.text.style.conventions import Conventions

__all__ = ["Conventions"]
