"""Scales that English wording gives away. Config order alone is no evidence: every config has one."""

import re
from collections.abc import Sequence

import regex

# Words between slashes share a step.
_LADDERS = [
    {word: step for step, words in enumerate(ladder.split(", ")) for word in words.split("/")}
    for ladder in (
        "none/no, very low, low, medium/moderate/mid, high, very high, critical/extreme",
        "never, very rarely, rarely/seldom, occasionally, sometimes, often/frequently, usually, always",
        "terrible/awful, very poor/very bad, poor/bad, fair/ok/okay/average/acceptable/neutral, good, "
        "very good, great, excellent, perfect",
        "none/absent/normal, minimal, mild, moderate, severe, very severe",
        "very easy, easy, medium/moderate, hard/difficult, very hard/very difficult",
        "tiny/very small, small, medium, large/big, huge/very large",
        "disagree, neutral/undecided/neither agree nor disagree, agree",
        "much worse, worse, same/about the same/equal, better, much better",
    )
]
_DEGREES = {
    **dict.fromkeys(("not at all", "not"), 0),
    **dict.fromkeys(("not very", "slightly", "mildly", "weakly", "a little", "a bit", "barely"), 1),
    **dict.fromkeys(("somewhat", "partially", "partly"), 2),
    **dict.fromkeys(("moderately", "fairly", "mostly", "quite", "rather"), 3),
    **dict.fromkeys(("very", "strongly", "highly"), 5),
    **dict.fromkeys(("extremely", "completely", "totally", "fully", "definitely"), 6),
}
_PLAIN = 4
_GRADED = re.compile(rf"(?:({'|'.join(sorted(_DEGREES, key=len, reverse=True))}) )?(.*)")
_NEGATED = re.compile("un|dis|ir|neg|bad|poor|low")
_MIDDLE = re.compile(r"neutral|undecided|neither( .+ nor .+)?")


def worded_order(labels: Sequence[str], in_order: bool) -> list[str] | None:
    """The labels along their scale, or None. `in_order` says that they come in a config's order."""
    if len(labels) < 3:
        return None
    words = [" ".join(regex.findall(r"[^\W_]+", label.casefold())) for label in labels]
    readings = [_by_degree(words), *([ladder.get(word) for word in words] for ladder in _LADDERS)]
    for steps in readings:
        known = [step for step in steps if step is not None]
        if len(set(known)) == len(labels):
            return [label for _, label in sorted(zip(known, labels, strict=True))]
        # Most of the words are on a ladder, and the config has them in its order.
        ordered = known in (sorted(set(known)), sorted(set(known), reverse=True))
        if in_order and ordered and len(known) >= max(3, len(labels) - 2):
            return list(labels)
    return None


def _by_degree(words: Sequence[str]) -> list[int | None]:
    """Steps for degrees of one quality, or of two opposite ones around a neutral middle."""
    graded = [None if _MIDDLE.fullmatch(word) else _GRADED.findall(word)[0] for word in words]
    poles = sorted(
        {pole for _, pole in filter(None, graded)}, key=lambda pole: (not _NEGATED.match(pole), pole)
    )
    with_degree = {pole for degree, pole in filter(None, graded) if _DEGREES.get(degree)}
    if len(poles) == 2:
        opposed = len(with_degree) == 2 or None in graded or any(a in b for a, b in (poles, poles[::-1]))
    else:
        opposed = len(poles) == 1 and None not in graded
    if not with_degree or not opposed:
        return []
    sign = dict(zip(reversed(poles), (1, -1), strict=False))
    return [0 if part is None else sign[part[1]] * _DEGREES.get(part[0], _PLAIN) for part in graded]
