"""Where people differ on regions, and a reviewer's choices among them."""

from dataclasses import replace

import pytest

from ls_consensus import analyze, marks
from ls_consensus.review.queue import review_queue
from ls_consensus.slots import SlotChoice
from tests.support.build import project
from tests.support.regions import BOXES, SEGMENTS, SPEECH, analyzed, box, drawn, segment, texts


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


def recording(first, last):
    return [segment(5 * n, 5 * n + 4, text=f"this is line {n} of the log") for n in range(first, last)]


def test_a_segment_that_one_of_two_skipped_is_kept_and_keeps_the_task_open():
    assert analyzed(SPEECH, recording(0, 60), recording(0, 60)).tasks[0].decision == "done"
    result = analyzed(SPEECH, recording(0, 60), recording(0, 13) + recording(14, 60))
    [task] = result.tasks
    assert (task.decision, task.reason) == (
        "review",
        "text: a passage of 7 words rests on one person at 0:01:05",
    )
    assert len(texts(result)) == 60
    worst = task.disputes[0]
    assert (worst["about"], worst["time"], worst["end_time"]) == ("omission", 65, 69)
    assert readings(worst) == {"this is line 13 of the log": ["1"], None: ["2"]}
    assert "Only one person typed “this is line 13 of the log”" in task.gold[13]["meta"]["text"][0]


def test_the_reason_counts_every_passage_and_a_third_person_settles_them():
    whole, stopped = recording(0, 60), recording(0, 58)
    reason = analyzed(SPEECH, whole, stopped, team_size=2).tasks[0].reason
    assert reason.endswith("2 passages of 14 words in all rest on one person, the first at 0:04:50")
    assert analyzed(SPEECH, whole, stopped, whole).tasks[0].decision == "done"
    assert not analyzed(SPEECH, whole).tasks[0].disputes


def test_the_part_of_a_segment_that_somebody_did_not_reach_rests_on_the_other():
    whole = [segment(0, 10, text="we set sail at dawn with nine crates of fish")]
    worst = analyzed(SPEECH, whole, [segment(0, 5, text="we set sail at dawn")]).tasks[0].disputes[0]
    assert (worst["about"], readings(worst)) == ("omission", {"with nine crates of fish": ["1"], None: ["2"]})


def test_a_segment_that_grazes_a_skipped_one_takes_none_of_its_words():
    result = analyzed(SPEECH, [segment(0, 2.1, text="we set")], [segment(2, 4, text="sail today")])
    assert texts(result) == ["we set", "sail today"]


def after_choosing(config, answers, pick, control="answer"):
    """The result once the first dispute of this control has the value that `pick` finds in it."""
    built = project(drawn(1, *answers), config=config)
    dispute = next(each for each in review_queue(analyze(built)) if each["control"] == control)
    choice = {key: dispute[key] for key in ("control", "region", "key")} | {
        "value": pick(dispute),
        "by": "Rita",
    }
    marked = built.tasks[0]._replace(meta={marks.META_KEY: {marks.CHOICES: [choice]}})
    return analyze(replace(built, tasks=(marked,)))


def test_a_reviewer_picks_somebody_s_cuts_or_a_label_that_nobody_gave():
    answers = [segment(0, 10)], [segment(0, 5), segment(5, 10)]
    [task] = after_choosing(SEGMENTS, answers, lambda dispute: dispute["readings"][1]["value"]).tasks
    assert ([each["value"]["end"] for each in task.gold], task.decision) == ([5, 10], "done")
    [task] = after_choosing(SEGMENTS, answers, lambda dispute: dispute["other"][2]).tasks
    assert [each["value"]["labels"] for each in task.gold] == [["C"]]


@pytest.mark.parametrize(
    ("value", "kept"), [("this is line 1 of the log", None), ("line won", "line won"), (None, "")]
)
def test_a_reviewer_approves_retypes_or_drops_words_that_rest_on_one_person(value, kept):
    result = after_choosing(SPEECH, (recording(0, 2), recording(0, 1)), lambda _: value, "text")
    assert " ".join(texts(result)[1:]) == (value if kept is None else kept)
    assert not [dispute for dispute in result.tasks[0].disputes if dispute["control"] == "text"]
    assert not result.problems


def test_words_that_nearly_everybody_stopped_short_of_stay_out():
    padded = [segment(0, 10, text="cut as many nice even slices as may be required the twenties")]
    answers = [[segment(3, 10, text="the twenties")]] * 4
    assert texts(analyzed(SPEECH, padded, *answers)) == ["the twenties"]
