"""What every kind must do with people's answers."""

import json
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from ls_consensus import analyze
from ls_consensus.analysis.pipeline import fit
from ls_consensus.kinds.registry import KINDS
from ls_consensus.slots import SlotChoice
from tests.kinds.contract.cases import CASES, HEADLINES, MIXED, TEXT, values
from tests.support.build import consensus_of, error_of, project


def test_every_kind_has_a_case():
    assert {case.kind for case in CASES.values()} == set(KINDS) - {
        "region_text"
    }  # which has no task of its own


@pytest.mark.parametrize("people", [1, 2, 3])
def test_unanimous_input_comes_back_intact(case, people):
    [result] = analyze(case.project([0] * people)).tasks
    assert len(result.gold) == len(case.answers[0])
    assert all(value in values(result.gold) for value in case.answers[0])
    assert (result.agreement, result.tied) == (None if people == 1 else pytest.approx(1), False)


def test_people_who_agree_need_no_review(case):
    assert analyze(case.project([0, 0, 0])).tasks[0].decision == "done"


def test_the_order_of_annotators_is_irrelevant(case):
    for picks in ((0, 1, 2), (0, 1)):
        golds = [analyze(case.project(order)).tasks[0].gold for order in permutations(picks)]
        assert all(values(gold) == values(golds[0]) for gold in golds)


def test_the_gold_round_trips(case):
    whole = analyze(case.project(*MIXED))
    for result in whole.tasks:
        [again] = analyze(project(case.task(1, result.gold), config=case.config)).tasks
        golds = consensus_of(again).gold, consensus_of(result).gold
        assert error_of(whole.controls["answer"], *golds) == pytest.approx(0, abs=1e-9)


def test_the_gold_is_valid_for_the_config(case):
    from label_studio_sdk.label_interface import LabelInterface

    interface = LabelInterface(case.config)
    for result in analyze(case.project(*MIXED)).tasks:
        prediction = {"result": result.marked_gold(), "score": result.confidence, "model_version": "test"}
        assert interface.validate_prediction(prediction, return_errors=True) == []


def test_the_document_is_plain_json_with_the_promised_keys(case):
    document = analyze(case.project(*MIXED)).to_json()
    assert json.loads(json.dumps(document, allow_nan=False)) == document
    control = document["controls"]["answer"]
    assert control["kind"] == case.kind
    assert next(iter(control["agreement"])) == HEADLINES[case.kind][0]
    assert set(HEADLINES[case.kind]) <= set(control["agreement"])
    for figure in control["agreement"].values():
        assert (figure["value"] is None) == (figure["reason"] is not None)


@pytest.mark.parametrize("tasks", [(), ((0,), (1,))], ids=["no tasks", "one annotator"])
def test_without_shared_tasks_every_figure_is_undefined_with_a_reason(case, tasks):
    for figure in analyze(case.project(*tasks)).controls["answer"].agreement.figures.values():
        assert figure.value is None
        assert figure.reason


def test_a_task_assessed_alone_gets_what_the_fit_gave_it(case):
    built = case.project(*MIXED)
    fitted, result = fit(built)
    for one, whole in zip(built.tasks, result.tasks, strict=True):
        [alone] = fitted.assess([one])
        assert (alone.gold, alone.confidence) == (whole.gold, pytest.approx(whole.confidence))


def test_a_model_of_an_empty_project_judges_newcomers(case):
    [result] = fit(case.project())[0].assess(case.project([0, 0, 0, 1]).tasks)
    assert result.gold
    assert 0.5 < result.confidence <= 1


def test_slots_tell_the_same_story_as_the_consensus(case):
    for result in analyze(case.project(*MIXED)).tasks:
        consensus, slots = consensus_of(result), result.slots()
        assert sum(slot.disputed for slot in slots) == consensus.disputed
        assert any(slot.tied for slot in slots) == consensus.tied
        assert all(0 <= slot.probability <= 1 for slot in slots)


def test_a_slot_choice_is_honoured(case):
    control = analyze(case.project(*MIXED)).controls["answer"]
    kind, overruled = control.kind, 0
    for consensus in control.consensuses:
        slots = kind.slots(consensus)
        assert len({slot.key for slot in slots}) == len(slots)
        for slot, value in [(s, value) for s in slots if s.disputed for value in s.sources_by_value()]:
            chosen = replace(consensus.answer_set, choices=(SlotChoice(slot.key, value, "reviewer"),))
            [after] = kind.consolidate([chosen], control.model)
            [fixed] = [other for other in kind.slots(after) if other.key == slot.key]
            assert (fixed.gold, fixed.probability, fixed.tied) == (value, pytest.approx(1), False)
            if value != slot.gold:
                overruled += 1
                assert values(kind.encode(after)) != values(kind.encode(consensus))
    assert overruled


def test_a_choice_that_fits_no_slot_changes_nothing(case):
    control = analyze(case.project(*MIXED)).controls["answer"]
    for before in control.consensuses:
        stale = replace(before.answer_set, choices=(SlotChoice("gone", "A", "reviewer"),))
        [after] = control.kind.consolidate([stale], control.model)
        assert control.kind.encode(after) == control.kind.encode(before)


@pytest.mark.parametrize("who", ["0", "2"], ids=["submitted twice", "copied by a colleague"])
def test_a_duplicated_source_adds_no_confidence(case, who):
    built = case.project((0, 1))
    [once] = built.tasks
    original = once.annotations[0]._replace(id=1)
    copy = original._replace(id=9, annotator=who, parent_annotation=1)
    twice = once._replace(annotations=(original, once.annotations[1], copy))
    [before], [after] = analyze(built).tasks, analyze(replace(built, tasks=(twice,))).tasks
    assert (after.gold, after.confidence, after.annotators) == (before.gold, before.confidence, 2)


def test_each_answer_is_scored_against_the_others_alone(case):
    control_result = analyze(case.project((0, 1, 1, 1), (0,))).controls["answer"]
    rows = control_result.kind.leave_one_out(control_result.consensuses, control_result.model)
    assert rows.shape == (5, 2 * len(control_result.kind.scores))
    odd, usual = list(control_result.answer_sets[0].answers.values())[:2]
    assert rows[0, 0] / rows[0, 1] == pytest.approx(1 - error_of(control_result, odd, usual))
    assert not np.any(rows[4])


@pytest.mark.parametrize("wrong", [{"nested": {}}, [{"nested": {}}]])
def test_a_value_of_the_wrong_shape_is_a_problem_and_nothing_more(case, wrong):
    good = case.items(case.answers[0])
    broken = case.items([dict.fromkeys(case.answers[0][0], wrong)])
    result = analyze(project(case.task(1, good, good, broken), config=case.config))
    assert all(value in values(result.tasks[0].gold) for value in case.answers[0])
    assert [problem.task for problem in result.problems] == [1]


def test_disputes_name_every_reading_and_who_gave_it(case):
    results = analyze(case.project(*MIXED)).tasks
    assert [bool(result.disputes) for result in results] == [bool(consensus_of(r).disputed) for r in results]
    assert results[1].disputes
    for dispute in results[1].disputes:
        assert (dispute["control"], 0 <= dispute["probability"] <= 1) == ("answer", True)
        assert sorted(who for reading in dispute["alternatives"] for who in reading["sources"]) == [
            "0",
            "1",
            "2",
        ]
        if case.kind in ("spans", "regions"):
            assert dispute.keys() & {"start", "time", "box"}


def test_a_kinds_shortcuts_give_what_its_slots_and_disputes_do(case):
    def sides(votes):
        return sorted(sorted(who for who in votes if votes[who] == value) for value in {*votes.values()})

    for control in analyze(case.project((0, 1, 2), (0, 0, 1))).controls.values():
        for consensus, kind in ((each, control.kind) for each in control.consensuses):
            assert [d[:5] for d in kind.listed_disputes(consensus)] == [
                d[:5] for d in kind.disputes(consensus)
            ]
            assert list(map(sides, kind.votes(consensus))) == [sides(s.votes) for s in kind.slots(consensus)]


def repeated(case, *teams):
    """One task that asks the case's question once for each team's picks."""
    inside = (
        case.config.removeprefix("<View>").removesuffix("</View>").replace("$text", "$turns[{{idx}}].text")
    )
    inside = inside.replace('"item"', '"item_{{idx}}"').replace('"answer"', '"answer_{{idx}}"')

    def copy(at, pick):
        names = {"from_name": f"answer_{at}", "to_name": f"item_{at}"}
        return [{**each, **names, "id": f"{at}{each['id']}"} for each in case.items(case.answers[pick])]

    results = [
        [each for at, pick in enumerate(own) for each in copy(at, pick)] for own in zip(*teams, strict=True)
    ]
    built = {**case.task(1, *results), "data": {"turns": [{"text": TEXT}] * len(teams)}}
    return project(built, config=f'<View><Repeater on="$turns">{inside}</Repeater></View>')


def test_every_copy_in_a_repeater_counts_like_a_task_of_its_own(case):
    teams = (0, 1, 2), (0, 0, 1), (2, 2, 2)
    [pooled], [apart] = (
        analyze(each).controls.values() for each in (repeated(case, *teams), case.project(*teams))
    )
    assert all(figure.interval is None for figure in pooled.agreement.figures.values()), "one task has none"
    for name in HEADLINES[case.kind]:
        assert pooled.agreement.figures[name].value == pytest.approx(apart.agreement.figures[name].value), (
            name
        )
