"""Files as people's scripts and spreadsheets leave them. The inputs under cases/ are invented."""

import json
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

from ls_consensus import InputError, analyze, read
from tests.support.build import annotation, task
from tests.support.exports import CHOICE_CONFIG, as_csv, choice, messages, row, said, save, span

CASES = Path(__file__).parent / "cases"
FIXTURES = Path(__file__).parents[1] / "released" / "fixtures"


def case(name, files, **keywords):
    if "config" in keywords:
        keywords["config"] = CASES / name / keywords["config"]
    return analyze(read([CASES / name / file for file in files.split()], **keywords))


def headlines(result):
    return {name: round(result.headline(name)[1].value, 4) for name in result.controls}


@pytest.mark.parametrize(
    ("name", "files", "keywords", "expected"),
    [
        ("nan-as-label", "export.csv", {}, {"verdict": 0.7778}),
        ("nan-as-label", "long.csv", {}, {"label": 0.7778}),
        ("python-list-cells", "a1.csv a2.csv", {}, {"faults": 0.7182}),
        ("folder-per-annotator", "exports", {}, {"verdict": 0.5312}),
        ("repeated-tasks-message", "export.json", {"key": "text"}, {"verdict": 0.5312}),
        ("repeated-tasks-message", "some-shared.json", {"key": "text"}, {"verdict": 0.5312}),
        ("wrapped-task-list", "annotations.json", {}, {"verdict": 0.5312}),
        ("wrapped-task-list", "data.json", {}, {"verdict": 0.5312}),
        ("wrapped-task-list", "items.json", {}, {"verdict": 0.5312}),
        ("wide-table", "labels.csv", {}, {"answer": 0.5312}),
        ("wide-table", "suffixed.csv", {}, {"label": 0.5312}),
        ("wide-table", "labels.csv", {"columns": "task=item,annotator=a1,annotator=a2"}, {"answer": 0.5312}),
        ("several-answer-columns", "a1.csv a2.csv", {}, {"verdict": 0.5312, "urgent": 1}),
        ("prefixed-headers", "export.csv", {}, {"verdict": 0.5312}),
        ("prefixed-headers", "long.csv", {}, {"choices": 0.5312}),
        ("columns-in-one-file", "a1.csv a2.csv", {}, {"verdict": 0.5312}),
    ],
)
def test_the_figures(name, files, keywords, expected):
    assert headlines(case(name, files, **keywords)) == pytest.approx(expected, abs=1.1e-4)


@pytest.mark.parametrize("keywords", [{}, {"config": "config.xml"}])
def test_a_control_may_be_called_agreement(keywords):
    assert headlines(case("control-named-agreement", "export.csv", **keywords))["agreement"] == 0.8179


def test_flat_spans_lie_on_the_field_that_holds_their_text():
    gold = case("flat-spans-wrong-field", "export.json").tasks[0].gold
    assert [(item["to_name"], item["value"]["text"]) for item in gold] == [
        ("reply_a", "nine tons"),
        ("reply_b", "ten years"),
    ]


def test_what_was_assumed_is_said():
    def codes(*arguments, **keywords):
        return {problem.code for problem in case(*arguments, **keywords).problems}

    assert "empty_cells" in codes("nan-as-label", "long.csv")
    assert "lone_control" in codes("columns-in-one-file", "a1.csv a2.csv")
    assert "repeated_tasks" in codes("repeated-tasks-message", "some-shared.json")
    assert "columns_ignored" in codes(
        "columns-flag-ignored", "export.csv", columns="task=item,choice=nothing"
    )


def test_a_column_of_one_file_decides_nothing():
    decisions = Counter(task.decision for task in case("columns-in-one-file", "a1.csv a2.csv").tasks)
    assert decisions == {"done": 6, "more": 2}


def test_a_folder_for_each_annotator():
    assert [(a.name, a.tasks) for a in case("folder-per-annotator", "exports").annotators] == [
        ("a1", 8),
        ("a2", 8),
    ]


def test_an_export_without_answers_is_refused():
    with pytest.raises(InputError, match="no column holds answers"):
        case("export-without-answers", "export.json")


def test_a_label_of_the_config_is_no_gap():
    config = CHOICE_CONFIG.replace("pos", "nan")
    assert said(read([(1, "a", "nan"), (1, "b", "NaN")], config=config)) == [{"a": "nan"}]


@pytest.mark.parametrize(
    "cell", ["['late', 'wet']", "['late' 'wet']", '["late", "wet"]', "{'choices': ['late', 'wet']}"]
)
def test_lists_in_a_long_table(cell):
    [only] = read([(1, "a", cell), (1, "b", "['late']")]).tasks
    assert [a.items[0].value["choices"] for a in only.annotations] == [["late", "wet"], ["late"]]


ANNA, BEN = ["cat", "dog", "cat", "dog", "cat", "bird"], ["cat", "dog", "dog", "dog", "cat", "bird"]
SAID = [{"anna": a, "ben": b} for a, b in zip(ANNA, BEN, strict=True)]
TEXTS = [f"Photo number {n} of the garden" for n in range(6)]


@pytest.mark.parametrize(
    "columns",
    [
        {"anna": ANNA, "ben": BEN},
        {"sentence": TEXTS, "anna": ANNA, "ben": BEN},
        {"id": range(6), "text_a": TEXTS, "text_b": TEXTS, "anna": ANNA, "ben": BEN},
        {"id": range(6), "anna": ANNA, "ben": BEN, "gold": ANNA, "Final label": BEN, "notes": [""] * 6},
        {"id": range(6), "anna answer": ANNA, "ben answer": BEN},
    ],
    ids=range(5),
)
@pytest.mark.parametrize("suffix", ["frame", "csv", "xlsx"])
def test_wide_tables(tmp_path, columns, suffix):
    source = frame = pd.DataFrame(columns)
    if suffix != "frame":
        source = tmp_path / f"labels.{suffix}"
        frame.to_csv(source) if suffix == "csv" else frame.to_excel(source, index=False, startrow=2)
    project = read(source)
    assert said(project) == SAID and "wide table" in messages(project, "inferred_columns")[0]


@pytest.mark.parametrize(
    ("columns", "tag"),
    [
        ({"Rater 1": [1.5, 20.2, 7.1, 12.0], "Rater 2": [2.5, 18.0, 8.3, None]}, "number"),
        ({"anna": TEXTS, "ben": [text.lower() + "." for text in TEXTS]}, "textarea"),
    ],
)
def test_wide_tables_of_numbers_and_transcripts(columns, tag):
    project = read(pd.DataFrame(columns))
    assert [control.tag for control in project.controls] == [tag]
    assert [a.annotator for a in project.tasks[0].annotations] == list(columns)


def test_a_wide_table_with_two_questions_that_share_their_values():
    spam, urgent = ["yes", "no"] * 4, ["no", "no", "yes", "yes"] * 2
    columns = {
        "id": range(8),
        "anna_spam": spam,
        "anna_urgent": urgent,
        "ben_spam": spam,
        "ben_urgent": urgent,
    }
    result = analyze(pd.DataFrame(columns))
    assert headlines(result) == {"spam": 1, "urgent": 1} and len(result.annotators) == 2
    with pytest.raises(InputError, match="unclear which"):
        read(pd.DataFrame({name: values if name == "id" else spam for name, values in columns.items()}))


def test_a_table_of_task_data_is_no_wide_table(tmp_path):
    sizes = save(tmp_path / "sizes.csv", "id,width,height\n1,640,480\n2,480,640\n")
    save(
        tmp_path / "export.json",
        [task(n, annotation(1, choice("pos")), annotation(2, choice("pos"))) for n in (1, 2)],
    )
    assert sizes.name in messages(read(tmp_path), "skipped_file")[0]
    with pytest.raises(InputError, match="--columns"):
        read(pd.DataFrame({"id": range(6), "text": TEXTS, "pet": ANNA, "source": ["web", "book"] * 3}))


def test_a_long_table_with_several_unknown_answer_columns():
    rows = [
        {"item.id": n, "rater.name": who, "text": TEXTS[n], "pet": pet, "seen": seen, "created_at": who}
        for n in range(6)
        for who, pet, seen in (("anna", ANNA[n], "yes"), ("ben", BEN[n], "no"))
    ]
    assert [control.name for control in read(rows).controls] == ["pet", "seen"]


TEXT = "Ada met Bo"
EXPORT = [
    task(
        id,
        *(annotation(who, choice(label), span(TEXT, 0, 3, "PER", "names", id="r")) for who in (1, 2)),
        data={"text": f"{TEXT} on day {id}"},
    )
    for id, label in ((1, "pos"), (2, "neg"))
]


def flattened(value, path=""):
    if isinstance(value, dict | list):
        entries = value.items() if isinstance(value, dict) else enumerate(value)
        return {k: v for key, inner in entries for k, v in flattened(inner, f"{path}{key}/").items()}
    return {path[:-1]: value}


def exploded():
    rows = [
        {**t, "annotations": {**a, "result": r}}
        for t in EXPORT
        for a in t["annotations"]
        for r in a["result"]
    ]
    return pd.json_normalize(rows)


@pytest.mark.parametrize(
    "make", [exploded, lambda: pd.json_normalize(EXPORT), lambda: pd.DataFrame(map(flattened, EXPORT))]
)
def test_an_export_that_was_flattened_reads_as_the_export(tmp_path, make):
    make().to_csv(tmp_path / "flat.csv")
    with (tmp_path / "flat.csv").open("a") as file:
        file.write(",Total\n")
    for source in (make(), tmp_path / "flat.csv"):
        assert read(source).tasks == read(EXPORT).tasks


@pytest.mark.parametrize(
    "wrapped",
    [
        {"id": 3, "title": "Pets", "export": {"version": 1, "tasks": EXPORT}},
        {str(entry["id"]): entry for entry in EXPORT},
        [{"results": EXPORT[:1]}, {"results": EXPORT[1:]}],
        {"first": EXPORT[:1], "second": EXPORT[1:]},
    ],
    ids=range(4),
)
def test_wrapped_tasks(tmp_path, wrapped):
    assert read(save(tmp_path / "export.json", wrapped)).tasks == read(EXPORT).tasks


def test_a_per_region_answer_stays_with_its_spans_field(tmp_path):
    data = {"question": "Which of these people wrote the first program?", "reply": TEXT}
    spans = [{"start": 0, "end": 3, "text": "Ada", "labels": ["PER"]}]
    sure = [{"start": 0, "end": 3, "text": "Ada", "choices": ["yes"]}]
    rows = [{**row(1, who, names=spans, sure=sure), **data, "text": "x"} for who in (1, 2)]
    project = read(save(tmp_path / "export.csv", as_csv(rows)))
    assert {control.target for control in project.controls} == {"reply"}


@pytest.mark.parametrize("name", ["text", "image", "audio"])
def test_ids_written_as_text_change_no_figure(name):
    made = json.loads((FIXTURES / f"{name}-export.json").read_text())
    numbered = [{**entry, "id": 7 + n, "data": {**entry["data"], "n": n}} for n, entry in enumerate(made * 2)]
    as_text = [{**entry, "id": str(entry["id"])} for entry in numbered]
    one, other = (analyze(tasks).to_json() for tasks in (numbered, as_text))

    assert [c["agreement"] for c in one["controls"].values()] == [
        c["agreement"] for c in other["controls"].values()
    ]
    assert [a["controls"] for a in one["annotators"]] == [a["controls"] for a in other["annotators"]]
    assert [t["confidence"] for t in one["tasks"]] == [t["confidence"] for t in other["tasks"]]


def test_an_export_with_only_the_ids_of_predictions_says_how_to_get_them():
    bare = {**EXPORT[0], "predictions": [7]}
    ours = {**bare, "data": {**bare["data"], "consensus_status": "done"}}
    assert "--project ID" in messages(read([bare]), "predictions_as_ids")[0]
    assert messages(read([ours]), "predictions_as_ids") == []
