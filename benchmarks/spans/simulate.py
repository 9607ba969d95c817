"""Simulated annotators on invented text. The public sets are both crowds; these teams are also careful."""

import math
import random
import string
from dataclasses import dataclass
from itertools import accumulate

from ls_consensus.readers.tasks import parse_project
from ls_consensus.records import Project

Mark = tuple[int, int, str]  # first word, the word after the last, label


@dataclass(frozen=True)
class Person:
    miss: float = 0.08
    false_alarm: float = 0.06  # for each true span
    boundary: float = 0.04
    confusion: float = 0.04
    widens: float = 0.5  # the share of boundary slips that add a word


@dataclass(frozen=True)
class Material:
    labels: int = 3
    spans: float = 4.0  # in a task, on average
    repeats: float = 0.5  # the share of spans whose string comes from a fixed list
    capitals: bool = True
    longest: int = 3
    nested: float = 0.0
    vagueness: float = 1.0  # how much more often, and how much further, boundaries slip


def random_team(rng: random.Random, size: int, sloppiness: float) -> list[Person]:
    """At a sloppiness of 1, a typical person is about `Person()`."""
    team = [sloppiness * rng.lognormvariate(0, spread) for spread in (0.9, 0.5, 0.5, 0.5)]
    uneven = rng.choice([0, 0, 0.4, 0.6])  # the share of people with one marked weakness
    people = []
    for _ in range(size):
        level = rng.lognormvariate(0, 0.45)
        rates = [
            min(0.85, usual * share * level * rng.lognormvariate(0, 0.4))
            for usual, share in zip((0.06, 0.045, 0.03, 0.03), team, strict=True)
        ]
        if sloppiness >= 1 and rng.random() < uneven:
            rates[rng.choice([0, 0, 1, 2, 3])] = rng.uniform(0.35, 0.8)
        people.append(Person(*rates, widens=rng.betavariate(1, 1.6)))
    return people


def random_material(rng: random.Random) -> Material:
    longest = rng.choice([1, 2, 3, 3, 7, 12])
    return Material(
        labels=rng.choice([1, 2, 3, 4, 6]),
        spans=rng.choice([0.2, 0.6, 1.5, 3, 5, 9]),
        repeats=rng.choice([0, 0.3, 0.6, 0.95]),
        capitals=rng.random() < 0.4,
        longest=longest,
        nested=rng.choice([0, 0, 0, 0.2]),
        vagueness=rng.choice([1, 1, 4, 8]) if longest > 2 else 1,
    )


def simulate(
    seed: int, tasks: int, team: list[Person], answers: int | range, material: Material | None = None
) -> tuple[Project, Project]:
    """A project and its reference. Each task gets `answers` people from the team."""
    world = _World(random.Random(seed), material or Material())
    given, true = [], []
    for number in range(1, tasks + 1):
        words, truth, decoys = world.sentence()
        count = answers if isinstance(answers, int) else world.rng.choice(answers)
        hardness = [world.rng.gammavariate(2, 0.5) for _ in truth]
        marks = {
            who + 1: world.answer(team[who], len(words), truth, hardness, decoys)
            for who in world.rng.sample(range(len(team)), min(count, len(team)))
        }
        given.append(_task(number, words, marks, world.rng))
        true.append(_task(number, words, {0: truth}, None))
    labels = "".join(f'<Label value="{label}"/>' for label in world.labels)
    config = (
        f'<View><Text name="item" value="$text"/><Labels name="answer" toName="item">{labels}</Labels></View>'
    )
    return parse_project(given, config), parse_project(true, config)


class _World:
    def __init__(self, rng: random.Random, material: Material) -> None:
        self.rng, self.material = rng, material
        self.labels = list(string.ascii_uppercase[: material.labels])
        self.fillers = [self._word() for _ in range(rng.choice([30, 400]))]
        self.plain = rng.random() < 0.3  # spans are made of the same words as the rest
        self.known = [self._phrase() for _ in range(rng.choice([15, 150]))]
        self.lures = [self._phrase() for _ in range(60)]
        self.lured = rng.uniform(0.2, 0.9)  # the share of false alarms that others may make too

    def sentence(self) -> tuple[list[str], list[Mark], list[Mark]]:
        rng, material = self.rng, self.material
        words: list[str] = []
        truth: list[Mark] = []
        decoys: list[Mark] = []
        for _ in range(1 + round(material.spans * rng.uniform(0.8, 3.2))):
            words += rng.choices(self.fillers, k=rng.randint(1, 5))
            real = rng.random() < material.spans / (1 + 2 * material.spans)
            listed = rng.random() < material.repeats
            phrase, label = rng.choice(self.known if real else self.lures) if listed else self._phrase()
            start = len(words)
            words += phrase if real or rng.random() < 0.5 else rng.choices(self.fillers, k=len(phrase))
            (truth if real else decoys).append((start, len(words), label))
            if real and len(phrase) > 1 and rng.random() < material.nested:
                truth.append((start, start + 1, rng.choice(self.labels)))
        return [*words, "."], truth, decoys

    def answer(
        self, person: Person, length: int, truth: list[Mark], hardness: list[float], decoys: list[Mark]
    ) -> list[Mark]:
        rng = self.rng
        mood = rng.lognormvariate(0, 0.3)
        marks = []
        for (start, end, label), hard in zip(truth, hardness, strict=True):
            if rng.random() < person.miss * mood * hard:
                continue
            slips = min(0.45, person.boundary * self.material.vagueness * mood * hard / 2)
            if rng.random() < slips:
                start = min(max(0, start - self._slip(person)), end - 1)
            if rng.random() < slips:
                end = max(min(length, end + self._slip(person)), start + 1)
            if rng.random() < person.confusion * mood * hard:
                shift = 1 if rng.random() < 0.6 else rng.randrange(len(self.labels))
                label = self.labels[(self.labels.index(label) + shift) % len(self.labels)]
            if self.material.nested or not marks or marks[-1][1] <= start:
                marks.append((start, end, label))
        covered = {word for start, end, _ in marks for word in range(start, end)}
        for decoy in decoys:
            if rng.random() < person.false_alarm * mood * self.material.spans / (1 + self.material.spans):
                start = rng.randrange(length - 1)
                wrong = decoy if rng.random() < self.lured else (start, start + 1, rng.choice(self.labels))
                if covered.isdisjoint(range(*wrong[:2])):
                    covered.update(range(*wrong[:2]))
                    marks.append(wrong)
        return marks

    def _slip(self, person: Person) -> int:
        words = self.rng.randint(1, math.ceil(self.material.vagueness / 2))
        return words if self.rng.random() < person.widens else -words

    def _word(self) -> str:
        return "".join(self.rng.choices(string.ascii_lowercase, k=self.rng.randint(3, 8)))

    def _phrase(self) -> tuple[list[str], str]:
        rng = self.rng
        size = math.ceil(self.material.longest * rng.random() ** 1.5) or 1
        words = rng.choices(self.fillers, k=size) if self.plain else [self._word() for _ in range(size)]
        return [word.title() if self.material.capitals else word for word in words], rng.choice(self.labels)


def _task(number: int, words: list[str], marks: dict[int, list[Mark]], slips: random.Random | None) -> dict:
    """With `slips`, the mouse now and then stops a letter short."""
    text = " ".join(words)
    starts = list(accumulate((len(word) + 1 for word in words), initial=0))
    annotations = []
    for who, spans in marks.items():
        result = []
        for first, last, label in spans:
            start, end = starts[first], starts[last] - 1
            end -= bool(slips and slips.random() < 0.004 and end - start > 1)
            value = {"start": start, "end": end, "text": text[start:end], "labels": [label]}
            result.append({"from_name": "answer", "to_name": "item", "type": "labels", "value": value})
        annotations.append({"id": 1000 * number + who, "completed_by": who, "result": result})
    return {"id": number, "data": {"text": text}, "annotations": annotations}
