import json
from dataclasses import replace

import pytest

from ls_consensus import Options, analyze
from ls_consensus.analysis.pseudonyms import pseudonymize
from ls_consensus.records import Problem
from ls_consensus.report.html import render_report
from tests.support.build import project
from tests.support.crowd import config_of, crowd_tasks
from tests.support.pages import everything_in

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
    plain, hidden = analyze(named, OPTIONS), analyze(*pseudonymize(named, OPTIONS))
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
