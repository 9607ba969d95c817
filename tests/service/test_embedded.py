"""`ConsensusModel.fit` as a program calls it, with no server of ours running."""

from ls_consensus.service.embedded import handle_event
from ls_consensus.service.settings import load_settings
from tests.support.live import FOX, gold, text_project


def test_an_event_brings_a_connected_project_up_to_date(
    label_studio, new_project, new_installation, running, cli
):
    project, (task_id,) = text_project(new_project, [(who, FOX) for who in label_studio.annotators(2)])
    event = "TASKS_CREATED", {"project": {"id": project.id}}
    assert handle_event(load_settings(), *event)["status"] == "ignored"

    project.add_backend(running(new_installation(url=None).backend()).url)  # it has no token to write with

    assert handle_event(load_settings(), *event) == {"status": "synced"}
    assert gold(project.task(task_id)) == FOX
