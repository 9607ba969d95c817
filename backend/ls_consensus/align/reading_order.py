"""The order in which regions are read: line by line, and along each line."""

from bisect import bisect_left, insort
from collections.abc import Sequence

import regex

Bounds = Sequence[float]  # left, top, right, bottom

_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}")
_LETTER = regex.compile(r"\p{L}")


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and len(_RIGHT_TO_LEFT.findall(text)) > len(_LEFT_TO_RIGHT.findall(text))


def reading_order(boxes: Sequence[Bounds], texts: Sequence[str], whole: str = "") -> list[int]:
    """The boxes' places in the order of reading.

    Lines run the way that `whole` begins, which is the same text as somebody typed it in one piece.
    Without that, each runs the way that most of its letters do.
    """
    order = []
    first_letter = _LETTER.search(whole)
    for line in _lines(boxes):
        backward = is_right_to_left(
            first_letter[0] if first_letter else "".join(texts[place] for place in line)
        )
        order += _turn_quotations(line[::-1] if backward else line, texts, backward)
    return order


def _lines(boxes: Sequence[Bounds]) -> list[list[int]]:
    """A box continues the line whose last box is level with it, so that a line may slope."""
    lines: list[list[int]] = []
    ends: list[tuple[float, int]] = []  # the height of each line's last box, sorted
    for place in sorted(range(len(boxes)), key=lambda place: boxes[place][0] + boxes[place][2]):
        height = _height(boxes[place])
        at = bisect_left(ends, (height, 0))
        near = (
            end for end in ends[max(at - 1, 0) : at + 1] if _follows(boxes[lines[end[1]][-1]], boxes[place])
        )
        end = min(near, key=lambda end: abs(end[0] - height), default=None)
        if end is None:
            insort(ends, (height, len(lines)))
            lines.append([place])
        else:
            del ends[bisect_left(ends, end)]
            insort(ends, (height, end[1]))
            lines[end[1]].append(place)
    return sorted(lines, key=lambda line: sum(_height(boxes[place]) for place in line) / len(line))


def _height(box: Bounds) -> float:
    return (box[1] + box[3]) / 2


def _follows(one: Bounds, other: Bounds) -> bool:
    """Two boxes around several lines each can be level and yet lie one above the other."""
    shared = min(one[2], other[2]) - max(one[0], other[0])
    if 2 * shared > max(one[2] - one[0], other[2] - other[0]) and 2 * shared > one[3] - one[1]:
        return False
    return is_level(one, other)


def is_level(one: Bounds, other: Bounds) -> bool:
    shared = min(one[3], other[3]) - max(one[1], other[1])
    return shared >= min(one[3] - one[1], other[3] - other[1]) / 2


def _turn_quotations(line: list[int], texts: Sequence[str], backward: bool) -> list[int]:
    """A run of words in a script of the other direction is read its own way."""
    order: list[int] = []
    run: list[int] = []
    for place in line:
        text = texts[place]
        if is_right_to_left(text) != backward and (not backward or _LEFT_TO_RIGHT.search(text)):
            run.append(place)
        else:
            order += [*run[::-1], place]
            run = []
    return order + run[::-1]
