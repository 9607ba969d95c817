"""Controls as the results reveal them, where no config tells."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ls_consensus.readers.fingerprint import fields_of
from ls_consensus.readers.infer_structure import with_structure
from ls_consensus.records import DATE_ORDER, Annotation, Control, Item, Problem, Project, Task

# The types that answer a question, about the task or about one region. All others draw regions.
ANSWER_TYPES = frozenset(("choices", "taxonomy", "rating", "number", "datetime", "textarea"))
WHOLE_TASK_TYPES = ANSWER_TYPES | {"pairwise", "ranker", "chatmessage"}

_TARGET_OF_TYPE = {
    "hypertextlabels": "hypertext",
    "paragraphlabels": "paragraphs",
    "timeserieslabels": "timeseries",
    "timelinelabels": "video",
    "videorectangle": "video",
    "ocrlabels": "pdf",
}
_TARGET_OF_KEY = {
    "sequence": "video",
    **dict.fromkeys(("x", "points", "rle", "vertices"), "image"),
    "channel": "audio",
    "startOffset": "hypertext",
}
_MEDIA = {
    "image": re.compile(r"\.(jpe?g|png|gif|bmp|webp|tiff?|svg|avif)(\?|$)", re.IGNORECASE),
    "audio": re.compile(r"\.(wav|mp3|flac|ogg|m4a|aac|opus|aiff?)(\?|$)", re.IGNORECASE),
    "video": re.compile(r"\.(mp4|webm|mov|avi|mkv)(\?|$)", re.IGNORECASE),
}
_DAY_AND_MONTH = re.compile(r"\s*(\d\d?)([/-])(\d\d?)\2\d")
_EXAMPLES = 200


@dataclass
class _ObservedItems:
    """What one control's items showed."""

    examples: list[tuple[Item, Task]] = field(default_factory=list)
    values: dict[int, Item] = field(default_factory=dict)  # by identity, as equal choices share a value
    per_region: bool = False


def with_controls(project: Project, configured: Sequence[Control] | None) -> Project:
    """The project with the config's controls or else inferred ones, and a word on either."""
    if configured is None:
        controls = with_structure(project.tasks, infer_controls)
        listed = ", ".join(map(_summary, controls))
        message = f"No config was given, so the controls were inferred from the results: {listed}."
        problems = [Problem("inferred_controls", message)] if controls else []
    else:
        controls = tuple(configured)
        problems = [
            Problem(
                "removed_control",
                f"The config has no control {name!r}, so its results are left out. "
                "To count them, analyze an export without --config.",
            )
            for name in sorted(answered_controls(project.tasks))
            if not any(control.gave(name) for control in controls)
        ]
    return replace(project, controls=controls, problems=(*project.problems, *problems))


def without_lone_controls(project: Project) -> Project:
    """Without the inferred questions that only one person's file has, on which no task could ever be done."""
    people: dict[str, set[str]] = {}
    for annotation in (annotation for task in project.tasks for annotation in task.annotations):
        for item in annotation.items:
            people.setdefault(item.control, set()).add(annotation.annotator)
    lone = [
        c.name for c in project.controls if c.tag in WHOLE_TASK_TYPES and len(people.get(c.name, ())) == 1
    ]
    if not lone or len(lone) == len(project.controls):
        return project

    def rest(annotation: Annotation) -> Annotation:
        return annotation._replace(items=tuple(item for item in annotation.items if item.control not in lone))

    message = (
        f"Only one person's file answers {', '.join(lone)}, so that is left out. To count it, give --config."
    )
    return replace(
        project,
        tasks=tuple(task._replace(annotations=tuple(map(rest, task.annotations))) for task in project.tasks),
        controls=tuple(control for control in project.controls if control.name not in lone),
        problems=(*project.problems, Problem("lone_control", message)),
    )


def answered_controls(tasks: Iterable[Task]) -> set[str]:
    names = {item.control for task in tasks for annotation in task.annotations for item in annotation.items}
    return names - {""}


def infer_controls(tasks: Sequence[Task]) -> tuple[Control, ...]:
    """In order of name, since the order of results is the order of people's clicks."""
    seen = _observe(tasks)
    examples: dict[str, list[tuple[Item, Task]]] = {}
    for observed in seen.values():
        examples.setdefault(observed.examples[0][0].target, []).extend(observed.examples)
    targets = {name: _target(name, found) for name, found in examples.items()}
    return tuple(_control(name, seen[name], targets) for name in sorted(seen))


def _observe(tasks: Sequence[Task]) -> dict[str, _ObservedItems]:
    seen: dict[str, _ObservedItems] = {}
    for task in tasks:
        for annotation in task.annotations:
            items = annotation.items
            for item in items:
                observed = seen.get(item.control) or seen.setdefault(item.control, _ObservedItems())
                observed.values[id(item.value)] = item
                if len(observed.examples) < _EXAMPLES:
                    observed.examples.append((item, task))
            if len(items) > 1 and (regions := _drawers(items)):
                for item in items:
                    if item.id in regions and item.type in ANSWER_TYPES and regions[item.id] != item.control:
                        seen[item.control].per_region = True
    seen.pop("", None)
    return seen


def _drawers(items: Sequence[Item]) -> dict[str, str]:
    """By id, the control that drew each region. A Taxonomy with offsets did, if nothing else has its id."""
    named = [(item.id, item) for item in items if item.id is not None and item.control]
    spans = {id: item.control for id, item in named if item.type == "taxonomy" and "start" in item.value}
    answers = WHOLE_TASK_TYPES - {"chatmessage"}
    return spans | {id: item.control for id, item in named if item.type not in answers}


def _control(name: str, seen: _ObservedItems, targets: Mapping[str, tuple[str, str | None]]) -> Control:
    tag = Counter(item.type for item in seen.values.values()).most_common(1)[0][0]
    values = [item.value for item in seen.values.values() if item.type == tag]
    target = seen.examples[0][0].target
    paths = sorted({path for value in values for path in _paths(value.get(tag))})
    attributes = {}
    if tag == "choices" and any(isinstance(given := v.get(tag), list) and len(given) > 1 for v in values):
        attributes["choice"] = "multiple"
    if tag == "datetime":
        attributes |= _date_order(str(value.get(tag)) for value in values)
    if seen.per_region:
        attributes["perregion"] = "true"
    elif tag in ANSWER_TYPES and any("item_index" in item.extra for item, _ in seen.examples):
        attributes["peritem"] = "true"
    elif tag == "taxonomy" and any("start" in value for value in values):
        attributes["labeling"] = "true"
    return Control(
        name,
        tag,
        target,
        *targets[target],
        labels=tuple(dict.fromkeys(path[-1] for path in paths)),
        paths=tuple(paths),
        attributes=attributes,
        per_region=seen.per_region,
        inferred=True,
    )


def _date_order(dates: Iterable[str]) -> dict[str, str]:
    """One order for a whole control, by the parts that cannot be a month. Else as its mark is mostly used."""
    parts = [found for date in dates if (found := _DAY_AND_MONTH.match(date))]
    lead = sum((int(found[1]) > 12) - (int(found[3]) > 12) for found in parts)
    return {DATE_ORDER: "day" if lead > 0 or (not lead and parts[0][2] == "-") else "month"} if parts else {}


def _paths(labels: Any) -> Iterator[tuple[str, ...]]:
    for label in labels if isinstance(labels, list) else ():
        if isinstance(label, str):
            yield (label,)
        elif isinstance(label, list) and all(isinstance(step, str) for step in label):
            yield from (tuple(label[: end + 1]) for end in range(len(label)))


def _target(name: str, examples: Sequence[tuple[Item, Task]]) -> tuple[str, str | None]:
    """The tag of the object that was annotated, and the field of the data that it shows."""
    tag = next(filter(None, (_target_tag(item) for item, _ in examples)), None)
    data = [task.data for _, task in examples]
    spans = ((item.value, task.data) for item, task in examples if item.type in ("labels", "taxonomy"))
    key = quoted_field(spans) or (name if name in data[0] else main_field(data, tag))
    if tag is None:
        shown = data[0].get(key) if key else None
        tag = _medium(shown) or (key if key in _MEDIA else "text" if isinstance(shown, str) else "")
    return tag, key


def _target_tag(item: Item) -> str | None:
    if item.type in _TARGET_OF_TYPE:
        return _TARGET_OF_TYPE[item.type]
    if item.type in WHOLE_TASK_TYPES:
        return None
    for key, tag in _TARGET_OF_KEY.items():
        if key in item.value:
            return tag
    edges = item.value.get("start"), item.value.get("end")
    if "original_length" in item.extra or any(isinstance(e, float) and not e.is_integer() for e in edges):
        return "audio"
    return None


def quoted_field(spans: Iterable[tuple[Mapping[str, Any], Mapping[str, Any]]]) -> str | None:
    """The field of the data that holds these spans' text, best of all at their offsets."""
    found: Counter[str] = Counter()
    for value, data in spans:
        quote, start = value.get("text"), value.get("start")
        if quote and isinstance(quote, str):
            for name, text in data.items():
                if isinstance(text, str) and quote in text:
                    found[name] += 1 + (type(start) is int and text.startswith(quote, start))
    return found.most_common(1)[0][0] if found else None


def main_field(data: Collection[Mapping[str, Any]], tag: str | None = None) -> str | None:
    """The field that annotators most likely saw: a file of that medium, any medium, or the longest."""
    weight: dict[str, tuple[bool, bool, int]] = {}
    for fields in data:
        for name in fields_of(fields):
            value = fields[name]
            if isinstance(value, str | list):
                medium, length = _medium(value), weight.get(name, (0, 0, 0))[2] + len(str(value))
                fits = tag is not None and tag == ("paragraphs" if isinstance(value, list) else medium)
                weight[name] = fits, medium is not None, length
    return max(sorted(weight, key=str), key=weight.__getitem__, default=None)


def _medium(value: Any) -> str | None:
    if not isinstance(value, str) or "\n" in value:
        return None
    return next((medium for medium, ending in _MEDIA.items() if ending.search(value)), None)


def _summary(control: Control) -> str:
    words = [control.tag]
    if control.attributes.get("choice") == "multiple":
        words.append("multiple")
    if control.is_repeated:
        words.append("repeated")
    if control.needs_field:
        words.append(f"asked where a task has {control.needs_field!r}")
    if DATE_ORDER in control.attributes:
        words.append(f"read with the {control.attributes[DATE_ORDER]} first")
    if control.per_region:
        words.append("per region")
    elif control.tag not in WHOLE_TASK_TYPES and control.data_key:
        words.append(f"on the {control.target_tag or 'data'} in {control.data_key!r}")
    return f"{control.name} ({', '.join(words)})"
