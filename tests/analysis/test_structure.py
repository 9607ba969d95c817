"""Repeaters, perItem, conditions, rejected annotations, and answers that cannot be read."""

import json

import pytest

from ls_consensus import InputError, Options, analyze, marks
from ls_consensus.report.export.formats import export_gold
from ls_consensus.report.html import render_report
from ls_consensus.review.queue import review_queue
from tests.support.build import annotation, project, task

YES_NO = '<Choice value="yes"/><Choice value="no"/>'


def given(name, target, tag, value, **beside):
    return {"from_name": name, "to_name": target, "type": tag, "value": value, **beside}


def chose(name, *labels, target="t", **beside):
    return given(name, target, "choices", {"choices": list(labels)}, **beside)


def by_all(id, *results, **fields):
    return task(id, *(annotation(who, *items) for who, items in enumerate(results, 1)), **fields)


def ticks(result):
    return {item["from_name"]: item["value"].get("choices") for item in result.gold}


TURNS = f"""<View><Repeater on="$turns"><Text name="turn_{{{{idx}}}}" value="$turns[{{{{idx}}}}].text"/>
<Choices name="tone_{{{{idx}}}}" toName="turn_{{{{idx}}}}">{YES_NO}</Choices>
<Labels name="ner_{{{{idx}}}}" toName="turn_{{{{idx}}}}"><Label value="Place"/></Labels>
<Choices name="far_{{{{idx}}}}" toName="turn_{{{{idx}}}}" perRegion="true">{YES_NO}</Choices>
</Repeater></View>"""
TALK = {"turns": [{"text": "Off to Rome"}, {"text": "I like Oslo"}]}


def turns(first, second, far="yes"):
    items = []
    for at, (tone, place) in enumerate(((first, "Rome"), (second, "Oslo"))):
        span, target = {"start": 7, "end": 11, "text": place}, f"turn_{at}"
        items += [
            chose(f"tone_{at}", tone, target=target),
            given(f"ner_{at}", target, "labels", {**span, "labels": ["Place"]}, id=f"r{at}"),
            given(f"far_{at}", target, "choices", {**span, "choices": [far if at else "no"]}, id=f"r{at}"),
        ]
    return items


@pytest.mark.parametrize("config", [TURNS, None], ids=["configured", "inferred"])
def test_a_repeaters_copies_are_one_question(config):
    answers = turns("yes", "no"), turns("yes", "no"), turns("yes", "yes", far="no")
    built = project(by_all(1, *answers, data=TALK), config=config)
    result = analyze(built, reference=project(by_all(1, turns("yes", "yes"), data=TALK), config=config))
    [one] = result.tasks
    assert set(result.controls) == {"tone_{{idx}}", "ner_{{idx}}", "far_{{idx}}"}
    assert result.controls["tone_{{idx}}"].agreement.figures["percent"].value == pytest.approx(2 / 3)

    def content(items):
        return sorted((item["from_name"], item["to_name"], sorted(item["value"].items())) for item in items)

    assert content(one.gold) == content(answers[0])
    ids = {item["from_name"]: item["id"] for item in one.gold}
    assert (ids["ner_1"] == ids["far_1"], len(set(ids.values()))) == (True, 4)
    assert {(d["from_name"], d.get("region")) for d in one.disputes} == {
        ("tone_1", None),
        ("far_1", ids["far_1"]),
    }
    scores = {name: figures["accuracy"].value for name, figures in result.reference_scores.items()}
    assert scores == {"tone_{{idx}}": 0.5, "ner_{{idx}}": 1, "far_{{idx}}": 1}
    assert {problem.code for problem in result.problems} <= {"inferred_controls"}
    assert "tone_{{idx}}" in render_report(result)


def test_people_who_differ_in_every_copy_do_not_agree():
    built = project(by_all(1, turns("yes", "no"), turns("no", "yes"), data=TALK), config=TURNS)
    [result] = analyze(built, Options(controls="tone_{{idx}}")).tasks
    assert (result.agreement, result.decision) == (0, "more")


def test_a_reviewers_choice_settles_only_its_own_copy():
    answers = turns("yes", "yes"), turns("no", "no")
    entry = list(review_queue(analyze(project(by_all(1, *answers, data=TALK), config=TURNS))))[1]
    choice = {key: entry[key] for key in ("control", "region", "key")} | {"value": "no", "by": "9", "at": 1}
    meta = {marks.META_KEY: {"format": 1, marks.CHOICES: [choice]}}
    [result] = analyze(project(by_all(1, *answers, data=TALK, meta=meta), config=TURNS)).tasks
    assert (entry["where"]["from_name"], ticks(result)["tone_0"], ticks(result)["tone_1"]) == (
        "tone_1",
        ["yes"],
        ["no"],
    )


def test_repeaters_nest_and_ticking_nothing_counts_in_every_copy():
    config = f"""<View><Repeater on="$rows" indexFlag="@i"><Repeater on="$rows[@i].cells" indexFlag="@j">
    <Text name="t_@i_@j" value="$rows[@i].cells[@j]"/>
    <Choices name="c_@i_@j" toName="t_@i_@j" choice="multiple">{YES_NO}</Choices>
    </Repeater></Repeater></View>"""
    data = {"rows": [{"cells": ["a"]}, {"cells": ["b", "c"]}]}
    answer = [chose("c_1_1", "yes", target="t_1_1")]
    result = analyze(project(by_all(1, answer, answer, data=data), config=config))
    assert len(result.controls["c_@i_@j"].consensuses) == 3
    assert [(item["from_name"], item["to_name"]) for item in result.tasks[0].gold] == [("c_1_1", "t_1_1")]


PAGES = f"""<View><Image name="t" valueList="$pages"/>
<Choices name="c" toName="t" perItem="true">{YES_NO}</Choices></View>"""


@pytest.mark.parametrize("config", [PAGES, None], ids=["configured", "inferred"])
def test_each_item_of_a_list_is_compared(config):
    answers = [
        [chose("c", label, item_index=at) for at, label in enumerate(own)]
        for own in (["no", "no"], ["no", "yes"])
    ]
    [result] = analyze(project(by_all(1, *answers, data={"pages": ["a.png", "b.png"]}), config=config)).tasks
    assert (result.agreement, result.decision) == (0.5, "more")
    assert [item["item_index"] for item in result.gold] == [0, 1]
    assert [dispute["item_index"] for dispute in result.disputes] == [1]


WHY = f"""<View><Text name="t" value="$text"/>
<View visibleWhen="choice-selected" whenTagName="bad" whenChoiceValue="yes">
  <Choices name="why" toName="t" choice="multiple">
  <Choice value="Rude" alias="r"/><Choice value="late"/></Choices>
  <Rating name="how" toName="t" visibleWhen="choice-selected" whenTagName="why" whenChoiceValue="Rude"/>
</View>
<Choices name="bad" toName="t">{YES_NO}</Choices></View>"""
RUDE = [chose("bad", "yes"), chose("why", "r"), given("how", "t", "rating", {"rating": 4})]
FINE = [chose("bad", "no")]


def test_a_child_enters_the_gold_only_under_its_parents_gold():
    outvoted, upheld = analyze(
        project(by_all(1, *[FINE] * 4, RUDE), by_all(2, RUDE, RUDE, FINE), config=WHY)
    ).tasks
    assert (ticks(outvoted), outvoted.decision) == ({"bad": ["no"]}, "done")
    assert ticks(upheld) == {"bad": ["yes"], "why": ["r"], "how": None}


def test_not_being_asked_is_neither_an_answer_nor_agreement():
    stale = [*FINE, given("how", "t", "rating", {"rating": 1})]
    tasks = by_all(1, FINE, FINE), by_all(2, RUDE, stale), by_all(3, RUDE, [chose("bad", "yes")])
    controls = analyze(project(*tasks, config=WHY)).controls
    answered = {
        name: [(s.task.id, list(s.answers)) for s in controls[name].answer_sets] for name in ("why", "how")
    }
    assert answered == {"why": [(2, ["1"]), (3, ["1", "2"])], "how": [(2, ["1"]), (3, ["1"])]}


SPANS = f"""<View><Text name="t" value="$text"/>
<Labels name="ner" toName="t"><Label value="City, big"/></Labels>
<Choices name="ok" toName="t" perRegion="true" whenLabelValue="City, big">{YES_NO}</Choices>
<Choices name="fix" toName="t" perRegion="true"
  visibleWhen="choice-selected" whenTagName="ok" whenChoiceValue="no">
{YES_NO}</Choices></View>"""


def test_conditions_hold_region_by_region():
    def marked(*oks):
        for at, ok in enumerate(oks):
            span = {"start": 5 * at, "end": 5 * at + 4}
            yield given("ner", "t", "labels", {**span, "labels": ["City, big"]}, id=f"r{at}")
            for name, label in (("ok", ok), ("fix", "yes")):
                yield given(name, "t", "choices", {**span, "choices": [label]}, id=f"r{at}")

    answers = (list(marked(*oks)) for oks in (("no", "yes"), ("no", "yes"), ("no", "no")))
    [result] = analyze(project(by_all(1, *answers, data={"text": "Rome Oslo"}), config=SPANS)).tasks
    assert [(i["from_name"], i["value"]["start"]) for i in result.gold[2:]] == [
        ("ok", 0),
        ("ok", 5),
        ("fix", 0),
    ]


def test_a_question_that_only_some_tasks_have_is_not_agreed_on_the_others():
    first = chose("first", "yes")
    asked = (
        by_all(
            n,
            [first, chose("second", "a", "b")],
            [first, chose("second", "c")],
            data={"text": "x", "more": "y"},
        )
        for n in range(3)
    )
    result = analyze(project(*asked, *(by_all(n, [first], [first]) for n in range(3, 9)), config=None))
    assert result.headline("second")[1].n == 3


def test_without_a_config_a_note_says_what_ticking_nothing_adds():
    ticked = [by_all(n, [chose("c", "a", "b")], [chose("c", "c")]) for n in range(3)]
    alone, both = (analyze(project(*tasks, config=None)) for tasks in (ticked, [*ticked, by_all(9, [], [])]))
    assert (
        f"without them alpha is {alone.headline('c')[1].value:.2f}." in both.controls["c"].agreement.notes[-1]
    )


PLAIN = f'<View><Text name="t" value="$text"/><Choices name="c" toName="t">{YES_NO}</Choices>{{}}</View>'


@pytest.mark.parametrize(
    ("fields", "gold"),
    [
        ({"last_action": "rejected"}, "yes"),
        ({"reviews": [{"id": 2, "accepted": False}, {"id": 1, "accepted": True}]}, "yes"),
        ({"reviews": [{"id": 2, "accepted": False}], "last_action": "updated"}, "no"),
        ({"reviews": [{"id": 2, "accepted": True}], "last_action": None}, "no"),
    ],
)
def test_rejected_annotations_do_not_vote(fields, gold):
    votes = annotation(1, chose("c", "yes")), *(annotation(who, chose("c", "no"), **fields) for who in (2, 3))
    result = analyze(project(task(1, *votes), config=PLAIN.format("")))
    assert ticks(result.tasks[0]) == {"c": [gold]}
    assert [problem.code for problem in result.problems] == ["rejected_annotation"] * 2 * (gold == "yes")


@pytest.mark.parametrize(("tag", "value"), [("Teleporter", {"to": "Mars"}), ("Rating", {"rating": {}})])
def test_a_task_with_an_unread_answer_is_not_done(tag, value):
    plain = [chose("c", "yes")]
    tasks = (
        by_all(1, plain, plain, [*plain, given("x", "t", tag.lower(), value)]),
        by_all(2, plain, plain, plain),
    )
    built = project(*tasks, config=PLAIN.format(f'<{tag} name="x" toName="t"/>'))
    unread, whole = analyze(built).tasks
    assert (unread.decision, unread.reason, whole.decision) == (
        "review",
        "an answer to x could not be read",
        "done",
    )
    assert analyze(built, Options(controls="c")).tasks[0].decision == "done"


def test_the_refusal_says_why_a_known_tag_cannot_count():
    config = PLAIN.format("").replace('toName="t"', 'toName="t" perRegion="true"')
    with pytest.raises(
        InputError, match=r"c \(choices\) is not supported per region while no supported control"
    ):
        analyze(project(config=config))


@pytest.mark.parametrize(
    ("ids", "fields", "warned"),
    [
        (("aB3dE6gH9j", "kL2mN5pQ8r"), {}, True),
        (("aB3dE6gH9j", "kL2mN5pQ8r"), {"parent_prediction": 5}, False),
        (("myRegionId", "myRegionId"), {}, False),
        (("region_001", "region_002"), {}, False),
    ],
)
def test_the_same_random_ids_show_that_people_copied(ids, fields, warned):
    tasks = (
        task(n, *(annotation(who, chose("c", "yes", id=id), **fields) for who in (1, 2)))
        for n, id in enumerate(ids)
    )
    problems = analyze(project(*tasks, config=PLAIN.format(""))).problems
    found = [problem.message[:73] for problem in problems if problem.code == "shared_region_ids"]
    assert found == ["Annotator 1 and Annotator 2 are not independent: 2 items on 2 tasks bear "] * warned


def test_a_repeaters_gold_is_delivered_whole_or_refused():
    result = analyze(project(by_all(1, *[turns("yes", "no")] * 3, data=TALK), config=TURNS))
    gold = json.loads(export_gold(result, "jsonl", "all").files["gold.jsonl"])["gold"]
    assert gold["tone_{{idx}}"] == {"tone_0": "yes", "tone_1": "no"}
    assert [(name, span["text"]) for name, [span] in gold["ner_{{idx}}"].items()] == [
        ("ner_0", "Rome"),
        ("ner_1", "Oslo"),
    ]
    with pytest.raises(InputError, match="These fit it: jsonl, csv"):
        export_gold(result, "conll", "all")
