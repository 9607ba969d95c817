"""The text of an HTML document, counted as the editor counts `globalOffsets`."""

from collections import Counter
from functools import lru_cache
from html.parser import HTMLParser

_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_NOT_SHOWN = {"head", "script"}
_AROUND_THE_ROOT = {"html", "body"}
# A browser ends these at the next one of their sort.
_ENDED_BY_A_SIBLING = {"p", "li", "td", "th", "tr", "dt", "dd", "option"}
_DEEPEST = 512  # as in Chromium


@lru_cache(maxsize=8)
def html_text(html: str) -> tuple[str, dict[str, int]]:
    """The text, and where each element and text node starts in it, by XPath."""
    parser = _Parser()
    try:
        parser.feed(html.replace("\r\n", "\n"))
        parser.close()
    except AssertionError:  # which is how HTMLParser refuses an unknown <![ section
        return "", {}
    return "".join(parser.pieces), parser.starts


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.starts = {"": 0}
        self._length = 0
        self._open: list[tuple[str, str, Counter[str]]] = [("", "", Counter())]
        self._hidden = 0
        self._in_text = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._in_text = False
        self._hidden = 0 if tag == "body" else self._hidden + (tag in _NOT_SHOWN)
        if self._hidden or tag in _AROUND_THE_ROOT:
            return
        if tag in _ENDED_BY_A_SIBLING and self._open[-1][0] == tag:
            self._open.pop()
        if tag == "tr" and self._open[-1][0] == "table":
            self.handle_starttag("tbody", ())
        path = self._child(tag)
        if tag == "br":
            self._write("\n")
        elif tag not in _VOID and len(self._open) < _DEEPEST:
            self._open.append((tag, path, Counter()))

    def handle_endtag(self, tag: str) -> None:
        self._in_text = False
        if tag in _NOT_SHOWN:
            self._hidden = max(0, self._hidden - 1)
        for depth in range(len(self._open) - 1, 0, -1):
            if self._open[depth][0] == tag:
                del self._open[depth:]
                break

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            if not self._in_text:
                self._child("text()")
            self._in_text = True
            self._write(data)

    def _child(self, name: str) -> str:
        _, parent, children = self._open[-1]
        children[name] += 1
        path = f"{parent}/{name}[{children[name]}]"
        self.starts[path] = self._length
        return path

    def _write(self, text: str) -> None:
        self.pieces.append(text)
        self._length += len(text)
