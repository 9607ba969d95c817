"""Multiple choice on a region: whoever drew it and ticked nothing says "none of these"."""

import pytest

from ls_consensus import analyze
from tests.support.build import annotation, item, project, task

CONFIG = """<View><Text name="item" value="$text"/>
<Labels name="ner" toName="item"><Label value="A"/><Label value="B"/></Labels>
<Choices name="more" toName="item" perRegion="true" choice="multiple" {}>
<Choice value="p"/><Choice value="q"/></Choices></View>"""


def marked(who, label, *ticks):
    span = {"start": 0, "end": 4}
    ticked = [item("choices", {**span, "choices": list(ticks)}, "more", id="a")] if ticks else []
    return annotation(who, item("labels", {**span, "labels": [label]}, "ner", id="a"), *ticked)


def analyzed(attributes, *annotations, **arguments):
    return analyze(project(task(1, *annotations), config=CONFIG.format(attributes)), **arguments)


@pytest.mark.parametrize(
    ("attributes", "ticks"),
    [("", []), ('visibleWhen="region-selected" whenLabelValue="A"', []), ('required="true"', [["p"]])],
)
def test_one_tick_in_five_is_outvoted_unless_an_answer_is_required(attributes, ticks):
    [result] = analyzed(attributes, marked(1, "A", "p"), *(marked(who, "A") for who in range(2, 6))).tasks
    assert [each["value"]["choices"] for each in result.gold if each["type"] == "choices"] == ticks
    assert bool(result.disputes) == (not ticks)


def test_somebody_whose_label_hid_the_control_has_no_say():
    result = analyzed('whenLabelValue="A"', marked(1, "A", "p"), marked(2, "A", "p"), marked(3, "B"))
    assert list(result.controls["more"].answer_sets[0].answers) == ["1", "2"]


def test_a_reference_without_ticks_counts_against_a_gold_with_one():
    reference = project(task(1, marked(9, "A")), config=CONFIG.format(""))
    result = analyzed("", marked(1, "A", "p"), marked(2, "A", "p"), reference=reference)
    assert result.reference_scores["more"]["accuracy"].value == 0
