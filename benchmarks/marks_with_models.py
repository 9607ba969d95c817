"""Spans and boxes with a model as a witness and as a draft: python -m benchmarks.marks_with_models

People and models are simulated. Each has a view of their own, with misses, false alarms, wrong labels and
loose edges. An editor changes the draft where their view differs, each with a care of their own.
"""

import random
from dataclasses import replace

from ls_consensus import Options, analyze
from tests.support import regions, spans
from tests.support.build import annotation, item, project, task

PLACES, WORDS = 8, 4  # in a task; and in the text, for each place
CARES = (0.0, 0.4, 0.8)
TEXT = " ".join(f"w{n:02}" for n in range(PLACES * WORDS))


def view(rng, truth, slip):
    """For each place, None or a label and how far its edge is off."""

    def seen(true):
        if rng.random() < slip * (1 if true else 0.5):
            return None if true else (rng.choice("ABC"), 0)
        label = true and (rng.choice("ABC") if rng.random() < slip else true[0])
        return label and (label, rng.choice((1, 2)) if rng.random() < slip else 0)

    return [seen(true) for true in truth]


def span_items(rng, place, label, off):
    start, end = 4 * WORDS * place, 4 * (WORDS * place + off) + 3
    label = {"A": "PER", "B": "LOC", "C": "ORG"}[label]
    return [item("labels", {"start": start, "end": end, "text": TEXT[start:end], "labels": [label]})]


def box_items(rng, place, label, off):
    x, y = (round(at + rng.gauss(0, 0.3), 2) for at in (3 + place % 4 * 24, 10 + place // 4 * 45))
    return regions.box(x, y, 12, 12 * (1 + 1.2 * off), label)


KINDS = {"spans": (spans.config(), span_items), "boxes": (regions.BOXES, box_items)}


def simulate(kind, tasks, model_slip, slips, cares=None, seed=0):
    """A project with the predictions of the model "m", and its reference. With `cares`, people edit those."""
    rng, (config, items_of), given, true = random.Random(seed), KINDS[kind], [], []

    def drawn(marks):
        return [items_of(rng, place, *mark) if mark else [] for place, mark in enumerate(marks)]

    for id in range(1, tasks + 1):
        truth = [(rng.choice("ABC"), 0) if rng.random() < 0.5 else None for _ in range(PLACES)]
        guess = view(rng, truth, model_slip)
        draft, annotations = drawn(guess), []
        for who, slip in enumerate(slips):
            own = view(rng, truth, slip)
            marks, parent = drawn(own), {"parent_prediction": id} if cares else {}
            for place in range(PLACES) if cares else ():
                if own[place] == guess[place] or rng.random() >= cares[who]:
                    marks[place] = draft[place]
                elif draft[place] and marks[place]:
                    marks[place] = [{**marks[place][0], "id": draft[place][0].get("id")}]
            annotations.append(annotation(who + 1, *(each for own in marks for each in own), **parent))
        prediction = {"id": id, "model_version": "m", "result": [each for own in draft for each in own]}
        given.append(task(id, *annotations, data={"text": TEXT}, predictions=[prediction]))
        true.append(
            task(id, annotation(0, *(each for own in drawn(truth) for each in own)), data={"text": TEXT})
        )
    return project(*given, config=config), project(*true, config=config)


def f1(built, truth, **options):
    """In percent: the gold's, and the model's."""
    document = analyze(built, Options(**options), reference=truth).to_json(with_tasks=False)
    model = [each["controls"]["answer"]["reference"]["f1"]["value"] for each in document["models"]]
    return [100 * value for value in (document["controls"]["answer"]["reference"]["f1"]["value"], *model)]


def main():
    for kind in KINDS:
        for slip in (0.03, 0.1, 0.25):
            built = simulate(kind, 150, slip, (0.1, 0.15))
            (people, model), (both, _) = f1(*built), f1(*built, models=["m"])
            print(f"{kind}, witness: model {model:.1f}, two people {people:.1f}, together {both:.1f}")
        for slip in (0.03, 0.1, 0.25):
            built, truth = simulate(kind, 150, slip, (0.05,) * 3, CARES)
            unaware = replace(built, tasks=tuple(each._replace(predictions=()) for each in built.tasks))
            (gold, model), [plain] = f1(built, truth), f1(unaware, truth)
            print(
                f"{kind}, draft: model {model:.1f}, editors as independent {plain:.1f}, as editors {gold:.1f}"
            )


if __name__ == "__main__":
    main()
