import json
import shutil
from dataclasses import replace

import pytest

from ls_consensus import Options, analyze, read
from ls_consensus.analysis.pseudonyms import analyze_with_pseudonyms
from ls_consensus.cli.app import main
from ls_consensus.records import Problem
from ls_consensus.report.html import render_report
from tests.support.build import annotation, project, task
from tests.support.crowd import config_of, crowd_tasks
from tests.support.exports import CHOICE_CONFIG, choice
from tests.support.pages import everything_in
from tests.support.shared import ROOT

CASES = ROOT / "tests/report/cases"
NAMES = {"1": "Zelda Quill", "2": "Yusuf Okoro", "3": "xenia", "4": "Wim", "5": "Vera Lindqvist"}
SECRETS = ("zelda", "quill", "yusuf", "xenia", "wim", "vera", "corp.example", "nosuchperson")


@pytest.fixture(scope="module")
def named():
    tasks = list(crowd_tasks("choices", tasks=150, people=6, planted="copier", slips=(0.2, 0.3)))
    tasks[0]["annotations"][0]["updated_by"] = 77
    return replace(
        project(*tasks, config=config_of("choices")),
        names=NAMES,
        emails={"1": "zq@corp.example"},
        title="xenia + Wim",
        problems=(
            Problem("read", "XENIA_2.json of annotator 4, zq@corp.example and boss@corp.example: 4 tasks"),
        ),
    )


OPTIONS = Options(exclude_annotator=["Vera Lindqvist", "nosuchperson"])


def test_no_name_is_left_and_no_figure_changes(named):
    plain, hidden = analyze(named, OPTIONS), analyze_with_pseudonyms(named, OPTIONS)
    assert "Yusuf Okoro" in json.dumps(plain.to_json())
    document = (json.dumps(hidden.to_json()) + hidden.project.title).lower()
    assert [secret for secret in SECRETS if secret in document] == []
    assert not {person.id for person in plain.annotators} & {person.id for person in hidden.annotators}
    assert "by 77" not in document
    assert hidden.problems[0].message.endswith(": 4 tasks")
    assert "annotator 4" not in hidden.problems[0].message
    assert hidden.headline("answer")[1].value == pytest.approx(plain.headline("answer")[1].value)
    assert [task.gold for task in hidden.tasks] == [task.gold for task in plain.tasks]
    assert sum(bool(person.warnings) for person in hidden.annotators) == 2


def test_the_report_can_hide_names_by_itself(named):
    result = analyze(named, OPTIONS)
    assert "Zelda Quill" in everything_in(render_report(result))
    hidden = everything_in(render_report(result, pseudonyms=True)).lower()
    assert [secret for secret in SECRETS if f" {secret}" in hidden or f'"{secret}' in hidden] == []
    assert "corp.example" not in hidden


@pytest.mark.parametrize(
    "arguments",
    [
        "from-ann73 --reference checked-by-ann74.csv --by assigned_to",
        "exported-by-ann75.json",
        "parts-of-ann77 from-ann73/ann71_round1.json",
    ],
)
def test_files_folders_and_data_fields_name_nobody(arguments, tmp_path, monkeypatch, capsys):
    shutil.copytree(CASES / "pseudonyms-leak", tmp_path / "in")
    monkeypatch.chdir(tmp_path / "in")
    with pytest.raises(SystemExit, match="0"):
        main(["analyze", *arguments.split(), "--pseudonyms", "--out", "../out"])
    texts = [everything_in(path.read_text("utf-8")) for path in (tmp_path / "out").iterdir()]
    assert not [text for text in (*texts, *capsys.readouterr()) if "ann7" in text]


def test_data_loses_people_but_keeps_what_was_shown_and_ordinary_words():
    data = {
        "text": "Will came",
        "note": "Ask Will; he will know",
        "info": {"checked_by": ["Olga", 1]},
        "n": 1,
    }
    tasks = [task(1, annotation(1, choice("pos")), annotation(2, choice("pos")), data=data)]
    named = replace(project(*tasks, config=CHOICE_CONFIG), names={"1": "Will Quill"})
    hidden = analyze_with_pseudonyms(named, Options())
    will = hidden.project.tasks[0].annotations[0].annotator
    expected = {**data, "note": f"Ask {will}; he will know", "info": {"checked_by": ["P1", will]}}
    assert hidden.tasks[0].task_votes.task.data == expected


def test_the_span_gold_is_the_same():
    given = read(CASES / "pseudonyms-change-gold/export.json")
    plain, hidden = (analysis(given, Options()).tasks for analysis in (analyze, analyze_with_pseudonyms))
    assert [(t.gold, t.tied, t.confidence) for t in plain] == [(t.gold, t.tied, t.confidence) for t in hidden]
