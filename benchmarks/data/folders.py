"""Writes answers and true answers as a benchmark's folder. docs/data.md describes it."""

import gzip
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import quoteattr

KINDS = ("text", "choices", "number", "spans", "boxes")
CANVAS = 2000  # pixels: boxes come without their images


class Row(NamedTuple):
    """One person's answer to one task.

    The answer is text or a number. For spans it is a JSON list of [start, end, label], and for boxes one of
    [x, y, width, height, label] in pixels.
    """

    task: str
    annotator: str
    answer: str


def write_set(
    folder: Path, kind: str, answers: Iterable[Row], truths: Mapping[str, str], texts: Mapping[str, str]
) -> tuple[int, int]:
    """Write the folder, and return its numbers of tasks and annotations.

    Tasks and annotators are numbered as they come, and only a person's first answer to a task is kept.
    `texts` has what the spans of each task lie on.
    """
    given: dict[str, dict[str, str]] = {}
    for task, annotator, answer in answers:
        given.setdefault(task, {}).setdefault(annotator, answer)
    if given.keys().isdisjoint(truths):
        raise ValueError("no task has both an answer and a true answer")
    people: dict[str, int] = {}
    export, truth, count = [], [], 0
    for id, (task, by_person) in enumerate(given.items(), 1):
        if kind == "spans" and task not in texts:
            raise ValueError(f"task {task} has no text in the table of true answers")
        text = texts[task] if kind == "spans" else f"item-{id}"
        annotations = []
        for person, answer in by_person.items():
            count += 1
            who = people.setdefault(person, len(people) + 1)
            annotations.append(_annotation(count, who, _result(kind, answer, text)))
        data = {_FIELDS.get(kind, "source"): text}
        export.append({"id": id, "data": data, "annotations": annotations})
        if task in truths:
            true = _annotation(id, 0, _result(kind, truths[task], text))
            truth.append({"id": id, "data": data, "annotations": [true]})
    folder.mkdir(parents=True, exist_ok=True)
    for name, tasks in (("export", export), ("truth", truth)):
        (folder / f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(tasks).encode(), mtime=0))
    (folder / "config.xml").write_text(_config(kind, export + truth), encoding="utf-8")
    return len(export), count


_FIELDS = {"spans": "text", "boxes": "image"}
_TYPES = {"text": "textarea", "spans": "labels", "boxes": "rectanglelabels"}


def _annotation(id: int, who: int, result: list[dict[str, Any]]) -> dict[str, Any]:
    return {"id": id, "completed_by": who, "was_cancelled": False, "result": result}


def _result(kind: str, answer: str, text: str) -> list[dict[str, Any]]:
    item = {"from_name": "answer", "to_name": "item", "type": _TYPES.get(kind, kind)}
    if not answer.strip():
        return []
    if kind == "text":
        return [{**item, "value": {"text": [answer]}}]
    if kind == "choices":
        return [{**item, "value": {"choices": [f"c{answer}" if answer.isdecimal() else answer]}}]
    if kind == "number":
        return [{**item, "value": {"number": float(answer)}}]
    regions = []
    for number, (*place, label) in enumerate(json.loads(answer)):
        if kind == "spans":
            start, end = place
            value, size = {"start": start, "end": end, "text": text[start:end], "labels": [label]}, {}
        else:
            percents = (round(100 * pixels / CANVAS, 6) for pixels in place)
            value = dict(zip(("x", "y", "width", "height"), percents, strict=True))
            value |= {"rotation": 0, "rectanglelabels": [label]}
            size = {"original_width": CANVAS, "original_height": CANVAS}
        regions.append({**item, "value": value, "id": f"r{number}", **size})
    return regions


def _config(kind: str, tasks: list[dict[str, Any]]) -> str:
    values = [item["value"] for task in tasks for given in task["annotations"] for item in given["result"]]
    shown = "Image" if kind == "boxes" else "Text"
    names = 'name="answer" toName="item"'
    if kind == "text":
        control = f'<TextArea {names} maxSubmissions="1" editable="true"/>'
    elif kind == "number":
        numbers = [value["number"] for value in values]
        control = f'<Number {names} min="{min(0, *numbers):g}" max="{max(numbers):g}"/>'
    else:
        tag = {"choices": "Choices", "spans": "Labels", "boxes": "RectangleLabels"}[kind]
        labels = sorted({label for value in values for label in value[tag.lower()]})
        child = "Choice" if kind == "choices" else "Label"
        options = "".join(f"    <{child} value={quoteattr(label)}/>\n" for label in labels)
        control = f"<{tag} {names}>\n{options}  </{tag}>"
    return f'<View>\n  <{shown} name="item" value="${_FIELDS.get(kind, "source")}"/>\n  {control}\n</View>\n'
