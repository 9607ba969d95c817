"""Simulated crowds for every kind, in which people with bad habits can be planted.

Honest people differ in skill and pace. Tasks differ in difficulty and length, and each has a tempting
wrong answer, so honest mistakes coincide as they do in real work.
"""

import random
from datetime import UTC, datetime, timedelta
from itertools import accumulate, product

from tests.support.build import annotation, item, project, task, transcript

LABELS = ("cat", "dog", "bird", "fish")
WORDS = ["".join(parts) for parts in product("bdfgklmnprst", "aeiou", "lmnrst", ("", "a", "en", "ing", "er"))]
random.Random(0).shuffle(WORDS)
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def _tags(tag, child, labels):
    return (
        f'<{tag} name="answer" toName="item">'
        + "".join(f'<{child} value="{x}"/>' for x in labels)
        + f"</{tag}>"
    )


class Choice:
    target = '<Text name="item" value="$text"/>'

    def __init__(self, *weights):
        self.labels, self.weights = LABELS[: len(weights)], weights
        self.control = _tags("Choices", "Choice", self.labels)

    def truth(self, rng):
        true = rng.choices(self.labels, self.weights)[0]
        return true, rng.choice([label for label in self.labels if label != true])

    def answer(self, rng, truth, slip, words):
        true, tempting = truth
        wrong = rng.choice([tempting, *(label for label in self.labels if label != true)])
        return [item("choices", {"choices": [wrong if rng.random() < slip else true]})]

    def guess(self, rng):
        return rng.choice(self.labels), self.labels[0]


class Rating:
    target, control = Choice.target, '<Rating name="answer" toName="item"/>'

    def truth(self, rng):
        return rng.randint(1, 5)

    def answer(self, rng, truth, slip, words):
        return [item("rating", {"rating": min(max(round(rng.gauss(truth, 3 * slip)), 1), 5)})]

    guess = truth


class Text:
    target, control = Choice.target, '<TextArea name="answer" toName="item"/>'

    def truth(self, rng):
        return [
            (word, word[:-1] + "y") for word in rng.choices(WORDS, cum_weights=_ZIPF, k=rng.randint(8, 30))
        ]

    def answer(self, rng, truth, slip, words):
        typed = (
            rng.choice((odd, "", word + rng.choice(word))) if rng.random() < slip else word
            for word, odd in truth
        )
        return [transcript(" ".join(filter(None, typed)))]

    guess = truth


class Spans:
    target, control = Choice.target, _tags("Labels", "Label", LABELS)

    def truth(self, rng):
        return [(first, rng.choice(LABELS)) for first in rng.sample(range(0, 18, 3), rng.randint(1, 4))]

    def answer(self, rng, truth, slip, words):
        starts, text = [0, *accumulate(len(word) + 1 for word in words)], " ".join(words)
        items = []
        for first, label in truth:
            start, end = starts[first], starts[first + 1 + (rng.random() < slip / 2)] - 1
            label = rng.choice(LABELS) if rng.random() < slip else label
            value = {"start": start, "end": end, "text": text[start:end], "labels": [label]}
            items += [item("labels", value, id=f"s{first}")] * (rng.random() > slip / 2)
        return items

    guess = truth


class Boxes:
    target, control = '<Image name="item" value="$image"/>', _tags("RectangleLabels", "Label", LABELS)

    def truth(self, rng):
        return [
            (x, rng.uniform(5, 65), rng.choice(LABELS))
            for x in rng.sample(range(4, 80, 18), rng.randint(1, 4))
        ]

    def answer(self, rng, truth, slip, words):
        items = []
        for x, y, label in truth:
            sides = dict(zip(("x", "y", "width", "height"), (x, y, 14, 25), strict=True))
            value = {side: max(size + rng.gauss(0, 0.2 + 3 * slip), 1) for side, size in sides.items()}
            value["rectanglelabels"] = [rng.choice(LABELS) if rng.random() < slip else label]
            box = item("rectanglelabels", value, id=f"b{x}", original_width=640, original_height=480)
            items += [box] * (rng.random() > slip / 2)
        return items

    guess = truth


WORK = {
    "choices": Choice(1, 1, 1, 1),
    "binary": Choice(1, 1),
    "skewed": Choice(9, 1),
    "numbers": Rating(),
    "text": Text(),
    "spans": Spans(),
    "regions": Boxes(),
}


def config_of(kind):
    return f"<View>{WORK[kind].target}{WORK[kind].control}</View>"


def crowd_tasks(kind, tasks=100, people=5, overlap=None, planted=None, seed=0, slips=(0.03, 0.3)):
    """Annotator 1 is `planted`: a "guesser", "constant", "hasty", or a "copier" of annotator 2."""
    rng, work = random.Random(seed), WORK[kind]
    slip = {who: rng.uniform(*slips) for who in range(1, people + 1)}
    pace = {who: rng.lognormvariate(3, 0.4) for who in slip}
    if planted == "hasty":
        pace[1] = 1.5
    habit = work.truth(random.Random(1))
    for id in range(1, tasks + 1):
        truth, hardness, length = work.truth(rng), rng.gammavariate(3, 1 / 3), rng.lognormvariate(0, 0.5)
        words = rng.choices(WORDS, cum_weights=_ZIPF, k=20)
        team = rng.sample(sorted(slip), overlap or people)
        answers = {who: work.answer(rng, truth, min(slip[who] * hardness, 0.7), words) for who in team}
        if 1 in team and planted in ("guesser", "constant"):
            answers[1] = work.answer(rng, work.guess(rng) if planted == "guesser" else habit, 0, words)
            if planted == "constant" and kind in ("spans", "regions"):
                answers[1] = []
        if planted == "copier" and {1, 2} <= set(team):
            answers[1] = answers[2]
        moment = (datetime(2026, 3, 2, tzinfo=UTC) + timedelta(days=20 * id / tasks)).isoformat()
        annotations = [
            annotation(
                who, *items, created_at=moment, lead_time=pace[who] * length * rng.lognormvariate(0, 0.5)
            )
            for who, items in answers.items()
        ]
        data = (
            {"image": f"https://media.example/{id}.png"} if kind == "regions" else {"text": " ".join(words)}
        )
        yield task(id, *annotations, data=data)


def crowd(kind, **how):
    return project(*crowd_tasks(kind, **how), config=config_of(kind))
