"""What every kind must do with a reviewer's choices."""

import json
from dataclasses import replace

import pytest

from ls_consensus import analyze, marks
from ls_consensus.analysis.pseudonyms import with_pseudonyms
from ls_consensus.review.queue import review_queue
from tests.kinds.contract.cases import MIXED, values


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
