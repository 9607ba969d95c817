import json
import re

import pytest
from markdown_it import MarkdownIt

from ls_consensus import Options, analyze
from ls_consensus.cli.app import main
from ls_consensus.records import Figure
from ls_consensus.report.agreement_table import latex_table, markdown_table
from ls_consensus.report.html import render_report
from ls_consensus.stats.difference import difference
from tests.support.build import annotation, project, task
from tests.support.exports import CHOICE_CONFIG, choice
from tests.support.shared import ROOT

CASES = ROOT / "tests/report/cases"


@pytest.fixture
def run(capsys, monkeypatch):
    def run(folder, arguments=""):
        monkeypatch.chdir(CASES / folder)
        with pytest.raises(SystemExit) as stopped:
            main(["analyze", "export.json", *arguments.split()])
        out, err = capsys.readouterr()
        return stopped.value.code, " ".join(out.split()), err

    return run


def batch(value, size, differ_every, first_id):
    def votes(n):
        labels = ["pos", "neg"][:: (-1) ** n]
        return annotation(1, choice(labels[0]), lead_time=30), annotation(
            2, choice(labels[n % differ_every == 0])
        )

    return [
        task(first_id + n, *votes(n), data={"text": f"{first_id + n}", "batch": value}) for n in range(size)
    ]


def by_batch(*tasks, field="batch"):
    return analyze(project(*tasks, config=CHOICE_CONFIG), Options(by=field))


def test_each_subset_has_the_figures_of_its_tasks_alone_and_a_difference():
    good, poor, few = batch(10, 90, 15, 0), batch(2.0, 60, 3, 100), batch(None, 4, 3, 200)
    result = by_batch(*good, *poor, *few)
    subsets = result.to_json()["subsets"]
    assert [(value, s["tasks"], s["baseline"]) for value, s in subsets.items()] == [
        ("2", 60, "10"),
        ("10", 90, None),
        ("(none)", 4, "10"),
    ]
    alone = [
        by_batch(*tasks, field=None).to_json()["controls"]["answer"]["agreement"] for tasks in (poor, good)
    ]
    assert [subsets[value]["controls"]["answer"]["agreement"] for value in ("2", "10")] == alone
    gap = subsets["2"]["controls"]["answer"]["difference"]
    assert gap["value"] == alone[0]["alpha"]["value"] - alone[1]["alpha"]["value"]
    assert gap["interval"][0] < gap["value"] < gap["interval"][1] < 0
    assert subsets["(none)"]["controls"]["answer"]["difference"]["interval"] is None
    assert ": lower</small>" in render_report(result)
    assert [(person.seconds, person.total_seconds) for person in result.annotators] == [
        (30, 154 * 30),
        (None, None),
    ]


def test_wilson_intervals_combine_into_newcombes():
    """His example of 56/70 against 48/80."""
    gap = difference(Figure(0.8, 70, (0.6918, 0.8770)), Figure(0.6, 80, (0.4905, 0.7004)))
    assert gap.interval == pytest.approx((0.0524, 0.3339), abs=2e-4)


def test_a_field_that_cannot_be_compared_is_named(run):
    assert "but the tasks' fields are: " in run("control-names-cut", "--by batch")[2]
    many = by_batch(*batch(1, 51, 3, 0), field="text")
    assert (many.subsets, many.problems[-1].message) == (
        {},
        "--by compares up to 50 values, and 'text' has 51.",
    )


def test_tables_keep_users_text_as_text():
    value = "a|b_c & <i>50% \\input{x}"
    result = by_batch(*batch(value, 12, 3, 0), *batch("[v2]", 20, 9, 100))
    page = MarkdownIt().enable("table").render(markdown_table(result))
    assert "<td>a|b_c &amp; &lt;i&gt;50% \\input{x}</td>" in page
    assert f"<code>{result.signature}</code>" in page
    latex = latex_table(result)
    assert r"a\textbar{}b\_c \& \textless{}i\textgreater{}50\% \textbackslash{}input\{x\}" in latex
    assert {len(re.findall(r"(?<!\\)&", line)) for line in latex.splitlines() if line.endswith(r"\\")} == {5}
    assert "ls-consensus:" in latex


@pytest.mark.parametrize(
    ("limits", "status"),
    [
        ("0.8", 1),
        ("response_quality_rating_second=0.8", 0),
        ("0.8 response_quality_rating_first=0.5", 0),
        ("0.5 response_quality_rating_first=0.6", 1),
        ("nothing=0.5", 2),
        ("response_quality_rating_first=high", 2),
    ],
)
def test_each_control_can_have_its_own_threshold(run, limits, status):
    assert run("control-names-cut", "".join(f" --fail-under {each}" for each in limits.split()))[0] == status


def test_relations_are_shown_named_and_gated(run):
    status, out, err = run("relation-f1-hidden", "--fail-under 0.8")
    assert (status, "relation_f1 is 0, under 0.8" in err) == (1, True)
    assert "relation_f1 0.00" in out and "1 of 1 relation is disputed" in out


def test_the_terminal_scores_people_against_true_answers(run):
    def scores(arguments):
        return dict(
            re.findall(r"Annotator (\d)\*? \d+ (\d\.\d\d)", run("reviewer-scores-terminal", arguments)[1])
        )

    assert scores("--reference truth.csv") == {"1": "0.50", "2": "0.50", "3": "1.00"}
    assert scores("--reviewers 3") == {"1": "0.50", "2": "0.50"}


def test_long_control_names_can_be_told_apart(run):
    table = run("control-names-cut")[1].partition("Annotators")[2]
    assert "_first" in table and "_second" in table


def test_spans_that_differ_only_at_the_edges_are_not_called_different(run):
    out = run("long-spans-terminal")[1]
    assert "same one 0% of the time" not in out and "f1_overlap 1.00" in out
    assert "differ at the edges" in out and "Annotator 1* 6 1.00 Annotator 2* 6 1.00" in out
    assert "F1 by overlap, with others" in render_report(analyze(CASES / "long-spans-terminal/export.json"))


def test_embedded_media_has_a_stand_in_in_tasks_csv(tmp_path):
    image = "data:image/png;base64," + "A" * 4000
    tasks = [
        task(
            1,
            annotation(1, choice("pos")),
            annotation(2, choice("pos")),
            data={"text": image, "more": [image]},
        )
    ]
    (tmp_path / "in.json").write_text(json.dumps(tasks))
    with pytest.raises(SystemExit, match="0"):
        main(["analyze", str(tmp_path / "in.json"), "--out", str(tmp_path), "--table", "latex"])
    table = (tmp_path / "tasks.csv").read_text("utf-8")
    assert ("AAAA" in table, table.count("(image/png, 3,000 bytes embedded)")) == (False, 2)
