"""Reading a report, with and without a browser."""

import base64
import gzip
import re
from dataclasses import replace

from ls_consensus import analyze
from tests.support.build import annotation, item, project, task, transcript

_PACKED = re.compile(r'(<script type="application/gzip"[^>]*>)([^<]*)')

MARKUP = "<img src=//outside.example/x onerror=alert(1)></script><b>[red]\x1b[2J{{7*7}}"


def everything_in(page):
    """The page with its packed data unpacked."""
    return _PACKED.sub(lambda found: found[1] + gzip.decompress(base64.b64decode(found[2])).decode(), page)


def result_with_markup():
    """Markup in every place that users write: title, name, control, label, answer, task and model."""
    control = "<i>[b]c"

    def answer(who, word, label):
        return annotation(who, transcript(f"{word} \ud800"), item("choices", {"choices": [label]}, control))

    votes = [
        answer(MARKUP, MARKUP, MARKUP),
        answer("__proto__", MARKUP, "b"),
        answer("constructor", "x", MARKUP),
    ]
    prediction = {"model_version": MARKUP, "result": [transcript(MARKUP)]}
    data = {"text": MARKUP, MARKUP: MARKUP, "image": "javascript:alert(1)//.png"}
    voted = project(task(1, *votes, votes[0] | {"id": 0}, data=data, predictions=[prediction]), config=None)
    return analyze(replace(voted, title=MARKUP, id=1, url="javascript:alert(1)"))
