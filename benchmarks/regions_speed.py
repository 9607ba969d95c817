"""The CPU time for one image on which five simulated people each draw many boxes.

python -m benchmarks.regions_speed
"""

import math
import random
import time
import warnings

import numpy as np
from ensemble_boxes import weighted_boxes_fusion

from benchmarks.boxes import drawn as drawn_boxes
from ls_consensus import analyze
from tests.support.build import project
from tests.support.regions import BOXES, LINES, box, drawn

PEOPLE, BOXES_EACH = 5, 2000


def image(count, scattered, with_text):
    """Boxes on a grid shrink as they multiply. Scattered ones keep their size, and pile up."""
    chance, across = random.Random(0), math.ceil(math.sqrt(count))
    side = 1 if scattered else 80 / across
    corners = [
        (chance.uniform(0, 98), chance.uniform(0, 98)) if scattered else (n % across, n // across)
        for n in range(count)
    ]
    scale = 1 if scattered else 99 / across

    def attempt(n, x, y):
        x, y, width, height = (v + chance.gauss(0, side / 20) for v in (x * scale, y * scale, side, side))
        return box(x, y, width, height, text=f"word{n}" if with_text else None)

    answers = (
        [attempt(n, *at) for n, at in enumerate(corners) if chance.random() > 0.05] for _ in range(PEOPLE)
    )
    return project(drawn(1, *answers), config=LINES if with_text else BOXES)


def seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def whole_document(built):
    analyze(built).to_json()


def peer(built):
    boxes = [drawn_boxes(annotation) for annotation in built.tasks[0].annotations]
    with warnings.catch_warnings(action="ignore"):
        weighted_boxes_fusion(boxes, [np.ones(len(b)) for b in boxes], [np.zeros(len(b)) for b in boxes])


def main():
    whole_document(image(10, False, True))  # Imports are not timed.
    print(f"{'':28}{BOXES_EACH:>8,}{10 * BOXES_EACH:>8,}   ratio")
    for name, work, scattered, with_text in (
        ("grid: gold", analyze, False, False),
        ("grid: whole document", whole_document, False, False),
        ("scattered: gold", analyze, True, False),
        ("grid with text: gold", analyze, False, True),
        ("grid: weighted box fusion", peer, False, False),
    ):
        small, large = (seconds(work, image(n, scattered, with_text)) for n in (BOXES_EACH, 10 * BOXES_EACH))
        print(f"{name:28}{small:7.1f}s{large:7.1f}s{large / small:8.1f}", flush=True)


if __name__ == "__main__":
    main()
