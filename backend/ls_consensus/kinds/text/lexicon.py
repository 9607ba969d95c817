"""General word frequency, from the lists of `wordfreq` (Robyn Speer, CC BY-SA 4.0; see word_lists.md).

word_lists.zip holds each language's list, and a short one of its common words. A list is two members:

- `.words`, sorted. Each is a control character that says how many characters to drop from the end of the
  word before it (31 says all), and then the characters to add.
- `.steps`: for each word, how many hundredths of a power of ten it is above the rarest rank that is kept.
  All the low bytes come first, then all the high ones.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from zipfile import ZipFile

import numpy as np

ARCHIVE = Path(__file__).with_name("word_lists.zip")
RAREST_RANK = 749  # in hundredths of a power of ten below 1, so once in 30 million words
DROP_ALL = 31

_RECOGNISED = 0.25  # the share of a text that a language's common words must cover
_KEPT = [slice(None), *(slice(-dropped) for dropped in range(1, DROP_ALL)), slice(0)]
_LETTERS = bytes(range(DROP_ALL + 1, 256))
_AS_LINES = b"\n" * (DROP_ALL + 1) + _LETTERS
_ZIPFS = np.array([9 - rank / 100 for rank in range(RAREST_RANK, -1, -1)], object)  # shared by all words


def recognise(counts: Mapping[str, float]) -> str | None:
    """The language whose common words explain these best, if any explains enough."""
    # Numbers and initials belong to every language.
    counts = {
        word: n
        for word, n in counts.items()
        if not (word[0].isdigit() or (len(word) == 1 and word.isascii()))
    }
    scores: defaultdict[str, float] = defaultdict(float)
    covered: defaultdict[str, float] = defaultdict(float)
    for language, common in _common_words().items():
        for word in common.keys() & counts.keys():
            scores[language] += counts[word] * (common[word] - 3)
            covered[language] += counts[word]
    best = max(scores, key=lambda language: round(scores[language], 6), default=None)
    return best if best and covered[best] >= _RECOGNISED * sum(counts.values()) else None


@lru_cache(maxsize=4)
def frequencies(language: str) -> Mapping[str, float]:
    """Each word's Zipf frequency: log10 of its occurrences in a billion words. Raises KeyError."""
    with ZipFile(ARCHIVE) as archive:
        return _read(archive, f"all/{language}")


@cache
def _common_words() -> dict[str, Mapping[str, float]]:
    """Of each language, those that occur at least once in 10,000 words."""
    with ZipFile(ARCHIVE) as archive:
        languages = [Path(name).stem for name in archive.namelist() if name.startswith("common/")]
        return {language: _read(archive, f"common/{language}") for language in dict.fromkeys(languages)}


def _read(archive: ZipFile, name: str) -> dict[str, float]:
    packed, word = archive.read(f"{name}.words"), ""
    drops, words = packed.translate(None, _LETTERS), packed.translate(_AS_LINES).decode().split("\n")[1:]
    if drops.count(DROP_ALL) < len(drops):
        words = [word := word[_KEPT[drop]] + ending for drop, ending in zip(drops, words, strict=True)]
    low, high = np.frombuffer(archive.read(f"{name}.steps"), np.uint8).reshape(2, -1).astype(int)
    return dict(zip(words, _ZIPFS[low + 256 * high].tolist(), strict=True))
