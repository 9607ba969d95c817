"""Where people differ on regions, and a reviewer's choices among them."""

from dataclasses import replace

from ls_consensus.slots import SlotChoice
from tests.support.regions import BOXES, SEGMENTS, SPEECH, analyzed, box, segment


def readings(dispute):
    return {alternative["value"]: alternative["sources"] for alternative in dispute["alternatives"]}


def test_a_missed_box_and_a_disputed_label_say_where_they_lie():
    agreed = box(70, 70, 10, 10)
    first, second = [agreed, box(10, 20, 30, 5), box(50, 50, 8, 8)], [agreed, box(50, 50, 8, 8, "B")]
    found = {dispute["about"]: dispute for dispute in analyzed(BOXES, first, second).tasks[0].disputes}
    assert found.keys() == {"missed", "label"}
    assert (found["missed"]["box"], readings(found["missed"])) == ([10, 20, 30, 5], {"A": ["1"], None: ["2"]})
    assert (found["label"]["box"], readings(found["label"])) == ([50, 50, 8, 8], {"A": ["1"], "B": ["2"]})


def test_different_cuts_are_one_dispute_that_ranks_below_a_word():
    whole = [segment(60, 70, text="we set sail at dawn")]
    halves = [segment(60, 65, text="we set sail"), segment(65, 70, text="at down")]
    word, cut = analyzed(SPEECH, whole, halves).tasks[0].disputes
    assert (word["control"], word["time"], word["end_time"]) == ("text", 60, 70)
    assert readings(word) == {"dawn": ["1"], "down": ["2"]}
    assert (cut["about"], cut["gold"]) == ("boundary", "A from 60.00 to 70.00")
    assert readings(cut)["A from 60.00 to 65.00 + A from 65.00 to 70.00"] == ["2"]


def test_a_segment_left_out_of_the_gold_comes_first_with_its_words():
    extra = [segment(20, 25, text="do not take more than two")]
    answers = (
        [segment(0, 5, text="call us"), *extra],
        [segment(0, 5, text="call as")],
        [segment(0, 5, text="call us")],
    )
    worst = analyzed(SPEECH, *answers).tasks[0].disputes[0]
    assert (worst["gold"], worst["time"], worst["text"]) == (None, 20, "do not take more than two")


def test_a_chosen_segment_displaces_its_rival():
    control = analyzed(SEGMENTS, [segment(0, 10)], [segment(0, 5), segment(5, 10)]).controls["answer"]
    [before] = control.consensuses
    assert [region.numbers for region in before.gold] == [(0, 10)]
    halves = [slot for slot in control.kind.slots(before) if slot.gold is None]
    chosen = replace(before.answer_set, choices=(SlotChoice(halves[0].key, "A", "reviewer"),))
    [after] = control.kind.consolidate([chosen], control.model)
    assert [region.numbers for region in after.gold] == [(0, 5), (5, 10)]
