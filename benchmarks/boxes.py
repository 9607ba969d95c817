"""The gold of the boxes set beside weighted box fusion, and how well its error is foreseen.

python -m benchmarks.boxes
"""

import warnings
from dataclasses import replace

import numpy as np
from ensemble_boxes import weighted_boxes_fusion
from scipy.optimize import linear_sum_assignment

from benchmarks.shared_sets import read_set
from ls_consensus import Options, analyze


def corners(values):
    rows = [(v["x"], v["y"], v["x"] + v["width"], v["y"] + v["height"]) for v in values]
    return np.reshape(rows, (-1, 4)) / 100


def drawn(annotation):
    return corners(item.value for item in annotation.items)


def matched(boxes, truth):
    """Written apart from the product's own matching, so that it checks that too."""
    sides = np.minimum(boxes[:, None, 2:], truth[:, 2:]) - np.maximum(boxes[:, None, :2], truth[:, :2])
    shared = sides.clip(0).prod(axis=2)
    areas = [(each[:, 2:] - each[:, :2]).prod(axis=1) for each in (boxes, truth)]
    agree = shared >= 0.5 * (areas[0][:, None] + areas[1] - shared) - 1e-12
    return agree[linear_sum_assignment(agree, maximize=True)].sum()


def counts(golds, truths):
    return np.array([(2 * matched(golds[id], truths[id]), len(golds[id]) + len(truths[id])) for id in golds])


def f1(golds, truths):
    hits, boxes = counts(golds, truths).sum(axis=0)
    return 100 * hits / boxes


def fused(task, support):
    boxes = [drawn(annotation) for annotation in task.annotations]
    with warnings.catch_warnings(action="ignore"):  # about boxes that reach past the canvas
        found, scores, _ = weighted_boxes_fusion(
            boxes, [np.ones(len(own)) for own in boxes], [np.zeros(len(own)) for own in boxes], iou_thr=0.5
        )
    return found[scores >= support]


def golds_of(result):
    return {task.id: corners(item["value"] for item in task.gold) for task in result.tasks}


def main():
    project, reference = read_set("boxes")
    truths = {task.id: drawn(task.annotations[0]) for task in reference.tasks}
    print("F1 at IoU 0.5")
    for name, options in (("defaults", Options()), ("--span-method vote", Options(span_method="vote"))):
        print(f"  {name:42}{f1(golds_of(analyze(project, options)), truths):5.1f}")
    for support in (0.5, 0.3):
        golds = {task.id: fused(task, support) for task in project.tasks}
        print(f"  {f'weighted box fusion at {support:.0%} support':42}{f1(golds, truths):5.1f}")
    print("Annotators     F1   mean error a task   foreseen")
    for people in (1, 2, 3, 5, 9):
        tasks = tuple(task._replace(annotations=task.annotations[:people]) for task in project.tasks)
        result = analyze(replace(project, tasks=tasks))
        hits, boxes = counts(golds_of(result), truths).T
        foreseen = np.mean([1 - task.confidence for task in result.tasks])
        error = 1 - np.mean(hits / boxes)
        print(f"{people:10}{100 * hits.sum() / boxes.sum():7.1f}{error:20.3f}{foreseen:11.3f}")


if __name__ == "__main__":
    main()
