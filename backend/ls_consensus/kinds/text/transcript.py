"""A transcript cut into words: normalised to compare, with the original kept to show."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ls_consensus import limits
from ls_consensus.align.unspaced import UNSPACED
from ls_consensus.align.words import UNREAD
from ls_consensus.errors import LimitError
from ls_consensus.kinds.text.memo import memoized

if TYPE_CHECKING:
    import regex

# What people put in brackets where they could not make something out, perhaps with a time or a guess.
_UNCLEAR = """inaudible unclear illegible unintelligible unreadable indistinct indiscernible unk
unverständlich unleserlich illisible incompréhensible ininteligible ilegible inaudível ilegível
incomprensibile illeggibile onverstaanbaar onleesbaar неразборчиво нрзб 听不清 聞き取れず"""
_UNCLEAR_WORD = rf"(?:{'|'.join(_UNCLEAR.split())})(?!\w)"
_MARKER = (
    rf"\[(?:[^\[\]\n]{{0,60}}\? ?|\?[^\[\]\n]{{1,60}}|(?:[\d:.]+ )?{_UNCLEAR_WORD}[^\[\]\n]{{0,80}})\]"
    rf"|<{_UNCLEAR_WORD}[^<>\n]{{0,80}}>|\({_UNCLEAR_WORD}(?:[\d :.,]*|:[^()\n]{{1,80}})\)"
    r"|\(\([^()\n]{0,80}\)\)|\?{3,}"
)
_TAG = r"\[/?[^\W\d][^\[\]\n\x1e]{0,60}\]|</?[^\W\d][^<>\n\x1e]{0,60}>"
UNREACHED = "[\ufffc]"  # a marker that we put in ourselves: it abstains, and never enters the gold
ENTRY_BREAK = "\x1e"  # parts a TextArea's entries while they are one text; it counts as white space

_MAX_CHARACTERS = 10 * limits.MAX_WORDS
_SHORT, _RECENT = 2000, 64  # characters, and texts
_APOSTROPHES = "’ʼ`´‘"
_STRAIGHTENED = str.maketrans(_APOSTROPHES, "'" * len(_APOSTROPHES))
# Soft hyphen, joiners, direction marks, variation selectors and the Arabic tatweel change no word.
_INVISIBLE = dict.fromkeys(map(ord, "\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\ufeff\u0640"))
_NO_PUNCTUATION = str.maketrans("`", "'", '!"#%&()*,-./:;?@[\\]_{}')
# Anything else can be cut into words by the plain pattern. `re` is quickest if one class leads.
_NOT_PLAIN = re.compile(
    r"[^\x00-\x27\x29-\x2c\x2f-\x3b=>\x40-\x5a\x5c-\x7f‘’“”—…]"
    r"(?:(?<![-.–?])|(?<=\?)\?\?|(?<=\s[-.–])[.0-9])"
)
_USUAL_PIECE = r" [a-zA-Z]++(?![0-9'’‘`])|"  # tried first, as it needs no backtracking
_SIGNED = re.compile(r"[-−–]?\.?(?<=.)[0-9]")


class Transcript(NamedTuple):
    """The pieces and the tail, joined, are the entries as `joined` gives them."""

    entries: tuple[str, ...]
    pieces: tuple[str, ...]  # each word with the spacing and punctuation before it
    words: tuple[str, ...]  # what is compared; UNREAD for a marker
    tail: str  # what follows the last word

    @property
    def text(self) -> str:
        return "\n".join(self.entries)


class Tokenizer:
    """Cuts text into words. `unreadable` are further markers for "could not make this out"."""

    def __init__(self, unreadable: Sequence[str] = (), normalize: bool = True) -> None:
        own = sorted({UNREACHED, *unreadable}, key=lambda marker: (-len(marker), marker))
        self.normalize = normalize
        self._marker = "(?i:" + "|".join([*map(_marker_pattern, own), _MARKER]) + ")"
        self._is_marker = re.compile(self._marker)
        self._own_marker = self._is_marker if unreadable else None
        self._shared = memoized(str)  # one copy of each piece and word, however often it is typed
        self._words = memoized(self._shared_word)
        self._read_short = lru_cache(_RECENT)(self._read)  # equal answers to a task share one record
        self._usual = normalize and not unreadable
        self.split = memoized(self._split)
        # Most text needs no Unicode classes, and `re` is several times faster than `regex`.
        word = r"[a-zA-Z0-9]+(?:(?:['’‘`]|(?<=[0-9])[.,:/](?=[0-9]))[a-zA-Z0-9]+)*|[&$%+<=>]"
        piece = self._piece(word, r"[^a-zA-Z0-9&$%+<=>]", r"[^a-zA-Z0-9&$%+<=>\s]")
        self._plain = re.compile(_USUAL_PIECE * normalize + piece)
        self._plain_word = re.compile(word)

    def read(self, entries: Sequence[str], limited: bool = True) -> Transcript:
        """Raises LimitError for more than `limits.MAX_WORDS` words."""
        given = tuple(entries)
        if sum(map(len, given)) <= _SHORT:
            return self._read_short(given)
        if limited and len(joined(given)) > _MAX_CHARACTERS:
            raise LimitError(f"the transcript has more than the limit of {_MAX_CHARACTERS:,} characters")
        transcript = self._read(given)
        if limited and len(transcript.words) > limits.MAX_WORDS:
            raise LimitError(f"the transcript has more than the limit of {limits.MAX_WORDS:,} words")
        return transcript

    def _read(self, entries: tuple[str, ...]) -> Transcript:
        text = joined(entries)
        pieces = (self._plain if self._is_plain(text) else self._general).findall(text)
        # The pattern's last resort takes whatever has no word in it, and then the empty end.
        tail = ""
        while pieces and not self._words(pieces[-1]):
            tail = pieces.pop() + tail
        shared = tuple(map(self._shared, pieces))
        return Transcript(entries, shared, tuple(map(self._words, shared)), self._shared(tail))

    def _split(self, piece: str) -> tuple[str, str]:
        """What comes before a piece's word, and the rest."""
        found = (self._plain_word if self._is_plain(piece) else self._general_word).search(piece)
        start = found.start() if found else len(piece)
        if not self.normalize:
            start = len(piece) - len(piece.lstrip())
        return piece[:start], piece[start:]

    def _shared_word(self, piece: str) -> str:
        bare = piece[1:]
        simple = piece[:1] == " " and bare.isalpha() and bare.isascii() and self._usual
        word = bare.lower() if simple else self._word(piece)
        return self._shared(word)

    def _word(self, piece: str) -> str:
        """The form in which a piece is compared; empty if it has no word."""
        plain = self._is_plain(piece)
        found = (self._plain_word if plain else self._general_word).search(piece)
        if not found:
            return ""
        if not plain and self._is_marker.fullmatch(found[0]):
            return UNREAD
        if not self.normalize:
            return unicodedata.normalize("NFC", "".join(piece.split()))
        word = found[0].lower().replace("`", "'") if found[0].isascii() else _folded(found[0]) or found[0]
        if len(word) > 1 and word[0] in "[<":  # a tag, in either kind of bracket
            return f"[{' '.join(word[1:-1].split())}]"
        return "-" + word[1:] if len(word) > 1 and word[0] in "−–" else word

    def _is_plain(self, text: str) -> bool:
        return not (_NOT_PLAIN.search(text) or (self._own_marker and self._own_marker.search(text)))

    def _piece(self, word: str, between: str, punctuation: str) -> str:
        return f"{between}*+(?:(?:{word}){'' if self.normalize else f'{punctuation}*+'}|\\Z)"

    @cached_property
    def _general_word(self) -> "regex.Pattern[str]":
        import regex

        letter = rf"[[\p{{L}}\p{{N}}\p{{Co}}]--{UNSPACED}]"
        letters = rf"{letter}[{letter}\p{{M}}\xad\u200c\u200d]*"
        joiner = rf"['{_APOSTROPHES}]|(?<=\d)[.,:/](?=\d)"
        single = rf"(?![|~])(?=[&%‰٪％]|[[{UNSPACED}\p{{Sm}}\p{{Sc}}\p{{So}}]--\p{{P}}])\X"
        sign = r"(?:(?<=[\s(\x1e])[-−–]?\.?(?=[0-9]))?"
        return regex.compile(
            rf"(?V1){self._marker}|{_TAG}|{sign}{letters}(?:(?:{joiner}){letters})*|{single}"
        )

    @cached_property
    def _general(self) -> "regex.Pattern[str]":
        import regex

        word = self._general_word.pattern.removeprefix("(?V1)")
        return regex.compile(
            "(?V1)" + self._piece(word, f"(?:(?!{word})(?s:.))", rf"(?:(?!{word})[^\s\x1e])")
        )


def joined(entries: Sequence[str]) -> str:
    """A TextArea's entries as one text. A number's sign needs a space before it to be told from a hyphen."""
    text = ENTRY_BREAK.join(entries)
    if ENTRY_BREAK in text:
        text = ENTRY_BREAK.join([entry.replace(ENTRY_BREAK, "\n") for entry in entries])
    return " " + text if _SIGNED.match(text) else text


def has_break(text: str) -> bool:
    """Whether it holds the end of a line or of an entry."""
    return "\n" in text or "\r" in text or ENTRY_BREAK in text


def scoring_words(transcript: Transcript) -> Sequence[str]:
    """Words as word error rates are usually taken: lower case, and no punctuation but apostrophes.

    Unlike `Transcript.words`, "deep-set" is one word here.
    """
    text = transcript.text
    if text.isascii():
        return text.lower().translate(_NO_PUNCTUATION).split()
    import regex

    text = regex.sub(r"(?V1)[\p{P}--']", "", _folded(text))
    if not any(map(is_unspaced, set(text))):
        return text.split()
    words: list[str] = regex.findall(rf"(?V1)(?={UNSPACED})\X|[\S--{UNSPACED}]+", text)
    return words


def _folded(text: str) -> str:
    text = unicodedata.normalize("NFKC", text.translate(_STRAIGHTENED)).casefold()
    return unicodedata.normalize("NFC", text.translate(_INVISIBLE))


def is_unspaced(character: str) -> bool:
    """Whether its script is written without spaces between words."""
    return not character.isascii() and bool(_unspaced().match(character))


@cache
def _unspaced() -> "regex.Pattern[str]":
    import regex

    return regex.compile(UNSPACED)


def _marker_pattern(marker: str) -> str:
    """A marker made of letters is a whole word: "xxx" is not found in "xxxl". An inner * is any text."""
    before, after = (unicodedata.category(end)[0] in "LMN" for end in (marker[0], marker[-1]))
    parts = re.split(r"(?<=[^*])\*(?=[^*])", marker)
    return r"(?<!\w)" * before + r"[^\n\x1e]{0,80}?".join(map(re.escape, parts)) + r"(?!\w)" * after
