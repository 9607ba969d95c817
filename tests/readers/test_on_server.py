"""Exports made by the real server."""

import json
import random

import pytest

from ls_consensus import analyze, read
from ls_consensus.report.files import write_outputs
from tests.support.exports import CHOICE_CONFIG, choice, save
from tests.support.mixed_projects import CASES, TEXTS


def figures(project):
    document = analyze(project).to_json()
    tasks = {
        task["id"]: (task["agreement"], task["confidence"], task["decision"]) for task in document["tasks"]
    }
    return {name: control["agreement"] for name, control in document["controls"].items()}, tasks


@pytest.mark.parametrize("case", CASES)
def test_every_format_gives_the_same_figures_and_the_gold_imports(label_studio, new_project, tmp_path, case):
    config, data, result_for = CASES[case]
    rng, people = random.Random(1), label_studio.annotators(3)
    tasks = [
        {
            "data": fields,
            "annotations": [
                {"completed_by": person.id, "ground_truth": False, "result": result_for(rng, fields)}
                for person in people
            ],
        }
        for fields in data
    ]
    live = new_project(config, tasks)
    paths = [
        save(
            tmp_path / sort, label_studio.http.get(f"{live.path}export", params={"exportType": sort}).content
        )
        for sort in ("JSON", "JSON_MIN", "CSV", "TSV")
    ]
    for given in (config, None):
        expected = figures(read(paths[0], config=given))
        assert len(expected[0]) == config.count("toName")
        for path in paths[1:]:
            assert figures(read(path, config=given)) == expected, path.name

    result = analyze(read(paths[2], config=config))
    write_outputs(result, tmp_path / "out")
    target = new_project(config)
    with (tmp_path / "out" / "gold.json").open("rb") as file:
        label_studio.http.post(f"{target.path}import", files={"file": file}).raise_for_status()
    imported = [(task["data"], [a["result"] for a in task["annotations"]]) for task in target.tasks()]
    assert imported == [(task.task_votes.task.data, [task.gold]) for task in result.tasks]


def test_a_live_project_for_each_annotator(label_studio, new_project, consensus):
    projects = [
        new_project(CHOICE_CONFIG, [{"text": text} for text in texts]) for texts in (TEXTS, TEXTS[:0:-1])
    ]
    person = label_studio.annotators(1)[0]
    for project in projects:
        for task in project.tasks():
            person.submit(task["id"], [choice("pos" if "Ada" in task["data"]["text"] else "neg")])
    before = [project.export() for project in projects]
    done = consensus.run("analyze", "--project", projects[0].id, "--project", projects[1].id, "--json")
    document = json.loads(done.stdout)
    assert [task["annotators"] for task in document["tasks"]] == [1, 2, 2, 2]
    assert [entry["id"] for entry in document["annotators"]] == sorted(f"project {p.id}" for p in projects)
    assert [p["task"] for p in document["problems"] if p["code"] == "unmatched_task"] == [before[0][0]["id"]]
    assert [project.export() for project in projects] == before
