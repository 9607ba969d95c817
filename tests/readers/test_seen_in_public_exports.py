"""What other people's exports hold, from the file to the result."""

import json

import pytest

from ls_consensus import analyze, read
from ls_consensus.cli.app import main
from tests.support.build import annotation, item, task, transcript
from tests.support.exports import CHOICE_CONFIG, choice, own_export, save, span
from tests.support.shared import SHARED, needs_shared

TEXT = "Ada Lovelace\nmet Babbage in London"


@pytest.fixture
def analyzed(tmp_path):
    def run(*tasks, config=None):
        return analyze(read(save(tmp_path / "export.json", tasks), config=config))

    return run


def codes(result):
    return {problem.code for problem in result.problems}


def spans_of(task_result):
    values = (entry["value"] for entry in task_result.gold)
    return sorted((value["start"], value["end"], label) for value in values for label in value["labels"])


def marked(*results, text=TEXT):
    return task(1, *(annotation(who, *items) for who, items in enumerate(results, 1)), data={"text": text})


def test_skips_and_drafts_are_no_votes(analyzed):
    skips = [
        annotation(3, choice("neg"), was_cancelled=True),
        annotation(4, choice("neg"), was_cancelled=True, ground_truth=True),
    ]
    votes = [annotation(who, choice("pos")) for who in (1, 2)]
    [result] = analyzed(task(1, *votes, *skips, drafts=[annotation(5, choice("neg"))])).tasks
    assert (result.annotators, result.agreement, result.gold[0]["value"]) == (2, 1, {"choices": ["pos"]})


def test_a_persons_latest_counts(analyzed):
    late = annotation(1, choice("pos"), created_at="2026-01-02T00:00:00Z")
    early = annotation(1, choice("neg"), created_at="2026-01-01T00:00:00Z")
    [result] = analyzed(task(1, late, early, annotation(2, choice("pos")))).tasks
    assert (result.annotators, result.agreement) == (2, 1)


def test_an_empty_submission_says_nothing_here_but_is_no_choice(analyzed):
    [spans] = analyzed(marked([span(TEXT, 0, 3, "PER")], [])).tasks
    box = item("rectanglelabels", {"x": 1, "y": 1, "width": 9, "height": 9, "rectanglelabels": ["a"]})
    [boxes] = analyzed(marked([box], [])).tasks
    [choices] = analyzed(marked([choice("pos")], [])).tasks
    assert [(r.annotators, r.agreement) for r in (spans, boxes, choices)] == [(2, 0), (2, 0), (1, None)]


def test_a_neighbouring_space_is_trimmed(analyzed):
    [result] = analyzed(marked([span(TEXT, 16, 25, "PER")], [span(TEXT, 17, 24, "PER")])).tasks
    assert (result.agreement, spans_of(result)) == (1, [(17, 24, "PER")])


def test_offsets_win_over_a_spans_text(analyzed):
    given = [
        [item("labels", {"start": 4, "end": 16, "text": text, "labels": ["X"]})]
        for text in ("Lovelace\\nmet", "met")
    ]
    [result] = analyzed(marked(*given)).tasks
    assert (result.agreement, spans_of(result)) == (1, [(4, 16, "X")])


def test_offsets_in_utf_16_units_are_corrected_with_a_note(analyzed):
    text = "🙂🙂 met Ada today"
    old = item("labels", {"start": 9, "end": 12, "text": "Ada", "labels": ["PER"]})
    result = analyzed(marked([old], [span(text, 7, 10, "PER")], text=text))
    assert (result.tasks[0].agreement, spans_of(result.tasks[0])) == (1, [(7, 10, "PER")])
    assert any("UTF-16" in problem.message for problem in result.problems)


def test_duplicate_spans_count_once_and_overlapping_ones_survive(analyzed):
    spans = [(0, 3, "NAME"), (0, 12, "AUTHOR"), (0, 12, "PER")]
    items = [span(TEXT, *entry) for entry in spans]
    [result] = analyzed(marked(items, [*items, items[0]])).tasks
    assert (result.agreement, spans_of(result)) == (1, spans)


def test_annotations_that_began_as_predictions_count_with_a_warning(analyzed):
    votes = [annotation(who, choice("pos"), parent_prediction=8) for who in (1, 2)]
    result = analyzed(task(1, *votes, predictions=[8]))
    assert result.tasks[0].annotators == 2
    assert "started_from_prediction" in codes(result)


def test_results_of_a_control_that_the_config_no_longer_has(analyzed):
    old = marked(*[[choice("pos"), choice("x", control="old")]] * 2)
    result = analyzed(old, config=CHOICE_CONFIG)
    assert [entry["from_name"] for entry in result.tasks[0].gold] == ["answer"]
    assert any("'old'" in problem.message for problem in result.problems)
    assert list(analyzed(old).controls) == ["answer", "old"]


def test_a_control_that_is_skipped_is_named(analyzed):
    result = analyzed(marked(*[[choice("pos"), item("sketch", {"sketch": {"a": [1]}}, "order")]] * 2))
    assert any(
        "'order'" in problem.message for problem in result.problems if problem.code == "unsupported_control"
    )


def test_scale_labels_are_ordered_by_their_leading_number(analyzed):
    def kappa(labels):
        pairs = [(0, 0), (0, 1), (1, 2), (2, 2), (1, 1)]
        tasks = [
            task(n, *(annotation(who, choice(labels[i])) for who, i in enumerate(pair)))
            for n, pair in enumerate(pairs)
        ]
        return analyzed(*tasks).controls["answer"].agreement.figures["weighted_kappa"].value

    assert kappa(["9 - Poor 🔴", "10 - Fair 🟡", "11-Érthető"]) == pytest.approx(kappa(["1 a", "2 b", "3 c"]))


def test_untidy_transcripts_are_aligned(analyzed):
    texts = [
        "Call the help desk in Москва, then wait\n",
        "call the Helpdesk in Москва then wait",
        "Call the help desk",
    ]
    [result] = analyzed(marked(*([transcript(text)] for text in texts))).tasks
    assert result.gold[0]["value"]["text"][0].replace(",", "") == "Call the help desk in Москва then wait"


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["analyze", *map(str, arguments)])
    return stop.value.code, *capsys.readouterr()


def test_one_persons_file_gets_one_line_and_status_2(tmp_path, capsys):
    status, _, error = run(capsys, save(tmp_path / "a1.json", own_export("a1", ["pos", "neg"])))
    assert (status, error.count("\n")) == (2, 1)
    assert "a1.json: no task was annotated by two people" in error


@needs_shared
@pytest.mark.parametrize(
    "folder", ["cei-emotion-ordinal", "chart-review-per-region", "evalme-boxes", "sdk-boxes"]
)
def test_public_exports_are_read_with_no_option(capsys, folder):
    folder = SHARED / "exports" / folder
    for sources in ([folder], sorted(folder.glob("*.json"))):
        status, output, _ = run(capsys, *sources, "--json")
        assert status == 0
        assert any(entry["annotators"] > 1 and entry["gold"] for entry in json.loads(output)["tasks"])


@needs_shared
def test_the_published_fleiss_kappa():
    result = analyze(read(SHARED / "exports" / "cei-emotion-ordinal"))
    figure = result.controls["sl_plutchik_primary"].agreement.figures["fleiss_kappa"]
    assert figure.value == pytest.approx(0.2517, abs=5e-5)
