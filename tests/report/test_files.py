import csv
import io
import json

import pytest

from ls_consensus import InputError, Options, analyze, read
from ls_consensus.report import files
from ls_consensus.report.documents import write_document, write_gold
from ls_consensus.report.files import write_outputs
from tests.support.build import annotation, project, task, transcribed
from tests.support.crowd import crowd
from tests.support.exports import span

NAMES = {"report.html", "result.json", "gold.json", "tasks.csv", "annotators.csv"}


def analyzed(*tasks):
    return analyze(project(*tasks), Options(text_method="sam"))


def rows(path):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("count", [0, 1, 501])
def test_the_streamed_document_is_the_result_document(count):
    result = analyzed(*(transcribed(id, "é", "é") for id in range(count)))
    write_document(result, stream := io.StringIO())
    assert json.loads(stream.getvalue()) == result.to_json()


def test_the_gold_can_be_read_back_and_has_none_of_our_columns(tmp_path):
    data = {"text": "half an emoji \ud83d", "consensus_status": "more"}
    result = analyzed(transcribed(7, "a b", "a b", data=data), task(8))
    assert {path.name for path in write_outputs(result, tmp_path / "new" / "out")} == NAMES
    [gold] = read(tmp_path / "new" / "out" / "gold.json").tasks
    assert (gold.id, gold.data) == (7, {"text": data["text"]})
    assert [item.to_json() for item in gold.annotations[0].items] == result.tasks[0].gold


@pytest.mark.parametrize("text", ["=SUM(A1)", "+1 more", "-2+3", "@home", '=a, "b";=c\nd'])
def test_what_looks_like_a_formula_stays_text(tmp_path, text):
    entry = transcribed(1, text, text, data={"text": text, "level": -2})
    entry["annotations"][0]["completed_by"] = {"id": 1, "first_name": text}
    write_outputs(analyzed(entry), tmp_path)
    [row] = rows(tmp_path / "tasks.csv")
    assert (
        row["gold.answer"] == row["data.text"] == rows(tmp_path / "annotators.csv")[0]["name"] == f"'{text}"
    )
    assert row["data.level"] == "-2"


def test_a_failure_leaves_the_earlier_files_as_they_were(tmp_path, monkeypatch):
    write_outputs(analyzed(transcribed(1, "a", "a")), tmp_path)
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    def full_disk(result, stream):
        stream.write("id")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(files, "write_annotators", full_disk)
    with pytest.raises(InputError, match="No space left"):
        write_outputs(analyzed(transcribed(2, "b", "b")), tmp_path)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_out_may_not_be_a_file(tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(InputError, match="a file, not a folder"):
        write_outputs(analyzed(transcribed(1, "a", "a")), tmp_path / "out")


@pytest.mark.parametrize(
    ("controls", "names"), [(["a"], {"gold.conll"}), (["../a", "../A"], {"gold._A.conll", "gold._a_.conll"})]
)
def test_span_gold_is_written_as_conll_too(tmp_path, controls, names):
    items = [span("Ada left", 0, 3, "PER", control) for control in controls]
    result = analyze(read([task(1, annotation(1, *items), annotation(2, *items), data={"text": "Ada left"})]))
    assert {path.name for path in write_outputs(result, tmp_path)} == NAMES | names
    assert all("Ada\tB-PER\nleft\tO\n" in (tmp_path / name).read_text() for name in names)


def test_only_the_gold_of_a_done_task_is_marked_as_ground_truth():
    result, stream = analyze(crowd("choices", tasks=40, overlap=3, slips=(0.2, 0.4))), io.StringIO()
    write_gold(result, stream)
    marked = {
        (t["meta"]["decision"], t["annotations"][0]["ground_truth"]) for t in json.loads(stream.getvalue())
    }
    assert {("done", True), ("more", False)} <= marked <= {("done", True), ("more", False), ("review", False)}
