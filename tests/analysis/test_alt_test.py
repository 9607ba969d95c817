"""The alternative annotator test, on simulated people and models."""

import random

import pytest
from rich.console import Console

import ls_consensus
from benchmarks import alt_test as benchmark
from ls_consensus.cli.terminal import print_result
from ls_consensus.report.html import render_report
from tests.support.build import annotation, item, project, task
from tests.support.choices import answered, choices, config
from tests.support.mixed_projects import CASES

LABELS = "abcd"


def predicted(tasks, **models):
    """Each model is a function from a task's place to a result."""
    for at, entry in enumerate(tasks):
        entry["predictions"] = [
            {"id": 100 * at + n, "model_version": name, "result": result(at)}
            for n, (name, result) in enumerate(models.items())
        ]
    return tasks


def labelled(size, people=3):
    rng = random.Random(0)
    truth = rng.choices(LABELS, k=size)
    rows = [[t if rng.random() < 0.8 else rng.choice(LABELS) for _ in range(people)] for t in truth]
    return predicted(
        answered("choices", rows),
        oracle=lambda at: [item("choices", {"choices": [truth[at]]})],
        dice=lambda at: [item("choices", {"choices": [rng.choice(LABELS)]})],
    )


def analyzed(tasks, xml=None, **options):
    xml = xml or choices(*LABELS)
    return ls_consensus.analyze(project(*tasks, config=xml), ls_consensus.Options(**options))


def outcomes(result, control="answer"):
    return {m["model_version"]: m["controls"][control]["alt_test"] for m in result.to_json()["models"]}


@pytest.mark.parametrize("name", benchmark.PUBLISHED)
def test_the_published_figures(name):
    if not (benchmark.DATA / name).is_dir():
        pytest.skip("the public data is absent")
    assert benchmark.measured(name) == benchmark.PUBLISHED[name][1]


def test_a_good_model_passes_and_a_random_one_does_not():
    result = analyzed(labelled(60))
    oracle, dice = outcomes(result)["oracle"], outcomes(result)["dice"]
    assert (oracle["winning_rate"], oracle["passed"], oracle["epsilon"]) == (1, True, 0.2)
    assert (dice["winning_rate"], dice["passed"]) == (0, False)
    assert oracle["people_accuracy"] == dice["people_accuracy"]
    assert (
        oracle["model_accuracy"]["value"] > dice["people_accuracy"]["value"] > dice["model_accuracy"]["value"]
    )
    assert result.to_frame("models")["answer.alt_test.passed"].tolist() == [False, True]
    console = Console(record=True, width=200)
    print_result(result, console)
    for shown in (console.export_text(), render_report(result)):
        assert "Can replace an annotator: as good as 3 of 3 people" in shown
        assert "Not shown to replace an annotator: as good as 0 of 3 people" in shown


def test_epsilon_is_the_allowance():
    test = outcomes(analyzed(labelled(60), epsilon=1))["dice"]
    assert (test["epsilon"], test["passed"]) == (1, True)


@pytest.mark.parametrize(
    ("size", "people", "reason"), [(29, 3, "the most that anybody has is 29"), (40, 1, "and two people")]
)
def test_too_few_tasks_or_people_leave_it_undefined(size, people, reason):
    test = outcomes(analyzed(labelled(size, people)))["oracle"]
    assert [test[key] for key in ("winning_rate", "advantage_probability", "passed")] == [None] * 3
    assert reason in test["reason"]


def test_people_who_began_from_the_prediction_cannot_vouch_for_it():
    tasks = labelled(40)
    for entry in tasks:
        draft = entry["predictions"][1]
        for given in entry["annotations"]:
            given.update(parent_prediction=draft["id"], result=draft["result"])
    test = outcomes(analyzed(tasks))["dice"]
    assert test["passed"] is None and "began as a prediction" in test["reason"]


def test_numbers_are_compared_by_squared_difference():
    # Against 0 and 10, a 5 beats the third person's 0 by squares, and ties by absolute differences.
    tasks = predicted(
        answered("number", [[0, 0, 10]] * 30), middle=lambda at: [item("number", {"number": 5})]
    )
    for entry in tasks:
        entry["predictions"].append({"model_version": "far", "result": [item("number", {"number": 10.5})]})
    tests = outcomes(analyzed(tasks, config("Number"), epsilon=0))
    assert [person["replaceable"] for person in tests["middle"]["annotators"]] == [True] * 3
    assert tests["far"]["advantage_probability"] == 0


@pytest.mark.parametrize("case", CASES)
def test_every_kind_is_tested_through_its_own_score(case, monkeypatch):
    # An exact twin would be taken for the first person's draft.
    monkeypatch.setattr("ls_consensus.analysis.pipeline.with_drafts", lambda votes, _: votes)
    xml, data, draw = CASES[case]
    rng = random.Random(1)
    tasks = [
        task(at, *(annotation(who, *draw(rng, data[at % 4])) for who in (1, 2, 3)), data=data[at % 4])
        for at in range(44)
    ]
    result = analyzed(predicted(tasks, twin=lambda at: tasks[at]["annotations"][0]["result"]), xml)
    for control in result.controls:
        test = outcomes(result, control)["twin"]
        # It ties with the person whom it copies, and has that person's vote against the others.
        assert test["annotators"][0]["advantage_probability"] == 1, control
        assert test["model_accuracy"]["value"] > test["people_accuracy"]["value"], control
