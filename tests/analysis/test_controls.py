import pytest

from ls_consensus import InputError, Options, analyze
from tests.support.build import annotation, project, task, transcript


def config(*controls):
    return f'<View><Audio name="item" value="$audio"/>{"".join(controls)}</View>'


def area(name, attributes=""):
    return f'<TextArea name="{name}" toName="item" {attributes}/>'


def commented(comments, people, box="remarks", attributes=""):
    annotations = [
        annotation(who, transcript("a b c"), transcript("noisy" if who < comments else " ", control=box))
        for who in range(people)
    ]
    return project(task(1, *annotations), config=config(area("answer"), area(box, attributes)))


def test_a_box_that_most_leave_empty_is_a_comment():
    result = analyze(commented(1, 3, box="extra"))
    assert list(result.controls) == ["answer"]
    assert [problem.code for problem in result.problems] == ["comment_control"]
    assert [item["from_name"] for item in result.tasks[0].gold] == ["answer"]


@pytest.mark.parametrize(("box", "counted"), [("remarks", False), ("translation", True)])
def test_the_name_decides_where_half_fill_a_box_in(box, counted):
    assert (box in analyze(commented(1, 2, box)).controls) == counted


def test_a_box_counts_if_it_is_filled_required_or_asked_for():
    assert "remarks" in analyze(commented(3, 3)).controls
    assert "remarks" in analyze(commented(1, 3, attributes='required="true"')).controls
    assert list(analyze(commented(1, 3), Options(controls="remarks")).controls) == ["remarks"]


def test_an_unsupported_control_is_named_and_stops_nothing():
    sketch = '<Sketch name="order" toName="item"/>'
    tasks = task(1, annotation(1, transcript("a")), annotation(2, transcript("a")))
    result = analyze(project(tasks, config=config(area("answer"), sketch)))
    assert list(result.controls) == ["answer"]
    assert any("'order' (sketch) is not supported" in problem.message for problem in result.problems)
    with pytest.raises(InputError, match=r"No control that we support.*order \(sketch\)"):
        analyze(project(task(1), config=config(sketch)))


@pytest.mark.parametrize("option", [{"controls": "anser"}, {"scale": "anser=a<b"}, {"level": "anser=ratio"}])
def test_an_unknown_control_is_an_error_that_lists_the_real_ones(option):
    with pytest.raises(InputError, match="'anser', but the controls are: answer, remarks"):
        analyze(commented(1, 3), Options(**option))
