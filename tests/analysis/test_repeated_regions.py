"""Text, spans and shapes give the same inside a Repeater as outside."""

import pytest

from ls_consensus import Options, analyze, replay
from ls_consensus.report.export.formats import report_texts
from tests.support.build import annotation, project, task

LINES = """<View><Repeater on="$pages"><Image name="page_{{idx}}" value="$pages[{{idx}}].url"/>
<Rectangle name="box_{{idx}}" toName="page_{{idx}}"/>
<TextArea name="typed_{{idx}}" toName="page_{{idx}}" perRegion="true"/></Repeater></View>"""
NAMES = """<View><Repeater on="$turns"><Text name="turn_{{idx}}" value="$turns[{{idx}}].text"/>
<Labels name="ner_{{idx}}" toName="turn_{{idx}}"><Label value="Person"/></Labels></Repeater></View>"""


def line(page, x, y, text):
    box, names = {"x": x, "y": y, "width": 20, "height": 10}, {"to_name": f"page_{page}", "id": f"{page}-{y}"}
    return [
        {**names, "from_name": f"box_{page}", "type": "rectangle", "value": box},
        {**names, "from_name": f"typed_{page}", "type": "textarea", "value": {**box, "text": [text]}},
    ]


def typed(*results):
    people = (annotation(who, *items) for who, items in enumerate(results, 1))
    return project(task(1, *people, data={"pages": [{"url": "a.png"}, {"url": "b.png"}]}), config=LINES)


def pages(last="third line"):
    return [*line(0, 50, 10, "first line"), *line(0, 10, 40, "second line"), *line(1, 10, 10, last)]


def test_text_that_everybody_typed_is_in_the_gold_in_reading_order():
    [result] = analyze(typed(pages(), pages())).tasks
    texts = [item["value"]["text"][0] for item in result.gold if item["type"] == "textarea"]
    assert texts == ["first line", "second line", "third line"]


def test_a_replay_scores_each_copy_and_its_text():
    agreed = typed(pages(), pages(), pages())
    assert [point.error for point in replay(agreed).fixed.values()] == [0, 0]
    wrong = replay(agreed, reference=typed(pages("third mine"))).fixed[2]
    assert wrong.error == pytest.approx((0 + 1 / 2) / 2)
    swayed = replay(typed(pages("third mine"), pages(), pages()), Options(min_annotators=1))
    assert [swayed.fixed[overlap].error for overlap in (1, 3)] == pytest.approx([0.25, 0])


def test_spans_lie_on_their_own_entry_and_get_no_conll_of_the_whole_task():
    value = {"start": 0, "end": 5, "labels": ["Person"]}
    marked = [{"from_name": "ner_1", "to_name": "turn_1", "type": "labels", "value": value, "id": "a"}]
    data = {"turns": [{"text": "Hello"}, {"text": "Anna sings"}]}
    result = analyze(
        project(task(1, annotation(1, *marked), annotation(2, *marked), data=data), config=NAMES)
    )
    [gold] = result.tasks[0].gold
    assert (gold["value"]["start"], gold["value"]["end"], gold["value"]["text"]) == (0, 4, "Anna")
    assert report_texts(result) == {}
