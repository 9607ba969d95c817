"""Models that vote, and people who start from a draft, in simulated projects."""

import random
from dataclasses import replace

import pytest

from ls_consensus import Options, analyze, replay
from ls_consensus.report.html import render_report
from tests.support.build import annotation, item, project, task, transcript

LABELS = "ABCD"
CONFIG = f"""<View><Text name="item" value="$text"/><Choices name="answer" toName="item">
{"".join(f'<Choice value="{label}"/>' for label in LABELS)}</Choices></View>"""
TRUTH = [LABELS[at % 4] for at in range(120)]


def chose(label):
    return item("choices", {"choices": [label]})


def noisy(seed, slips):
    rng = random.Random(seed)
    return [rng.choice(LABELS) if rng.random() < slips else label for label in TRUTH]


def labelled(people, models, **fields):
    def one(at):
        votes = (annotation(who, chose(own[at]), **fields) for who, own in enumerate(people, 1))
        given = enumerate(models.items(), 1)
        return task(
            at,
            *votes,
            predictions=[{"id": n, "model_version": v, "result": [chose(own[at])]} for n, (v, own) in given],
        )

    return project(*map(one, range(len(TRUTH))), config=CONFIG)


def golds(result):
    return [each.gold[0]["value"]["choices"][0] for each in result.tasks]


def codes(result):
    return [problem.code for problem in result.problems]


PEOPLE = [noisy(1, 0.35), noisy(2, 0.35)]


def test_a_good_model_is_suggested_and_then_improves_the_gold():
    built = labelled(PEOPLE, {"good": noisy(3, 0.1), "coin": noisy(4, 1)})
    plain, helped = analyze(built), analyze(built, Options(models="good"))
    assert {model.version: model.would_help for model in plain.models} == {"coin": False, "good": True}
    assert "--models good" in render_report(plain)
    wrong = [sum(map(str.__ne__, golds(result), TRUTH)) for result in (plain, helped)]
    assert wrong[1] < wrong[0] / 1.5
    assert [(model.voted, model.would_help) for model in helped.models] == [(0, False), (120, False)]
    assert sum(each.wanted for each in helped.tasks) < sum(each.wanted for each in plain.tasks)


@pytest.mark.parametrize("answers", [noisy(4, 1), ["A"] * 120], ids=["random", "constant"])
def test_a_useless_model_changes_nothing(answers):
    built = labelled(PEOPLE, {"useless": answers})
    result = analyze(built, Options(models="all"))
    assert result.to_json()["tasks"] == analyze(built).to_json()["tasks"]
    assert codes(result) == ["model_not_voting"]


@pytest.mark.parametrize(
    ("name", "answers", "votes"),
    [("alpha-2", noisy(5, 0.4), 0), ("beta", ["B", *noisy(3, 0.2)[1:]], 0), ("beta", noisy(5, 0.4), 120)],
    ids=["a like name", "like mistakes", "unrelated"],
)
def test_relatives_count_as_one(name, answers, votes):
    people = [noisy(seed, 0.1) for seed in (6, 7, 8)]
    result = analyze(labelled(people, {"alpha-1": noisy(3, 0.2), name: answers}), Options(models="all"))
    assert [model.voted for model in result.models] == [120, votes]
    assert codes(result) == ([] if votes else ["related_models"])


def test_a_misspelt_version_is_named():
    [problem] = analyze(labelled(PEOPLE, {"good": TRUTH}), Options(models="god")).problems
    assert problem.message == "--models names 'god', but no task has its predictions (found: good)."


def test_where_models_overrule_people_is_listed():
    people = [["B", *TRUTH[1:]], TRUTH]
    built = labelled(people, {"one": TRUTH})
    lone = built.tasks[0]._replace(annotations=built.tasks[0].annotations[:1])
    sloppy = labelled([noisy(1, 0.5), TRUTH], {"one": TRUTH}).tasks[1:]
    result = analyze(replace(built, tasks=(lone, *sloppy)), Options(models="one"))
    assert (result.models[0].overruled, result.tasks[0].disputes[0]["overruled"]) == ((0,), True)
    assert result.tasks[0].decision == "more"


def test_replay_uses_the_witness():
    built = labelled([*PEOPLE, noisy(9, 0.35)], {"good": TRUTH})
    truth = labelled([TRUTH], {})
    plain, helped = (replay(built, Options(models=m), costs=[0.01], reference=truth) for m in ((), "good"))
    assert helped.fixed[2].error < plain.fixed[2].error / 2
    assert helped.rule[0].annotations < plain.rule[0].annotations


def test_editors_are_measured_and_the_idle_one_is_warned_about():
    draft = noisy(3, 0.4)
    half = [true if at % 8 < 4 else given for at, (true, given) in enumerate(zip(TRUTH, draft, strict=True))]
    built = labelled([draft, half, TRUTH], {"m": draft}, parent_prediction=1)
    result = analyze(built, reference=labelled([TRUTH], {}))
    errors, mended = (sum(map(str.__ne__, draft, own)) for own in (TRUTH, half))
    figures = [person.controls["answer"]["draft"] for person in result.annotators]
    assert [each["caught"].value for each in figures] == pytest.approx([0, mended / errors, 1])
    assert [each["changed"].value for each in figures] == pytest.approx([0, mended / 120, errors / 120])
    assert [[w.code for w in person.warnings] for person in result.annotators] == [["rubber_stamp"], [], []]
    assert "Editing drafts" in render_report(result)


def transcribed_from(texts, draft, origin=None):
    votes = (annotation(who, {**transcript(text), "origin": origin}) for who, text in enumerate(texts, 1))
    return list(votes), [{"id": 1, "model_version": "m", "result": [transcript(draft)]}]


def drafted(*tasks):
    built = project(*(task(at, *votes, predictions=given) for at, (votes, given) in enumerate(tasks)))
    return [sorted(each.task_votes.drafts) for each in analyze(built).tasks]


def test_a_draft_is_told_by_origin_or_by_content():
    line = "the ferry leaves the north pier at seven"
    assert drafted(transcribed_from([line, "the ferry"], line, "prediction-changed")) == [["1", "2"]]
    assert drafted(transcribed_from([line, "the ferry"], line, "manual")) == [[]]
    assert drafted(transcribed_from([line * 12, "the ferry"], line * 12)) == [["1"]]
    habit = [transcribed_from([line, line if at % 2 else "the ferry", "a ferry"], line) for at in range(10)]
    assert drafted(*habit) == [["1", "2"]] * 10


def test_labels_that_equal_a_models_are_no_draft():
    assert not any(each.task_votes.drafts for each in analyze(labelled([TRUTH] * 2, {"m": TRUTH})).tasks)
