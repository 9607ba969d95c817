"""JSON-MIN and CSV, beyond what the real server's exports show in test_on_server.py."""

import json

import pytest

from ls_consensus import read
from tests.support.exports import TEXTS, as_csv, messages, row, said, save

CONFIG = """<View><Text name="text" value="$text"/>
<Labels name="label" toName="text"><Label value="PER"/><Label value="LOC"/></Labels>
<Choices name="sure" toName="text" perRegion="true"><Choice value="yes"/><Choice value="no"/></Choices>
</View>"""
ADA = {"start": 0, "end": 3, "text": "Ada", "labels": ["PER"]}
ROME = {"start": 7, "end": 11, "text": "Rome", "labels": ["LOC"]}


def tied(annotation):
    return {item.value["start"]: item.value["choices"] for item in annotation.items if item.control == "sure"}


@pytest.mark.parametrize("config", [CONFIG, None])
def test_per_region_values_are_read_where_the_pairing_is_certain_and_named_elsewhere(config):
    rows = [
        row(1, 1, label=[ADA, ROME], sure=["yes", "no"]),
        row(1, 2, label=[ROME], sure="yes"),
        row(1, 3, label=[ADA, ROME]),
        row(1, 4, label=[ADA, ROME], sure="no"),
        row(
            1, 5, label=[ADA, ROME], sure=[{"start": 7, "end": 11, "text": "Rome", "choices": ["yes", "no"]}]
        ),
    ]
    project = read(rows, config=config)
    annotations = project.tasks[0].annotations
    assert list(map(tied, annotations)) == [{0: ["yes"], 7: ["no"]}, {7: ["yes"]}, {}, {}, {7: ["yes", "no"]}]
    assert [item.id for item in annotations[0].items] == ["r1", "r2", "r1", "r2"]
    [message] = messages(project, "unpaired_answers")
    assert "annotator 4 to 'sure'" in message


def test_a_control_shown_for_one_label_is_paired_with_those_regions():
    config = CONFIG.replace('perRegion="true"', 'perRegion="true" whenLabelValue="LOC"')
    [annotation] = read([row(1, 1, label=[ADA, ROME], sure="no")], config=config).tasks[0].annotations
    assert tied(annotation) == {7: ["no"]}


@pytest.mark.parametrize("line_end", ["\n", "\n\n", "\r\r\n"])
@pytest.mark.parametrize("index", [False, True])
def test_csv_with_json_in_cells_an_index_column_and_odd_line_ends(tmp_path, line_end, index):
    rows = [row(1, 1, label=[ADA, ROME], sure=["yes", "no"]), row(1, 2, label=[ADA], sure="no")]
    project = read(save(tmp_path / "export.csv", as_csv(rows, line_end, index)))
    assert project.tasks == read(rows).tasks
    assert project.tasks[0].data == {"text": "Ada in Rome"}


@pytest.mark.parametrize("written", [as_csv, json.dumps])
def test_one_flat_file_for_each_annotator(tmp_path, written):
    for name, first, moods in (("a1", 1, ["pos", *["neg"] * 4]), ("a2", 2, ["pos", "pos", *["neg"] * 3])):
        rows = [
            {"source": "web", "for": name, **row(first + n, 1, TEXTS[n], mood=mood)}
            for n, mood in enumerate(moods)
        ]
        save(tmp_path / f"{name}.txt", written(rows))
    project = read(tmp_path)
    assert said(project) == [
        {"a1": "pos", "a2": "pos"},
        {"a1": "neg", "a2": "pos"},
        *[{"a1": "neg", "a2": "neg"}] * 3,
    ]
    assert "answers: mood." in messages(project, "inferred_columns")[0]
    assert "ground-truth marks" in messages(project, "flat_export")[0]


def test_a_control_on_which_everybody_agrees_is_still_found(tmp_path):
    rows = [row(id, who, TEXTS[id], mood="pos") for id in (1, 2) for who in (1, 2)]
    assert said(read(save(tmp_path / "export.csv", as_csv(rows)))) == [{"1": "pos", "2": "pos"}] * 2


def test_a_transcript_that_looks_like_json_stays_text(tmp_path):
    config = '<View><Text name="t" value="$text"/><TextArea name="typed" toName="t"/></View>'
    texts = ["[1]", "[?]", "{}", "[]", '{"a": 1}', '["yes"]', "12"]
    rows = [row(1, who, typed=text) for who, text in enumerate(texts)]
    assert list(said(read(save(tmp_path / "export.csv", as_csv(rows)), config=config))[0].values()) == texts


def test_a_task_without_annotations_and_a_broken_cell(tmp_path):
    rows = [
        row(1, 1, label=[ADA]),
        row(1, 2, label='[{"start": 0'),
        {"id": 2, "text": "new", "annotator": "{}"},
    ]
    project = read(save(tmp_path / "export.csv", as_csv(rows)), config=CONFIG)
    assert [len(task.annotations) for task in project.tasks] == [1, 0]
    assert "Row 3 is left out" in messages(project, "bad_annotation")[0]


def test_a_csv_file_that_was_edited_by_hand(tmp_path):
    rows = [row(id, who, TEXTS[id], mood="neg" if id == who else "pos") for id in (0, 1, 2) for who in (1, 2)]
    rows[1].update(text=TEXTS[0].replace(" ", "\u00a0"), mood="POS ")
    project = read(save(tmp_path / "export.csv", as_csv(rows)))
    assert said(project)[0] == {"1": "pos", "2": "pos"}
    assert project.tasks[0].data == {"text": TEXTS[0]}
