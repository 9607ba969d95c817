"""Parts or annotators, and which tasks are the same."""

import base64
from copy import deepcopy

import pytest

from ls_consensus import InputError, read
from ls_consensus.readers import read_reference
from ls_consensus.readers.fingerprint import comparable
from ls_consensus.readers.merge import merge_projects
from ls_consensus.readers.reading import require_overlap
from tests.support.build import annotation, task
from tests.support.exports import TEXTS, choice, messages, own_export, said, save, span

BOTH = [{"a1": "pos", "a2": "pos"}, {"a1": "neg", "a2": "pos"}]


@pytest.fixture
def files(tmp_path):
    return lambda **exports: [save(tmp_path / f"{name}.json", tasks) for name, tasks in exports.items()]


def pair(files, one=None, other=None, **options):
    return read(
        files(a1=own_export("a1", ["pos", "neg"], one), a2=own_export("a2", ["pos", "pos"], other)), **options
    )


def test_with_everybody_as_user_1_each_file_is_an_annotator_named_after_it(files):
    project = pair(files)
    assert said(project) == BOTH
    assert "one annotator each (a1, a2)" in messages(project, "files_as_annotators")[0]
    assert all(a.updated_by == a.annotator for entry in project.tasks for a in entry.annotations)


@pytest.mark.parametrize("time", [None, "2026-01-01T00:00:00Z"])
def test_people_who_agree_on_everything_are_still_two(files, time):
    tasks = [task(1, annotation(1, choice("pos"), created_at=time))]
    assert said(read(files(a1=tasks, a2=tasks))) == [{"a1": "pos", "a2": "pos"}]


def test_different_users_keep_their_ids_and_are_shown_by_file(files):
    project = read(files(a1=own_export("a1", ["pos"], user=7), a2=own_export("a2", ["neg"], user=5)))
    assert said(project) == [{"7": "pos", "5": "neg"}]
    assert project.names == {"7": "a1", "5": "a2"}


def test_the_option_overrules_either_way(files):
    assert said(pair(files, files_are="parts"))[1].keys() == {"1"}
    tasks = own_export("a1", ["pos"])
    with pytest.raises(InputError, match="--files-are annotators"):
        require_overlap(read(files(a=tasks, b=tasks)), "a, b")
    assert said(read(files(a=tasks, b=tasks), files_are="annotators")) == [{"a": "pos", "b": "pos"}]


def test_ids_that_are_shifted_by_one_do_not_match_tasks(files):
    shifted = own_export("a2", ["pos", "pos"], first_id=2)[::-1]
    assert said(read(files(a1=own_export("a1", ["pos", "neg"]), a2=shifted))) == BOTH


def test_ids_that_merely_coincide_do_not_match_tasks(files):
    project = pair(files, [{"id": 1, "text": "a b"}, {"id": 2, "text": "c d"}], [{"id": 1, "text": "e f"}])
    assert [entry.id for entry in project.tasks] == [1, 2, 3]
    with pytest.raises(InputError, match=r"no task was annotated by two people.*--key"):
        require_overlap(project, "a1, a2")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/data/upload/1/2481bac5-a.jpg", "/data/upload/8/7dfd2f37-a.jpg"),
        ("http://localhost:8080/data/upload/1/2481bac5-a%20b.jpg", "upload/2/7dfd2f37-a b.jpg"),
        (
            "https://s.example/a.jpg?X-Amz-Signature=1&X-Amz-Date=2",
            "https://s.example/a.jpg?X-Amz-Signature=3",
        ),
        ("https://s.example/a.jpg?v=2&sv=1&se=2&sig=3", "https://s.example/a.jpg?v=2"),
        (f"/tasks/7/resolve/?fileuri={base64.urlsafe_b64encode(b's3://b/a.jpg').decode()}", "s3://b/a.jpg"),
        ("caf\u00e9\r\nnoir ", "cafe\u0301\nnoir"),
        (12, "12"),
    ],
)
def test_the_same_content(one, other):
    assert comparable(one) == comparable(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/data/upload/1/2481bac5-a.jpg", "/data/upload/1/2481bac5-b.jpg"),
        ("/data/upload/1/20240101-a.jpg/x", "/data/upload/1/20240101-a.jpg/y"),
        ("https://s.example/get?id=1", "https://s.example/get?id=2"),
        ("https://s.example/upload/1/a.jpg", "https://s.example/upload/2/a.jpg"),
        ("/data/local-files/?d=cats/1.jpg", "/data/local-files/?d=dogs/1.jpg"),
        ("/r/cats what? no", "/r/cats what? yes"),
    ],
)
def test_different_content(one, other):
    assert comparable(one) != comparable(other)


def test_upload_prefixes_and_our_own_columns_are_ignored(files):
    one = [{"image": f"/data/upload/1/2481bac5-{name}.jpg", "consensus_status": "more"} for name in "ab"]
    other = [{"image": f"/data/upload/8/7dfd2f37-{name}.jpg", "consensus_status": "done"} for name in "ab"]
    project = pair(files, one, other)
    assert said(project) == BOTH
    assert project.tasks[0].data == one[0]


def test_a_field_that_only_keeps_books_does_not_prevent_a_match(files):
    one, other = (
        [{"text": text, "row": row + n, "for": f"person {n}"} for row, text in enumerate(TEXTS)]
        for n in (0, 1)
    )
    project = pair(files, one, other)
    assert said(project) == BOTH
    assert "'text' alone" in messages(project, "matched_by_field")[0]


def test_tasks_that_share_a_text_stay_apart_and_the_ambiguous_match_is_named(files):
    same = [{"text": "ok"}, {"text": "ok"}]
    project = pair(files, same, same)
    assert [len(entry.annotations) for entry in project.tasks] == [1, 1, 1, 1]
    assert "--key" in messages(project, "ambiguous_tasks")[0]
    assert "task 2 of a2.json ('ok')" in messages(project, "ambiguous_task")[-1]


def test_a_field_that_looks_like_a_key_may_repeat(files):
    data = [
        {"doc_id": 7, "text": "ok", "turn": "first one"},
        {"doc_id": 7, "text": "ok", "turn": "second one"},
    ]
    assert said(pair(files, data, data)) == BOTH
    assert said(pair(files, data, data, key="doc_id")) == BOTH


def test_a_key_matches_tasks_whose_content_differs(files):
    one, other = ([{"uid": uid, "text": f"{uid} as {who} has it"} for uid in "xy"] for who in "ab")
    assert said(pair(files, one, other, key="uid")) == BOTH
    with pytest.raises(InputError, match=r"the fields in a1\.json are: text, uid"):
        pair(files, one, other, key="name")


def test_the_overlap_is_used_and_the_rest_listed(files):
    apart = own_export("a3", ["neg"], [{"image": "a.jpg"}])
    project = read(
        files(a1=own_export("a1", ["pos", "neg", "neg"]), a2=own_export("a2", ["pos"] * 2), a3=apart, a4={})
    )
    assert said(project) == [*BOTH, {"a1": "neg"}, {"a3": "neg"}]
    assert [problem.task for problem in project.problems if problem.code == "unmatched_task"] == [3, 4]
    assert "a4.json" in messages(project, "skipped_file")[0]


def test_successive_exports_count_each_annotation_once_in_its_latest_state(files):
    early = [
        task(id, annotation(1, choice("pos")), annotation(2, choice("pos")), data={"text": "ok"})
        for id in (1, 2)
    ]
    late = deepcopy(early)
    late[0]["annotations"][0].update(result=[choice("neg")], updated_at="2026-02-01T00:00:00Z")
    late[1]["annotations"].append(annotation(3, choice("neg")))
    project = read(files(late=late, early=early))
    assert [len(entry.annotations) for entry in project.tasks] == [2, 3]
    assert said(project)[0] == {"1": "neg", "2": "pos"}
    assert messages(project, "files_as_parts")


def test_successive_exports_of_one_person_are_one_annotator(files):
    first = own_export("a1", ["pos", "neg"])
    project = read(files(a1=first[:1], a1_later=first, a2=own_export("a2", ["pos", "pos"])))
    assert said(project) == BOTH
    assert [len(entry.annotations) for entry in project.tasks] == [2, 2]


def test_batches_in_a_folder_for_each_person(tmp_path):
    for name, answers in {"a1": ["pos", "neg"] * 2, "a2": ["pos"] * 4}.items():
        tasks = own_export(name, answers)
        save(tmp_path / name / "first.json", tasks[:2])
        save(tmp_path / name / "second.json", tasks[2:])
    assert said(read(tmp_path)) == BOTH * 2


def test_before_version_1_a_folder_for_each_annotator_and_a_file_for_each_task(tmp_path):
    for name, answers in {"a1": ["pos", "neg"], "a2": ["pos", "pos"]}.items():
        save(tmp_path / name / "tasks.json", {"0": {"id": 0, "data": {"text": TEXTS[0]}}})
        for id, answer in enumerate(answers):
            completion = {
                "id": 1000 * id + 1,
                "created_at": 1600000000 + ord(name[1]),
                "result": [choice(answer)],
            }
            record = {"id": id, "data": {"text": TEXTS[id]}, "completions": [completion]}
            save(tmp_path / name / "completions" / f"{id}.json", record)
    for project in (read(tmp_path), read(tmp_path / "a1", tmp_path / "a2")):
        assert said(project) == BOTH
        assert [entry.id for entry in project.tasks] == [0, 1]


def test_a_copy_still_points_at_its_own_files_annotation(files):
    one = own_export("a1", ["pos"])
    one[0]["annotations"].append(annotation(1, choice("neg"), parent_annotation=1))
    first, copy, other = read(files(a1=one, a2=own_export("a2", ["pos"]))).tasks[0].annotations
    assert copy.parent_annotation == first.id != other.id


def test_live_projects_are_merged_like_files():
    projects = {
        "a1": read(own_export("a1", ["pos", "neg"])),
        "a2": read(own_export("a2", ["pos", "pos"], first_id=8)),
    }
    merged = merge_projects(projects)
    assert said(merged) == BOTH
    assert [control.name for control in merged.controls] == ["answer"]


def test_a_reference_is_matched_by_content_and_takes_the_projects_ids():
    project = read(own_export("a1", ["pos", "pos"]))
    reference = read_reference(own_export("truth", ["pos", "neg"], first_id=2), project)
    assert dict(zip((entry.id for entry in reference.tasks), said(reference), strict=True)) == {
        1: {"1": "pos"},
        2: {"1": "neg"},
    }
    with pytest.raises(InputError, match="no task of the reference matches"):
        read_reference(own_export("truth", ["pos"], [{"text": "other"}]), project)


def test_a_file_with_other_controls_is_named(files):
    project = read(
        files(a1=own_export("a1", ["pos"]), a2=own_export("a2", [[choice("pos", control="mood")]]))
    )
    assert "No other source answers mood, as a2.json does" in messages(project, "different_controls")[1]


def test_one_id_with_two_addresses_is_two_people(files):
    def export(*addresses):
        users = ({"id": id, "email": address} for id, address in enumerate(addresses))
        return [task(id, *(annotation(user, choice("pos")) for user in users)) for id in (1, 2)]

    project = read(
        files(north=export("a@example.com", "b@example.com"), south=export("c@example.com", "b@example.com"))
    )
    assert said(project)[0].keys() == {"a@example.com", "1", "c@example.com"}


def test_spans_on_texts_that_differ_are_named(files):
    def export(name, text):
        return own_export(name, [[span(text, len(text) - 3, len(text), "PER")]], [{"text": text}])

    project = read(files(a1=export("a1", "Dear\r\nAda"), a2=export("a2", "Dear\nAda")))
    assert [problem.task for problem in project.problems if problem.code == "different_text"] == [1]
