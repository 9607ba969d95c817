"""A model that votes on a live project, set up by the Whisper example with a recogniser of our own."""

from label_studio_sdk import LabelStudio

from examples import whisper_witness
from examples.server.client import LiveProject
from tests.support.browser import needs_browser
from tests.support.editor import editor
from tests.support.live import connect, gold, ours, wait_for
from tests.support.media import tone

HEARD = "we sailed to {} in the morning"


def said(text):
    return [{"from_name": "transcript", "to_name": "audio", "type": "textarea", "value": {"text": [text]}}]


@needs_browser
def test_nobody_sees_the_witness_and_changing_its_prediction_updates_the_task(
    label_studio, personal_token, new_installation, running, tmp_path, monkeypatch, request
):
    monkeypatch.setenv("LABEL_STUDIO_URL", label_studio.url)
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", personal_token)
    recordings = [tmp_path / f"{name}.wav" for name in "ab"]
    for path in recordings:
        path.write_bytes(tone(1))
    client = LabelStudio(base_url=label_studio.url, api_key=personal_token)
    id = whisper_witness.create_project(client, recordings, lambda path: HEARD.format("Bergen"), "whisper")
    project = LiveProject(label_studio, id)
    request.addfinalizer(project.delete)
    consensus = new_installation(CONSENSUS_CATCH_UP_SECONDS="2")
    connect(consensus, project, running(consensus.backend()), "--overlap", 2, "--models", "whisper")
    anna, ben = label_studio.annotators(2)

    with editor(label_studio) as browser:
        browser.log_in(anna.email)
        task_id = browser.resume_stream(project)
        assert browser.result() == []
        browser.type(HEARD.format("Bergen"))
        browser.submit()
    task = wait_for(project, task_id, lambda task: task["data"].get("consensus_status") == "more")
    assert ours(task) == [], "a person and a model are not two annotators"

    ben.submit(task_id, said(HEARD.format("Berlin")))
    task = wait_for(project, task_id, lambda task: gold(task) == HEARD.format("Bergen"))
    (theirs,) = (each for each in task["predictions"] if each["model_version"] == "whisper")
    changed = {"task": task_id, "result": said(HEARD.format("Berlin"))}
    label_studio.call("PATCH", f"/api/predictions/{theirs['id']}/", changed)
    wait_for(project, task_id, lambda task: gold(task) == HEARD.format("Berlin"))
