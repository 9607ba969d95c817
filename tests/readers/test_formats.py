"""One set of annotations in every container and encoding, and the files that are refused."""

import gzip
import io
import json
from pathlib import Path

import pytest

from ls_consensus import InputError, read
from ls_consensus.errors import LimitError
from ls_consensus.readers import limits
from tests.support.build import annotation, task
from tests.support.exports import CHOICE_CONFIG, TEXTS, choice, messages, said, save, zipped

TASKS = [
    task(id, annotation(1, choice("pos")), annotation(2, choice(label)), data={"text": text})
    for id, text, label in zip((4, 9, 12), TEXTS, ("pos", "neg", "très négatif"), strict=False)
]
SAID = [{"1": "pos", "2": "pos"}, {"1": "pos", "2": "neg"}, {"1": "pos", "2": "très négatif"}]
TEXT = json.dumps(TASKS, ensure_ascii=False, indent=1)


@pytest.mark.parametrize(
    "content",
    [
        *(TEXT.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32")),
        "\r\n\r\n".join(map(json.dumps, TASKS)),
        json.dumps(TASKS[:1]) + json.dumps(TASKS[1:]),
        {"total": 3, "tasks": TASKS},
        gzip.compress(TEXT.encode()),
        zipped({"result.json": TEXT, "__MACOSX/._result.json": "\0\0", "images/a.png": "..."}),
        zipped({f"tasks/{entry['id']}.json": json.dumps(entry) for entry in TASKS}),
    ],
    ids=range(11),
)
def test_containers_and_encodings_are_told_by_content(tmp_path, content):
    project = read(save(tmp_path / "export", content))
    assert said(project) == SAID
    assert [entry.id for entry in project.tasks] == [4, 9, 12]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_french_json_export_saved_as_windows_1252(tmp_path, indent):
    texts = ["La pâte était trop sèche", "Le goût du café est très amer", "Un dessert à la crème fraîche"]
    tasks = [
        task(id, annotation(1, choice("pos"), id=id), data={"text": text}) for id, text in enumerate(texts)
    ]
    path = save(tmp_path / "export.json", json.dumps(tasks, ensure_ascii=False, indent=indent), "cp1252")
    assert [entry.data["text"] for entry in read(path).tasks] == texts


@pytest.mark.parametrize("name", ["export.csv", "long.csv"])
def test_french_saved_as_windows_1252(name):
    project = read(Path(__file__).parent / "cases" / "windows-1252-french" / name)
    assert "crème brûlée" in project.controls[0].labels
    assert "Windows-1252" in messages(project, "guessed_encoding")[0]


@pytest.mark.parametrize(
    ("answer", "encoding"),
    [
        ("don’t pay 5 €", "cp1252"),
        ("zażółć gęślą jaźń", "cp1250"),
        ("очень хорошая кошка", "cp1251"),
        ("crème brûlée", "mac_roman"),
        ("+AGEAYgBj- ~{<:Ky2;S{#,NpJ)l6HK!#~}", "ascii"),
    ],
)
def test_code_pages_are_guessed_and_named(tmp_path, answer, encoding):
    # A first accent may come late in a large file.
    plain = "plain " * (40_000 if encoding == "cp1252" else 1)
    rows = "task\tannotator\ttext\n1\tanna\t" + plain + f"\n1\tben\t{answer}\n\x1a"
    project = read(save(tmp_path / "long.tsv", rows.encode(encoding)))
    assert project.tasks[0].annotations[1].items[0].value == {"text": [answer]}
    assert bool(messages(project, "guessed_encoding")) == (encoding != "ascii")


@pytest.mark.parametrize(
    "table",
    [
        "id,text,answer,annotator,annotation_id\n1,Hi,pos,1,11\n1,Hi,neg,2,12\nTotal,,,3,23\n",
        "task,annotator,answer\n1,1,pos\n1,2,neg\nNaN,1,pos\n",
        "task,annotator,answer\n1,1,pos\n1,2,neg\n#REF!,1,pos\n",
    ],
)
def test_a_total_or_a_lost_id_is_no_task(tmp_path, table):
    project = read(save(tmp_path / "export.csv", table))
    assert said(project) == [{"1": "pos", "2": "neg"}]
    assert "Row 4" in messages(project, "bad_row")[0]


def test_standard_input_open_files_and_lists_are_read(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(TEXT.encode()))))
    for source in ("-", io.StringIO(TEXT), TASKS, iter(TASKS), [TASKS[:1], TASKS[1:]]):
        assert said(read(source)) == SAID


def test_storage_sync_writes_a_file_for_each_annotation(tmp_path):
    for entry in TASKS:
        for given in entry["annotations"]:
            user = {"id": given["completed_by"], "email": f"{given['completed_by']}@example.com"}
            record = {**given, "completed_by": user, "task": {"id": entry["id"], "data": entry["data"]}}
            save(tmp_path / str(given["id"]), record)
    assert said(read(tmp_path)) == SAID
    assert said(read(*tmp_path.iterdir())) == SAID


def test_a_folder_may_hold_its_config_other_files_and_our_own_output(tmp_path):
    save(tmp_path / "export.json", TASKS)
    save(tmp_path / "config.xml", CHOICE_CONFIG)
    save(tmp_path / "import.csv", "id,text\n4,The soup was cold.\n")
    save(tmp_path / "LICENSE", "Permission is granted, free of charge.")
    for name in ("report.html", "result.json", "gold.json", "tasks.csv", "annotators.csv"):
        save(tmp_path / "out" / name, [task(4, {"result": [choice("pos")]}, data={"text": TEXTS[0]})])
    project = read(tmp_path)
    assert said(project) == SAID
    assert not project.controls[0].inferred
    assert "LICENSE" in messages(project, "skipped_file")[0]


def test_the_config_is_a_path_or_xml(tmp_path):
    path = save(tmp_path / "config.xml", CHOICE_CONFIG, "utf-16")
    assert read(TASKS, config=path).controls == read(TASKS, config=CHOICE_CONFIG).controls


def test_another_projects_config_is_refused():
    with pytest.raises(InputError, match="answers to answer, but the controls are: mood"):
        read(TASKS, config=CHOICE_CONFIG.replace("answer", "mood"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TEXT[:-40], r"cut short at line \d+, column \d+"),
        (TEXT[:-1], "cut short"),
        (TEXT.replace('"id": 9', "id: 9"), r"not valid JSON at line \d+"),
        (gzip.compress(TEXT.encode())[:-20], "cut-short"),
        (zipped({"a.json": TEXT})[:-30], "cut-short"),
        ('"id","annotator","lead_time","c"\n1,"2",3,"po', "line 2 is cut short"),
        ("task,worker,label\n1,2,a\n1,", "cut short in line 3"),
        ("task,worker,label\n1,2,3,5\n", "line 2 has 4 cells"),
        (b"", "empty"),
        (f"```json\n{TEXT}\n```", "code fence"),
        (b"%PDF-1.7\n", "not a text file .*pdf"),
        (b"\1\0\0\0\7\0\0\0" * 50 + b"\xff", "cut short|not a text"),
        ("<!DOCTYPE html><html>Log in</html>", "HTML"),
        (CHOICE_CONFIG, "--config"),
        ("Dear all,\nthe files follow.", "--columns"),
        ([1, 2], "line 1, column 2 has a number"),
        ({}, "no tasks"),
        ({"name": "a package"}, "no Label Studio tasks"),
        ({"images": [], "categories": [], "annotations": []}, "COCO"),
        ("[" * 100_000, "deeper than the limit"),
        ('[{"data": ' + '{"a": ' * 200 + "1" + "}" * 201 + "]", "deeper than the limit"),
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"[]")))), "nests archives"),
    ],
    ids=range(22),
)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause) as error:
        read(save(tmp_path / "upload.json", content))
    assert "upload.json" in str(error.value)
    assert "\n" not in str(error.value)


def test_a_missing_file_and_an_empty_folder_are_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent\.json: No such file"):
        read(tmp_path / "absent.json")
    with pytest.raises(InputError, match="holds no JSON"):
        read(tmp_path)


def test_a_cut_file_in_a_folder_is_not_skipped(tmp_path):
    save(tmp_path / "a.json", TASKS)
    save(tmp_path / "b.json", TEXT[:-40])
    with pytest.raises(InputError, match=r"b\.json.*cut short"):
        read(tmp_path)


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"a.json": content})])
def test_an_archive_that_unpacks_too_far_is_refused(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "FREE_BYTES", limits.MIB)
    with pytest.raises(LimitError, match="unpacks to more than"):
        read(save(tmp_path / "export", pack(b" " * 4 * limits.MIB)))


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(LimitError, match="over the limit of 2048 MiB"):
        read(tmp_path / "huge.json")


@pytest.mark.parametrize("name", ["person {}", "a person with a very long name, number {}"])
@pytest.mark.parametrize("known", [[], ["task", "annotator", "label"]])
def test_a_table_past_the_column_limit_is_told_so(tmp_path, known, name):
    header = [*known, *(f'"{name.format(number)}"' for number in range(3 * limits.MAX_COLUMNS))]
    (tmp_path / "wide.csv").write_text(f"{','.join(header)}\n{','.join(['1'] * len(header))}\n")
    with pytest.raises(LimitError, match="more than the limit of 2,000 columns"):
        read(tmp_path / "wide.csv")
