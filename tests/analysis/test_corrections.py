"""What becomes of a correction: of our prediction, of an accepted gold, or of a resolved annotation."""

from dataclasses import replace

import pytest

from ls_consensus import Options, analyze, marks
from ls_consensus.analysis.approvals import approval_of
from tests.support.build import annotation, project, task, transcript

ANNA, BEN, RITA = (
    {"id": n, "email": f"{name}@example.com"} for n, name in enumerate(("anna", "ben", "rita"), 1)
)


def outcome(*annotations, mark=None, **options):
    """The gold's text, where it comes from, and the problems by code."""
    records = project(task(1, *annotations, meta={marks.META_KEY: mark or {}}))
    result = analyze(replace(records, id=7), Options(**options))
    (found,) = result.tasks
    problems = {problem.code: problem.message for problem in result.problems if problem.task}
    return found.gold[0]["value"]["text"][0], found.task_votes.source, problems


def votes():
    return annotation(ANNA, transcript("at nine")), annotation(BEN, transcript("at nine"))


def approving(pick):
    parsed = project(task(1, pick)).tasks[0].annotations[0]
    return {marks.RESOLVED: pick["id"], marks.APPROVED: approval_of(parsed, 1000.0)}


def test_a_correction_of_our_prediction_is_the_gold_or_says_how_to_make_it_so():
    copy = annotation(RITA, transcript("at five", meta=marks.item_mark("prediction")))
    assert outcome(*votes(), copy, reviewers="rita@example.com") == ("at five", "reviewer", {})

    gold, _, problems = outcome(*votes(), copy, reviewers="Sam O'Neil")
    assert gold == "at nine"
    assert problems["copied_annotation"].endswith(
        "rita@example.com is not named as a reviewer. To name them, use "
        """`ls-consensus connect --project 7 --reviewers 'Sam O'"'"'Neil,rita@example.com'`."""
    )


def test_what_was_approved_stays_the_gold_and_an_edit_is_told():
    pick = annotation(RITA, transcript("at five"), ground_truth=True, updated_by=1)
    mark = approving(pick)
    assert outcome(*votes(), pick, mark=mark) == ("at five", "reviewer", {})

    edited = {**pick, "result": [transcript("at ten")], "updated_by": 3}
    gold, source, problems = outcome(*votes(), edited, mark=mark)
    assert (gold, source, list(problems)) == ("at five", "reviewer", ["edited_after_approval"])
    assert "by rita@example.com was edited after" in problems["edited_after_approval"]


def test_an_edit_of_a_pick_does_not_outdate_a_later_review():
    pick = annotation(ANNA, transcript("at five"), ground_truth=True)
    review = annotation(RITA, transcript("at six"), updated_at="2026-01-01T00:00:00Z")
    edited = {**pick, "result": [transcript("at ten")], "updated_at": "2026-02-01T00:00:00Z"}
    assert outcome(edited, review, mark=approving(pick), reviewers="3")[0] == "at six"


@pytest.mark.parametrize("kept", [None, "text", {"annotation": 0, "result": [], "at": 1}, {"result": [3]}])
def test_a_pick_without_a_usable_approval_is_taken_as_it_stands(kept):
    pick = annotation(RITA, transcript("at five"), ground_truth=True)
    mark = {marks.RESOLVED: pick["id"], marks.APPROVED: kept}
    assert outcome(*votes(), pick, mark=mark) == ("at five", "reviewer", {})


def test_an_earlier_pick_counts_as_edited_only_if_it_has_changed():
    earlier = annotation(RITA, transcript("at five"), updated_by=1)
    mark = {marks.PICKED: {str(earlier["id"]): marks.digest(earlier["result"])}}
    assert outcome(*votes(), earlier, mark=mark)[2] == {}
    edited = {**earlier, "result": [transcript("at ten")]}
    assert list(outcome(*votes(), edited, mark=mark)[2]) == ["edited_annotation"]


def test_a_pick_that_is_gone_is_told():
    mark = approving(annotation(RITA, transcript("at five")))
    gold, source, problems = outcome(*votes(), mark=mark)
    assert (gold, source, list(problems)) == ("at nine", "votes", ["approval_withdrawn"])


def test_an_edit_of_an_accepted_gold_is_the_gold_or_says_how_to_make_it_so():
    (written,) = marks.signed([transcript("at nine", meta={})])
    accepted = annotation(9, written, ground_truth=True, updated_by=9)
    assert outcome(*votes(), accepted, reviewers="9") == ("at nine", "votes", {})

    edited = {**accepted, "result": [{**written, "value": {"text": ["at five"]}}], "updated_by": 2}
    edited["updated_at"] = "2026-01-01T00:00:00Z"
    assert outcome(*votes(), edited, reviewers="ben@example.com")[:2] == ("at five", "reviewer")
    assert outcome(*votes(), edited, mark=approving(edited)) == ("at five", "reviewer", {})
    gold, _, problems = outcome(*votes(), edited)
    assert gold == "at nine"
    assert "edited by ben@example.com" in problems["edited_accepted_annotation"]
    assert "--reviewers ben@example.com" in problems["edited_accepted_annotation"]


def test_people_are_named_in_messages():
    problems = outcome(*votes(), annotation(ANNA, transcript("at nine"), updated_by=2))[2]
    assert problems["duplicate_annotation"].startswith("anna@example.com annotated")
    assert "by anna@example.com was edited by ben@example.com" in problems["edited_annotation"]
