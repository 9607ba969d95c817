"""Exports of every kind but text, by simulated annotators, with any number of people and labels."""

import random
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.tracks import track
from tests.support.build import item
from tests.support.regions import SIZE

MISS, FALSE_ALARM, MISLABEL, SLIP = 0.1, 0.05, 0.08, 0.08
MARKS, WORDS, FRAMES, RANKED = 5, 60, 100, 8  # in a task
_WORD = 7  # characters, with the space


class Size(NamedTuple):
    tasks: int = 100
    answers: int = 3  # people a task
    people: int = 0  # in the project, if more than that
    labels: int = 5  # in the config
    used: int = 0  # of those, if not all


class Task:
    """One task's truth, and the chance behind people's answers to it."""

    def __init__(self, rng: random.Random, labels: list[str]) -> None:
        self.rng, self.labels = rng, labels
        self.truth = [(place, rng.choice(labels)) for place in sorted(rng.sample(range(20), MARKS))]

    def label(self, true: str) -> str:
        return self.rng.choice(self.labels) if self.rng.random() < MISLABEL else true

    def marks(self) -> list[tuple[int, str]]:
        """One person's, each at one of twenty places."""
        rng = self.rng
        marks = {rng.randrange(20): rng.choice(self.labels) for _ in self.truth if rng.random() < FALSE_ALARM}
        marks |= {place: self.label(label) for place, label in self.truth if rng.random() > MISS}
        return sorted(marks.items())

    def box(self, place: int) -> list[float]:
        true = 2 + 19 * (place % 5), 2 + 24 * (place // 5), 14, 18
        jitter = 3 if self.rng.random() < SLIP else 0.7
        return [side + self.rng.gauss(0, jitter) for side in true]


def spans(task: Task) -> list[dict]:
    items = []
    for place, label in task.marks():
        words = task.rng.choice([1, 3]) if task.rng.random() < SLIP else 2
        ends = {"start": 3 * place * _WORD, "end": (3 * place + words) * _WORD - 1}
        items.append(item("labels", {**ends, "labels": [label]}))
    return items


def boxes(task: Task) -> list[dict]:
    sides = "x", "y", "width", "height"
    drawn = ((dict(zip(sides, task.box(place), strict=True)), label) for place, label in task.marks())
    return [item("rectanglelabels", {**box, "rectanglelabels": [label]}, **SIZE) for box, label in drawn]


def polygons(task: Task) -> list[dict]:
    items = []
    for place, label in task.marks():
        x, y, width, height = task.box(place)
        shares = (0.2, 0), (0.8, 0), (1, 0.5), (0.8, 1), (0.2, 1), (0, 0.5)
        points = [[x + across * width, y + down * height] for across, down in shares]
        items.append(item("polygonlabels", {"points": points, "polygonlabels": [label]}, **SIZE))
    return items


def segments(task: Task) -> list[dict]:
    items = []
    for place, label in task.marks():
        start, end = (3 * place + at + task.rng.gauss(0, 0.1) for at in (0.5, 2.5))
        items.append(item("labels", {"start": start, "end": end, "labels": [label]}, original_length=60))
    return items


def tracks(task: Task) -> list[dict]:
    frames = 1, FRAMES // 2, FRAMES
    return [track([(at, *task.box(place)) for at in frames], label, FRAMES) for place, label in task.marks()]


def choice(task: Task) -> list[dict]:
    return [item("choices", {"choices": [task.label(task.truth[0][1])]})]


def choices(task: Task) -> list[dict]:
    return [item("choices", {"choices": _labels(task)})]


def taxonomy(task: Task) -> list[dict]:
    return [item("taxonomy", {"taxonomy": [[_branch(name), name] for name in _labels(task)]})]


def number(task: Task) -> list[dict]:
    return [item("number", {"number": round(5 * task.truth[2][0] + task.rng.gauss(0, 3), 1)})]


def ranking(task: Task) -> list[dict]:
    order = sorted(range(RANKED), key=lambda place: place + task.rng.gauss(0, 1))
    return [item("ranker", {"ranker": {"answer": list(map(str, order))}})]


def _labels(task: Task) -> list[str]:
    return sorted({label for _, label in task.marks()})


def _branch(label: str) -> str:
    return f"Group {label[:-1]}"


def _listed(tag: str) -> Callable[[list[str]], str]:
    return lambda labels: "".join(f'<{tag} value="{label}"/>' for label in labels)


def _tree(labels: list[str]) -> str:
    groups = (labels[first : first + 10] for first in range(0, len(labels), 10))
    return "".join(f'<Choice value="{_branch(own[0])}">{_listed("Choice")(own)}</Choice>' for own in groups)


class Kind(NamedTuple):
    answer: Callable[[Task], list[dict]]
    target: str
    control: str  # with {own} for its name and target, and {labels}
    labels: Callable[[list[str]], str] | None = _listed("Label")


KINDS = {
    "spans": Kind(spans, "Text", "<Labels {own}>{labels}</Labels>"),
    "boxes": Kind(boxes, "Image", "<RectangleLabels {own}>{labels}</RectangleLabels>"),
    "polygons": Kind(polygons, "Image", "<PolygonLabels {own}>{labels}</PolygonLabels>"),
    "segments": Kind(segments, "Audio", "<Labels {own}>{labels}</Labels>"),
    "tracks": Kind(
        tracks, "Video", '<VideoRectangle {own}/><Labels name="is" toName="item">{labels}</Labels>'
    ),
    "choice": Kind(choice, "Text", "<Choices {own}>{labels}</Choices>", _listed("Choice")),
    "choices": Kind(
        choices, "Text", '<Choices {own} choice="multiple">{labels}</Choices>', _listed("Choice")
    ),
    "taxonomy": Kind(taxonomy, "Text", "<Taxonomy {own}>{labels}</Taxonomy>", _tree),
    "number": Kind(number, "Text", "<Number {own}/>", None),
    "ranking": Kind(ranking, "List", "<Ranker {own}/>", None),
}


def simulate(name: str, size: Size) -> tuple[list[dict], str]:
    """An export and its config."""
    kind, rng = KINDS[name], random.Random(0)
    labels = [f"C{number:04}" for number in range(size.labels)]
    words = [f"{rng.getrandbits(24):06x}" for _ in range(2000)]
    export = []
    for id in range(1, size.tasks + 1):
        task = Task(rng, labels[: size.used or size.labels])
        people = rng.sample(range(1, max(size.people, size.answers) + 1), size.answers)
        annotations = [
            {"id": 10_000 * id + who, "completed_by": who, "result": _with_ids(kind.answer(task), who)}
            for who in people
        ]
        shown = " ".join(rng.choices(words, k=WORDS)) if kind.target == "Text" else f"/data/{id}"
        if kind.target == "List":
            shown = [{"id": str(place), "title": rng.choice(words)} for place in range(RANKED)]
        export.append({"id": id, "data": {"item": shown}, "annotations": annotations})
    control = kind.control.format(
        own='name="answer" toName="item"', labels=kind.labels and kind.labels(labels)
    )
    return export, f'<View><{kind.target} name="item" value="$item"/>{control}</View>'


def _with_ids(items: list[dict], who: int) -> list[dict]:
    return [{**each, "id": f"{who}-{number}"} for number, each in enumerate(items)]
