"""Where people differ on spans and relations, and a reviewer's choices among them."""

from dataclasses import replace

from ls_consensus.slots import SlotChoice
from tests.support.spans import analyzed, arrow, marked, quotes, span


def test_a_dispute_has_its_offsets_and_surroundings():
    short, long = [span("Paris", "LOC")], [span("University of Paris", "ORG")]
    [dispute] = analyzed(marked(1, long, long, short)).tasks[0].disputes
    assert {key: dispute[key] for key in ("gold", "about", "start", "end", "text", "after")} == {
        "gold": "University of Paris [ORG]",
        "about": "label",
        "start": 32,
        "end": 51,
        "text": "University of Paris",
        "after": " in 1891",
    }
    assert dispute["alternatives"][1] == {"value": "Paris [LOC]", "sources": ["3"]}


def test_a_reviewer_can_choose_a_relation_that_was_outvoted():
    ends = [span("Marie Curie", "PER", id="a"), span("Warsaw", "LOC", id="b")]
    result = analyzed(marked(1, [*ends, arrow("a", "b", "left")], ends, ends))
    control, [dispute] = result.controls["answer"], result.tasks[0].disputes
    assert (dispute["about"], dispute["gold"], dispute["start"], dispute["end"]) == ("relation", None, 0, 23)
    choice = SlotChoice(result.tasks[0].slots()[-1].key, "Marie Curie → Warsaw [left]", "reviewer")
    [after] = control.kind.consolidate([replace(control.answer_sets[0], choices=(choice,))], control.model)
    assert [relation.label for relation in after.gold.relations] == ["left"]


def test_a_reviewer_can_give_a_label_that_nobody_gave():
    result = analyzed(marked(1, [span("Warsaw", "PER")], [span("Warsaw", "PER")], []))
    control, choice = result.controls["answer"], SlotChoice("17-23", "LOC", "reviewer")
    [after] = control.kind.consolidate([replace(control.answer_sets[0], choices=(choice,))], control.model)
    assert quotes(control.kind.encode(after)) == [("Warsaw", "LOC")]
    assert (control.kind.slots(after)[0].gold, control.kind.disputes(after)) == ("Warsaw [LOC]", [])
