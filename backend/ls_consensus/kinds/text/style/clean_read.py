"""Takes fillers, stutters and unwanted tags out of a transcript, and mends the punctuation around them."""

import re
from collections.abc import Iterable, Iterator

from ls_consensus.kinds.text.style import english
from ls_consensus.kinds.text.style.tokens import BREAKS, PhraseTable, Tokens, fold

_STOPS = ".!?…;:。！？"
_TRAILING = re.compile(r"([,，、.!?…;:。！？—–-]*)([ \t\xa0]*)")
_PAIRS = ("()", "[]", '""', "“”", "**")
_ANSWERS = ("huh", "hum", "hm", "hmm", "oh")  # "uh huh" means yes, and "uh oh" is no hesitation


def filler_ranges(tokens: Tokens, fillers: PhraseTable[bool]) -> Iterator[tuple[int, int]]:
    """Ranges of tokens. A filler's value says whether it is a mere sound, which may be part of a word."""
    for start, stop, is_sound in fillers.find(tokens.words):
        typed = tokens.typed(start, stop)
        is_acronym = typed.isupper() and len(typed) > 1 and not tokens.text.isupper()
        is_elided = tokens.word(start - 1) == "'" and tokens.touches_previous(start)
        is_answer = tokens.word(stop) in _ANSWERS
        if not tokens.is_hyphenated(start, stop) and not (
            is_sound and (is_acronym or is_elided or is_answer)
        ):
            yield start, stop


def stutter_ranges(tokens: Tokens) -> Iterator[tuple[int, int]]:
    """The first of two like English words, as in "I, I think", and the start of one, as in "m- me"."""
    for position, word in enumerate(tokens.words):
        mark = tokens.word(position + 1)
        if mark == "-" and word[0].isalpha() and tokens.touches_previous(position + 1):
            is_stutter = tokens.word(position + 2).startswith(word) and not _opens_anew(tokens, position)
        elif word in english.STUTTERED and mark == ",":
            is_stutter = tokens.word(position + 2) == word and (
                word[0] in "ta" or "'" in word or tokens.word(position - 1) not in english.BEFORE_A_LAST_WORD
            )
        else:
            is_stutter = word in english.STUTTERED and mark == word
        if is_stutter and (mark == word == "i" or not tokens.is_hyphenated(position, position + 1)):
            yield position, position + 1


def _opens_anew(tokens: Tokens, position: int) -> bool:
    """Whether a whole word breaks off and a new sentence follows, as in "most of it- It's late"."""
    first, second = (tokens.typed(at, at + 1) for at in (position, position + 2))
    return first.islower() and second[0].isupper() and len(first) > 1


def without(tokens: Tokens, ranges: Iterable[tuple[int, int]], is_english: bool) -> str:
    """The text without these ranges of tokens, which are in order."""
    text, done = tokens.text, 0
    parts: list[str] = []
    left, capital = "", False  # the end of the text so far, and whether its next word opens a sentence
    for start, stop in ranges:
        begin, end = tokens.span(start, stop)
        if begin < done:  # a mark that went with the last filler
            continue
        if kept := text[done:begin]:
            parts.append(left[:-40])
            left, capital = left[-40:] + _capitalized(kept, capital), False
        if left[-1:] + text[end : end + 1] in _PAIRS:
            left, end = left[:-1], end + 1
        trailing = _TRAILING.match(text, end)
        assert trailing
        (marks, space), done = trailing.groups(), trailing.end()
        before = left.rstrip(' \t\xa0"“„«(¿¡')
        has_capital = text[begin].isupper() and tokens.words[start].partition("'")[0] != "i"
        if not before or before[-1] in _STOPS + BREAKS or (has_capital and before[-1] != ","):
            after_stop = before.endswith((".", "!", "?")) and not before.endswith("..")
            capital |= text[begin].isupper() or (after_stop and tokens.has_capitals and text[begin].isalpha())
        elif _ends_a_sentence(marks, text[done : done + 2]):
            left = left.rstrip(" \t\xa0,，、") + marks + space
        elif before[-1] == "," and is_english and not _keeps_comma(before, marks, text[done : done + 40]):
            left = left.rstrip(" \t\xa0,") + " "
        elif marks == "," and before[-1] != "," and not text[begin].isalpha():  # the comma was not the tag's
            left = left.rstrip() + marks + space
        if text[done : done + 1] in BREAKS + ")”»":
            left = left.rstrip(" \t\xa0,")
    return "".join(parts) + left + _capitalized(text[done:], capital)


def _ends_a_sentence(marks: str, following: str) -> bool:
    """Whether the marks after a filler do. An ellipsis or a dash does only before a capital."""
    breaks_off = marks.strip(",，、") != "" and following.istitle() and following[-1].isalpha()
    return breaks_off or any(mark in _STOPS for mark in marks.replace("...", "").replace("…", ""))


def _keeps_comma(before: str, marks: str, after: str) -> bool:
    """Whether an English sentence needs the comma that came before a filler."""
    *earlier, last = fold(before).split()
    following = "".join(fold(after).split()[:1])
    last, word = last.rstrip(","), following.rstrip(",.?!")
    if last == word or (last[-1:].isdecimal() and word[:1].isdecimal()):
        return True
    if last in english.TAKE_NO_COMMA:
        return False
    in_list = following.endswith(",") or "".join(earlier[-1:]).endswith(",")
    return not marks or in_list or last in english.OPENERS or word in english.CLAUSE_STARTS


def _capitalized(text: str, wanted: bool) -> str:
    return text[0].upper() + text[1:] if wanted and text and text.split(" ")[0].islower() else text
