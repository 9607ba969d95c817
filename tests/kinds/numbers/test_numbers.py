import numpy as np
import pytest
from pytest import approx

from ls_consensus.analysis.pipeline import fit
from tests.support.build import error_of, project
from tests.support.choices import analyzed, answered, codes, config, entry, golds, values
from tests.support.published import KRIPPENDORFF_2004

RATING, NUMBER = config("Rating"), config("Number")
PERCENT = config("Number", attributes='min="0" max="100"')


def test_ratings_are_ordinal_and_numbers_interval():
    stars = values(analyzed("rating", KRIPPENDORFF_2004, RATING))
    assert (stars["alpha"], stars["gwet_ac"]) == approx((0.815388, 0.914001), abs=1e-6)
    assert values(analyzed("number", KRIPPENDORFF_2004, NUMBER))["alpha"] == approx(0.849107, abs=1e-6)
    ratio = analyzed("number", KRIPPENDORFF_2004, NUMBER, level="answer=ratio")
    assert values(ratio)["alpha"] == approx(0.797403, abs=1e-6)


def test_negative_numbers_have_no_ratio_alpha():
    figure = entry(analyzed("number", [[-1, 2], [3, 3]], NUMBER, level="answer=ratio"))["agreement"]["alpha"]
    assert (figure["value"], figure["reason"]) == (None, "negative values have no ratio")


def test_thin_data_gives_the_median_and_marks_ties():
    result = analyzed("rating", [[5, 5, 1], [1, 2, 4], [2, 4], [3, 4]], RATING)
    assert golds(result) == [5, 2, 3, 3]
    assert [task.tied for task in result.tasks] == [False, False, True, True]


def test_a_typo_moves_neither_the_gold_nor_the_range():
    rows = [[n, n, n] for n in range(60)] + [[10, 10, 1e9], [10, 40]]
    result = analyzed("number", rows, NUMBER)
    assert golds(result)[-2] == 10
    assert result.tasks[-1].agreement == approx(0.5, abs=0.03)
    assert error_of(result.controls["answer"], 10, 40) == approx(1 - result.tasks[-1].agreement)


def test_estimates_are_averaged_with_less_weight_on_the_noisy_and_the_biased():
    rng = np.random.default_rng(0)
    truth = rng.uniform(30, 70, 300)
    given = truth[:, None] + rng.normal([0, 0, 0, 0, 10], [2, 2, 2, 15, 2], (300, 5))
    gold = golds(analyzed("number", given.clip(0, 100).tolist(), PERCENT))
    errors = [np.abs(estimate - truth).mean() for estimate in (gold, given.mean(1), np.median(given, 1))]
    assert errors[0] < min(errors[1:])


@pytest.mark.parametrize(
    ("attributes", "row", "gold"),
    [
        ('min="0" max="1" step="0.1"', [0.1, 0.5], 0.3),
        ('min="1" max="10" step="2"', [10, 10], 9),
        ('min="0" max="100"', [150, 150], 100),
        ("", [1, 2.5], 1.75),
        ("", [3, 6], 4),
        ("", [0.123456789] * 2, 0.123456789),
        ("", [0, "0"], 0),
    ],
)
def test_the_gold_is_one_that_the_control_takes(attributes, row, gold):
    (given,) = golds(analyzed("number", [row], config("Number", attributes=attributes)))
    assert (given, type(given)) == (gold, type(gold))


def test_a_cleared_rating_is_no_answer_and_too_many_stars_are_noted():
    result = analyzed("rating", [[0, 4], [7, 7]], RATING)
    assert golds(result) == [4, 5]
    assert codes(result) == ["out_of_range"] * 2


@pytest.mark.parametrize("bad", [True, float("nan"), float("inf"), "many", [3], {"n": 3}, 10**400, 1e200])
def test_what_is_no_number_is_listed_and_left_out(bad):
    result = analyzed("number", [[3, bad]], NUMBER)
    assert golds(result) == [3]
    assert codes(result) == ["bad_annotation"]


def test_confidence_with_an_empty_model():
    tasks = project(*answered("rating", [[4], [4, 4], [4, 4, 4], [3, 4], [1, 5]]), config=RATING).tasks
    one, two, three, near, far = (task.confidence for task in fit(project(config=RATING))[0].assess(tasks))
    assert far <= 0.5 < near < one < two < three < 1
    assert two > 0.95


def test_an_answer_is_scored_against_the_others_alone():
    control_result = analyzed("number", [[50, 10, 20], [7]], PERCENT, choice_method="majority").controls[
        "answer"
    ]
    rows = control_result.kind.leave_one_out(control_result.consensuses, control_result.model)
    assert rows == approx(np.array([[0.65, 1, 35, 1], [0.75, 1, 25, 1], [0.9, 1, 10, 1], [0, 0, 0, 0]]))


def test_thousands_of_distinct_values_get_no_figures_of_their_own():
    rng = np.random.default_rng(0)
    rows = (rng.normal(0, 3, (1500, 1)) + rng.normal(0, 1, (1500, 2))).tolist()
    document = entry(analyzed("number", rows, NUMBER))
    low, high = document["agreement"]["alpha"]["interval"]
    assert 0.87 < low < 0.9 < high < 0.93
    assert document["labels"] == {}


@pytest.mark.parametrize(
    ("attributes", "row", "gold"),
    [
        ("", ["2024-01-05T10:00", "2023-12-31T09:30", "2024-03-01T00:00"], "2024-01-05T10:00"),
        ('only="date" format="%d.%m.%Y"', ["01.03.2024", "31.12.2023", "05.01.2024"], "05.01.2024"),
        ('only="date" format="%d.%m.%Y"', ["2024-01-05", "05.01.2024"], "05.01.2024"),
        ('only="date"', ["2024-01-09", "2024-01-01"], "2024-01-01"),
        ('only="date" min="2024-01-05"', ["2024-01-09", "2024-01-01"], "2024-01-09"),
        ('only="time"', ["23:00", "09:15", "10:00"], "10:00"),
        ('only="month"', ["2024-02", "2024-02", "2023-11"], "2024-02"),
        ('only="year"', ["1850", "1999", "1851"], "1851"),
    ],
)
def test_a_date_is_one_that_somebody_gave_in_the_tags_format(attributes, row, gold):
    result = analyzed("datetime", [row], config("DateTime", attributes=attributes))
    assert golds(result) == [gold]
    assert codes(result) == []


def test_what_is_no_date_is_listed():
    result = analyzed("datetime", [["2024-01-05", "2024-02-30", True]], config("DateTime"))
    assert codes(result) == ["bad_annotation"] * 2
