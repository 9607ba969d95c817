"""The spacing and punctuation between words."""

import re
from collections.abc import Iterator, Sequence

from ls_consensus.kinds.text.memo import memoized
from ls_consensus.kinds.text.transcript import UNREACHED, Tokenizer, Transcript

STOPS = ".!?…。！？؟।"
_OPENERS = "([{“‘«¿¡「『（„"
_BETWEEN = re.compile(r"(\S*)(.*\s|)(\S*)", re.DOTALL)
_SENTENCE_END = re.compile(rf"\W*?[{STOPS}\n\x1e]")
_INNER_STOP = re.compile(rf"[{STOPS}\n]\W*\w")
_PUNCTUATED = re.compile(rf"[{STOPS},，、،]")
_PAIRED = re.compile(r'[()（）“”„«»「」"]|~~|\*\*')
_CLOSERS = {"(": ")", "（": "）", "“": "”", "„": "“”", "«": "»", "「": "」", '"': '"', "~~": "~~", "**": "**"}


@memoized
def parts_between(between: str) -> tuple[str, str, str]:
    """The punctuation that closes one word, the space, and the punctuation that opens the next."""
    found = _BETWEEN.fullmatch(between)
    assert found
    closing, space, opening = found.groups()
    if not space:
        closing = between.rstrip(_OPENERS)
        opening = between[len(closing) :]
    return closing, space, opening


def seam(after_previous: str, before_next: str, unspaced: bool) -> str:
    """What goes between two words that nobody wrote side by side."""
    closing = parts_between(after_previous)[0]
    own_closing, right_space, opening = parts_between(before_next)
    closing = closing.rstrip("-") or "".join(mark for mark in own_closing if mark in STOPS)
    return closing + (right_space or ("" if unspaced else " ")) + opening


def reading_text(pieces: Sequence[str], tokenizer: Tokenizer) -> str | None:
    """Some words as they were typed, from the first to the last, on one line."""
    text = "".join(pieces)
    if UNREACHED in text:
        pieces = [piece for piece in pieces if UNREACHED not in piece]
        text = "".join(pieces)
    if not pieces:
        return None
    text = text[len(tokenizer.split(pieces[0])[0]) :]
    # Of all white space, only the plain one is printable.
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def opens_sentence(pieces: Sequence[str], word: int) -> bool:
    """True at both ends of a text too."""
    if word in (0, len(pieces)):
        return True
    return bool(_SENTENCE_END.match(pieces[word])) or pieces[word - 1][-1] in STOPS


def has_sentences(text: Transcript) -> bool:
    return len(text.entries) > 1 or bool(_INNER_STOP.search(text.text))


def is_punctuated(text: Transcript) -> bool:
    """Whether it has punctuation and, in a script with capitals, both cases."""
    typed = text.text
    if typed.islower() or typed.isupper():
        return False
    return "." in typed or "," in typed or bool(_PUNCTUATED.search(typed))


def balanced(pieces: list[str], answers: Sequence[Transcript], tokenizer: Tokenizer) -> list[str]:
    """The gold's pieces less any bracket or quotation mark that lost its partner in the vote."""
    lone = list(_unpaired(pieces, tokenizer)) if _PAIRED.search("".join(pieces)) else []
    if not lone:
        return pieces
    # What somebody typed without a partner may be meant so, as in "a)" or 5'10".
    meant = {found[0] for text in answers for _, found in _unpaired([*text.pieces, text.tail], tokenizer)}
    pieces = list(pieces)
    for word, found in sorted(lone, key=lambda mark: -mark[1].start()):
        if found[0] not in meant:
            pieces[word] = pieces[word][: found.start()] + pieces[word][found.end() :]
    return pieces


def _unpaired(pieces: Sequence[str], tokenizer: Tokenizer) -> Iterator[tuple[int, re.Match[str]]]:
    opened: list[tuple[int, re.Match[str]]] = []
    for word, piece in enumerate(pieces):
        for found in _PAIRED.finditer(tokenizer.split(piece)[0]):
            if opened and found[0] in _CLOSERS[opened[-1][1][0]]:
                opened.pop()
            elif found[0] in _CLOSERS:
                opened.append((word, found))
            else:
                yield word, found
    yield from opened
