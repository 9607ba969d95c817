import json
import os
import subprocess

import pytest

import ls_consensus
from examples.server.backend import COMMAND, Installation
from ls_consensus.cli.app import main
from ls_consensus.labelstudio.addresses import public_url
from tests.support.build import TEXT_CONFIG, annotation, item, task, transcribed


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return stopped.value.code, printed.out, printed.err

    return run


@pytest.fixture
def save(tmp_path):
    def save(name, *tasks):
        (tmp_path / name).write_text(json.dumps(tasks))
        return tmp_path / name

    return save


@pytest.fixture
def export(save):
    return save("export.json", transcribed(7, "a b c d", "a b c d", "a x c d"), transcribed(9, "e f", "e f"))


def test_json_is_the_librarys_document_and_nothing_else(run, export, tmp_path):
    config = tmp_path / "config.xml"
    config.write_text(TEXT_CONFIG)
    status, out, _ = run("analyze", export, "--config", config, "--json", "--out", tmp_path / "out")
    assert status == 0
    assert json.loads(out) == ls_consensus.analyze(ls_consensus.read(export, config=config)).to_json()
    assert [each["id"] for each in json.loads(out)["tasks"]] == [7, 9]
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert written == {"report.html", "result.json", "gold.json", "tasks.csv", "annotators.csv"}


def test_a_flag_overrules_its_variable(run, export, monkeypatch):
    monkeypatch.setenv("CONSENSUS_MAX_ANNOTATORS", "9")
    monkeypatch.setenv("CONSENSUS_COST", "0.5")
    signature = json.loads(run("analyze", export, "--json", "--cost", "0.25", "--no-normalize")[1])[
        "signature"
    ]
    assert {"max_annotators:9", "cost:0.25", "normalize:false"} <= set(signature.split("|"))


def test_the_reference_scores_the_gold(run, export, save):
    truth = save("truth.json", transcribed(7, "a b c z"), transcribed(9, "e f"))
    document = json.loads(run("analyze", export, "--reference", truth, "--json")[1])
    assert document["controls"]["answer"]["reference"]["wer"]["value"] == pytest.approx(0.125)


def test_fail_under_gates_on_the_headline(run, export):
    assert run("analyze", export, "--fail-under", "0.5")[0] == 0
    status, out, err = run("analyze", export, "--fail-under", "0.99", "--json")
    assert (status, json.loads(out)["schema"]) == (1, 1)
    assert "word_agreement" in err


def test_a_figure_that_is_undefined_because_all_agree_passes_the_gate(run, save):
    same = item("choices", {"choices": ["yes"]})
    export = save("same.json", *(task(id, annotation(1, same), annotation(2, same)) for id in range(3)))
    assert run("analyze", export, "--fail-under", "0.9")[0] == 0


@pytest.mark.parametrize(
    "flags",
    [("--cost", "cheap"), ("--controls", "missing"), ("--fail-under", "nan"), ("--config", "none.xml")],
)
def test_bad_usage_is_one_line_and_status_2(run, export, flags):
    status, out, err = run("analyze", export, *flags)
    assert (status, out, len(err.splitlines())) == (2, "", 1)


def test_the_servers_login_does_not_reach_the_report(run, export, tmp_path, monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_URL", "http://admin:s3cret@127.0.0.1:8080/")
    run("analyze", export, "--out", tmp_path / "out")
    assert "s3cret" not in (tmp_path / "out" / "report.html").read_text()


def test_replay_shows_each_cost(run, export):
    status, out, _ = run("replay", export, "--costs", "0.003,0.2")
    assert status == 0
    assert all(text in out for text in ("0.003", "0.2", "--reference"))
    document = json.loads(run("replay", export, "--json", "--cost", "0.1")[1])
    assert [row["cost"] for row in document["rule"]] == [0.025, 0.05, 0.1, 0.2, 0.4]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "status"), [(["--fail-under", "0.5"], 0), (["--json"], 0), (["--fail-under", "2"], 1)]
)
def test_a_reader_that_leaves_early_changes_no_outcome(save, tmp_path, flags, status):
    export = save("export.json", transcribed(1, "a b", "a b"))
    reading, writing = os.pipe()
    os.close(reading)
    command = [*COMMAND, "analyze", export, *flags]
    done = subprocess.run(command, env=Installation(tmp_path).env, stdout=writing, stderr=writing)
    os.close(writing)
    assert done.returncode == status


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("gold.json", "analyze EXPORT --reference FILE --out FOLDER"),
        ("result.json", "analyze FILE --out FOLDER"),
        ("gold.jsonl", "export FILE --out FOLDER"),
        ("expert.json", "export EXPORT --audit FILE --out FILE"),
    ],
)
def test_no_output_replaces_a_file_that_was_read(run, export, tmp_path, name, command):
    file = tmp_path / name
    file.write_text(export.read_text())
    paths = {"EXPORT": export, "FILE": file, "FOLDER": tmp_path}
    status, _, error = run(*(paths.get(word, word) for word in command.split()))
    assert (status, "is one of the files to read" in error) == (2, True)
    assert file.read_text() == export.read_text()


def test_links_use_the_public_address_without_its_login(monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_PUBLIC_URL", "https://someone:made-up@labels.example/ ")
    assert public_url("http://localhost:8080") == "https://labels.example"
