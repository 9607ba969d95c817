"""Imports, arguments, attributes and the result document."""

import json
import subprocess
import sys
from importlib import import_module

import pytest

import ls_consensus
from ls_consensus import Options, analyze, assemble, read, replay

NAMES = "ConsensusError InputError Options Project Result ServerError analyze assemble read replay"
PATHS = {
    "kinds.text.assemble": "assemble assemble_matrix",
    "report.html": "render_report",
    "analysis.result": "Result",
    "analysis.outcome": "TaskResult",
    "analysis.track": "Track",
    "analysis.annotators": "AnnotatorResult",
    "analysis.models": "ModelResult",
    "analysis.concerns.record": "Concern",
    "analysis.replay": "Outcome RuleOutcome",
    "kinds.base": "Agreement Slot",
}


def missing(value, names):
    return [name for name in names.split() if not hasattr(value, name)]


def shapes(value, path=""):
    """Each path of keys in a document, with the sort of value at its end. Null may stand for any."""
    if isinstance(value, dict):
        return {shape for key, inner in value.items() for shape in shapes(inner, f"{path}.{key}")}
    if isinstance(value, list):
        return {shape for inner in value for shape in shapes(inner, f"{path}[]")}
    sort = "number" if type(value) in (int, float) else type(value).__name__
    return {(path, None)} if value is None else {(path, None), (path, sort)}


def analyzed(fixtures, name):
    config = fixtures / f"{name}-config.xml"
    project = read(fixtures / f"{name}-export.json", config=config)
    reference = read(fixtures / f"{name}-reference.json", config=config)
    return analyze(project=project, options=Options(), reference=reference)


def test_the_names():
    assert set(ls_consensus.__all__) >= {*NAMES.split(), "__version__"}
    assert missing(ls_consensus, NAMES) == []
    assert issubclass(ls_consensus.InputError, ls_consensus.ConsensusError)
    assert issubclass(ls_consensus.ServerError, ls_consensus.ConsensusError)


@pytest.mark.parametrize("path", PATHS)
def test_paths_keep_importing(path):
    assert missing(import_module(f"ls_consensus.{path}"), PATHS[path]) == []


def test_importing_loads_no_web_framework_or_sdk():
    script = "import ls_consensus, sys; sys.exit(bool({'flask', 'label_studio_sdk'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("name", ["text", "image", "audio"])
def test_the_result_document_keeps_its_keys_and_headlines(fixtures, name):
    released = json.loads((fixtures / f"{name}-result.json").read_text())
    document = json.loads(json.dumps(analyzed(fixtures, name).to_json()))

    assert document["schema"] == 1
    assert sorted(shapes(released) - shapes(document), key=str) == []
    for control, entry in released["controls"].items():
        assert document["controls"][control]["kind"] == entry["kind"]
        assert next(iter(document["controls"][control]["agreement"])) == next(iter(entry["agreement"]))


def test_a_result_has_its_attributes(fixtures):
    result = analyzed(fixtures, "text")

    assert isinstance(result, ls_consensus.Result) and isinstance(result.signature, str)
    task = "id annotators agreement confidence decision needs_more_annotators reason wanted tied gold"
    assert missing(result.tasks[0], task) == []
    assert missing(result.annotators[0], "id name tasks skips seconds judged controls warnings") == []
    assert missing(result.models[0], "version tasks controls prefilled unreadable") == []
    measure, figure = result.headline("mood")
    assert measure == "alpha" and result.controls["mood"].agreement.figures["alpha"] == figure
    assert missing(figure, "value interval n reason note") == []
    assert missing(result.controls["mood"].agreement, "labels pairs confusion notes") == []
    assert missing(analyze(read(fixtures / "marked-tasks.json")).problems[0], "code message task") == []


def test_the_report_is_rendered(fixtures):
    from ls_consensus.report.html import render_report

    assert "<html" in render_report(analyzed(fixtures, "audio"), pseudonyms=False)


def test_read_takes_its_sources_and_keywords(fixtures):
    import pandas as pd

    rows = [(1, "anna", "cat"), (1, "ben", "cat"), (2, "anna", "dog"), (2, "ben", "cat")]
    frame = pd.DataFrame(rows, columns=["doc", "who", "verdict"])
    export = fixtures / "audio-export.json"

    assert isinstance(read(rows), ls_consensus.Project)
    assert len(analyze(read(frame, columns="doc,who,verdict")).tasks) == 2
    with export.open("rb") as file:
        sources = [export, str(export), file, json.loads(export.read_text())]
        assert {len(analyze(read(source, config=None, key=None)).tasks) for source in sources} == {3}


def test_replay_takes_its_keywords(fixtures):
    project = read(fixtures / "audio-export.json")
    replayed = replay(project=project, options=None, costs=[0.01], reference=None)
    assert replayed.to_json()["rule"][0]["cost"] == 0.01


def test_an_assembly_has_its_attributes():
    from ls_consensus.kinds.text.assemble import assemble_matrix

    assembly = assemble(["a b c", "a x c", ["a b c"]], text_method="sam")

    assert (assembly.text, assembly.entries) == ("a b c", ("a b c",))
    assert missing(assembly, "words confidence agreement tied slots") == []
    assert missing(assembly.words[0], "text probability") == []
    assert missing(assembly.slots[0], "votes gold probability disputed tied detail") == []
    assert missing(assembly.sam, "support candidates maximal training accuracies answer score text") == []
    assert assemble_matrix([["a", "b"], ["a", None], ["a", "b"]]).answer == ("a", "b")
