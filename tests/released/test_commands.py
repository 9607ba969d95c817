"""Commands, flags, variables, exit statuses and output files."""

import csv
import io
import json
import socket
import sys

import pytest

import ls_consensus

INPUT = "--project --config --key --columns --files-are --reference --json"
LOGIN = "--basic-auth-user --basic-auth-pass"
FLAGS = {
    "analyze": f"{INPUT} --out --fail-under --pseudonyms",
    "replay": f"{INPUT} --costs",
    "serve": f"-p --port --host --allow-no-password --model-dir --log-level -d --workers --check {LOGIN}",
    "connect": "--project --backend-url --no-backend --overlap --requeue --no-requeue --budget "
    f"--reset-options {LOGIN}",
    "sync": "--project --dry-run --accept",
    "resolve": "--project --task --annotation",
    "disconnect": "--project --keep-columns --remove-accepted",
}
# Each analysis option, a value as it is typed, and that value in the signature.
OPTIONS = {
    "controls": ("mood", "[mood]"),
    "exclude_annotator": ("3", "[3]"),
    "reviewers": ("2", "[2]"),
    "ground_truth": ("ignore", "ignore"),
    "text_method": ("majority", "majority"),
    "omissions": ("abstain", "abstain"),
    "unreadable": ("xxx", "[xxx]"),
    "normalize": ("false", "false"),
    "word_frequency": ("false", "false"),
    "choice_method": ("majority", "majority"),
    "scale": ("mood=neg<pos", "[mood=neg<pos]"),
    "level": ("mood=ordinal", "[mood=ordinal]"),
    "span_method": ("vote", "vote"),
    "quorum": ("0.4", "0.4"),
    "ngram": ("3", "3"),
    "iou": ("0.7", "0.7"),
    "match_speakers": ("true", "true"),
    "min_annotators": ("1", "1"),
    "max_annotators": ("7", "7"),
    "cost": ("0.02", "0.02"),
    "review_below": ("0.6", "0.6"),
    "team_size": ("4", "4"),
    "seed": ("5", "5"),
}
SETTINGS = {f"{name}:{shown}" for name, (_, shown) in OPTIONS.items()}


def as_flags(name, typed):
    flag = name.replace("_", "-")
    return {"true": [f"--{flag}"], "false": [f"--no-{flag}"]}.get(typed, [f"--{flag}", typed])


@pytest.fixture
def export(fixtures):
    return fixtures / "text-export.json"


@pytest.mark.parametrize("name", FLAGS)
def test_each_command_has_its_flags(command, name):
    expected = FLAGS[name].split()
    if name not in ("resolve", "disconnect"):
        expected += [as_flags(option, typed)[0] for option, (typed, _) in OPTIONS.items()]

    # The help page shortens long flags, so they are tried instead.
    tried = command(name, "--help", *(part for flag in expected for part in (flag, "1")))

    assert (tried.status, tried.err) == (0, "")
    assert command(name, "--help", "--no-such-flag", "1").status == 2


def test_the_version_is_printed(command):
    assert command("--version").out == f"ls-consensus {ls_consensus.__version__}\n"


def test_each_option_is_a_flag(command, export):
    flags = [part for name, (typed, _) in OPTIONS.items() for part in as_flags(name, typed)]
    signature = json.loads(command("analyze", export, "--json", *flags).out)["signature"]
    assert set(signature.split("|")) >= SETTINGS


def test_each_option_is_a_variable_that_a_flag_overrules(command, export, monkeypatch):
    for name, (typed, _) in OPTIONS.items():
        monkeypatch.setenv(f"CONSENSUS_{name.upper()}", typed)
    signature = json.loads(command("analyze", export, "--json", "--seed", 6).out)["signature"]
    assert set(signature.split("|")) >= SETTINGS - {"seed:5"} | {"seed:6"}


def test_each_option_is_a_keyword(export):
    options = ls_consensus.Options(**{name: typed for name, (typed, _) in OPTIONS.items()})
    assert set(ls_consensus.analyze(ls_consensus.read(export), options).signature.split("|")) >= SETTINGS


def test_the_defaults_stay(command, export, fixtures):
    released = json.loads((fixtures / "text-result.json").read_text())["signature"].split("|")[1:]
    assert set(json.loads(command("analyze", export, "--json").out)["signature"].split("|")) >= set(released)


@pytest.mark.parametrize(
    "name",
    [
        "PORT",
        "LOG_LEVEL",
        "CONSENSUS_ALLOW_NO_PASSWORD",
        "CONSENSUS_WORKERS",
        "CONSENSUS_CATCH_UP_SECONDS",
        "CONSENSUS_MAX_BACKOFF_SECONDS",
        "CONSENSUS_MAX_BODY_MB",
    ],
)
def test_the_service_reads_its_variables(command, monkeypatch, tmp_path, name):
    monkeypatch.setenv("MODEL_DIR", str(tmp_path))
    monkeypatch.setenv(name, "nonsense")
    refused = command("serve", "--check")
    assert refused.status == 2 and name in refused.err


def test_the_host_variable_needs_a_password(command, monkeypatch, tmp_path):
    monkeypatch.setenv("MODEL_DIR", str(tmp_path))
    monkeypatch.setenv("CONSENSUS_HOST", "0.0.0.0")  # --check opens no socket
    assert command("serve", "--check").status == 2


def test_connect_reads_the_backend_url_variable(command, monkeypatch):
    monkeypatch.setenv("CONSENSUS_BACKEND_URL", "nonsense")
    refused = command("connect", "--project", 1)
    assert refused.status == 2 and "--backend-url" in refused.err


def test_exit_statuses_for_files(command, export, tmp_path):
    assert command("analyze", export).status == 0
    assert command("analyze", export, "--fail-under", 0.99).status == 1
    assert command("analyze", tmp_path / "absent.json").status == 2
    assert command("analyze", export, "--no-such-flag").status == 2


def test_exit_status_for_a_server_that_is_down(command, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("LABEL_STUDIO_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("LABEL_STUDIO_API_KEY", "a0test0token")
        assert command("sync", "--project", 1).status == 3


def test_exit_status_when_interrupted(command, monkeypatch):
    class Interrupted(io.BytesIO):
        def read(self, *size):
            raise KeyboardInterrupt

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Interrupted()))
    assert command("analyze", "-").status == 130


@pytest.mark.parametrize("name", ["text", "image", "audio"])
def test_output_files_keep_their_columns(command, fixtures, tmp_path, name):
    given = ["--config", fixtures / f"{name}-config.xml", "--reference", fixtures / f"{name}-reference.json"]
    assert command("analyze", fixtures / f"{name}-export.json", *given, "--out", tmp_path).status == 0

    assert {path.name for path in tmp_path.iterdir()} >= {"report.html", "result.json", "gold.json"}
    for file, columns in json.loads((fixtures / "columns.json").read_text())[name].items():
        written = (tmp_path / file).read_bytes()
        assert written.startswith(b"\xef\xbb\xbf")
        header = next(csv.reader(written.decode("utf-8-sig").splitlines()))
        assert [column for column in header if column in columns] == columns
    for task in json.loads((tmp_path / "gold.json").read_text()):
        assert task.keys() >= {"id", "data", "annotations", "meta"} and len(task["annotations"]) == 1
        assert task["meta"].keys() >= {"decision", "confidence", "agreement", "annotators"}
    if name == "text":
        assert "Ada\tB-PER" in (tmp_path / "gold.conll").read_text().splitlines()


def test_pseudonyms(command, export):
    document = json.loads(command("analyze", export, "--json", "--pseudonyms").out)
    assert sorted(person["id"] for person in document["annotators"]) == ["A1", "A2", "A3"]


def test_the_replay_document(command, export):
    document = json.loads(command("replay", export, "--json", "--costs", "0.01,0.1").out)
    assert document["schema"] == 1 and document.keys() >= {"signature", "tasks", "annotations", "against"}
    assert [point["cost"] for point in document["rule"]] == [0.01, 0.1]
    assert document["rule"][0].keys() >= {"annotations", "error", "fixed_error", "review"}
    assert document["fixed"][0].keys() >= {"overlap", "annotations", "error"}
