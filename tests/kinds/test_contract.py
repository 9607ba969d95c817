"""What every kind of control must do. A new kind or tag adds one case."""

import json
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pytest

from ls_consensus import Options, analyze, marks
from ls_consensus.analysis.pipeline import fit
from ls_consensus.analysis.pseudonyms import with_pseudonyms
from ls_consensus.kinds.registry import KINDS
from ls_consensus.records import Prediction
from ls_consensus.review.queue import review_queue
from ls_consensus.slots import SlotChoice
from tests.support.build import annotation, consensus_of, error_of, item, project, task

TEXT = "Marie Curie left Warsaw for Paris in 1891"
SIZE = {"original_width": 800, "original_height": 600, "image_rotation": 0}
HEADLINES = {
    "text": ["word_agreement", "char_agreement", "alpha"],
    "choices": ["alpha", "percent", "cohen_kappa", "fleiss_kappa", "gwet_ac"],
    "numbers": ["alpha", "percent", "cohen_kappa", "fleiss_kappa", "gwet_ac"],
    "ranking": ["alpha", "kendall_tau"],
    "chat": ["f1"],
    "spans": ["f1", "f1_overlap", "alpha_u", "token_kappa", "pooled_kappa"],
    "regions": ["f1", "iou", "alpha"],
    "tracks": ["f1", "iou", "idf1"],
}


class Case(NamedTuple):
    kind: str
    tag: str
    answers: list  # three that differ, each a list of values
    attributes: str = ""
    children: str = ""
    target: str = "Text"

    @property
    def config(self):
        if self.tag == "Chat":  # which is its own object
            return '<View><Chat name="answer" value="$text"/></View>'
        control = f'<{self.tag} name="answer" toName="item" {self.attributes}>{self.children}</{self.tag}>'
        return f'<View><{self.target} name="item" value="$text"/>{control}</View>'

    def items(self, values):
        beside = {"Image": SIZE, "Audio": {"original_length": 30}}.get(self.target, {})
        return [item(self.tag.lower(), value, id=f"r{n}", **beside) for n, value in enumerate(values)]

    def task(self, id, *results):
        return task(id, *(annotation(who, *items) for who, items in enumerate(results)), data={"text": TEXT})

    def project(self, *tasks):
        """Each task is the indexes of its annotators' answers."""
        built = (self.task(n, *(self.items(self.answers[i]) for i in picks)) for n, picks in enumerate(tasks))
        return project(*built, config=self.config)


def each(key, *values):
    return [[{key: value}] for value in values]


def span(start, end, label):
    return {"start": start, "end": end, "text": TEXT[start:end], "labels": [label]}


def segment(start, end, label):
    return {"start": start, "end": end, "channel": 0, "labels": [label]}


def shapes(key, shape):
    """Answers that agree on one shape, differ on the label of a second, and one of which adds a third."""

    def at(x, label):
        return {**shape(x), key: [label]}

    return [[at(10, "A"), at(50, "B")], [at(11, "A"), at(51, "A")], [at(10.5, "A"), at(50, "B"), at(80, "A")]]


def message(text):
    return {"chatmessage": {"role": "assistant", "content": text, "createdAt": ord(text)}}


def box(x):
    return {"x": x, "y": 20, "width": 15, "height": 10, "rotation": 0}


def ellipse(x):
    return {"x": x, "y": 20, "radiusX": 8, "radiusY": 5, "rotation": 0}


def triangle(x):
    return {"points": [[x, 10], [x + 15, 10], [x + 5, 40]], "closed": True}


def point(x):
    return {"x": x, "y": 20, "width": 0.5}


def path(x):
    first, last = {"id": "p", "x": x, "y": 10}, {"id": "q", "x": x + 5, "y": 60, "prevPointId": "p"}
    return {"closed": False, "vertices": [{**vertex, "isBezier": False} for vertex in (first, last)]}


def track(x):
    keys = [
        {"frame": frame, "enabled": frame < 20, "time": frame / 25, **box(x + frame / 4)} for frame in (4, 20)
    ]
    return {"sequence": keys, "framesCount": 50, "duration": 2}


CHOICES = '<Choice value="A"/><Choice value="B"/><Choice value="C"/>'
TREE = '<Choice value="A"><Choice value="B"/></Choice><Choice value="C"/>'
LABELS = '<Label value="A"/><Label value="B"/>'
SPANS = [
    [span(0, 11, "A"), span(17, 23, "B")],
    [span(6, 11, "A"), span(17, 23, "A"), span(28, 33, "B")],
    [span(0, 11, "A"), span(28, 33, "B")],
]
SEGMENTS = [[segment(1, 4, "A"), segment(6, 9, "B")], [segment(1.2, 4, "A")], [segment(1, 4.4, "B")]]
ORDERS = "bacd", "abcd", "badc"
BUCKETS = '<Bucket name="keep"/><Bucket name="drop"/>'
SORTED = [
    {"_": [], "keep": list(keep), "drop": list(drop)}
    for keep, drop in (("ab", "c"), ("ba", "c"), ("abc", ""))
]
CASES = {
    "transcript": Case("text", "TextArea", each("text", ["Ab, cd ef."], ["ab cx ef"], ["Ab cy", "ef gh"])),
    "choice": Case("choices", "Choices", each("choices", ["A"], ["B"], ["C"]), "", CHOICES),
    "multiple": Case(
        "choices", "Choices", each("choices", ["A", "B"], ["B"], ["A", "C"]), 'choice="multiple"', CHOICES
    ),
    "taxonomy": Case("choices", "Taxonomy", each("taxonomy", [["A", "B"]], [["A"]], [["C"]]), "", TREE),
    "pairwise": Case("choices", "Pairwise", each("selected", "left", "right", "right")),
    "rating": Case("numbers", "Rating", each("rating", 2, 3, 5)),
    "number": Case("numbers", "Number", each("number", 12, 30, 77), 'min="0" max="100"'),
    "date": Case(
        "numbers", "DateTime", each("datetime", "2020-02-28", "2020-03-01", "2021-01-01"), 'only="date"'
    ),
    "order": Case(
        "ranking", "Ranker", each("ranker", *({"answer": list(ids)} for ids in ORDERS)), "", "", "List"
    ),
    "buckets": Case("ranking", "Ranker", each("ranker", *SORTED), "", BUCKETS, "List"),
    "chat": Case("chat", "Chat", [list(map(message, said)) for said in ("ab", "abc", "abd")]),
    "spans": Case("spans", "Labels", SPANS, "", LABELS),
    "segments": Case("regions", "Labels", SEGMENTS, "", LABELS, "Audio"),
    "boxes": Case("regions", "RectangleLabels", shapes("rectanglelabels", box), "", LABELS, "Image"),
    "ellipses": Case("regions", "EllipseLabels", shapes("ellipselabels", ellipse), "", LABELS, "Image"),
    "polygons": Case("regions", "PolygonLabels", shapes("polygonlabels", triangle), "", LABELS, "Image"),
    "vectors": Case("regions", "VectorLabels", shapes("vectorlabels", path), "", LABELS, "Image"),
    "tracks": Case("tracks", "VideoRectangle", shapes("labels", track), target="Video"),
    "keypoints": Case("regions", "KeyPointLabels", shapes("keypointlabels", point), "", LABELS, "Image"),
}
MIXED = (0, 0, 1), (0, 1, 2), (2, 2, 2), (1, 2), (0,)


@pytest.fixture(params=CASES.values(), ids=CASES)
def case(request):
    return request.param


def values(items):
    return sorted((item["value"] for item in items), key=lambda value: (value.get("start", 0), str(value)))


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


def reviewed(built, *choices):
    """The project's first task, with these disputes of the queue decided as given."""
    keys = "control", "region", "key"
    stored = [
        {**{key: dispute[key] for key in keys}, "value": value, "by": "Rita"} for dispute, value in choices
    ]
    marked = built.tasks[0]._replace(meta={marks.META_KEY: {marks.CHOICES: stored}})
    return analyze(replace(built, tasks=(marked,)))


def test_each_reading_in_the_queue_can_be_chosen_and_leaves_the_other_disputes_open(case):
    built = case.project((0, 1, 2))
    before = analyze(built)
    queue = json.loads(json.dumps(list(review_queue(before))))
    assert len({dispute["key"] for dispute in queue}) == len(queue) > 0
    for dispute in queue:
        golds = []
        for reading in dispute["readings"]:
            after = reviewed(built, (dispute, reading["value"]))
            assert after.tasks[0].choices == [{"control": "answer", "value": reading["value"], "by": "Rita"}]
            assert dispute["key"] not in [other["key"] for other in review_queue(after)]
            golds.append(str(values(after.tasks[0].gold)))
        assert golds[0] == str(values(before.tasks[0].gold))
        assert len(set(golds)) == len(golds) > 1
    approved = reviewed(built, (queue[0], queue[0]["readings"][0]["value"]))
    assert len(list(review_queue(approved))) == len(queue) - 1
    [result] = reviewed(built, *((dispute, dispute["readings"][0]["value"]) for dispute in queue)).tasks
    assert (result.decision, result.disputes, values(result.gold)) == (
        "done",
        [],
        values(before.tasks[0].gold),
    )


def test_pseudonyms_change_no_gold_and_lose_no_choice(case):
    built = case.project((0, 1, 2), *MIXED)
    dispute = next(review_queue(analyze(case.project((0, 1, 2)))))
    marked = reviewed(built, (dispute, dispute["readings"][-1]["value"])).project.tasks[0]
    plain = analyze(replace(built, tasks=(marked, *built.tasks[1:])))
    hidden = with_pseudonyms(plain)
    assert [(t.gold, t.tied, t.decision) for t in hidden.tasks] == [
        (t.gold, t.tied, t.decision) for t in plain.tasks
    ]
    assert [t.confidence for t in hidden.tasks] == pytest.approx(
        [t.confidence for t in plain.tasks], abs=1e-9
    )
    assert len(hidden.tasks[0].choices) == len(plain.tasks[0].choices)
    assert "Rita" not in json.dumps(hidden.to_json())


def test_a_choice_survives_a_new_annotation_or_is_reported(case):
    for dispute in review_queue(analyze(case.project((0, 1)))):
        for reading in dispute["readings"]:
            for newcomer in range(3):
                after = reviewed(case.project((0, 1, newcomer)), (dispute, reading["value"]))
                assert [choice["value"] for choice in after.tasks[0].choices] == [reading["value"]]
    gone = reviewed(case.project((0, 0, 0, 1)), ({**dispute, "key": "gone"}, None))
    assert (gone.tasks[0].decision != "done", gone.problems[-1].code) == (True, "choice_not_applied")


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
