"""One choice as people type it into a spreadsheet in several ways."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping

from ls_consensus.records import Problem


def usual_spellings(counts: Counter[str], labels: Collection[str]) -> dict[str, str]:
    """For each odd spelling, the config's or else the commonest. Two labels of the config stay two."""
    usual: dict[str, str] = {}
    for text in [*labels, *sorted(counts, key=lambda text: (-counts[text], text))]:
        usual.setdefault(_bare(text), text)
    return {text: usual[_bare(text)] for text in counts if text not in labels and usual[_bare(text)] != text}


def spelling_problems(column: str, spellings: Mapping[str, str]) -> list[Problem]:
    """A note on the spellings that were joined, if any were."""
    if not spellings:
        return []
    listed = ", ".join(f"{odd!r} as {usual!r}" for odd, usual in sorted(spellings.items())[:8])
    message = (
        f"In column {column!r}, spellings of one choice were joined: {listed}. A config keeps labels apart."
    )
    return [Problem("joined_spellings", message)]


def _bare(text: str) -> str:
    bare = " ".join(unicodedata.normalize("NFKC", text).split())
    # Among single letters, case is what was asked for.
    return bare.casefold().removesuffix(".") if len(bare) > 1 else bare
