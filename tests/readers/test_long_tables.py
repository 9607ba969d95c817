import pytest
from openpyxl import Workbook

from ls_consensus import InputError, read
from ls_consensus.readers import read_reference
from tests.support.build import annotation, task
from tests.support.exports import CHOICE_CONFIG, choice, messages, said, save
from tests.support.shared import ROOT

ROWS = [(1, "a1", "café"), (1, "a2", "thé"), (2, "a1", "thé"), (2, "a2", "thé")]
SAID = [{"a1": "café", "a2": "thé"}, {"a1": "thé", "a2": "thé"}]
CSV = "task,worker,label\n" + "".join(f"{id},{who},{label}\n" for id, who, label in ROWS)


def table(answers, column="answer"):
    return [{"task": n // 2, "annotator": n % 2, column: answer} for n, answer in enumerate(answers)]


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        CSV.encode("utf-8-sig"),
        CSV.encode("cp1252"),
        CSV.replace(",", "\t").encode("utf-16"),
        "sep=;\n" + CSV.replace(",", ";"),
        CSV.replace(",", ", ").replace("\n", "\r"),
        "Round 2, as agreed\n\n,,\n" + CSV.replace("\n", "\n,,\n"),
        CSV.replace("task,worker,label", " Task ID ,RATER,Label"),
        CSV.replace("\n", ",,\n"),
        CSV.replace("2,a1", "task,worker,label\n2.0,a1"),
    ],
    ids=range(10),
)
def test_a_table_as_people_save_it(tmp_path, content):
    project = read(save(tmp_path / "table.csv", content))
    assert said(project) == SAID
    assert [(control.name, control.tag) for control in project.controls] == [("label", "choices")]


def test_a_workbook_is_read_from_the_sheet_that_has_the_table(tmp_path):
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Answers")
    for row in [("Round 2",), (), (None, "Task", "Worker", "Label"), *((None, *row) for row in ROWS)]:
        sheet.append(row)
    book.save(tmp_path / "table.xlsx")
    assert said(read(tmp_path / "table.xlsx")) == SAID


def test_records_and_data_frames():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame([*ROWS, (2, "a3", None)], columns=["task", "worker", "label"])
    for source in (frame, frame.convert_dtypes(), frame.set_index("task"), frame.to_dict("records"), ROWS):
        assert said(read(source)) == SAID


@pytest.mark.parametrize(
    "columns", ["a,b,c", "answer=c,task=a,annotator=b", ["a", "b", "c"], {"task": "A", "worker": "b"}]
)
def test_columns_are_named_where_the_header_does_not_tell(tmp_path, columns):
    path = save(tmp_path / "table.csv", CSV.replace("task,worker,label", "a,b,c"))
    with pytest.raises(InputError, match="--columns"):
        read(path)
    assert said(read(path, columns=columns)) == SAID


@pytest.mark.parametrize(
    ("answers", "column", "tag"),
    [
        (["cat", "cat", "dog", "bird"], "answer", "choices"),
        (["very good", "not good", "very good", "not good"], "answer", "choices"),
        (["hello world", "helo world", "good bye", "goodbye"], "answer", "textarea"),
        (["yes", "yes", "yes", "no"], "text", "textarea"),
        ([0, 1, 1, 1], "answer", "choices"),
        (range(30), "label", "choices"),
        (range(30), "answer", "number"),
        ([1, 2, 2, 5], "rating", "number"),
        ([0.5, 1, 1, 1], "label", "number"),
    ],
)
def test_the_kind_of_answer_follows_the_stated_rule(answers, column, tag):
    assert read(table(answers, column)).controls[0].tag == tag


def test_the_kind_can_be_set():
    assert read(table([0, 1, 1, 1]), columns="number=answer").controls[0].tag == "number"
    assert said(read(table(["pos", "neg"]), config=CHOICE_CONFIG)) == [{"0": "pos", "1": "neg"}]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [(["3,5", "1.234,5"], [3.5, 1234.5]), (["3.5", "1,234"], [3.5, 1234]), (["−2,5", "1e2"], [-2.5, 100])],
)
def test_decimal_commas_and_separators(cells, numbers):
    assert list(said(read(table(cells, "score")))[0].values()) == numbers


def test_an_ambiguous_number_is_named():
    with pytest.raises(InputError, match="'1,234' may have a decimal comma"):
        read(table(["1,234", "7"], "score"))


def test_a_marker_for_missing_is_no_answer_among_numbers_only():
    assert said(read(table(["2.5", "N/A"]))) == [{"0": 2.5}]
    assert said(read(table(["yes", "N/A"]))) == [{"0": "yes", "1": "N/A"}]


def test_a_row_without_its_annotator_is_listed(tmp_path):
    project = read(save(tmp_path / "table.csv", CSV + "Total,,4\n"))
    assert said(project) == SAID
    assert messages(project, "bad_row") == ["Row 6 names no annotator, and is left out."]


def test_tables_without_an_annotator_column_are_one_annotator_each(tmp_path):
    save(tmp_path / "a1.csv", "item,label,seconds\n1,café,3\n2,thé,4\n")
    save(tmp_path / "a2.csv", "Item;Answer\n2;thé\n1;thé\n")
    assert said(read(tmp_path)) == SAID


def test_a_reference_table_is_matched_by_id_or_by_a_field(tmp_path):
    tasks = [
        task(id, annotation(1, choice("pos")), data={"file": f"{name}.jpg"})
        for id, name in ((7, "a"), (8, "b"))
    ]
    for rows in ("8,neg\n99,pos", "b.jpg,neg\nz.jpg,pos"):
        reference = read_reference(save(tmp_path / "truth.csv", f"task,true_label\n{rows}"), read(tasks))
        [truth] = reference.tasks
        assert (truth.id, truth.annotations[0].items[0].to_json()) == (8, choice("neg"))
        assert "1 of the 2 tasks" in messages(reference, "unmatched_reference")[0]


def test_a_word_among_numbers_is_listed_and_leaves_them_numbers():
    project = read(table(["2.5", "(3)", "４", "#DIV/0!"]))
    assert said(project) == [{"0": 2.5, "1": -3}, {"0": 4}]
    assert "'#DIV/0!' is not a number" in messages(project, "bad_row")[0]


def test_spellings_of_one_choice_are_joined_and_said():
    project = read(table(["café", "café", "CAFÉ", "cafe\u0301.", "a", "A"]))
    assert said(project) == [{"0": "café", "1": "café"}] * 2 + [{"0": "a", "1": "A"}]
    assert "'CAFÉ' as 'café'" in messages(project, "joined_spellings")[0]
    assert said(read(table(["POS", "POS"]), config=CHOICE_CONFIG)) == [{"0": "pos", "1": "pos"}]


def test_rows_of_one_person_are_one_answer_where_several_choices_are_allowed():
    config = CHOICE_CONFIG.replace("toName", 'choice="multiple" toName')
    assert said(read([(1, "a1", "pos"), (1, "a1", "neg")], config=config)) == [{"a1": ["pos", "neg"]}]


def test_a_column_that_is_left_over_is_the_task_but_never_guessed_for_the_annotator(tmp_path):
    assert said(read(save(tmp_path / "a.csv", CSV.replace("task", "sentence")))) == SAID
    with pytest.raises(InputError, match="--columns annotator=NAME"):
        read(save(tmp_path / "b.csv", CSV.replace("worker", "initials")))


def test_ids_that_a_spreadsheet_rounded_are_named():
    assert "1.23E+17" in messages(read([("1.23E+17", "a1", "yes")]), "rounded_ids")[0]


def test_columns_that_are_named_after_controls_hold_the_answers():
    project = read(ROOT / "examples/sample/export.json")
    reference = read_reference(ROOT / "examples/sample/lines.csv", project)
    assert len(reference.tasks) == len(project.tasks)
    assert {item.control for item in reference.tasks[0].annotations[0].items} == {"topic", "transcript"}
