"""Speed and accuracy on video tracks by simulated annotators: python -m benchmarks.tracks

Objects wander over the picture. People set key frames of their own with a shaky hand, miss objects, lose
them and start a new track, and now and then give the wrong label.
"""

import time

import numpy as np

from ls_consensus import analyze
from tests.support.build import annotation, item, project, task

CONFIG = """<View><Video name="item" value="$video"/><VideoRectangle name="answer" toName="item"/>
<Labels name="sort" toName="item"><Label value="Car"/><Label value="Person"/></Labels></View>"""
RATE = 25
MISS, LOSE, MISLABEL, JITTER = 0.1, 0.1, 0.05, 0.6


def track(keys, label="Car", count=100, **beside):
    """From a frame, x, y, width and height for each key frame. It ends on the last."""
    sequence = [
        {"frame": frame, "enabled": frame < keys[-1][0], "time": frame / RATE, "rotation": 0}
        | dict(zip(("x", "y", "width", "height"), box, strict=True))
        for frame, *box in keys
    ]
    value = {"labels": [label], "framesCount": count, "duration": count / RATE, "sequence": sequence}
    return item("videorectangle", value, **beside)


def simulate(tasks, frames, objects, seed=0):
    """A project by three people, and its reference. Every object is there throughout."""
    rng, given, true = np.random.default_rng(seed), [], []

    def drawn(path, label, every, jitter, pieces):
        keys = np.unique([1, *rng.integers(1, frames, frames // every), frames]).tolist()
        boxes = (path[np.array(keys) - 1] + rng.normal(0, jitter, (len(keys), 4))).tolist()
        rows = [(frame, *box) for frame, box in zip(keys, boxes, strict=True)]
        cut = len(rows) // pieces
        return [track(own, label, frames) for own in (rows[:cut], rows[cut:]) if own]

    for id in range(1, tasks + 1):
        answers = [[], [], [], []]
        for _ in range(objects):
            phases = rng.uniform(0, 6, 2) + np.arange(frames)[:, None] * rng.uniform(0.001, 0.006, 2)
            path = np.column_stack([42 + 40 * np.sin(phases), np.tile(rng.uniform(6, 14, 2), (frames, 1))])
            label, other = rng.permutation(["Car", "Person"]).tolist()
            answers[0] += drawn(path, label, 10, 0, 1)
            for answer in answers[1:]:
                if rng.random() > MISS:
                    own = other if rng.random() < MISLABEL else label
                    answer += drawn(path, own, 40, JITTER, 1 + (rng.random() < LOSE))
        true.append(task(id, annotation(0, *answers[0])))
        given.append(task(id, *(annotation(who, *own) for who, own in enumerate(answers[1:], 1))))
    return project(*given, config=CONFIG), project(*true, config=CONFIG)


def main():
    built, _ = simulate(1, 10 * 60 * RATE, 50)
    began = time.process_time()
    result = analyze(built)
    print(f"Ten minutes, 50 objects, three people: {len(result.tasks[0].gold)} tracks in the gold")
    print(f"  gold and decision {time.process_time() - began:.1f} s")
    result.to_json()
    print(f"  with agreement and annotator scores {time.process_time() - began:.1f} s")
    built, truth = simulate(20, 500, 8)
    result = analyze(built, reference=truth)
    people = np.mean([each.controls["answer"]["reference"]["f1"].value for each in result.annotators])
    gold, confidence = result.reference_scores["answer"], np.mean([each.confidence for each in result.tasks])
    print(f"F1 by frame: a person {100 * people:.1f}, the gold {100 * gold['f1'].value:.1f}")
    print(f"Mean confidence {confidence:.2f}, mean F1 of a task {gold['accuracy'].value:.2f}")


if __name__ == "__main__":
    main()
