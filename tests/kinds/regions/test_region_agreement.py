"""The figures, against values worked out by hand."""

from itertools import permutations

import pytest

from ls_consensus import analyze
from tests.support.build import project
from tests.support.regions import BOXES, SEGMENTS, analyzed, box, drawn, segment


def values(figures):
    return {name: figure.value for name, figure in figures.items()}


def test_each_kind_of_disagreement_is_counted_overall_and_by_label_pair_and_task():
    one = [box(0, 0, 10, 10), box(20, 0, 10, 10), box(40, 0, 10, 10, "B"), box(60, 0, 10, 10)]
    other = [box(0, 0, 10, 8), box(20, 0, 10, 10, "B"), box(40, 0, 10, 3, "B")]
    agreement = analyzed(BOXES, one, other).controls["answer"].agreement
    expected = {"f1": 2 / 7, "f1_overlap": 4 / 7, "iou": (0.8 + 1 + 0.3) / 3, "label_agreement": 1 / 2}
    [by_task] = agreement.details["by_task"]
    for figures in (values(agreement.figures), values(agreement.pairs["1", "2"]), by_task):
        assert {name: figures[name] for name in expected} == pytest.approx(expected)
    assert agreement.details["disagreements"]["counts"] == {
        "agreed": 1,
        "boundary": 1,
        "label": 1,
        "missed": 1,
    }
    assert {label: figures["f1"].value for label, figures in agreement.labels.items()} == {"A": 2 / 4, "B": 0}
    assert agreement.confusion["A", "B"] == agreement.confusion[None, "A"] == 1


def test_alpha_is_krippendorffs_with_unmatched_regions_as_the_distance():
    tasks = [[{0, 1}, {0}, {0, 1, 2}], [{1, 3}, {3}], [set(), {4}]]

    def apart(answers):
        return sum(len(one ^ other) for one, other in permutations(answers, 2))

    everything = [answer for answers in tasks for answer in answers]
    observed = sum(apart(answers) / (len(answers) - 1) for answers in tasks) / len(everything)
    expected = apart(everything) / (len(everything) * (len(everything) - 1))
    built = (
        drawn(id, *([box(20 * n, 0, 9, 9) for n in own] for own in task)) for id, task in enumerate(tasks)
    )
    agreement = analyze(project(*built, config=BOXES)).controls["answer"].agreement
    assert agreement.figures["alpha"].value == pytest.approx(1 - observed / expected)
    assert agreement.labels["A"]["alpha"] == agreement.figures["alpha"]


def test_alpha_is_undefined_where_everybody_always_draws_the_same():
    same = [box(0, 0, 9, 9)]
    result = analyze(project(drawn(1, same, same), drawn(2, same, same), config=BOXES))
    assert result.controls["answer"].agreement.figures["alpha"].reason == "all answers are the same"


def test_unitizing_alpha_of_segments_is_the_published_one():
    """Krippendorff (2004), Content Analysis, on a continuum from 150 to 450."""
    given = (
        [("A", 225, 70), ("A", 370, 30), ("B", 180, 60), ("B", 300, 50)],
        [("A", 220, 80), ("A", 355, 20), ("A", 400, 20), ("B", 180, 60), ("B", 300, 50)],
    )
    answers = (
        [
            segment(start - 150, start - 150 + length, label, original_length=300)
            for label, start, length in units
        ]
        for units in given
    )
    agreement = analyzed(SEGMENTS, *answers).controls["answer"].agreement
    assert agreement.labels["A"]["alpha_u"].value == pytest.approx(0.7286, abs=0.003)
    assert agreement.labels["B"]["alpha_u"].value == 1
