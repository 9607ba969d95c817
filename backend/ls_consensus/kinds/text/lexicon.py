"""General word frequency from the lists that ship in `wordfreq` (Robyn Speer, CC BY-SA 4.0).

The lists are read directly: importing the package, and loading whole lists to recognise a
language, would take longer than the analysis. A list is a gzipped msgpack array of a header and
then bins of words, each a hundredth of a power of ten rarer than the last.
"""

import gzip
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import msgpack

from ls_consensus.errors import ConsensusError

_COMMON, _RAREST = 400, 750  # bins: once in 10,000 words, and once in 30 million
_RECOGNISED = 0.25  # the share of a text that a language's common words must cover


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
    for language in _lists():
        common = _common_words(language)
        for word in common.keys() & counts.keys():
            scores[language] += counts[word] * (common[word] - 3)
            covered[language] += counts[word]
    best = max(scores, key=lambda language: round(scores[language], 6), default=None)
    return best if best and covered[best] >= _RECOGNISED * sum(counts.values()) else None


@lru_cache(maxsize=4)
def frequencies(language: str) -> Mapping[str, float]:
    """Each word's Zipf frequency: log10 of its occurrences in a billion words."""
    return _read(language, _RAREST)


@cache
def _common_words(language: str) -> Mapping[str, float]:
    return _read(language, _COMMON)


@cache
def _lists() -> dict[str, Path]:
    """The largest list for each language."""
    package = find_spec("wordfreq")
    if package is None or package.origin is None:
        return {}
    folder = Path(package.origin).parent / "data"
    paths = [*sorted(folder.glob("small_*.msgpack.gz")), *folder.glob("large_*.msgpack.gz")]
    return {path.name.split(".")[0].partition("_")[2]: path for path in paths}


def _read(language: str, bins: int) -> dict[str, float]:
    zipfs: dict[str, float] = {}
    with gzip.open(_lists()[language]) as stream:
        unpacker = msgpack.Unpacker(stream, read_size=8192)
        stored = unpacker.read_array_header() - 1
        if unpacker.unpack() != {"format": "cB", "version": 1}:
            raise ConsensusError("This wordfreq stores its lists in a new format: use --no-word-frequency.")
        for rank in range(min(bins, stored)):
            if words := unpacker.unpack():
                zipfs.update(dict.fromkeys(words, 9 - rank / 100))
    return zipfs
