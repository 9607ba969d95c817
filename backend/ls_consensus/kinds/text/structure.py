"""Speaker labels, timestamps and paired markup, taken out of transcripts so that words compare alone."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

SPEAKER, TIMESTAMP, MARKUP, LINE_BREAK = "speaker", "timestamp", "markup", "line_break"

_CLOCK = r"\d{1,2}:\d\d:\d\d(?:[.,-]\d{1,3})?"
_TIME = rf"(?:{_CLOCK}|\d{{1,3}}:\d\d(?:\.\d{{1,3}})?)"
_TO = r" ?(?:-->|[-–]) ?"
_BRACKETED = rf"[\[<#{{]{_TIME}(?:{_TO}{_TIME})?[\]>#}}]|\((?:{_CLOCK}|\d\d:\d\d)(?:{_TO}{_TIME})?\)"
_LINE_START = r"(?:^|(?<=[\n\x1e]))"
_STAMP = re.compile(rf"{_BRACKETED}|{_LINE_START}{_CLOCK}(?:{_TO}{_CLOCK})?(?=\s|$)")
_ANY_TIME = re.compile(_TIME)

_ROLE = "speaker|spk|sprecher(?:in)?|spreker|locuteur|hablante|orador|participant|спикер|说话人|話者"
_NUMBERED = rf"(?:(?:S|SP|P|R|I)|(?i:{_ROLE})[ _]?)\d{{1,2}}|(?i:{_ROLE})[ _][A-Z]"
_COLON = rf"(?: ?(?:{_BRACKETED}))?(?: ?:(?!\S)|:(?=[^\W\d])|：)"
_NUMBERED_LABEL = re.compile(
    rf"(?<![A-Za-z0-9])(?:{_NUMBERED}){_COLON}|\[(?:{_NUMBERED})\]:?|\((?:{_NUMBERED})\):?"
)
_NAME = r"[^\W\d_][\w'’-]{0,24}"
_NAMED_LINE = re.compile(
    rf"{_LINE_START}(?:[^\S\n\x1e]*(?:{_BRACKETED}|{_CLOCK}))?[^\S\n\x1e]*"
    rf"(?P<label>(?P<name>{_NAME}(?:\.? {_NAME}){{0,2}}(?: \d)?){_COLON})"
)
_NAMED_INLINE = re.compile(rf"(?<![\w'’-])(?P<label>(?P<name>{_NAME}){_COLON})")
_NEXT_WORD = re.compile(r"\W*(\w*)")

_TAG = re.compile(
    r"<(/?)([^\W\d][\w:-]*)(?:\s[^<>\n]{0,200})?(?<!/)>|\[(/?)([^\W\d]\w*)(?:=[^\[\]\n]{0,60})?\]"
)
_ALWAYS_PAIRED = frozenset(["del", "ins", "add", "b", "i", "u", "s", "em", "strong", "sub", "sup", "hi"])
_SPACES, _LINE_END = re.compile(r"[^\S\x1e]*"), re.compile(r"[^\S\n\x1e]*(?:[\n\x1e]|\Z)|[.,;:!?]")
_HINTS = ":：<[("


class Mark(NamedTuple):
    """Something that was taken out of a text. Offsets are in the text that is left."""

    about: str
    text: str  # as typed, with the space that goes with it
    start: int
    end: int = 0  # of markup, where its closing tag stood
    closer: str = ""

    @property
    def name(self) -> str:
        """What is compared: a speaker without the time, or a tag's name."""
        if self.about == TIMESTAMP:
            return ""
        return "".join(re.findall(r"\w+", self.closer or _ANY_TIME.sub("", self.text))).casefold()


class _Cut(NamedTuple):
    start: int
    end: int
    about: str  # empty for a tag whose partner is missing
    opener: int = -1  # of a closing tag, where its opening tag starts


def seconds_in(text: str) -> float | None:
    """The first time in a text, such as 192 for "[inaudible 00:03:12]"."""
    if not (found := _ANY_TIME.search(text)):
        return None
    parts = re.sub("[,-]", ".", found[0]).split(":")
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(parts)))


def may_have_structure(texts: Sequence[str]) -> bool:
    return any(map("".join(texts).__contains__, _HINTS))


def lift_structure(texts: Sequence[str]) -> list[tuple[str, list[Mark]]]:
    """One task's texts without their marks. What counts as a speaker's name depends on all of them."""
    if not may_have_structure(texts):
        return [(text, []) for text in texts]
    names = _speaker_names(texts)
    closed = {(tag[2] or tag[4]).lower() for text in texts for tag in _TAG.finditer(text) if tag[1] or tag[3]}
    return [_without(text, [*_tags(text, closed), *_labels(text, names), *_stamps(text)]) for text in texts]


def _named_labels(text: str) -> list[re.Match[str]]:
    """Names before a colon: at the start of a line, or anywhere if they recur or there is one line."""
    lines = [found for found in _NAMED_LINE.finditer(text) if _is_name(found["name"])]
    if not lines or _NUMBERED_LABEL.search(text):
        return lines
    ends = {found.end() for found in lines}
    inline = [found for found in _NAMED_INLINE.finditer(text) if found.end() not in ends]
    times = Counter(found["name"] for found in lines + inline)
    return lines + [
        found for found in inline if _is_name(found["name"]) and (len(lines) == 1 or times[found["name"]] > 1)
    ]


def _is_name(name: str) -> bool:
    return not any(word[0].islower() for word in name.split()[-1:] + name.split()[:1]) and not (
        len(name) > 6 and name == name.upper() == name.lower()  # a clause, in a script without capitals
    )


def _speaker_names(texts: Sequence[str]) -> set[str]:
    """None, if somebody wrote a supposed label as running text: "Note: wet" beside "Note wet"."""
    names: set[str] = set()
    running = [" " + " ".join(re.findall(r"\w+:?", text.casefold())) + " " for text in texts]
    for text, own in zip(texts, running, strict=True):
        labels = _named_labels(text)
        if len(labels) + len(_NUMBERED_LABEL.findall(text)) < 2:
            continue
        for found in labels[:20]:
            following = _NEXT_WORD.match(text, found.end())
            phrase = " ".join(re.findall(r"\w+", f"{found['name']} {following and following[1]}".casefold()))
            if f" {phrase} " not in own and any(f" {phrase} " in other for other in running):
                return set()
        names.update(found["name"].casefold() for found in labels)
    return names


def _labels(text: str, names: set[str]) -> Iterator[_Cut]:
    spans = [found.span() for found in _NUMBERED_LABEL.finditer(text)]
    for pattern in (_NAMED_LINE, _NAMED_INLINE) if names else ():
        spans += [
            found.span("label") for found in pattern.finditer(text) if found["name"].casefold() in names
        ]
    return (_Cut(start, _after_spaces(text, end), SPEAKER) for start, end in spans)


def _stamps(text: str) -> Iterator[_Cut]:
    """A timestamp takes the space after it, unless it ends a line or a clause of words."""
    for found in _STAMP.finditer(text):
        start, end = found.span()
        while start and text[start - 1] in " \t":
            start -= 1
        if start and text[start - 1] not in "\n\x1e" and _LINE_END.match(text, end):
            yield _Cut(start, end, TIMESTAMP)
        else:
            yield _Cut(found.start(), _after_spaces(text, end), TIMESTAMP)


def _after_spaces(text: str, position: int) -> int:
    spaces = _SPACES.match(text, position)
    return spaces.end() if spaces else position


def _tags(text: str, closed: set[str]) -> Iterator[_Cut]:
    """Tags that pair up around something, and those that should but do not. Others are words."""
    opened: list[tuple[str, re.Match[str]]] = []
    for tag in _TAG.finditer(text):
        name = (tag[2] or tag[4]).lower()
        if not (tag[1] or tag[3]):
            if name in closed or (tag[2] and name in _ALWAYS_PAIRED):
                opened.append((name, tag))
            continue
        partners = [place for place, (other, _) in enumerate(opened[-20:]) if other == name]
        if not partners:
            yield _Cut(*tag.span(), "")
            continue
        opener = opened.pop(partners[-1] - min(len(opened), 20))[1]
        if re.search(r"\w", text[opener.end() : tag.start()][:100]):
            yield from (_Cut(*opener.span(), MARKUP), _Cut(*tag.span(), MARKUP, opener.start()))
    yield from (_Cut(*tag.span(), "") for _, tag in opened)


def _without(text: str, cuts: list[_Cut]) -> tuple[str, list[Mark]]:
    kept: list[str] = []
    marks: dict[int, Mark] = {}  # by where each stood
    position = length = 0
    for start, end, about, opener in sorted(cuts, key=lambda cut: (cut.start, -cut.end)):
        if end <= position:  # within another, as a time is within a label
            continue
        start = max(start, position)
        kept.append(text[position:start])
        length += start - position
        position = end
        if opener in marks:
            marks[opener] = marks[opener]._replace(end=length, closer=text[start:end])
        elif about and opener < 0:
            marks[start] = Mark(about, text[start:end], length)
    whole = [mark for mark in marks.values() if mark.closer or mark.about != MARKUP]
    return "".join(kept) + text[position:], whole
