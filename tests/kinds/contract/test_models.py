"""What every kind must do with a model's predictions."""

from dataclasses import replace

import pytest

from ls_consensus import Options, analyze
from ls_consensus.analysis.pipeline import fit
from ls_consensus.records import Prediction
from tests.kinds.contract.cases import MIXED, values
from tests.support.build import consensus_of, error_of


def predicted(case, people, **models):
    """One task for each entry of `people`, with each model's answer at the same place."""
    built = case.project(*people)
    answers = case.project(*([pick] for pick in range(3))).tasks

    def with_predictions(place, one):
        given = ((version, answers[picks[place]].annotations[0].items) for version, picks in models.items())
        return one._replace(predictions=tuple(Prediction(n, *each) for n, each in enumerate(given)))

    return replace(built, tasks=tuple(with_predictions(*each) for each in enumerate(built.tasks)))


def test_a_model_votes_only_when_named_and_never_counts_as_a_person(case):
    built = predicted(case, [(0, 1), (0, 1), (0,), ()], m=[0, 1, 0, 0])
    plain, helped = (analyze(built, Options(models=models)).to_json() for models in ((), ["m"]))
    assert plain["tasks"] == analyze(case.project((0, 1), (0, 1), (0,), ())).to_json()["tasks"]
    assert (helped["controls"], helped["annotators"]) == (plain["controls"], plain["annotators"])
    counts = [[(task["annotators"], task["agreement"]) for task in each["tasks"]] for each in (plain, helped)]
    assert counts[0] == counts[1]
    first, second, lone, untouched = helped["tasks"]
    assert values(first["gold"]) != values(second["gold"])
    assert any("model:m" in reading["sources"] for reading in first["disputes"][0]["alternatives"])
    assert (lone["decision"], untouched["decision"], untouched["gold"]) == ("more", None, [])


def test_a_model_given_twice_adds_no_confidence(case):
    picks = [0, 1, 2, 1, 0]
    once, twice = (
        analyze(predicted(case, MIXED, **models), Options(models=["all"])).tasks
        for models in ({"first": picks}, {"first": picks, "second": picks})
    )
    assert [(task.gold, task.confidence) for task in twice] == [(task.gold, task.confidence) for task in once]


def test_a_task_with_a_witness_assessed_alone_gets_what_the_fit_gave_it(case):
    built = predicted(case, MIXED, m=[0, 1, 2, 1, 0])
    fitted, result = fit(built, Options(models=["m"]))
    for one, whole in zip(built.tasks, result.tasks, strict=True):
        [alone] = fitted.assess([one])
        assert (alone.gold, alone.confidence) == (whole.gold, pytest.approx(whole.confidence))


def test_a_draft_reaches_the_kind_and_does_not_vote_as_well(case):
    built = predicted(case, [(0, 1)], m=[0])
    [one] = built.tasks
    edited = one._replace(annotations=tuple(a._replace(parent_prediction=0) for a in one.annotations))
    result = analyze(replace(built, tasks=(edited,)), Options(models=["m"]))
    answer_set = consensus_of(result.tasks[0]).answer_set
    assert (list(answer_set.answers), list(answer_set.drafts)) == (["0", "1"], ["0", "1"])
    assert error_of(result.controls["answer"], answer_set.drafts["1"].answer, answer_set.answers["0"]) < 1e-9
    assert result.controls["answer"].agreement.notes[0].startswith("Agreement on a draft: on 1 of 1")
