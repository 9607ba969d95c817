import json

import pytest

from ls_consensus import Options, analyze, marks
from ls_consensus.analysis.timeline import DAY, timeline
from tests.support.build import annotation, item, project, task, transcribed, transcript
from tests.support.crowd import config_of, crowd


def chose(who, label, **fields):
    return annotation(who, item("choices", {"choices": [label]}), **fields)


def pets(*tasks):
    return project(*tasks, config=config_of("choices"))


def people(result):
    return {person["id"]: person for person in json.loads(json.dumps(result.to_json()))["annotators"]}


def test_an_answer_is_scored_against_a_gold_built_without_it():
    # With their own vote in it, one of the two would win each tie and score above zero.
    tasks = [task(id, chose(1, "cat"), chose(2, "dog")) for id in range(4)]
    for person in people(analyze(pets(*tasks, task(9, chose(1, "cat"))))).values():
        figure = person["controls"]["answer"]["gold"]["accuracy"]
        assert (figure["value"], figure["n"]) == (0, 4)
        assert figure["interval"] == pytest.approx([0, 0.49], abs=0.01)


def test_ground_truth_and_a_reference_are_scored_apart_from_the_gold():
    voted = pets(
        task(1, chose(1, "cat"), chose(2, "cat"), chose(9, "dog", ground_truth=True)),
        task(2, chose(1, "cat"), chose(2, "cat")),
    )
    reference = pets(task(1, chose(0, "dog")), task(2, chose(0, "cat")))
    scores = people(analyze(voted, reference=reference))["1"]["controls"]["answer"]
    found = {basis: (s["accuracy"]["value"], s["accuracy"]["n"]) for basis, s in scores.items()}
    assert found == {"gold": (1, 2), "ground_truth": (0, 1), "reference": (0.5, 2)}


def test_spans_have_precision_and_recall():
    def marked(who, *starts):
        values = ({"start": at, "end": at + 2, "text": "ab", "labels": ["cat"]} for at in starts)
        return annotation(who, *(item("labels", value) for value in values))

    tasks = [task(1, marked(1, 0), *(marked(who, 0, 3) for who in (2, 3, 4)), data={"text": "ab ab"})]
    scores = people(analyze(project(*tasks, config=config_of("spans"))))["1"]["controls"]["answer"]["gold"]
    assert (scores["precision"]["value"], scores["recall"]["value"]) == (1, 0.5)


def test_skips_and_median_time():
    tasks = [
        task(id, chose(1, "cat", lead_time=seconds), chose(2, "cat"), annotation(3, was_cancelled=True))
        for id, seconds in enumerate((4, 6, 9000, 0))
    ]
    found = people(analyze(pets(*tasks)))
    summary = {who: (p["tasks"], p["skips"], p["seconds"], p["judged"]) for who, p in found.items()}
    assert summary == {"1": (4, 0, 6, False), "2": (4, 0, None, False), "3": (0, 4, None, False)}
    assert list(people(analyze(pets(*tasks), Options(exclude_annotator="3")))) == ["1", "2"]


def test_a_project_that_nobody_has_annotated_has_no_annotators():
    assert analyze(pets(task(1))).annotators == []


def predicted(version, text, id=1):
    return {"id": id, "model_version": version, "result": [transcript(text)]}


def test_other_models_are_scored_and_never_vote():
    predictions = [
        predicted("asr", "a b x d", id=5),
        predicted("asr", "an older guess", id=4),
        predicted("echo", "a b x d", id=6),
        predicted(marks.MODEL_VERSION, "a b c d", id=7),
        {"id": 8, "model_version": "broken", "result": [item("textarea", {"text": {"a": 1}})]},
    ]
    result = analyze(
        project(transcribed(1, "a b c d", predictions=predictions), task(2, predictions=predictions))
    )
    models = {model["model_version"]: model for model in result.to_json()["models"]}
    assert list(models) == ["asr", "broken", "echo"]
    assert models["asr"]["tasks"] == 2
    assert models["asr"]["controls"]["answer"]["gold"]["wer"] == {
        "value": 0.25,
        "n": 1,
        "interval": None,
        "reason": None,
    }
    assert models["broken"]["unreadable"] == 2
    assert result.tasks[0].gold[0]["value"]["text"] == ["a b c d"]
    assert result.tasks[0].annotators == 1


def test_a_model_is_scored_against_the_reviewers_gold():
    reviewed = transcribed(1, "a b", "a b", "x y", predictions=[predicted("asr", "x y")])
    (model,) = analyze(project(reviewed), Options(reviewers="3")).models
    assert model.controls["answer"]["gold"]["accuracy"].value == 1
    assert model.wrong == ()


def test_agreement_over_time_shows_the_day_it_fell():
    def on(day, id):
        when = {"created_at": f"2026-05-0{day}T{id % 24:02}:00:00Z"}
        return task(day * 100 + id, chose(1, "cat", **when), chose(2, "dog" if day == 3 else "cat", **when))

    result = analyze(pets(*(on(day, id) for day in (4, 1, 3, 2) for id in range(0, 24, 4))))
    line = timeline(result.controls["answer"], result.tasks)
    assert (line.dated, line.step) == (True, DAY)
    assert [(figure.value, figure.n) for figure in line.figures] == [(1, 6), (1, 6), (0, 6), (1, 6)]


def test_without_dates_tasks_are_taken_in_order():
    result = analyze(project(*(transcribed(id, "a", "a" if id < 5 else "b") for id in range(10))))
    line = timeline(result.controls["answer"], result.tasks)
    assert (line.dated, line.starts, [figure.value for figure in line.figures]) == (False, (1, 6), [1, 0])


def test_estimated_accuracy_follows_true_skill():
    found = people(analyze(crowd("choices", tasks=200, planted="guesser")))
    accuracy = {who: person["controls"]["answer"]["gold"]["accuracy"] for who, person in found.items()}
    low, high = accuracy.pop("1")["interval"]
    assert low < 0.25 < high < min(figure["interval"][0] for figure in accuracy.values())
