"""`tasks[].disputes`, and a review for one passage."""

from dataclasses import replace

from ls_consensus import Options, analyze
from ls_consensus.analysis.pseudonyms import with_pseudonyms
from ls_consensus.kinds.choices.single import SingleChoice
from tests.support.build import annotation, item, project, task

CHOICES = '<Choice value="A"/><Choice value="B"/>'
FORM = f"""<View><Text name="item" value="$text"/>
<Choices name="first" toName="item">{CHOICES}</Choices>
<Choices name="second" toName="item">{CHOICES}</Choices>
</View>"""
CALL = f"""<View><Audio name="item" value="$audio"/>
<Labels name="speaker" toName="item"><Label value="Host"/></Labels>
<Choices name="mood" toName="item" perRegion="true">{CHOICES}</Choices></View>"""


def of(control, tag, value, **beside):
    return {**item(tag, value, **beside), "from_name": control}


def form(*answers):
    def ticked(labels):
        return (
            of(name, "choices", {"choices": [x]}) for name, x in zip(("first", "second"), labels, strict=True)
        )

    return project(
        task(1, *(annotation(who, *ticked(own)) for who, own in enumerate(answers, 1))), config=FORM
    )


def test_the_worst_comes_first_across_controls():
    worst, other = analyze(form("AA", "AA", "AB", "BB")).tasks[0].disputes
    assert (worst["control"], other["control"]) == ("second", "first")
    assert worst["probability"] < other["probability"]
    assert other["alternatives"] == [
        {"value": "A", "sources": ["1", "2", "3"]},
        {"value": "B", "sources": ["4"]},
    ]


def test_there_are_none_where_people_agree_or_a_reviewer_has_chosen():
    assert analyze(form("AB", "AB")).tasks[0].disputes == []
    assert analyze(form("AA", "BB", "AB"), Options(reviewers=["3"])).tasks[0].disputes == []


def test_sources_are_pseudonyms_where_those_are_asked_for():
    [dispute] = with_pseudonyms(analyze(form("AA", "AB"))).tasks[0].disputes
    assert sorted(who for reading in dispute["alternatives"] for who in reading["sources"]) == ["A1", "A2"]


def test_an_answer_on_a_segment_has_its_time_and_region():
    def heard(who, mood):
        when = {"start": 61.5, "end": 70, "channel": 0}
        tied = ("speaker", "labels", ["Host"]), ("mood", "choices", [mood])
        return annotation(who, *(of(name, tag, {**when, tag: value}, id="r") for name, tag, value in tied))

    [result] = analyze(project(task(1, heard(1, "A"), heard(2, "B")), config=CALL)).tasks
    [dispute] = result.disputes
    assert (dispute["control"], dispute["time"], dispute["end_time"]) == ("mood", 61.5, 70)
    assert dispute["region"] == result.gold[0]["id"]


def test_a_kind_can_keep_a_sure_task_from_being_done(monkeypatch):
    built, select = form("AA", "AA", "AA"), SingleChoice.select
    [sure] = analyze(built).tasks
    monkeypatch.setattr(
        SingleChoice, "select", lambda *given: [replace(c, review_reason="look here") for c in select(*given)]
    )
    [held] = analyze(built).tasks
    assert (sure.decision, held.decision, held.reason) == ("done", "review", "first: look here")
    assert held.confidence == sure.confidence
