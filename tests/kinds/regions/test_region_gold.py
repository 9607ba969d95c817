"""Which regions make the gold, and under which label."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from ls_consensus import Options, analyze, read
from ls_consensus.align.outlines import Overlaps
from ls_consensus.align.region_matching import match
from ls_consensus.analysis.pipeline import fit
from tests.support.build import annotation, consensus_of, project, task
from tests.support.regions import BOXES, SEGMENTS, analyzed, box, drawn, gold, segment
from tests.support.shared import SHARED, needs_shared

COMMON, RARE = box(10, 10, 20, 20), box(60, 60, 20, 20)
quick = settings(max_examples=40, derandomize=True, deadline=None)
small = st.integers(1, 6)
answers = st.lists(
    st.lists(st.tuples(small, small, small, small, st.sampled_from("AB")), max_size=4), min_size=2, max_size=4
)


def corners(values):
    return sorted(value["x"] for value in values)


@pytest.mark.parametrize(
    ("drew", "people", "options", "kept"),
    [
        (1, 2, {}, True),
        (1, 3, {}, False),
        (2, 3, {}, True),
        (1, 2, {"span_method": "vote"}, False),
        (2, 3, {"span_method": "vote"}, True),
        (1, 3, {"quorum": 1}, True),
        (2, 4, {"quorum": 3}, False),
        (2, 5, {"quorum": 0.4}, True),
    ],
)
def test_how_many_it_takes(drew, people, options, kept):
    everybody = [[COMMON, RARE]] * drew + [[COMMON]] * (people - drew)
    assert corners(gold(BOXES, *everybody, **options)) == [10, 60][: 1 + kept]


def test_an_empty_submission_says_that_nothing_is_there():
    [result] = analyzed(BOXES, [], [], [RARE]).tasks
    assert (result.gold, result.annotators, result.agreement) == ([], 3, pytest.approx(1 / 3))


def test_a_tied_label_is_marked_and_goes_to_the_first_in_the_alphabet():
    [result] = analyzed(BOXES, [box(0, 0, 9, 9, "C")], [box(0, 0, 9, 9, "B")]).tasks
    assert (result.gold[0]["value"]["rectanglelabels"], result.tied) == (["B"], True)
    assert result.gold[0]["meta"]["text"] == ["Drawn by 2 of 2; labelled B or C."]


def test_nested_and_stacked_regions_survive_and_duplicates_count_once():
    shapes = [box(0, 0, 50, 50), box(0, 0, 50, 50, "B"), box(5, 5, 40, 40), box(10, 10, 5, 5)]
    result = analyzed(BOXES, shapes, [*shapes, box(10, 10, 5, 5)])
    assert (len(result.tasks[0].gold), result.tasks[0].agreement) == (4, 1)


def test_a_whole_segment_and_its_halves_are_never_both_gold():
    whole, halves = [segment(0, 10)], [segment(0, 5), segment(5, 10)]
    assert [(s["start"], s["end"]) for s in gold(SEGMENTS, whole, halves, halves)] == [(0, 5), (5, 10)]
    assert [(s["start"], s["end"]) for s in gold(SEGMENTS, whole, halves)] == [(0, 10)]
    assert analyzed(SEGMENTS, whole, halves).tasks[0].tied


def test_gold_segments_do_not_overlap_where_nobodys_did():
    everybody = (
        [segment(0, 5.5), segment(5.5, 10)],
        [segment(0, 5.5)],
        [segment(4.5, 10)],
    )
    first, second = gold(SEGMENTS, *everybody)
    assert 5 < first["end"] == second["start"] < 5.5


def test_speakers_are_matched_up_to_renaming_on_request():
    def turns(first, second):
        return [segment(0, 4, first), segment(4, 9, second), segment(9, 12, first)]

    everybody = turns("B", "A"), turns("A", "B"), turns("B", "A"), turns("C", "B")
    assert analyzed(SEGMENTS, *everybody).tasks[0].agreement < 0.5
    result = analyzed(SEGMENTS, *everybody, match_speakers=True)
    assert [item["value"]["labels"] for item in result.tasks[0].gold] == [["B"], ["A"], ["B"]]
    figures = result.controls["answer"].agreement.figures
    assert (figures["f1"].value, figures["alpha_u"].value) == (1, 1)
    control_result = result.controls["answer"]
    assert (
        control_result.kind.leave_one_out(control_result.consensuses, control_result.model)[:, 0].tolist()
        == [1] * 4
    )


def crowd(habits, tasks=40):
    """Simulated people, each with a rate of misses, of false alarms and of wrong labels."""
    chance, built, truths = random.Random(0), [], []
    for id in range(tasks):
        objects = [
            (x, y, chance.choice("ABC")) for x in (5, 35, 65) for y in (5, 35) if chance.random() < 0.8
        ]
        truths.append(drawn(id, [box(x, y, 20, 20, label) for x, y, label in objects]))
        everybody = [
            [
                box(
                    x + chance.gauss(0, 1),
                    y,
                    20,
                    20,
                    chance.choice("ABC") if chance.random() < wrong else label,
                )
                for x, y, label in objects
                if chance.random() > miss
            ]
            + [box(chance.uniform(0, 95), chance.uniform(65, 95), 4, 4)] * (chance.random() < alarm)
            for miss, alarm, wrong in habits
        ]
        built.append(drawn(id, *everybody))
    return project(*built, config=BOXES), project(*truths, config=BOXES)


def test_careful_people_outweigh_a_careless_majority():
    built, truth = crowd([(0.03, 0, 0.02)] * 2 + [(0.7, 0.8, 0.7)] * 3)
    model, vote = (
        analyze(built, Options(span_method=method), reference=truth).reference_scores["answer"]["f1"].value
        for method in ("model", "vote")
    )
    assert model > 0.93 > 0.8 > vote


def test_the_expected_error_follows_the_actual_one_as_answers_come_in():
    built, truth = crowd([(0.15, 0.4, 0.15)] * 5)
    fitted, result = fit(built, reference=truth)
    [kind], truths, foreseen = fitted.kinds, result.references["answer"], []
    for people in (1, 2, 3, 5):
        results = fitted.assess(each._replace(annotations=each.annotations[:people]) for each in built.tasks)
        actual = kind.errors(
            [(consensus_of(each).gold, truths[each.id]) for each in results], fitted.models["answer"]
        ).mean()
        foreseen.append(np.mean([1 - each.confidence for each in results]))
        assert foreseen[-1] == pytest.approx(actual, abs=0.07)
    assert foreseen == sorted(foreseen, reverse=True)


def test_ground_truth_teaches_whose_lone_boxes_are_real():
    def checked(id):
        votes = drawn(id, [COMMON, RARE], [COMMON], [COMMON])["annotations"]
        return task(id, *votes, annotation(9, *COMMON, *RARE, ground_truth=True))

    open_task = drawn(99, [COMMON, RARE], [COMMON], [COMMON])
    result = analyze(
        project(*map(checked, range(30)), open_task, config=BOXES), Options(ground_truth="trust")
    )
    assert corners(item["value"] for item in result.tasks[-1].gold) == [10, 60]


@quick
@given(answers, st.randoms(use_true_random=False))
def test_the_order_of_people_and_regions_is_irrelevant(everybody, chance):
    def outcome(people):
        [result] = analyzed(BOXES, *([box(*shape) for shape in shapes] for shapes in people)).tasks
        return [item["value"] for item in result.gold], result.agreement, round(result.confidence, 9)

    shuffled = [chance.sample(shapes, len(shapes)) for shapes in chance.sample(everybody, len(everybody))]
    assert outcome(shuffled) == outcome(everybody)


@quick
@given(answers)
def test_every_region_is_in_one_slot_and_unanimity_is_kept(everybody):
    [result] = analyzed(BOXES, *([box(*shape) for shape in shapes] for shapes in everybody)).tasks
    for who, shapes in enumerate(everybody, 1):
        assert sum(str(who) in slot.detail["drawn"] for slot in result.slots()) == len(set(shapes))
    same = [box(*shape) for shape in set(everybody[0])]
    kept = gold(BOXES, same, same, same)
    assert len(kept) == len(same)
    assert all(items[0]["value"] in kept for items in same)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.dictionaries(st.tuples(st.integers(0, 5), st.integers(6, 11)), st.floats(0.5, 1), min_size=1))
def test_matching_is_one_to_one_and_as_large_as_can_be(edges):
    first, second = np.array(list(edges)).T
    iou = np.array(list(edges.values()))
    matched = match(Overlaps(first, second, iou, iou, iou), np.repeat([0, 1], 6))
    table = np.zeros((6, 12))
    table[first, second] = 1
    most = table[linear_sum_assignment(table, maximize=True)].sum()
    assert len(matched.first) == len(set(matched.first)) == len(set(matched.second)) == most


@needs_shared
def test_the_boxes_set_reaches_its_target():
    export, truth = (read(SHARED / "data" / "boxes" / f"{part}.json.gz") for part in ("export", "truth"))
    assert analyze(export, reference=truth).reference_scores["answer"]["f1"].value >= 0.77


@needs_shared
@pytest.mark.parametrize("name", ["evalme-boxes", "sdk-boxes"])
def test_other_peoples_exports_need_no_option(name):
    result = analyze(read(SHARED / "exports" / name / "export.json"))
    assert 0.4 < result.headline("label")[1].value < 0.6
    assert all(each.gold for each in result.tasks)
