"""Sources that are read together lose nothing, and swap nothing."""

import io
import json

import pytest

from ls_consensus import InputError, analyze, marks, read
from tests.support.build import annotation, item, task

QUESTIONS = """<View><Text name="item" value="$text"/>
<Choices name="spam" toName="item"><Choice value="yes"/><Choice value="no"/></Choices>
<Choices name="urgent" toName="item"><Choice value="yes"/><Choice value="no"/></Choices></View>"""


def saved(folder, **texts):
    for name, text in texts.items():
        (folder / name.replace("_", ".")).write_text(text)
    return [folder / name.replace("_", ".") for name in texts]


def test_answer_columns_are_matched_by_name(tmp_path):
    *tables, config = saved(
        tmp_path,
        anna_csv="task,annotator,spam,urgent\n1,anna,yes,no\n2,anna,no,yes\n",
        ben_csv="task,annotator,urgent,spam\n1,ben,no,yes\n2,ben,yes,no\n",
        config_xml=QUESTIONS,
    )
    assert [result.agreement for result in analyze(read(*tables, config=config)).tasks] == [1, 1]


def test_streams_without_names_are_all_read():
    streams = (io.StringIO(f"task,annotator,label\n1,{who},yes\n2,{who},no\n") for who in ("anna", "ben"))
    assert [len(each.annotations) for each in read(*streams).tasks] == [2, 2]


@pytest.mark.parametrize("header", ["Task,Annotator,Label,Label", "Item,Anna,Anna,Ben"])
def test_two_columns_of_one_name_are_refused_in_any_case(header):
    with pytest.raises(InputError, match="names two columns"):
        read(io.StringIO(f"{header}\n1,a,b,c\n2,a,b,c\n"))


def test_a_dot_before_three_digits_between_semicolons_is_ambiguous():
    with pytest.raises(InputError, match=r"'1\.050' may have a decimal point or a thousands separator"):
        read(io.StringIO("task;annotator;number\n1;anna;950\n1;ben;1.050\n"))


def test_what_was_approved_stays_the_gold_where_files_are_annotators(tmp_path):
    def text(words):
        return item("textarea", {"text": [words]})

    mark = {marks.RESOLVED: 5, marks.APPROVED: {"annotation": 5, "result": [text("as approved")], "at": 1}}
    anna = task(1, annotation(1, text("edited later"), id=5, ground_truth=True), meta={marks.META_KEY: mark})
    ben = task(1, annotation(1, text("something else"), id=5))
    files = saved(tmp_path, anna_json=json.dumps([anna]), ben_json=json.dumps([ben]))
    [result] = analyze(read(*files, files_are="annotators")).tasks
    assert result.gold[0]["value"]["text"] == ["as approved"]
