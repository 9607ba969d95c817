"""Reading back what we wrote on a real server."""

import os
from contextlib import redirect_stdout
from io import StringIO
from unittest.mock import patch

import pytest

from tests.support.build import TEXT_CONFIG, transcript
from tests.support.server import wait_until

COLUMNS = ("needs_more_annotators", "consensus_status", "consensus_agreement")
FOX = "the quick brown fox jumps over the lazy dog"
# No two of these share a word, so any number of them leaves a task in doubt.
DISCORD = (
    "one two three four",
    "red green blue black",
    "north south east west",
    "oak elm ash fir",
    "iron tin gold lead",
)


def text_project(new_project, *tasks, **settings):
    """Each task is a list of (annotator, text). Gives the project and its task ids."""
    project = new_project(TEXT_CONFIG, **settings)
    entries = [
        {
            "data": {"text": f"task {number}", "audio": f"s3://bucket/{number}.wav"},
            "annotations": [
                {"completed_by": who.id, "result": [transcript(text)], "ground_truth": False}
                for who, text in answers
            ],
        }
        for number, answers in enumerate(tasks, 1)
    ]
    return project, project.import_tasks(entries)


def ours(task):
    return [prediction for prediction in task["predictions"] if prediction["model_version"] == "ls-consensus"]


def gold(task):
    """The text of our one prediction, or None."""
    if not ours(task):
        return None
    (prediction,) = ours(task)
    (item,) = prediction["result"]
    return " ".join(item["value"]["text"])


def shown(task):
    """Our prediction's text, and the status column."""
    status = task["data"].get("consensus_status")
    assert task["data"].get("needs_more_annotators") == (status and ("yes" if status == "more" else "no"))
    return gold(task), status


def wait_for(project, task_id, condition, what="the task to follow"):
    """The task, once it meets the condition."""

    def met():
        task = project.task(task_id)
        assert len(ours(task)) <= 1
        return condition(task) and task

    return wait_until(met, what)


def run_here(installation, *arguments, **env):
    """A command that must succeed, without the time that a process of its own takes. Gives its output."""
    from ls_consensus.cli.app import main

    with (
        patch.dict(os.environ, installation.env | env, clear=True),
        redirect_stdout(StringIO()) as printed,
        pytest.raises(SystemExit) as ending,
    ):
        main(list(map(str, arguments)))
    assert ending.value.code == 0, printed.getvalue()
    return printed.getvalue()


def connect(installation, project, backend, *flags, **env):
    return run_here(
        installation, "connect", "--project", project.id, "--backend-url", backend.url, *flags, **env
    )


def answer_next(annotator, project, text):
    """Take the next task from the labeling stream, which must not be pre-filled, and answer it."""
    task = wait_until(lambda: annotator.next_task(project), "a task in the stream")
    assert task["predictions"] == []
    return annotator.submit(task["id"], [transcript(text)])


def snapshot(project):
    """Everything of a project that a person would notice had changed."""
    settings = project.settings()
    kept = ("data", "meta", "overlap", "is_labeled", "total_annotations", "total_predictions")
    columns = project.admin.call("GET", "/api/dm/columns/", project=project.id)["columns"]
    return {
        "settings": {name: value for name, value in settings.items() if name != "updated_at"},
        "tasks": [
            {
                **{name: task[name] for name in kept},
                "annotations": [(a["id"], a["result"], a["ground_truth"]) for a in task["annotations"]],
                "predictions": [(p["id"], p["result"], p["model_version"]) for p in task["predictions"]],
            }
            for task in project.tasks()
        ],
        "tabs": project.tabs(),
        "webhooks": project.webhooks(),
        "backends": [backend["id"] for backend in project.backends()],
        "labels": labels_of_ours(project),
        "projects": [
            each["id"] for each in project.admin.call("GET", "/api/projects/", include="id")["results"]
        ],
        "columns": sorted(column["id"] for column in columns),
    }


def set_up_of(project):
    """The snapshot without what people change by annotating, or by looking at a tab."""
    whole = snapshot(project)
    counts = "number", "num_", "queue_", "state"
    return {
        **whole,
        "settings": {k: v for k, v in whole["settings"].items() if not any(word in k for word in counts)},
        "tasks": [
            [task[name] for name in ("data", "meta", "overlap", "predictions")] for task in whole["tasks"]
        ],
        "tabs": [(tab["id"], tab["data"]["title"]) for tab in whole["tabs"]],
    }


def labels_of_ours(project):
    """What the registry holds for this project, linked to it or not."""
    labels = project.admin.call("GET", "/api/labels/")["results"]
    return [label for label in labels if f"ls-consensus settings of project {project.id}," in label["title"]]
