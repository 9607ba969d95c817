"""Numbers, with their signs and units, whether they are written in digits or in words."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cache, lru_cache, partial
from itertools import compress, count, takewhile
from typing import NamedTuple

from ls_consensus.kinds.text.memo import memoized
from ls_consensus.kinds.text.style.tokens import PhraseTable, Tokens

_LONGEST = 16  # words in one number
_MOST_DIGITS = 24
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_DECADES = "twenties thirties forties fifties sixties seventies eighties nineties"
_DECADE_DIGITS = {word: f"{tens}0s" for tens, word in enumerate(_DECADES.split(), 2)}
_CURRENCIES = "$€£"
_UNITS = {
    "%": "%|percent|per cent|pour cent|prozent|procent|por ciento|per cento|por cento",
    "$": "$|dollar|dollars|dólar|dólares|dollari",
    "€": "€|euro|euros",
    "£": "£|pound|pounds",
}
_MINUS = ("minus", "moins", "menos", "meno")


class Numeral(NamedTuple):
    """A number among a text's tokens."""

    start: int
    stop: int
    value: str  # the same however it is written: "1984", "3.5", "21st", "5:30"
    in_digits: bool
    certain: bool = True  # its words can mean nothing else, as "twenty second" and "five ten" can
    sign: str = ""
    unit: str = ""  # a percent or currency sign

    @property
    def key(self) -> str:
        return self.sign + self.value + self.unit

    @property
    def is_small(self) -> bool:
        """Whether it is a bare number under ten, which most styles spell out."""
        return not self.unit and bool(re.fullmatch(r"\d[^\d.:]*", self.value))


def find_numerals(tokens: Tokens, language: str) -> Iterator[Numeral]:
    """From left to right, without overlap."""
    done = 0
    for position in compress(count(), map(_opener_test(language), tokens.words)):
        if position >= done:
            word = tokens.words[position]
            read = _in_digits if word[0].isdecimal() else _in_words
            number = read(tokens, position, language)
            if number and not _ends_a_name(tokens, number):
                number = _with_unit(tokens, _with_scale(tokens, number, language), done, language)
                done = number.stop
                yield number


def in_digits(number: Numeral, tokens: Tokens, language: str) -> str | None:
    """A number in words as it is written in digits, if it is ten or more and its reading is beyond doubt."""
    neighbours = tokens.word(number.start - 1), tokens.word(number.stop)
    if number.in_digits or not number.certain or number.is_small or number.sign:
        return None
    # With a capital it opens a sentence, or belongs to a title.
    if tokens.typed(number.start, number.stop)[0].isupper() or any(map(_opener_test(language), neighbours)):
        return None
    value, last = Decimal(number.value), tokens.word(number.stop - 1)
    if language != "en":
        return None if number.unit else number.value.replace(".", ",")
    if scale := next((name for name in ("billion", "million") if _is_round(value, _SCALES[name])), None):
        written = f"{_plain(value / _SCALES[scale])} {scale}"
    elif number.unit in ("$", "€") and value % 1:
        written = f"{value:,.2f}"
    else:
        written = f"{value:,f}" if value >= 10_000 else number.value
    if number.unit == "£":  # it may be a weight
        return f"{written} {last}" if value >= 10 else None
    return written + "%" if number.unit == "%" else number.unit + written


def _is_round(value: Decimal, scale: int) -> bool:
    return value >= scale and not value % (scale // 100)


@cache
def _opener_test(language: str) -> Callable[[str], bool]:
    return memoized(partial(_may_open, language=language))


def _may_open(word: str, language: str) -> bool:
    if word[:1].isdecimal() or (language == "en" and word in _DECADE_DIGITS):
        return True
    if len(word) < 2 or not word.isalpha() or (language == "en" and word.endswith("s")):
        return False
    return _leading_number((word,), language) is not None


class _NumberToken(NamedTuple):
    """A word as text2num takes it."""

    word: str

    def text(self) -> str:
        return self.word

    def nt_separated(self, previous: object) -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return False


@lru_cache(maxsize=1 << 14)
def _leading_number(words: tuple[str, ...], language: str) -> tuple[int, str] | None:
    """How many of these words make a number at their start, and its digits."""
    from text_to_num import find_numbers

    found = find_numbers(list(map(_NumberToken, words)), language, 0)
    return (found[0].end, found[0].text.replace(",", ".")) if found and not found[0].start else None


def _cardinal_or_ordinal(tokens: Tokens, start: int, language: str) -> tuple[int, str] | None:
    words = tuple(takewhile(str.isalpha, tokens.words[start : start + _LONGEST]))
    if language == "en":  # "hundreds" and "thirds" are no numbers
        words = tuple(takewhile(lambda word: word != "o" and not word.endswith("s"), words))
    found = _leading_number(words, language) if words else None
    return (start + found[0], found[1]) if found else None


def _in_words(tokens: Tokens, start: int, language: str) -> Numeral | None:
    first = tokens.words[start]
    if language == "en" and first in _DECADE_DIGITS:
        return Numeral(start, start + 1, _DECADE_DIGITS[first], False, certain=False)
    found = _cardinal_or_ordinal(tokens, start, language)
    if not found:
        return None
    stop, value = found
    words = tokens.words[start:stop]
    certain = bool(re.fullmatch(r"[1-9]\d*(\.\d+)?", value))
    if language != "en":
        # Alone, "cent", "mille" and "Million" are also nouns.
        return Numeral(start, stop, value, False, certain and (len(words) > 1 or value.strip("0") != "1"))
    if first in _SCALES:
        return Numeral(start - (tokens.word(start - 1) == "a"), stop, value, False, certain=False)
    if "and" in words:  # "between twenty and five"
        certain &= words[words.index("and") - 1] in _SCALES
    number = Numeral(start, stop, value, False, certain)
    return _in_groups(tokens, number) or number


def _in_groups(tokens: Tokens, first: Numeral) -> Numeral | None:
    """A year, a time or a run of digits that English reads in groups: "nineteen oh five"."""
    if not first.value.isdecimal() or len(first.value) > 2:
        return None
    groups, stops = [first.value], [first.stop]
    while len(groups) < _LONGEST:
        word = tokens.word(stops[-1])
        alone = "0" if word in ("oh", "zero") else _DECADE_DIGITS.get(word)
        found = (stops[-1] + 1, alone) if alone else _cardinal_or_ordinal(tokens, stops[-1], "en")
        if not found or not re.fullmatch(r"\d\d?s?", found[1]):
            break
        stops.append(found[0])
        groups.append(found[1])
    spoken = " ".join(groups)
    if len(groups) >= 3 and all(len(group) == 1 for group in groups) and groups[1:] != ["0", groups[-1]]:
        return Numeral(first.start, stops[-1], "".join(groups), False, certain=False)
    if pair := re.match(r"(1[3-9]|20) (\d\ds?|0 \d)\b", spoken):
        value = pair[0].replace(" ", "")
    elif pair := re.match(r"([1-9]|1[0-2]) ([1-5]\d|0 \d)\b", spoken):
        value = f"{pair[1]}:{pair[2].replace(' ', '')}"
    else:
        return None
    certain = bool(re.fullmatch(r"19(0|[3-9])\d", value))
    return Numeral(first.start, stops[pair[0].count(" ")], value, False, certain)


def _in_digits(tokens: Tokens, start: int, language: str) -> Numeral | None:
    value = tokens.words[start]
    thousands, decimal = ",." if language == "en" else ".,"
    if re.fullmatch(rf"[1-9]\d{{0,2}}(\{thousands}\d{{3}})+(\{decimal}\d+)?", value):
        value = value.replace(thousands, "")
    value = value.replace(decimal, ".").replace("'s", "s")
    if len(value) > _MOST_DIGITS or not value.isascii():
        return None
    is_elided = re.fullmatch(r"\d0s", value) and tokens.word(start - 1) == "'"  # the '90s
    return Numeral(start - bool(is_elided), start + 1, value, True)


def _ends_a_name(tokens: Tokens, number: Numeral) -> bool:
    """As in "COVID-19", or in a range such as "10-12", whose parts cannot be rewritten one at a time."""
    before = tokens.word(number.start - 1)
    hyphenated = tokens.is_hyphenated(number.start, number.stop)
    if number.start and tokens.is_hyphenated(number.start - 1, number.start):
        return hyphenated and tokens.typed(number.start - 1, number.start + 1)[len(before)] == "-"
    return hyphenated and tokens.word(number.stop)[:1].isdecimal()


def _with_scale(tokens: Tokens, number: Numeral, language: str) -> Numeral:
    """As in "2.5 million"."""
    scale = _SCALES.get(tokens.word(number.stop), 0) if language == "en" else 0
    if scale < 1000 or not re.fullmatch(r"\d{1,3}(\.\d+)?", number.value):
        return number
    return number._replace(stop=number.stop + 1, value=_plain(Decimal(number.value) * scale))


def _with_unit(tokens: Tokens, number: Numeral, earliest: int, language: str) -> Numeral:
    start, stop, unit, sign = number.start, number.stop, "", ""
    if start > earliest and tokens.words[start - 1] in _CURRENCIES:
        start, unit = start - 1, tokens.words[start - 1]
    if (after := _unit_table().match(tokens.words, stop)) and unit in ("", after[1]):
        stop, unit = after
        cents = language == "en" and unit in "$€" and _cents(tokens, stop)
        if cents and number.value.isdecimal():
            stop, number = cents[0], number._replace(value=f"{number.value}.{cents[1]:0>2}")
    if start > earliest:
        before = tokens.words[start - 1]
        if before in _MINUS or (before == "-" and tokens.touches_previous(start)):
            start, sign = start - 1, "-"
    value = number.value.removesuffix(".00") if unit else number.value
    return number._replace(start=start, stop=stop, value=value, sign=sign, unit=unit)


def _cents(tokens: Tokens, start: int) -> tuple[int, str] | None:
    """The end and the amount of a following "and forty cents"."""
    start += tokens.word(start) == "and"
    word = tokens.word(start)
    found = (start + 1, word) if word.isdecimal() else _cardinal_or_ordinal(tokens, start, "en")
    if found and re.fullmatch(r"\d\d?", found[1]) and tokens.word(found[0]) in ("cent", "cents"):
        return found[0] + 1, found[1]
    return None


def _plain(value: Decimal) -> str:
    return f"{value.normalize():f}"


@cache
def _unit_table() -> PhraseTable[str]:
    return PhraseTable({name: sign for sign, names in _UNITS.items() for name in names.split("|")})
