"""Pack wordfreq's lists as `kinds/text/lexicon.py` reads them: `python -m tools.word_lists`.

wordfreq itself would add 65 MB to an install, and takes longer to import than a small analysis takes to run.
"""

from os.path import commonprefix
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import wordfreq

from ls_consensus.kinds.text.lexicon import ARCHIVE, DROP_ALL, RAREST_RANK

_RAREST_COMMON_RANK = 399


def ranks_of(language: str, rarest: int = RAREST_RANK) -> dict[str, int]:
    bins = wordfreq.get_frequency_list(language)[: rarest + 1]
    return {word: rank for rank, words in enumerate(bins) for word in words}


def _members(ranks: dict[str, int], whole_words: bool) -> dict[str, bytes]:
    words, parts = sorted(ranks), []
    for before, word in zip(["", *words], words, strict=False):
        if min(word) <= chr(DROP_ALL):
            raise ValueError(f"{word!r} holds a control character")
        shared = len(commonprefix([before, word]))  # noqa: RUF071 (characters are meant)
        dropped = DROP_ALL if whole_words else min(len(before) - shared, DROP_ALL)
        parts.append(chr(dropped) + word[0 if dropped == DROP_ALL else shared :])
    steps = [RAREST_RANK - ranks[word] for word in words]
    planes = bytes(step % 256 for step in steps) + bytes(step // 256 for step in steps)
    return {"words": "".join(parts).encode(), "steps": planes}


def main() -> None:
    with ZipFile(ARCHIVE, "w") as archive:

        def add(name: str, content: bytes) -> None:
            # Undated, so that a second run changes nothing.
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED, 9)

        add("README.md", ARCHIVE.with_suffix(".md").read_bytes())
        for language in sorted(wordfreq.available_languages()):
            for folder, rarest in (("common", _RAREST_COMMON_RANK), ("all", RAREST_RANK)):
                # Whole words take more room and load faster, which pays for the lists that most runs load.
                members = _members(ranks_of(language, rarest), folder == "common" or language == "en")
                for suffix, content in members.items():
                    add(f"{folder}/{language}.{suffix}", content)
            wordfreq.get_frequency_list.cache_clear()


if __name__ == "__main__":
    main()
