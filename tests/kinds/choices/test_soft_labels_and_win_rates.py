import pytest
from pytest import approx

import ls_consensus
from ls_consensus import marks
from ls_consensus.errors import InputError
from tests.support.build import project
from tests.support.choices import analyzed, answered, choices, config, entry, golds

PAIRWISE = '<View><Text name="old" value="$a"/><Text name="new" value="$b"/>{}</View>'.format(
    '<Pairwise name="answer" toName="old,new"/>'
)


def soft(result):
    return [tuple(label.values()) for label in result.to_json()["tasks"][0]["soft_labels"]["answer"]]


def chosen(tag, row, xml, value):
    [task] = answered(tag, [row])
    task["meta"] = {marks.META_KEY: {marks.CHOICES: [{"control": "answer", "key": "", "value": value}]}}
    return ls_consensus.analyze(project(task, config=xml))


def test_a_single_choice_has_a_distribution_over_all_its_labels():
    result = analyzed("choices", ["aab"], choices(*"abc"))
    labels, votes, chances = zip(*soft(result), strict=True)
    assert (labels, votes, sum(chances)) == (("a", "b", "c"), (2, 1, 0), approx(1, abs=1e-3))
    assert chances[0] == approx(result.tasks[0].confidence, abs=1e-4)


def test_ticks_and_numbers_have_soft_labels():
    xml = choices(*"abc", attributes='choice="multiple"')
    both, one = soft(analyzed("choices", [[["a", "b"], ["a"], ["a"]]], xml))
    assert (both[:2], one[:2]) == (("a", 3), ("b", 1))
    assert both[2] > 0.9 > 0.5 > one[2] > 0
    assert soft(analyzed("rating", [[4, 5, 5, 5]], config("Rating"))) == [(4, 1, 0.25), (5, 3, 0.75)]


def test_a_reviewer_may_choose_any_value_that_the_control_takes():
    result = chosen("choices", "aab", choices(*"abc"), "c")
    assert (golds(result), soft(result)) == ([["c"]], [("c", 0, 1), ("a", 2, 0), ("b", 1, 0)])
    assert golds(chosen("choices", "aab", choices(*"abc"), "z")) == [["a"]]
    typed = [
        golds(chosen("rating", [1, 2, 2], config("Rating"), value))[0] for value in ("5", "6", "3.5", "x")
    ]
    assert typed == [5, 2, 2, 2]


def compared(rows, fields=(), **options):
    tasks = answered("pairwise", [[answer] * 3 for answer, *_ in rows])
    for task, (_, *systems) in zip(tasks, rows, strict=True):
        task["data"] |= dict(zip(fields, systems, strict=False))
    result = ls_consensus.analyze(project(*tasks, config=PAIRWISE), ls_consensus.Options(**options))
    return {rate.pop("system"): rate for rate in entry(result).get("win_rates", ())}, entry(result)["notes"]


ROWS = [("left", "x", "y")] * 5 + [("right", "y", "x")] * 3 + [("left", "y", "x"), (None, "x", "y")]


@pytest.mark.parametrize(
    "fields",
    [("model_a", "model_b"), ("system1", "system2"), ("left_model", "right_model"), ("modelA", "modelB")],
)
def test_win_rates_follow_a_system_to_either_side(fields):
    rates, notes = compared(ROWS, fields)
    assert [rates["x"][key] for key in ("wins", "ties", "losses")] == [8, 1, 1]
    assert [rate["win_rate"]["value"] for rate in rates.values()] == approx([0.85, 0.15])
    low, high = rates["x"]["win_rate"]["interval"]
    assert 0.5 < low < 0.85 < high < 1
    assert "x 85% (" in notes[0]


def test_other_fields_must_be_named_and_otherwise_the_sides_are_the_systems():
    assert compared(ROWS, ("p", "q"))[0]["old"]["win_rate"]["value"] == approx(0.65)
    assert compared(ROWS, ("p", "q"), systems="p,q")[0]["x"]["wins"] == 8
    assert compared(ROWS, ("p", "q"), systems="p,r") == (
        {},
        ["There are no win rates: the tasks lack a field of --systems p,r."],
    )
    with pytest.raises(InputError, match="two different fields"):
        compared(ROWS, systems="p")
