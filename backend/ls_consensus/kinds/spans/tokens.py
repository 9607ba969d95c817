"""Tokens, for kappa, CoNLL and a span's surroundings."""

import regex

# Scripts that are written without spaces are cut into characters.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
TOKEN = regex.compile(rf"[\w--[{_UNSPACED}]]+|(?=\S)\X", regex.VERSION1)


def token_extents(text: str) -> list[tuple[int, int]]:
    """Each run of letters and digits, and each other character but spaces."""
    return [match.span() for match in TOKEN.finditer(text)]
