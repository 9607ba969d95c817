import pytest
from pytest import approx

import ls_consensus
from ls_consensus.analysis.pipeline import fit
from tests.support.build import annotation, item, project
from tests.support.choices import analyzed, answered, choices, codes, config, entry, golds, values
from tests.support.published import FLEISS_1971, contingency
from tests.support.shared import SHARED, needs_shared

ABC = choices("a", "b", "c")


def lettered(units):
    return [{who: " abcde"[value] for who, value in unit.items()} for unit in units]


def test_published_values_come_through_the_result_document():
    assert values(analyzed("choices", lettered(FLEISS_1971)))["fleiss_kappa"] == approx(0.430245, abs=1e-6)
    result = analyzed("choices", lettered(contingency("88 14 18 / 10 40 10 / 2 6 12")), ABC)
    assert list(values(result)) == ["alpha", "percent", "cohen_kappa", "fleiss_kappa", "gwet_ac"]
    assert values(result)["cohen_kappa"] == approx(0.491525, abs=1e-6)
    assert values(result)["gwet_ac"] == approx(0.575972, abs=1e-6)
    document = entry(result)
    assert document["pairs"][0]["agreement"]["cohen_kappa"] == approx_figure(
        document["agreement"]["cohen_kappa"]
    )
    assert document["labels"]["a"]["specific_agreement"]["value"] == approx(2 * 88 / (120 + 100))
    assert {"labels": ["b", "a"], "count": 24} in document["confusion"]
    assert document["notes"] == []


def approx_figure(figure):
    return {**figure, "value": approx(figure["value"]), "interval": approx(figure["interval"])}


@needs_shared
def test_one_file_an_annotator_gives_the_published_kappa():
    files = sorted((SHARED / "exports" / "cei-emotion-ordinal").glob("a?.json"))
    controls = ls_consensus.analyze(ls_consensus.read(*files)).to_json()["controls"]
    assert controls["sl_plutchik_primary"]["agreement"]["fleiss_kappa"]["value"] == approx(0.2517, abs=5e-5)
    assert [control["level"] for control in controls.values()].count("ordinal") == 4


def test_low_kappa_from_skewed_labels_is_explained():
    document = entry(analyzed("choices", lettered(contingency("118 5 / 2 0")), choices("a", "b")))
    assert "97% of the answers are 'a'" in document["agreement"]["cohen_kappa"]["note"]
    assert document["notes"] == [document["agreement"]["alpha"]["note"]]


def test_more_answers_on_disputed_tasks_are_pointed_out():
    (note,) = entry(analyzed("choices", ["aa", "bb", "aba", "abb"] * 10, ABC))["notes"]
    assert note.startswith("Disputed tasks got more answers")
    assert entry(analyzed("choices", ["aa", "ab", "bbb", "abb"] * 10, ABC))["notes"] == []


def test_a_label_that_nobody_used_has_undefined_figures():
    figure = entry(analyzed("choices", ["ab", "aa"], ABC))["labels"]["c"]["alpha"]
    assert (figure["value"], figure["n"]) == (None, 0)


@pytest.mark.parametrize("method", ["model", "majority"])
def test_a_tie_goes_to_the_first_in_the_config_and_stays_marked(method):
    result = analyzed("choices", ["ac"], choices("c", "b", "a"), choice_method=method)
    assert golds(result) == [["c"]]
    assert result.tasks[0].tied
    assert result.tasks[0].confidence <= 0.5


def test_two_people_alone_stay_tied_however_long_they_work():
    rows = ["aa", "bb", "cc"] * 100 + ["ab", "ba", "bc", "cb", "ac", "ca"] * 20 + ["ab"]
    assert all(task.tied and task.confidence < 0.55 for task in analyzed("choices", rows, ABC).tasks[300:])


def test_two_who_agree_need_no_review_even_with_an_empty_model():
    fitted, _ = fit(project(config=ABC))
    tasks = project(*answered("choices", ["a", "aa", "aaa", "aab", "ab"]), config=ABC).tasks
    one, two, three, split, even = (task.confidence for task in fitted.assess(tasks))
    assert even <= 0.5 < split < one < 0.9 < two < three < 1


def test_thin_data_gives_the_majority():
    assert golds(analyzed("choices", ["aab", "bab", "cbb", "aca"], ABC)) == [["a"], ["b"], ["b"], ["a"]]


def test_a_proven_annotator_outvotes_two_who_always_give_one_label():
    history = [{"good": x, "fine": x, "sound": x, "lazy": "a", "idle": "a"} for x in "abc" * 20]
    rows = [*history, {"good": "b", "lazy": "a", "idle": "a"}]
    assert golds(analyzed("choices", rows, ABC))[-1] == ["b"]
    assert golds(analyzed("choices", rows, ABC, choice_method="majority"))[-1] == ["a"]


def reviewed(rows, truths):
    tasks = answered("choices", rows)
    for task, truth in zip(tasks, truths, strict=False):
        task["annotations"].append(annotation("boss", item("choices", {"choices": [truth]})))
    return ls_consensus.analyze(
        project(*tasks, config=choices("a", "b")), ls_consensus.Options(reviewers="boss")
    )


def test_known_answers_show_that_the_majority_is_wrong():
    assert golds(reviewed(["abb", "baa"] * 50, "ab" * 8))[-2:] == [["a"], ["b"]]


def test_reviewing_only_the_failures_does_not_turn_everybody_into_liars():
    failures = ["abb", "bab", "bba", "baa", "aba", "aab"] * 5
    result = reviewed([*failures, *["aaa", "bbb"] * 150, "aab"], "aaabbb" * 5)
    assert golds(result)[-1] == ["a"]
    assert result.tasks[-2].confidence > 0.9


def test_a_label_that_left_the_config_is_counted_but_is_gold_only_as_a_last_resort():
    result = analyzed("choices", [["old", "old", "a"], ["old", "old"]], ABC)
    assert golds(result) == [["a"], ["old"]]
    assert result.tasks[0].confidence < 0.5
    assert "old" in entry(result)["labels"]


def test_choices_that_a_task_adds_are_valid():
    xml = choices("a", attributes='value="$options"')
    assert golds(analyzed("choices", [["x", "x", "a"]], xml)) == [["x"]]


def test_an_empty_submission_is_no_answer():
    result = analyzed("choices", [["a", None, []], "ab"], ABC)
    assert result.tasks[0].annotators == 1
    assert entry(result)["agreement"]["percent"]["n"] == 1


@pytest.mark.parametrize("bad", [["a", "b"], [True], [float("nan")], [{"a": 1}], {"a": 1}, [None], [[["a"]]]])
def test_a_wrong_shape_is_listed_and_left_out(bad):
    result = analyzed("choices", [["a", "a", bad]], ABC)
    assert codes(result) == ["bad_annotation"]
    assert result.tasks[0].agreement == 1


def test_pairwise():
    result = analyzed("pairwise", [["left", "right", "right"], ["left", "none", "up"]], config("Pairwise"))
    assert golds(result) == ["right", None]
    assert codes(result) == ["bad_annotation"]


def test_an_answer_is_scored_against_the_others_alone():
    control_result = analyzed("choices", ["aab", "a", "ab"], ABC, choice_method="majority").controls["answer"]
    rows = control_result.kind.leave_one_out(control_result.consensuses, control_result.model)
    assert rows.tolist() == [[0.5, 1], [0.5, 1], [0, 1], [0, 0], [0, 1], [0, 1]]


def test_a_slot_holds_votes_and_probabilities():
    (slot,) = analyzed("choices", ["aab"], ABC).tasks[0].slots()
    assert dict(slot.votes) == {"1": "a", "2": "a", "3": "b"}
    assert slot.detail["probabilities"] == approx({"a": slot.probability, "b": 1 - slot.probability})
