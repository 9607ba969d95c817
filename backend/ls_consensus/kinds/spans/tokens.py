"""Tokens, for kappa, CoNLL and a span's surroundings."""

import regex

from ls_consensus.align.unspaced import UNSPACED

TOKEN = regex.compile(rf"[\w--{UNSPACED}]+|(?=\S)\X", regex.VERSION1)


def token_extents(text: str) -> list[tuple[int, int]]:
    """Each run of letters and digits, and each other character but spaces."""
    return [match.span() for match in TOKEN.finditer(text)]
