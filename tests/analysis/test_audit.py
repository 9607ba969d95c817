import json
import random

import numpy as np
import pytest

from ls_consensus import Options, analyze, read
from ls_consensus.analysis.audit.sample import draw_sample, import_tasks
from ls_consensus.analysis.pipeline import fit
from ls_consensus.cli.app import main
from ls_consensus.report.html import render_report
from ls_consensus.stats.prediction_powered import mean_error
from tests.support.build import annotation, item, task
from tests.support.shared import ROOT

FIXTURES = ROOT / "tests" / "released" / "fixtures"
LABELS = "abc"
EXPERT = 9


def choice(label):
    return item("choices", {"choices": [label]})


def crowd(tasks=400):
    """Three simulated people who slip now and then, and who all fall for the same quarter of the tasks."""
    rng = random.Random(0)
    truths = {id: rng.choice(LABELS) for id in range(1, tasks + 1)}
    made = []
    for id, truth in truths.items():
        seen = LABELS[LABELS.index(truth) - 1] if id % 4 == 0 else truth
        given = [seen if rng.random() < 0.9 else rng.choice(LABELS) for _ in range(3)]
        made.append(task(id, *(annotation(who, choice(label)) for who, label in enumerate(given, 1))))
    return made, truths


TASKS, TRUTHS = crowd()
BEFORE = analyze(TASKS)
TRUE_ERROR = np.mean([t.gold[0]["value"]["choices"] != [TRUTHS[t.id]] for t in BEFORE.tasks])
SAMPLE = draw_sample(BEFORE, 100, 0, 1000.0)


def answered(tasks):
    """As the expert's own project exports them, under new ids."""
    return [
        {**entry, "id": 5000 + number, "annotations": [annotation(1, choice(TRUTHS[entry["id"]]))]}
        for number, entry in enumerate(tasks)
    ]


def entry(audit, **options):
    return analyze(TASKS, options, audit=audit).to_json()["controls"]["answer"]


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as exit:
        main(list(map(str, arguments)))
    return exit.value.code, *capsys.readouterr()


def test_without_an_audit_the_error_is_unknown_and_the_report_says_so():
    figure = BEFORE.to_json()["controls"]["answer"]["gold_error"]
    assert figure["value"] is None and "no audit" in figure["reason"]
    assert "Confidence is unaudited" in render_report(BEFORE)


def test_a_draw_follows_from_its_seed_alone_and_can_be_extended():
    assert draw_sample(analyze(TASKS[::-1]), 150, 0, 0).ids[:100] == SAMPLE.ids
    assert draw_sample(BEFORE, 100, 1, 0).ids != SAMPLE.ids
    assert import_tasks(BEFORE, SAMPLE)[0].keys() == {"id", "data", "meta"}


def test_an_audit_finds_what_everybody_got_wrong_and_moves_the_decisions():
    result = analyze(TASKS, audit=answered(import_tasks(BEFORE, SAMPLE)))
    audit = result.audits["answer"]

    low, high = audit.gold_error.interval
    assert audit.expected_error < 0.05 < low < TRUE_ERROR < high and audit.gold_error.note is None
    others = [t for t in result.tasks if t.id not in SAMPLE.ids]
    assert np.mean([t.confidence for t in others]) == pytest.approx(1 - TRUE_ERROR, abs=0.07)
    assert "done" not in {t.decision for t in others} and "done" in {t.decision for t in BEFORE.tasks}
    for sampled in (t for t in result.tasks if t.id in SAMPLE.ids):
        assert (sampled.decision, sampled.gold[0]["value"]["choices"]) == ("done", [TRUTHS[sampled.id]])
    assert result.headline("answer") == BEFORE.headline("answer") and len(result.annotators) == 3
    assert "% accurate, between" in render_report(result, pseudonyms=True)


def test_a_sample_that_was_imported_again_when_extended_counts_each_task_once():
    again = import_tasks(BEFORE, draw_sample(BEFORE, 150, 0, 2000.0))
    export = answered(import_tasks(BEFORE, SAMPLE) + again[100:]) + again[:100]
    figure = entry(export)["gold_error"]
    assert figure["n"] == 150 and "note" not in figure


def test_a_project_with_a_fifth_of_its_tasks_shared_is_audited_as_a_whole():
    tasks = [{**t, "annotations": t["annotations"][: 2 if t["id"] % 5 == 0 else 1]} for t in TASKS]
    before = analyze(tasks)
    true_error = np.mean([t.gold[0]["value"]["choices"] != [TRUTHS[t.id]] for t in before.tasks])
    sample = draw_sample(before, 100, 0, 0)
    low, high = (
        analyze(tasks, audit=answered(import_tasks(before, sample))).audits["answer"].gold_error.interval
    )
    assert sample.mark["of"] == 400 and low < true_error < high


def test_a_narrower_margin_takes_more_tasks_but_no_more_than_there_are():
    audit = answered(import_tasks(BEFORE, SAMPLE))
    more = [entry(audit, margin=margin)["audit"]["more_tasks"] for margin in (0.1, 0.06, 0.01)]
    assert 0 == more[0] < more[1] < more[2] == 300


def reviewed(**fields):
    """The project with its sample marked, and answered by a reviewer."""
    mark = {"ls_consensus": {"format": 1, "audit": SAMPLE.mark}}
    expert = {id: annotation(EXPERT, choice(TRUTHS[id]), **fields) for id in SAMPLE.ids}
    return read(
        [
            {**t, "meta": mark, "annotations": [*t["annotations"], expert[t["id"]]]}
            if t["id"] in expert
            else t
            for t in TASKS
        ]
    )


def test_a_reviewers_annotations_on_the_sample_give_the_same_as_a_file_and_an_update_the_same_as_a_fit():
    project = reviewed(created_at=2000)
    fitted, result = fit(project, Options(reviewers=str(EXPERT)))

    assert result.audits == analyze(TASKS, audit=answered(import_tasks(BEFORE, SAMPLE))).audits
    assert [t.to_json() for t in fitted.assess(project.tasks[:20])] == [
        t.to_json() for t in result.tasks[:20]
    ]


@pytest.mark.parametrize(
    "fields",
    [{"created_at": 500}, {"parent_annotation": 1}, {"was_cancelled": True}],
    ids=["before the draw", "a copy", "a skip"],
)
def test_other_annotations_of_a_reviewer_are_no_audit(fields):
    figure = analyze(reviewed(**fields), Options(reviewers=str(EXPERT))).audits["answer"].gold_error
    assert figure.value is None and "none of the 100" in figure.reason


def test_tasks_picked_for_looking_bad_are_no_sample():
    worst = {t.id for t in sorted(BEFORE.tasks, key=lambda t: t.confidence)[:30]}
    picked = answered([t for t in TASKS if t["id"] in worst])
    drawn = answered(import_tasks(BEFORE, SAMPLE))

    assert "no random sample" in entry(picked)["gold_error"]["reason"]
    beside = [t for t in picked if t["data"] not in [d["data"] for d in drawn]]
    assert (
        entry(drawn + [{**t, "id": t["id"] + 1000} for t in beside])["gold_error"]
        == entry(drawn)["gold_error"]
    )


def test_caveats_name_a_half_finished_audit_an_unrecorded_draw_and_a_grown_project():
    drawn = answered(import_tasks(BEFORE, SAMPLE))
    table = [{"task": id, "answer": TRUTHS[id]} for id in SAMPLE.ids]
    early = analyze(TASKS[:200])

    assert "answered 50 of the 100" in entry(drawn[:50])["gold_error"]["note"]
    assert "no record of a draw" in entry(table)["gold_error"]["note"]
    assert entry(table)["gold_error"]["value"] == entry(drawn)["gold_error"]["value"]
    assert (
        "now 400" in entry(answered(import_tasks(early, draw_sample(early, 50, 0, 0))))["gold_error"]["note"]
    )


@pytest.mark.parametrize("name", ["text", "image", "audio"])
def test_every_kind_is_audited_as_it_is_scored_against_a_reference(name):
    export, truth = (FIXTURES / f"{name}-{part}.json" for part in ("export", "reference"))
    scores, audits = analyze(export, reference=truth).reference_scores, analyze(export, audit=truth).audits
    for control, audit in audits.items():
        assert audit.gold_error.value == pytest.approx(1 - scores[control]["accuracy"].value)


def test_a_file_that_answers_one_control_leaves_the_others_and_the_gold_alone():
    export = FIXTURES / "text-export.json"
    result = analyze(export, audit=[{"task": id, "mood": "neg"} for id in (1, 2, 3)])

    assert result.audits["mood"].gold_error.n == 3
    assert result.audits["names"].gold_error.reason == "the audit has no answer to this control"
    assert [t.gold for t in result.tasks] == [t.gold for t in analyze(export).tasks]


def test_the_commands_lead_from_an_export_to_a_gate(tmp_path, capsys):
    export, sample, audit = (tmp_path / f"{name}.json" for name in ("export", "sample", "audit"))
    export.write_text(json.dumps(TASKS))
    assert run(capsys, "audit", export, "--out", export)[0] == 2
    assert run(capsys, "audit", export, "--sample", 0)[0] == 2
    assert len(json.loads(run(capsys, "audit", export, "--sample", 30, "--skip", 20)[1])) == 10
    assert run(capsys, "audit", export, "--sample", 100, "--out", sample)[0] == 0
    audit.write_text(json.dumps(answered(json.loads(sample.read_text()))))

    status, out, _ = run(capsys, "analyze", export, "--audit", audit, "--max-error", "answer=45%")
    assert status == 0 and "accurate, between" in " ".join(out.split())
    status, _, err = run(capsys, "analyze", export, "--audit", audit, "--max-error", TRUE_ERROR)
    assert status == 1 and "the gold's error may be" in err
    assert run(capsys, "analyze", export, "--max-error", 0.5)[0] == 1
    assert run(capsys, "analyze", export, "--max-error", "other=0.5")[0] == 2


def test_without_predictions_the_interval_is_wilsons():
    # Newcombe (1998), table I: 81 of 263, and 0 of 20.
    for wrong, n, interval in ((81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611))):
        errors = (np.arange(n) < wrong).astype(float)
        assert mean_error(errors, np.zeros(n), np.zeros(5000))[1:] == pytest.approx(interval, abs=1e-4)


@pytest.mark.parametrize("misleading", [False, True])
def test_the_interval_covers_and_good_predictions_narrow_it(misleading):
    rng = np.random.default_rng(0)
    expected = rng.beta(0.3, 1.2, 5000)
    errors = (rng.random(5000) < (1 - expected if misleading else expected)).astype(float)
    samples = [rng.choice(5000, 100, replace=False) for _ in range(600)]
    found = np.array([mean_error(errors[at], expected[at], expected) for at in samples])
    alone = np.array([mean_error(errors[at], np.zeros(100), np.zeros(5000)) for at in samples])

    assert np.mean((found[:, 1] <= errors.mean()) & (errors.mean() <= found[:, 2])) >= 0.93
    assert np.mean(found[:, 2] - found[:, 1]) <= np.mean(alone[:, 2] - alone[:, 1]) * (
        1.001 if misleading else 0.9
    )
