"""A project as the first release left it, put back on the server.

The fixture was read from Label Studio 1.23.2 after that release's
`connect --no-backend --overlap 2 --requeue --max-annotators 4 --unreadable [né]`, `sync` and `resolve`, on
five tasks of which the last had overlap 4. Its second label is the copy that a submit in the editor added.
"""

import json
from pathlib import Path

RECORDED = json.loads((Path(__file__).parents[1] / "released/fixtures/connected-project.json").read_bytes())
OPTIONS = json.loads(RECORDED["labels"][0]["description"])["options"]


def released_project(new_project, labels=(0,)):
    """Gives the project and its task ids. Whatever names an id is given the new one."""
    settings = RECORDED["settings"]
    kept = {name: settings[name] for name in ("show_collab_predictions", "maximum_annotations")}
    project = new_project(settings["label_config"], **kept)
    call, people = project.admin.call, project.admin.annotators(2)
    ids = project.import_tasks({"data": task["data"]} for task in RECORDED["tasks"])
    for id, task in zip(ids, RECORDED["tasks"], strict=True):
        _restore_task(call, id, task, people)
    project.update(model_version=settings["model_version"])
    views = ({"project": project.id, "data": tab["data"]} for tab in RECORDED["tabs"])
    tabs = [call("POST", "/api/dm/views/", view)["id"] for view in views]
    new_id = {str(task["id"]): str(id) for id, task in zip(ids, RECORDED["tasks"], strict=True)}
    for number in labels:
        text = json.dumps(RECORDED["labels"][number]).replace(
            f"project {settings['id']},", f"project {project.id},"
        )
        label = json.loads(text)
        if label["description"]:
            content = json.loads(label["description"])
            odd = {new_id[id]: overlap for id, overlap in content["odd_overlaps"].items()}
            label["description"] = json.dumps({**content, "tabs": tabs, "odd_overlaps": odd})
        call("POST", "/api/labels/", [{**label, "project": project.id}])
    return project, ids


def _restore_task(call, id, task, people):
    meta = json.loads(json.dumps(task["meta"]))
    for person, annotation in zip(people, task["annotations"], strict=False):
        made = person.submit(id, annotation["result"])["id"]
        if annotation["ground_truth"]:
            call("PATCH", f"/api/annotations/{made}/", {"ground_truth": True})
            meta["ls_consensus"]["resolved"] = made
    for prediction in task["predictions"]:
        call("POST", "/api/predictions/", {**prediction, "task": id})
    call(
        "PATCH",
        f"/api/tasks/{id}/",
        {"meta": meta, "overlap": task["overlap"], "is_labeled": task["is_labeled"]},
    )
