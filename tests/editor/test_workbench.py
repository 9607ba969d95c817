"""A reviewer at the dashboard's workbench, by keyboard, over the running service and a real Label Studio."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from playwright.sync_api import expect

from tests.support import proxy
from tests.support.browser import chromium, needs_browser, visit
from tests.support.editor import editor
from tests.support.live import connect, gold, ours, text_project, wait_for
from tests.support.media import AUDIO, tone, upload
from tests.support.proxy import Proxy
from tests.support.server import wait_until

CONFIG = """<View>
  <Audio name="sound" value="$audio"/>
  <TextArea name="words" toName="sound"/><Rating name="stars" toName="sound"/>
  <Choices name="pet" toName="sound"><Choice value="cat"/><Choice value="dog"/></Choices>
  <Text name="note" value="$note"/>
  <Labels name="names" toName="note"><Label value="Person"/><Label value="Place"/></Labels>
  <Image name="photo" value="$image"/>
  <RectangleLabels name="boxes" toName="photo"><Label value="plane"/></RectangleLabels>
</View>"""
NOTE = "She sailed on Florence Bay today"


def answer(words, stars, pet, end, width):
    def item(control, target, type, **value):
        return {
            "id": f"{control}{stars}",
            "from_name": control,
            "to_name": target,
            "type": type,
            "value": value,
        }

    box = item(
        "boxes", "photo", "rectanglelabels", x=10, y=10, width=width, height=30, rectanglelabels=["plane"]
    )
    return [
        item("words", "sound", "textarea", text=[words]),
        item("stars", "sound", "rating", rating=stars),
        item("pet", "sound", "choices", choices=[pet]),
        item("names", "note", "labels", start=14, end=end, text=NOTE[14:end], labels=["Place"]),
        {**box, "original_width": 800, "original_height": 600},
    ]


def decide(page, second_person):
    """Settles the dispute that is shown, each kind in another way."""
    control = page.locator("#dispute h2 bdi").inner_text()
    typed = {"words": "ferry", "names": "Pe"}.get(control)
    if typed:
        page.keyboard.press("t")
        page.keyboard.type(f"{typed}\n")
    else:
        readings = page.locator(".readings li").all_inner_texts()
        page.keyboard.press(str(next(at for at, text in enumerate(readings, 1) if second_person in text)))
    return control


@needs_browser
def test_a_dispute_of_each_kind_is_decided_and_delivered(label_studio, new_project, consensus, running):
    anna, ben = label_studio.annotators(2)
    files = new_project(f'<View>{AUDIO}<TextArea name="answer" toName="item"/></View>')
    audio = files.task(upload(files, "long.wav", tone(100)))["data"]["audio"]  # more than one part
    photo = label_studio.http.get("/static/samples/sample.jpg").content
    image = files.task(upload(files, "photo.jpg", photo))["data"]["audio"]
    project = new_project(CONFIG, [{"audio": audio, "image": image, "note": NOTE}], maximum_annotations=2)
    task_id = project.tasks()[0]["id"]
    anna.submit(task_id, answer("the fairy leaves at nine", 1, "cat", 22, 40))
    ben.submit(task_id, answer("the furry leaves at nine", 5, "dog", 26, 15))
    backend = running(consensus.backend())
    connect(consensus, project, backend, "--max-annotators", 2)
    wait_for(project, task_id, lambda task: task["data"].get("consensus_status") == "review")
    workbench = f"{backend.url}/projects/{project.id}#/review"

    with chromium() as browser, visit(browser, backend.url) as seen:
        page, progress = seen.page, seen.page.locator("#review-progress")
        page.goto(workbench)
        expect(progress).to_have_text("5 disputes open")
        page.keyboard.press("1")
        expect(page.get_by_label("Your name")).to_be_focused()
        page.keyboard.type("Rita\n")
        page.keyboard.press("Enter")
        page.keyboard.press("u")
        for _ in range(4):
            expect(page.locator(".evidence :is(audio, image)").first).to_be_visible()
            decide(page, ben.email)
        expect(progress).to_have_text("1 dispute open · all saved in Label Studio")

        page.goto("about:blank")
        backend.stop()
        shutil.rmtree(consensus.store)
        running(consensus.backend(port=backend.port))
        wait_until(
            lambda: httpx.get(f"{backend.url}/api/projects/{project.id}", timeout=60).is_success,
            "the project",
        )
        page.goto(workbench)
        expect(progress).to_have_text("1 dispute open")
        decide(page, ben.email)
        page.locator("#dispute").get_by_role("link", name="Download the gold").click()
        expect(page.get_by_label("Format")).to_contain_text("COCO")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        (line,) = map(json.loads, download.value.path().read_text().splitlines())
        expect(page.locator("#download-outcome")).to_contain_text("1 of 1 task; 0 left out")
        assert (seen.errors, seen.outside) == ([], [])

    assert (line["decision"], line["gold"]["words"]) == ("done", "the ferry leaves at nine")
    assert (line["gold"]["stars"], line["gold"]["pet"]) == (5, "dog")
    assert "Person" in str(line["gold"]["names"]) and "15" in str(line["gold"]["boxes"])
    task = wait_for(project, task_id, lambda task: task["data"]["consensus_status"] == "done")
    assert [choice["by"] for choice in task["meta"]["ls_consensus"]["choices"]] == ["Rita"] * 5
    with editor(label_studio) as browser:
        browser.open(project, task_id)
        held = {item["from_name"]: item["value"] for item in browser.result()}
    assert held.keys() == {item["from_name"] for item in ours(task)[0]["result"]}
    assert (held["words"]["text"], held["names"]["labels"]) == (["the ferry leaves at nine"], ["Person"])
    assert held["boxes"]["width"] == pytest.approx(15)


def test_two_reviewers_at_once_an_overwrite_and_a_new_annotation_lose_nothing(
    label_studio, new_project, consensus, backend
):
    anna, ben, cara = label_studio.annotators(3)
    heard = "one {} was seen at the {} on the {} of May"
    first = heard.format("whale", "pier", "third")
    project, (task_id,) = text_project(
        new_project, [(anna, first), (ben, heard.format("wail", "peer", "bird"))]
    )
    connect(consensus, project, backend)
    api = httpx.Client(
        base_url=f"{backend.url}/projects/{project.id}",
        headers={"X-Requested-With": "ls-consensus"},
        timeout=60,
    )
    wait_for(project, task_id, ours)
    disputes = wait_until(lambda: api.get("/disputes?fresh").json().get("disputes"), "the queue")
    typed = {"whale": "seal", "pier": "quay", "third": "ninth"}

    def choose(dispute):
        value = next(typed[r["value"]] for r in dispute["readings"] if r["value"] in typed)
        choice = {"control": "answer", "key": dispute["key"], "value": value}
        return api.post(f"/tasks/{task_id}/choices", json={"by": value, "choices": [choice]}).status_code

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(choose, disputes)) == [202] * 3
    right = heard.format(*typed.values())
    wait_for(project, task_id, lambda task: gold(task) == right)

    label_studio.call("PATCH", f"/api/tasks/{task_id}/", {"meta": {}})  # as a simultaneous edit can
    cara.submit(task_id, project.task(task_id)["annotations"][0]["result"])
    wait_for(project, task_id, lambda task: task["meta"] and task["data"]["consensus_agreement"] > 0.75)
    assert wait_for(project, task_id, lambda task: gold(task) == right)["data"]["consensus_status"] == "done"


def test_cloud_media_is_a_redirect_to_a_signed_address(label_studio, new_project, consensus, backend):
    project, (task_id,) = text_project(new_project, [])
    with Proxy(backend.url) as bucket:
        bucket.inject(proxy.status(200))
        login = {"aws_access_key_id": "none", "aws_secret_access_key": "none", "region_name": "us-east-1"}
        storage = {"project": project.id, "bucket": "bucket", "s3_endpoint": bucket.url, **login}
        label_studio.call("POST", "/api/storages/s3/", storage)
        connect(consensus, project, backend)
        media = f"{backend.url}/projects/{project.id}/tasks/{task_id}/media?field=audio"
        reply = wait_until(
            lambda: (reply := httpx.get(media, timeout=60)).is_redirect and reply, "the task to be read"
        )

    assert reply.headers["Location"].startswith(f"{bucket.url}/bucket/1.wav?")
    assert label_studio.token not in str(reply.headers.items())
