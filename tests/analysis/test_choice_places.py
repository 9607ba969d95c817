"""A reviewer's choice changes its own place in the gold, and nothing else."""

import pytest

from ls_consensus import Options, analyze, marks
from ls_consensus.review.queue import review_queue
from tests.support.build import annotation, item, project, task

SPEECH = """<View><Audio name="item" value="$text"/>
<Labels name="who" toName="item"><Label value="S"/></Labels>
<TextArea name="answer" toName="item" perRegion="true"/></View>"""
SCAN = """<View><Image name="item" value="$text"/><Rectangle name="box" toName="item"/>
<TextArea name="answer" toName="item" perRegion="true"/></View>"""
TWO = """<View><Text name="item" value="$text"/>
<Choices name="a" toName="item"><Choice value="x"/><Choice value="y"/></Choices>
<Choices name="b" toName="item" {}><Choice value="x"/><Choice value="y"/></Choices></View>"""


def decided(config, annotations, choose, options=None):
    """`choose` gives pairs of a dispute of the queue and its value."""
    queue = list(review_queue(analyze(project(task(1, *annotations), config=config))))
    stored = [
        {**{key: dispute[key] for key in ("control", "region", "key")}, "value": value, "by": "9"}
        for dispute, value in choose(queue)
    ]
    assert stored
    meta = {marks.META_KEY: {marks.CHOICES: stored}}
    return analyze(project(task(1, *annotations, meta=meta), config=config), options)


def said(who, end, text):
    times = {"start": 0, "end": end}
    segment = item("labels", {**times, "labels": ["S"]}, "who", id=f"s{who}")
    return annotation(who, segment, item("textarea", {**times, "text": [text]}, id=f"s{who}"))


@pytest.mark.parametrize(
    "start", ["the man said that it was late and then", "so he said that it was late and then"]
)
@pytest.mark.parametrize("value", [None, "she"])
def test_a_lone_word_is_replaced_where_it_stands(start, value):
    people = said(1, 10, f"{start} he"), said(2, 5, start), said(3, 10, "")
    result = decided(SPEECH, people, lambda queue: [(d, value) for d in queue if d["key"] == "alone: he"])
    assert result.tasks[0].gold[-1]["value"]["text"] == [f"{start} {value or ''}".strip()]


def test_a_box_that_loses_its_only_word_takes_its_relations_along():
    def typed(who, second):
        items = [{"type": "relation", "from_id": "first", "to_id": "second", "direction": "right"}]
        for id, x, text in (("first", 0, "hello there"), ("second", 60, second)):
            box = {"x": x, "y": 10, "width": 20, "height": 5}
            items += item("rectangle", box, "box", id=id), item("textarea", {**box, "text": [text]}, id=id)
        return annotation(who, *items)

    result = decided(SCAN, [typed(1, "smudge"), typed(2, "")], lambda queue: [(queue[0], None)])
    assert [each["type"] for each in result.tasks[0].gold] == ["rectangle", "textarea"]


def chose(who, **labels):
    return annotation(who, *(item("choices", {"choices": [label]}, name) for name, label in labels.items()))


def test_a_choice_in_a_control_that_is_not_counted_holds_nothing_up():
    people = [chose(who, a="xy"[who == 1], b="xy"[who == 2]) for who in range(1, 6)]
    result = decided(
        TWO.format(""),
        people,
        lambda queue: [(d, "x") for d in queue if d["control"] == "b"],
        Options(controls="a"),
    )
    assert result.tasks[0].decision == "done"
    assert "choice_not_applied" not in [problem.code for problem in result.problems]


def test_a_choice_is_not_lost_when_another_hides_its_control():
    config = TWO.format('visibleWhen="choice-selected" whenTagName="a" whenChoiceValue="x"')
    people = [chose(1, a="y"), *(chose(who, a="x", b="xy"[who == 2]) for who in range(2, 6))]
    result = decided(config, people, lambda queue: [(d, "xy"[d["control"] == "a"]) for d in queue])
    assert [each["value"]["choices"] for each in result.tasks[0].gold] == [["y"]]
    assert "choice_not_applied" not in [problem.code for problem in result.problems]


def test_a_chosen_message_takes_its_place_in_the_conversation():
    def chat(who, *texts):
        messages = ({"role": "user", "content": text, "createdAt": at} for at, text in enumerate(texts))
        return annotation(
            who, *(item("chatmessage", {"chatmessage": m}, id=f"m{m['createdAt']}") for m in messages)
        )

    people = chat(1, "one", "two", "three"), chat(2, "one", "two", "three"), chat(3, "one", "TWO", "three")
    config = '<View><Chat name="answer" value="$text"/></View>'
    result = decided(config, people, lambda queue: [(d, d["readings"][1]["value"]) for d in queue])
    assert [each["value"]["chatmessage"]["content"] for each in result.tasks[0].gold] == [
        "one",
        "TWO",
        "three",
    ]
