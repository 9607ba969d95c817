from pathlib import Path

import pandas as pd
import pytest

import ls_consensus
from ls_consensus import InputError, Options, analyze, read, replay

FIXTURES = Path(__file__).parent / "released" / "fixtures"
EXPORT, CONFIG, REFERENCE = (
    FIXTURES / f"audio-{name}" for name in ("export.json", "config.xml", "reference.json")
)
VOTES = pd.DataFrame(
    {
        "doc": [1, 1, 1, 2, 2, 2],
        "who": ["anna", "ben", "cleo"] * 2,
        "said": ["cat", "cat", "dog"] + ["dog"] * 3,
    }
)


@pytest.mark.parametrize("run", [analyze, replay])
def test_paths_give_what_their_projects_give(run):
    project, reference = read(EXPORT, config=CONFIG), read(REFERENCE, config=CONFIG)
    expected = run(project, Options(cost=0.02), reference=reference).to_json()
    assert run(str(EXPORT), {"cost": 0.02}, reference=REFERENCE, config=CONFIG).to_json() == expected


def test_data_frames_serve_as_project_and_reference():
    truth = pd.DataFrame({"task": [2, 1], "said": ["dog", "dog"]})
    result = analyze(VOTES, columns="doc,who,said", reference=truth)
    assert result.to_json()["controls"]["said"]["reference"]["accuracy"]["value"] == 0.5
    assert replay(VOTES, columns="doc,who,said", costs=VOTES.doc / 100).rule[1].cost == 0.02


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: analyze(7), "Cannot read int: give a path, records or a DataFrame"),
        (lambda: analyze(None), "Cannot read NoneType"),
        (lambda: analyze(b"[]"), "Cannot read bytes"),
        (lambda: analyze("absent.json"), "Cannot read absent.json"),
        (lambda: analyze(pd.DataFrame()), "no tasks"),
        (lambda: analyze(EXPORT, EXPORT), "Give several files as one list"),
        (lambda: analyze(EXPORT, {"costs": 1}), "Did you mean cost"),
        (lambda: analyze(EXPORT, reference=7), "Cannot read int"),
        (lambda: analyze(EXPORT, config=7), "config takes a path or XML"),
        (lambda: analyze(EXPORT, columns=7), "columns takes"),
        (lambda: analyze(read(EXPORT), config=CONFIG), "give the config to read"),
        (lambda: read(read(EXPORT)), "Cannot read Project"),
        (lambda: read(EXPORT, files_are="people"), "parts"),
        (lambda: replay(EXPORT, costs=0.01), "costs takes a list"),
        (lambda: replay(EXPORT, costs=[-1]), "cost takes a number"),
    ],
)
def test_anything_else_gets_a_clear_error(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_dir_lists_the_public_names_and_no_helpers():
    assert {name for name in dir(ls_consensus) if not name.startswith("__")} == {
        name for name in ls_consensus.__all__ if not name.startswith("__")
    }


def test_a_project_has_a_short_repr():
    assert repr(read(EXPORT)) == "<Project 'audio-export': 3 tasks; controls: turns>"


@pytest.mark.parametrize(
    "table",
    [
        "remark,clip,said\nchecked,2,dog\n,1,dog\n",
        "Checked in May\nclip,remark,label\n1,,dog\n2,7,dog\n",
        "remark,clip,said\nchecked,2.0,dog\n,1.0,dog\n",
        "task,said\n1.00E+00,dog\n2.000000000000000000e+00,dog\n",
    ],
)
def test_a_reference_table_is_matched_by_its_values(tmp_path, table):
    (tmp_path / "truth.csv").write_text(table)
    result = analyze(read(VOTES, columns="doc,who,said"), reference=tmp_path / "truth.csv")
    accuracy = result.to_json()["controls"]["said"]["reference"]["accuracy"]
    assert (accuracy["value"], accuracy["n"]) == (0.5, 2)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("task,said\n1.23E+11,dog\n", "rounded ids such as 1.23E"),
        ("a,b,said\n1,2,dog\n2,1,dog\n", "--columns"),
    ],
)
def test_a_reference_that_leaves_doubt_is_refused(tmp_path, table, message):
    (tmp_path / "truth.csv").write_text(table)
    with pytest.raises(InputError, match=message):
        analyze(read(VOTES, columns="doc,who,said"), reference=tmp_path / "truth.csv")
