import io
import json
import os
import zipfile

import pandas
import pytest

from ls_consensus import InputError, Options, analyze
from ls_consensus.cli.app import main
from ls_consensus.kinds.file_names import file_names
from ls_consensus.report.export.formats import Offer, export_gold, offered_formats
from ls_consensus.report.export.saving import as_download
from ls_consensus.review.queue import review_queue
from tests.support import mixed_projects, regions, spans
from tests.support.build import annotation, item, project, task, transcribed, transcript
from tests.support.exports import CHOICE_CONFIG, choice


def rows(result, *arguments, **more):
    return [json.loads(line) for line in text(result, "jsonl", *arguments, **more).splitlines()]


def text(result, *arguments, **more):
    return as_download(export_gold(result, *arguments, **more))[1].decode()


def agreed(id, *items, **fields):
    return task(id, *(annotation(who, *items) for who in (1, 2, 3)), **fields)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tasks = [
        agreed(1, transcript("a b c"), data={"audio": "/data/upload/3/first talk.wav"}),
        agreed(2, transcript("=1+1"), data={"audio": "s3://bucket/second.wav"}),
        transcribed(3, "one voice only", data={"audio": "s3://bucket/third.wav"}),
        task(4, data={"audio": "s3://bucket/fourth.wav"}),
    ]
    (tmp_path / "in.json").write_text(json.dumps(tasks))

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(["export", "in.json", *arguments])
        return stopped.value.code, *capsys.readouterr()

    return run


def test_done_tasks_are_exported_and_the_rest_counted(run):
    status, out, err = run()
    first, second = map(json.loads, out.splitlines())
    assert (status, list(first)) == (0, ["id", "data", "decision", "confidence", "gold"])
    assert (first["gold"], second["gold"]) == ({"answer": "a b c"}, {"answer": "=1+1"})
    assert "2 of 4 tasks; 2 left out: 1 that need more annotators, 1 not annotated." in err
    assert [json.loads(line)["id"] for line in run("--only", "all")[1].splitlines()] == [1, 2, 3]


def test_csv_loads_and_holds_no_formula(run):
    status, _, err = run("--format", "csv", "--out", "new/gold.csv")
    assert (status, pandas.read_csv("new/gold.csv")["gold.answer"].tolist()) == (0, ["a b c", "'=1+1"])
    assert "formula" in err


def test_files_go_into_a_folder_or_an_archive_and_stale_ones_are_named(run, tmp_path):
    assert run("--format", "text")[0] == 2
    assert run("--format", "text", "--out", "all.zip", "--only", "all")[0] == 0
    assert zipfile.ZipFile("all.zip").namelist() == ["first talk.txt", "second.txt", "third.txt"]
    run("--format", "text", "--out", "texts", "--only", "all")
    assert "1 file not of this export, such as third.txt" in run("--format", "text", "--out", "texts")[2]
    assert (tmp_path / "texts/first talk.txt").read_text() == "a b c\n"


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("--format srt", "a whole transcript has no times"),
        ("--format coco", "masks on images. It has: answer (textarea). These fit it: jsonl, csv, text."),
        ("--format xml", "no format 'xml'"),
        ("--format text --soft-labels", "no place for soft labels"),
        ("--format csv --out in.json", "one of the files to read"),
        ("--sides a,a", "two fields"),
    ],
)
def test_a_refusal_gives_its_reason_and_writes_nothing(run, tmp_path, arguments, reason):
    status, out, err = run("--out", "made", *arguments.split())
    assert (status, out, reason in err) == (2, "", True), err
    assert [path.name for path in tmp_path.iterdir()] == ["in.json"]


def test_a_pipe_is_not_replaced_by_a_file(run, tmp_path):
    os.mkfifo("pipe")
    assert (run("--out", "pipe")[0], (tmp_path / "pipe").is_fifo()) == (2, True)


def test_every_kind_has_a_plain_value():
    answers = [
        transcript("two", "lines\u2028here", control="typed"),
        choice("pos", control="mood"),
        choice("b", control="topics"),
        item("rating", {"rating": 4}, "stars"),
        {**spans.span("Warsaw", "LOC"), "from_name": "names"},
    ]
    data = {"text": spans.TEXT}
    tasks = agreed(1, *answers, data=data), agreed(2, answers[0], data=data)
    result = analyze(project(*tasks, config=mixed_projects.TEXT_CONFIG))
    whole, sparse = (row["gold"] for row in rows(result, "all"))
    [name] = whole.pop("names")
    assert whole == {"typed": "two\nlines\u2028here", "mood": "pos", "topics": ["b"], "stars": 4}
    assert (name["start"], name["end"], name["text"], name["labels"]) == (17, 23, "Warsaw", ["LOC"])
    assert (sparse["mood"], sparse["stars"], sparse["names"]) == (None, None, [])
    table = pandas.read_csv(io.StringIO(text(result, "csv", "all")))
    assert (json.loads(table["gold.names"][0]), table["gold.stars"][0]) == ([name], 4)


def test_relations_and_per_region_answers_keep_their_regions():
    items = [
        spans.span("Marie", "PER", id="a"),
        spans.span("Warsaw", "LOC", id="b"),
        spans.arrow("a", "b", "in"),
    ]
    marie, warsaw = rows(spans.analyzed(spans.marked(1, items, items)), "all")[0]["gold"]["answer"]
    assert marie["relations"] == [{"to": warsaw["id"], "direction": "right", "labels": ["in"]}]
    said = [regions.segment(1, 2, "B", text="hello there")]
    gold = rows(regions.analyzed(regions.SPEECH, said, said), "all")[0]["gold"]
    assert gold["text"] == [{**gold["answer"][0], "value": "hello there"}]
    assert (gold["text"][0]["start"], gold["text"][0]["labels"]) == (1, ["B"])


def test_the_gold_is_a_reviewers_where_there_is_one():
    def split(id, **fields):
        return task(id, annotation(1, choice("pos")), annotation(2, choice("neg")), **fields)

    def analyzed(*tasks):
        return analyze(project(*tasks, config=CHOICE_CONFIG), Options(reviewers=["9"]))

    [dispute] = review_queue(analyzed(split(1)))
    other = dispute["readings"][1]["value"]
    chosen = {"control": "answer", "region": None, "key": dispute["key"], "value": other, "by": 9}
    overruled = agreed(2, choice("pos"))
    overruled["annotations"].append(annotation(9, choice("neg")))
    alone = task(3, annotation(9, choice("neg")))
    result = analyzed(split(1, meta={"ls_consensus": {"choices": [chosen]}}), overruled, alone)
    assert [row["gold"]["answer"] for row in rows(result)] == [other, "neg", "neg"]


def test_soft_labels_come_only_on_request():
    votes = (annotation(who, choice(label)) for who, label in enumerate(("pos", "pos", "neg"), 1))
    result = analyze(project(task(1, *votes), config=CHOICE_CONFIG))
    assert "soft_labels" not in rows(result, "all")[0]
    soft = rows(result, "all", soft_labels=True)[0]["soft_labels"]["answer"]
    assert [(label["value"], label["votes"]) for label in soft] == [("pos", 2), ("neg", 1)]
    table = pandas.read_csv(io.StringIO(text(result, "csv", "all", soft_labels=True)))
    assert json.loads(table["soft_labels.answer"][0]) == soft


def test_formats_are_offered_from_the_controls_and_a_control_must_be_named_among_several():
    config = """<View><Audio name="item" value="$text"/>
    <TextArea name="said" toName="item"/><TextArea name="meant" toName="item"/></View>"""
    both = project(
        agreed(1, transcript("a", control="said"), transcript("b", control="meant")), config=config
    )
    assert offered_formats(both.controls, Options())[2:] == [
        Offer("text", "Text", c) for c in ("said", "meant")
    ]
    with pytest.raises(InputError, match="--control: said, meant"):
        export_gold(analyze(both), "text")
    assert list(export_gold(analyze(both), "text", control="meant").files.values()) == ["b\n"]


def test_a_file_is_named_after_its_media_but_never_leaves_the_folder_or_meets_another():
    addresses = {
        "https://host/a/clip.wav?signature=x/y": "clip-0.wav",
        "/data/local-files/?d=b%2FCLIP.mp3": "CLIP-1.mp3",
        "/tasks/3/resolve/?fileuri=czM6Ly9iL3pvw6sud2F2": "zoë.wav",
        "/x/..%2F..%2F.profile.wav": "profile.wav",
        "C:\\sounds\\con.wav": "_con.wav",
        "/x/-rf $(x)\n.wav": "rf _(x)_.wav",
        "/x/" + "é" * 300 + ".wav": "é" * 75 + ".wav",
        None: "task-7",
    }
    assert list(map(str, file_names([(str(n), a) for n, a in enumerate(addresses)]))) == [*addresses.values()]
    assert str(file_names([("../up", None)])[0]) == "task-___up"
