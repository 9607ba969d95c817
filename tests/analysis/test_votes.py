import pytest

from ls_consensus import Options, marks
from ls_consensus.analysis.votes import prefill_warning, vote_rules
from tests.support.build import annotation, project, task, transcript


def said(who, **fields):
    return annotation(who, transcript(f"by {who}"), **fields)


def count(*tasks, **options):
    """The first task's ballot, and the codes of all problems."""
    built, problems = project(*tasks), []
    rules = vote_rules(built, Options(**options), problems)
    project_votes = [rules.task_votes(each, problems) for each in built.tasks]
    return project_votes[0], [problem.code for problem in problems + prefill_warning(project_votes)]


def voters(task_votes):
    return [vote.annotator for vote in task_votes.votes]


def test_a_skip_is_no_vote_whatever_it_holds():
    task_votes, _ = count(task(1, said(1), said(2, was_cancelled=True, ground_truth=True)))
    assert (voters(task_votes), task_votes.truth, task_votes.passed) == (["1"], None, 1)


@pytest.mark.parametrize("name", ["2", "second@example.com", "SECOND@example.com"])
def test_an_annotator_is_excluded_by_id_or_address(name):
    second = said({"id": 2, "email": "second@example.com"})
    task_votes, codes = count(task(1, said(1), second), exclude_annotator=name)
    assert (voters(task_votes), codes) == (["1"], [])


def test_a_name_that_fits_nobody_is_reported():
    assert count(task(1, said(1)), reviewers="nobody")[1] == ["unknown_annotator"]


def test_an_accepted_gold_counts_as_nothing_even_from_a_reviewer():
    accepted = annotation(3, transcript("gold", meta=marks.item_mark("accepted")), ground_truth=True)
    task_votes, codes = count(task(1, said(1), said(2), accepted), reviewers="3")
    assert (voters(task_votes), task_votes.truth, codes) == (["1", "2"], None, [])


def test_a_reviewers_copy_of_our_prediction_is_the_gold_and_no_vote():
    copy = annotation(3, transcript("fixed", meta=marks.item_mark("prediction")), parent_prediction=9)
    task_votes, codes = count(task(1, said(1), said(2, ground_truth=True), copy), reviewers=[3])
    assert (voters(task_votes), task_votes.truth.annotator, task_votes.source, codes) == (
        ["1", "2"],
        "3",
        "reviewer",
        [],
    )


def test_the_only_marked_annotation_is_the_gold():
    task_votes, _ = count(task(1, said(1), said(2), said(3, ground_truth=True)))
    assert (voters(task_votes), task_votes.truth.annotator, task_votes.source) == (
        ["1", "2"],
        "3",
        "ground_truth",
    )


@pytest.mark.parametrize("mode", ["auto", "trust", "ignore"])
def test_several_marks_on_a_task_single_out_nobody(mode):
    task_votes, _ = count(task(1, said(1, ground_truth=True), said(2, ground_truth=True)), ground_truth=mode)
    assert (voters(task_votes), task_votes.truth) == (["1", "2"], None)


def imported_then_annotated(tasks):
    return [task(id, said(1, ground_truth=True), said(2), said(3)) for id in range(tasks)]


def test_marks_on_most_tasks_are_distrusted_unless_told():
    task_votes, codes = count(*imported_then_annotated(20))
    assert (voters(task_votes), codes) == (["1", "2", "3"], ["ground_truth_distrusted"])
    assert count(*imported_then_annotated(20), ground_truth="trust")[0].truth.annotator == "1"


def test_marks_on_a_few_tasks_are_trusted_unless_told():
    tasks = [*imported_then_annotated(12), *(task(id, said(2), said(3)) for id in range(12, 100))]
    assert count(*tasks)[0].truth.annotator == "1"
    assert count(*tasks, ground_truth="ignore")[0].truth is None


def test_accepted_golds_do_not_make_marks_widespread():
    accepted = annotation(9, transcript("gold", meta=marks.item_mark("accepted")), ground_truth=True)
    tasks = [*imported_then_annotated(1), *(task(id, said(2), accepted) for id in range(1, 30))]
    assert count(*tasks)[0].truth.annotator == "1"


@pytest.mark.parametrize("mode", ["auto", "ignore"])
def test_a_resolved_task_stays_resolved_where_marks_are_distrusted(mode):
    picked = said(2, ground_truth=True)
    resolved = task(99, said(1), picked, meta={marks.META_KEY: {marks.RESOLVED: picked["id"]}})
    task_votes, _ = count(resolved, *imported_then_annotated(20), ground_truth=mode)
    assert (task_votes.truth.id, task_votes.source) == (picked["id"], "reviewer")
    assert voters(task_votes) == ["1", "2"]


def test_a_copy_of_our_prediction_is_known_by_its_link_or_by_its_marker():
    ours = {"id": 9, "model_version": marks.MODEL_VERSION, "result": []}
    marked = annotation(3, transcript("copy", meta=marks.item_mark("prediction")))
    task_votes, codes = count(task(1, said(1), said(2, parent_prediction=9), marked, predictions=[ours]))
    assert (voters(task_votes), task_votes.passed, codes) == (["1"], 2, ["copied_annotation"] * 2)


def test_starting_from_another_models_prediction_counts_with_a_warning():
    theirs = {"id": 9, "model_version": "whisper", "result": []}
    task_votes, codes = count(task(1, said(1, parent_prediction=9), said(2), predictions=[theirs]))
    assert (voters(task_votes), codes) == (["1", "2"], ["started_from_prediction"])


def test_a_copy_of_a_colleague_is_no_vote_but_a_copy_of_oneself_is():
    first = said(1)
    copied = said(2, parent_annotation=first["id"])
    recopied = said(2, parent_annotation=copied["id"])
    revised = said(1, parent_annotation=first["id"])
    task_votes, _ = count(task(1, first, copied, recopied, revised))
    assert [vote.id for vote in task_votes.votes] == [revised["id"]]


def test_a_persons_latest_counts_wherever_it_stands():
    later, earlier = said(1, created_at="2026-01-02T00:00:00Z"), said(1, created_at="2026-01-01T00:00:00Z")
    for order in ((later, earlier), (earlier, later)):
        task_votes, codes = count(task(1, *order))
        assert ([vote.id for vote in task_votes.votes], codes) == ([later["id"]], ["duplicate_annotation"])


def test_an_edit_by_somebody_else_is_noted():
    task_votes, codes = count(task(1, said(1, updated_by=1), said(2, updated_by=1)))
    assert (voters(task_votes), codes) == (["1", "2"], ["edited_annotation"])


def test_votes_are_in_order_of_arrival():
    task_votes, _ = count(task(1, *(said(day, created_at=f"2026-01-0{day}T00:00:00Z") for day in (3, 1, 2))))
    assert voters(task_votes) == ["1", "2", "3"]
