"""Boxes on a video, compared by frame."""

import json

import numpy as np
import pytest

from benchmarks.tracks import CONFIG, simulate, track
from ls_consensus import analyze
from ls_consensus.kinds.tracks.track import Track, key_frames
from ls_consensus.report.export.formats import export_gold
from tests.support.build import annotation, consensus_of, item, project, task


def analyzed(*answers, config=CONFIG, data=None):
    return analyze(
        project(
            task(1, *(annotation(who, *own) for who, own in enumerate(answers)), data=data), config=config
        )
    )


def figures(result):
    entry = result.to_json()["controls"]["answer"]
    return {name: figure["value"] for name, figure in entry["agreement"].items()} | {
        "switches": entry["identity_switches"]
    }


def moving(*frames, y=10, **more):
    """One percent to the right on each frame."""
    return track([(frame, frame, y, 10, 10) for frame in frames], **more)


@pytest.mark.parametrize("config", [CONFIG, None], ids=["with a config", "without"])
def test_other_key_frames_on_the_same_path_agree_fully(config):
    result = analyzed([moving(1, 41)], [moving(1, 11, 30, 41)], [moving(*range(1, 42))], config=config)
    assert figures(result) == {"f1": 1, "iou": pytest.approx(1), "idf1": 1, "switches": 0}
    [gold] = result.tasks[0].gold
    keys = [(key["frame"], key["enabled"], key["x"], key["time"]) for key in gold["value"]["sequence"]]
    assert (keys, gold["value"]["labels"]) == ([(1, True, 1, 0.04), (41, False, 41, 1.64)], ["Car"])
    assert result.tasks[0].decision == "done"
    assert {problem.code for problem in result.problems} <= {"inferred_controls"}


def test_a_box_is_there_on_key_frames_and_after_enabled_ones():
    held = moving(5, 15, count=25)
    held["value"]["sequence"][-1]["enabled"] = True
    gap = moving(5, 8, 12, 15)
    gap["value"]["sequence"][1]["enabled"] = False
    answers = consensus_of(analyzed([held], [gap]).tasks[0]).answer_set.answers
    [[held], [gap]] = answers.values()
    assert (held.frames, gap.frames) == (21, 8)
    assert held.boxes(4, 27)[[0, 6, 21, 22], 0] == pytest.approx([np.nan, 10, 15, np.nan], nan_ok=True)
    assert np.flatnonzero(~np.isnan(gap.boxes(0, 30)[:, 0])).tolist() == [5, 6, 7, 8, 12, 13, 14, 15]


def test_an_object_that_somebody_lost_is_an_identity_switch_and_one_track_of_the_gold():
    result = analyzed([moving(1, 40)], [moving(1, 30), moving(31, 40)])
    assert figures(result) == {"f1": 1, "iou": pytest.approx(1), "idf1": 0.75, "switches": 1}
    [dispute] = result.tasks[0].disputes
    assert (dispute["about"], dispute["gold"], dispute["end_time"]) == (
        "identity",
        "Car on frames 1 to 40",
        1.6,
    )


def test_two_people_outvote_one_who_swapped_two_objects():
    right = [moving(1, 60), moving(1, 60, y=50)]
    swapped = [
        track([(1, 1, y, 10, 10), (40, 40, y, 10, 10), (41, 41, 60 - y, 10, 10), (60, 60, 60 - y, 10, 10)])
        for y in (10, 50)
    ]
    result = analyzed(right, swapped, right)
    assert figures(result)["switches"] == 4
    assert [{key["y"] for key in each["value"]["sequence"]} for each in result.tasks[0].gold] == [{10}, {50}]


def test_key_frames_give_the_boxes_again():
    rng = np.random.default_rng(0)
    boxes = 20 + rng.normal(size=(200, 5)).cumsum(axis=0) * [1, 1, 0.1, 0.1, 0]
    boxes[rng.random(200) < 0.1] = np.nan
    keys = key_frames(boxes, 7)
    assert Track(keys, (), keys[-1].frame, {}).boxes(7, 207) == pytest.approx(boxes, abs=0.101, nan_ok=True)


def test_the_gold_beats_the_simulated_annotators():
    built, truth = simulate(tasks=6, frames=100, objects=6)
    result = analyze(built, reference=truth)
    usual = np.mean([person.controls["answer"]["reference"]["f1"].value for person in result.annotators])
    assert result.reference_scores["answer"]["f1"].value > usual + 0.03


def test_a_choice_on_a_track_is_voted():
    config = CONFIG.replace("</View>", '<Rating name="stars" toName="item" perRegion="true"/></View>')
    answers = (
        [moving(1, 9 + n, id="t"), item("rating", {"rating": stars}, "stars", id="t")]
        for n, stars in enumerate((4, 4, 1))
    )
    shown, rating = analyzed(*answers, config=config).tasks[0].gold
    assert (rating["id"], rating["value"]["rating"]) == (shown["id"], 4)


def test_a_plain_export_keeps_a_tracks_label():
    [text] = dict(export_gold(analyzed(*[[moving(2, 3)]] * 3), "jsonl", "all").files).values()
    assert json.loads(text)["gold"]["answer"][0]["labels"] == ["Car"]


def test_mot_has_a_line_for_each_box_in_pixels_from_one():
    result = analyzed(
        *[[moving(2, 3, label="Person")]] * 3, data={"video": "/v/street.mp4", "width": 200, "height": 100}
    )
    files = dict(export_gold(result, "mot", "all").files)
    assert files["street/gt/gt.txt"] == "2,1,5.00,11.00,20.00,10.00,1,2,1\n3,1,7.00,11.00,20.00,10.00,1,2,1\n"
    assert files["labels.txt"] == "Car\nPerson\n"
    assert "frameRate=25" in files["street/seqinfo.ini"]


def test_a_track_without_a_label_is_no_vote_against_one():
    bare = moving(1, 9)
    bare["value"]["labels"] = []
    assert analyzed([moving(1, 9)], [bare]).tasks[0].gold[0]["value"]["labels"] == ["Car"]
