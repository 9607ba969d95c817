import json

import pytest

import ls_consensus
from ls_consensus import InputError
from ls_consensus.readers.config import parse_config
from ls_consensus.readers.tasks import parse_project
from tests.support.build import annotation, item, task, transcript
from tests.support.exports import CHOICE_CONFIG, choice, messages, said, span
from tests.support.shared import ROOT, SHARED, needs_shared


@pytest.mark.parametrize(
    "bad",
    [
        None,
        "pos",
        {"id": 9, "completed_by": 3},
        {"completed_by": 3, "result": "pos"},
        {"completed_by": 3, "result": [7]},
        {"completed_by": 3, "result": [{"type": "choices", "value": {"choices": ["pos"]}}]},
        {"completed_by": 3, "result": [item("choices", ["pos"])]},
        {"completed_by": 3, "result": [item(["choices"], {})]},
        {"completed_by": [3], "result": [choice("pos")]},
    ],
)
def test_a_bad_annotation_is_named_and_stops_nothing_else(bad):
    project = parse_project([task(5, annotation(1, choice("pos")), bad, annotation(2, choice("neg")))])
    assert said(project) == [{"1": "pos", "2": "neg"}]
    assert [problem.task for problem in project.problems if problem.code == "bad_annotation"] == [5]


@pytest.mark.parametrize("tasks", [None, "tasks", {"id": 1}, [1], [[]]])
def test_a_wrong_overall_shape_is_refused(tasks):
    with pytest.raises(InputError):
        parse_project(tasks, CHOICE_CONFIG)


def test_names_and_addresses_come_from_user_objects_and_usernames():
    user = {"id": 1, "email": "one@example.com", "first_name": "Annotator", "last_name": "One"}
    second = annotation(2, created_username=" two@example.com, 2")
    third = annotation(3, created_username="Annotator Three three@example.com, 3")
    project = parse_project([task(1, annotation(user, updated_by=1), second, third)])
    assert project.names == {"1": "Annotator One", "2": "two@example.com", "3": "Annotator Three"}
    assert project.emails == {"1": "one@example.com", "2": "two@example.com", "3": "three@example.com"}
    assert project.tasks[0].annotations[0].updated_by == "1"


def test_the_parent_model_is_found_in_the_task_or_in_the_annotation():
    listed = annotation(1, parent_prediction=7)
    embedded = annotation(2, parent_prediction=8, prediction={"id": 8, "model_version": "other"})
    predictions = [8, {"id": 7, "model_version": "tagger", "result": []}]
    [read] = parse_project(
        [task(1, listed, embedded, annotation(3, prediction={}), predictions=predictions)]
    ).tasks
    assert [a.parent_model for a in read.annotations] == ["tagger", "other", None]


def test_times_are_read_with_or_without_a_zone_and_as_seconds():
    times = ["1970-01-01T00:01:00Z", "1970-01-01T01:01:00+01:00", "1970-01-01 00:01:00", 60, "yesterday"]
    [read] = parse_project([task(1, *(annotation(1, created_at=time) for time in times))]).tasks
    assert [a.created_at for a in read.annotations] == [60, 60, 60, 60, None]


def test_data_relations_and_keys_beside_the_value_are_kept():
    data = {"text": " a\r\n", "needs_more_annotators": "yes", "nested": {"a": [1]}}
    relation = {"type": "relation", "from_id": "a", "to_id": "b"}
    box = item("rectangle", {"x": 1}, id="a", original_width=10, meta={"text": ["note"]})
    [read] = parse_project([task(1, annotation(1, box, relation), data=data)]).tasks
    assert read.data == data
    assert [entry.to_json() for entry in read.annotations[0].items] == [box, relation]


def test_a_task_on_two_pages_is_one_task_and_different_tasks_get_different_ids():
    first = annotation(1, choice("pos"))
    project = parse_project(
        [task(1, first), task(1, first, annotation(2, choice("neg"))), task(1, data={"text": "other"})]
    )
    assert [(read.id, len(read.annotations)) for read in project.tasks] == [(1, 2), (2, 0)]


def test_controls_are_inferred_and_said():
    text = "Ada went to Rome"
    items = [
        choice("a", "b", control="topics"),
        span(text, 0, 3, "PER", "ner", id="r"),
        item("textarea", {"start": 0, "end": 3, "text": ["x"]}, "note", id="r"),
        {**item("labels", {"start": 0.5, "end": 2, "labels": ["A"]}, "turns"), "to_name": "sound"},
        item("taxonomy", {"taxonomy": [["a", "b"]]}, "tree"),
    ]
    data = {"context": "A much longer field that nobody marked", "body": text, "url": "/a.wav"}
    project = parse_project([task(1, annotation(1, *items), data=data)])
    controls = {control.name: control for control in project.controls}
    assert controls["topics"].attributes["choice"] == "multiple"
    assert (controls["ner"].target_tag, controls["ner"].data_key) == ("text", "body")
    assert (controls["turns"].target_tag, controls["turns"].data_key) == ("audio", "url")
    assert controls["tree"].paths == (("a",), ("a", "b"))
    assert [name for name, control in controls.items() if control.per_region] == ["note"]
    assert all(control.inferred for control in project.controls)
    assert all(name in messages(project, "inferred_controls")[0] for name in controls)


def test_a_config_gives_aliases_paths_and_inherited_conditions():
    outer, inner = parse_config(
        """<View><Text name="t" value="Said: $text"/><Filter name="f" toName="c"/>
        <Choices name="c" toName="t"><Choice value="A" alias="a"><Choice value="B"/></Choice></Choices>
        <View visibleWhen="choice-selected" whenTagName="c"><View><Rating name="r" toName="t"/></View></View>
        </View>"""
    )
    assert (outer.data_key, outer.paths) == ("text", (("a",), ("a", "B")))
    assert "visiblewhen" not in outer.attributes
    assert (inner.attributes["visiblewhen"], inner.attributes["whentagname"]) == ("choice-selected", "c")


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        ("<View><Text></View>", "not valid XML.*line 1"),
        ('<!DOCTYPE v [<!ENTITY a "aaaa">]><View>&a;</View>', "entities"),
        ("<View>" * 200 + "</View>" * 200, "deeper than the limit"),
    ],
)
def test_a_bad_config_is_refused(xml, cause):
    with pytest.raises(InputError, match=cause):
        parse_project([task(1, annotation(1, transcript("a")))], xml)


@needs_shared
def test_the_servers_own_request_and_page_are_read():
    payloads = SHARED / "label-studio" / "payloads"
    body = json.loads((payloads / "predict_request.json").read_text())["body"]
    [asked] = parse_project(body["tasks"], body["label_config"]).tasks
    assert (asked.overlap, asked.is_labeled) == (3, False)
    assert [a.skipped for a in asked.annotations] == [False, True]
    page = parse_project(json.loads((payloads / "tasks_list_page.json").read_text())["tasks"])
    assert page.tasks[0].predictions[0].model_version == "cons"


def test_the_prediction_that_a_task_had_at_the_time_does_not_make_a_vote_a_copy():
    # The real server exported this, from a project that we were writing to.
    export = ROOT / "examples" / "sample" / "export.json"
    tasks = json.loads(export.read_text(encoding="utf-8"))
    assert any(annotation["prediction"] for task in tasks for annotation in task["annotations"])
    result = ls_consensus.analyze(ls_consensus.read(export))
    assert [task.annotators for task in result.tasks] == [len(task["annotations"]) for task in tasks]
