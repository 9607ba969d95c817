"""The text that a task's spans point into."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, islice
from typing import Any

import regex

from ls_consensus.kinds.repeats import value_at
from ls_consensus.kinds.spans.codec.html_text import html_text
from ls_consensus.records import Control, Task

_LINK = re.compile(r"([a-z][a-z0-9-]*://|/data/|/tasks/|/storage-data/)\S+")
_VARIABLE = regex.compile(r"\$[\w\[\].-]+")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
# Where the paragraphs are not at hand, each is taken to be this long.
_PARAGRAPH = 1 << 24
_QUOTES_CHECKED = 20


@dataclass(frozen=True)
class Document:
    text: str | None = None  # None if the task lacks it, or only links to it
    paragraphs: tuple[int, ...] = ()  # where each starts; a line break joins them
    nodes: Mapping[str, int] = field(default_factory=dict, compare=False)  # likewise for HTML, by XPath

    @cached_property
    def _astral(self) -> tuple[list[int], list[int]]:
        """Where the characters that take two UTF-16 units are, in code points and in units."""
        points = [match.start() for match in _ASTRAL.finditer(self.text or "")]
        return points, [point + earlier for earlier, point in enumerate(points)]

    def to_units(self, position: int) -> int:
        return position + bisect_left(self._astral[0], position)

    def from_units(self, units: int) -> int:
        return units - bisect_left(self._astral[1], units)

    def from_paragraph(self, index: int, units: int) -> int:
        """Past the end of the text if there is no such paragraph."""
        if self.text is None:
            return index * _PARAGRAPH + units
        borders = (*self.paragraphs[index : index + 2], len(self.text) + 1, len(self.text) + 1)
        return min(self.from_units(self.to_units(borders[0]) + units), borders[1] - 1)

    def to_paragraph(self, position: int) -> tuple[int, int]:
        if self.text is None:
            return divmod(position, _PARAGRAPH)
        index = bisect_right(self.paragraphs, position) - 1
        return index, self.to_units(position) - self.to_units(self.paragraphs[index])


def document_of(task: Task, control: Control) -> Document:
    """Without a config that names the field, it is the one that holds what people quoted."""
    if control.target_attributes.get("valuetype", "").lower() == "url":
        return Document()
    values = list(islice(_values(task, control), _QUOTES_CHECKED))
    named = _shown(task.data, control)
    if named is not None and not (isinstance(named, str) and _LINK.fullmatch(named.strip())):
        return _document(named, control, values)
    fields = task.data if named is None else {control.target: named}
    likeliest = sorted(fields, key=lambda key: (key != control.target, key != "text", -len(str(fields[key]))))
    documents = [_document(fields[key], control, values) for key in likeliest]
    quotes = [quote.strip() for value in values if (quote := quote_in(value))]
    if quotes:
        found = [sum(quote in (document.text or "") for quote in quotes) for document in documents]
        return documents[found.index(max(found))] if any(found) else Document()
    texts = (document for document in documents if document.text and not _LINK.fullmatch(document.text))
    return next(texts, Document())


def quote_in(value: Mapping[str, Any]) -> str:
    """The editor stores each line break as a backslash and an n."""
    quote = value.get("text")
    return quote.replace("\\n", "\n") if isinstance(quote, str) else ""


def is_html(value: Mapping[str, Any]) -> bool:
    start = value.get("start")
    return "globalOffsets" in value or (isinstance(start, str) and start[:1] in ("", "/"))


def _values(task: Task, control: Control) -> Iterator[Mapping[str, Any]]:
    for annotation in task.annotations:
        yield from (item.value for item in annotation.items if item.control == control.name)


def _shown(data: Mapping[str, Any], control: Control) -> Any:
    """The config may name a field, a path into one, or several within fixed words."""
    template = control.target_attributes.get("value", "")
    if any(flag in template for flag, _ in control.repeaters):
        return data.get(control.data_key or "")  # a copy's task holds its own entry there
    if _VARIABLE.fullmatch(template):
        return _field(data, template[1:])
    if template:
        return _VARIABLE.sub(lambda match: str(_field(data, match[0][1:]) or ""), template)
    return data.get(control.data_key or "")


def _field(data: Any, key: str) -> Any:
    return data[key] if key in data else value_at(data, key)


def _document(content: Any, control: Control, values: list[Mapping[str, Any]]) -> Document:
    if isinstance(content, list) and content and all(isinstance(entry, Mapping) for entry in content):
        likeliest = max(content[0], key=lambda key: (key == "text", len(str(content[0][key]))), default="")
        key = control.target_attributes.get("textkey") or likeliest
        texts = [str(entry.get(key, "")) for entry in content]
        starts = accumulate((len(text) + 1 for text in texts[:-1]), initial=0)
        return Document("\n".join(texts), tuple(starts)) if any(texts) else Document()
    if not isinstance(content, str | int | float) or content == "":
        return Document()
    if control.target_tag == "hypertext" or control.tag == "hypertextlabels" or any(map(is_html, values)):
        text, nodes = html_text(str(content))
        return Document(text or None, nodes=nodes)
    if control.target_tag == "paragraphs" or control.tag == "paragraphlabels":
        return Document()
    return Document(str(content))
