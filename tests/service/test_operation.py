"""The service on a real server: passwords, who it may write to, several projects, restarts."""

import shutil

import httpx

from tests.support.build import TEXT_CONFIG, transcript
from tests.support.live import DISCORD, FOX, connect, gold, ours, shown, snapshot, text_project, wait_for
from tests.support.server import wait_until

LOGIN = ("admin", "a-long-password")
GUARDED = {"BASIC_AUTH_USER": LOGIN[0], "BASIC_AUTH_PASS": LOGIN[1]}


def test_behind_a_password_with_and_without_connect(label_studio, new_project, new_installation, running):
    consensus = new_installation(**GUARDED, CONSENSUS_CATCH_UP_SECONDS="4", LOG_LEVEL="DEBUG")
    backend = running(consensus.backend())
    anna, ben = label_studio.annotators(2)
    connected, (first,) = text_project(new_project, list(zip((anna, ben), DISCORD, strict=False)))
    by_hand, (second,) = text_project(new_project, [(anna, FOX)])

    flags = ("connect", "--project", connected.id, "--backend-url", backend.url)
    refused = consensus.run(*flags, check=False, BASIC_AUTH_PASS="a-wrong-password")
    assert refused.returncode == 3 and "refused the password" in refused.stderr
    connect(consensus, connected, backend)
    by_hand.add_backend(
        backend.url, auth_method="BASIC_AUTH", basic_auth_user=LOGIN[0], basic_auth_pass=LOGIN[1]
    )

    (webhook,) = (hook for hook in connected.webhooks() if hook["is_active"])
    event = {"action": "START_TRAINING", "project": {"id": connected.id}}
    assert httpx.post(webhook["url"], json=event, headers=webhook["headers"]).status_code == 200
    assert httpx.get(f"{backend.url}/projects/", headers=webhook["headers"]).status_code == 401
    wait_for(by_hand, second, lambda task: shown(task) == (None, "more"))
    ben.submit(second, [transcript(FOX)])  # its webhook is turned away, so only the catch-up finds it
    wait_for(by_hand, second, lambda task: gold(task) == FOX)

    pages = httpx.Client(base_url=f"{backend.url}/projects/", auth=LOGIN, timeout=60, follow_redirects=True)
    assert connected.settings()["title"] in pages.get("").text
    wait_until(lambda: pages.get(str(connected.id)).status_code == 200, "the dashboard")
    chosen = max(annotation["id"] for annotation in connected.task(first)["annotations"])
    button = {"json": {"annotation": chosen}, "headers": {"X-Requested-With": "ls-consensus"}}
    assert pages.post(f"{connected.id}/tasks/{first}/resolve", **button).json() == {"resolved": chosen}
    wait_for(connected, first, lambda task: shown(task) == (DISCORD[1], "done"))

    assert backend.stop() == 0
    written = backend.output().encode() + b"".join(path.read_bytes() for path in consensus.store.iterdir())
    assert not any(secret.encode() in written for secret in (LOGIN[1], label_studio.token))
    assert "The worker has stopped." in backend.output() and "Traceback" not in backend.output()


def test_a_new_password_and_a_wrong_token_are_each_named(label_studio, new_project, consensus, running):
    anna, ben = label_studio.annotators(2)
    project, (task_id,) = text_project(new_project, [(anna, FOX)])
    backend = running(consensus.backend())
    connect(consensus, project, backend)
    wait_for(project, task_id, lambda task: shown(task) == (None, "more"))
    mistaken = consensus.run("sync", "--project", project.id, check=False, LABEL_STUDIO_URL=backend.url)
    assert "does not answer like Label Studio" in mistaken.stderr

    def page():
        return httpx.get(f"{backend.url}/projects/", auth=LOGIN).text

    backend.stop()
    backend = running(consensus.backend(port=backend.port, env=GUARDED))
    wait_until(lambda: "lacks the password of its backend" in page(), "the password to be blamed")
    connect(consensus, project, backend, **GUARDED)
    ben.submit(task_id, [transcript(FOX)])
    wait_for(project, task_id, lambda task: gold(task) == FOX)

    backend.stop()
    shutil.rmtree(consensus.store)
    backend = running(consensus.backend(port=backend.port, env=GUARDED | {"LABEL_STUDIO_API_KEY": "wrong"}))
    wait_until(lambda: "refused the token" in page(), "the token to be blamed")
    assert "ls_consensus_server_failing 1" in httpx.get(f"{backend.url}/metrics", auth=LOGIN).text


def test_a_request_makes_us_write_neither_its_content_nor_to_a_project_that_is_not_ours(
    label_studio, new_project, new_installation, consensus, backend, running
):
    anna, ben = label_studio.annotators(2)
    agreed = [(anna, FOX), (ben, FOX)]
    (mine, (task_id,)), (unconnected, _), (elsewhere, (foreign_id,)) = (
        text_project(new_project, agreed) for _ in range(3)
    )
    connect(consensus, mine, backend)
    # Another ls-consensus, which has no token and so writes nothing itself.
    assert "can write nothing" in connect(consensus, elsewhere, running(new_installation(url=None).backend()))
    wait_for(mine, task_id, lambda task: shown(task)[1])
    before = [snapshot(project) for project in (mine, unconnected, elsewhere)]

    for project, named in (
        (mine, task_id),
        (mine, foreign_id),
        (unconnected, foreign_id),
        (elsewhere, foreign_id),
    ):
        forged = {"task": named, "completed_by": 99, "result": [transcript("forged")], "ground_truth": True}
        event = {"action": "ANNOTATION_CREATED", "project": {"id": project.id}, "annotation": forged}
        setup = {"project": f"{project.id}.1", "schema": TEXT_CONFIG, "extra_params": {"min_annotators": 5}}
        httpx.post(f"{backend.url}/webhook", json=event).raise_for_status()
        httpx.post(f"{backend.url}/setup", json=setup).raise_for_status()
    for project in (unconnected, elsewhere):
        wait_until(lambda: f"project {project.id}: left alone" in backend.output(), "the refusal")  # noqa: B023

    assert [snapshot(project) for project in (mine, unconnected, elsewhere)] == before


def test_projects_keep_their_own_options_across_a_restart_and_cron_shares_the_services_defaults(
    label_studio, new_project, new_installation, consensus, running, cli
):
    backend = running(consensus.backend("--min-annotators", "3"))
    anna, ben = label_studio.annotators(2)
    (lenient, (first,)), (strict, (second,)) = (text_project(new_project, [(anna, FOX)]) for _ in range(2))
    connect(consensus, lenient, backend, "--min-annotators", 2, "--cost", 0.05)
    connect(consensus, strict, backend)
    wait_for(strict, second, lambda task: shown(task) == (None, "more"))

    backend.stop()
    for task_id in (first, second):
        ben.submit(task_id, [transcript(FOX)])
    backend.start()

    wait_for(lenient, first, lambda task: shown(task) == (FOX, "done"))
    task = wait_for(strict, second, lambda task: "consensus_agreement" in task["data"])
    assert shown(task) == (None, "more")
    assert wait_until(lambda: "Nothing to change." in cli("sync", strict, "--dry-run"), "the shared defaults")


def test_start_training_repairs_what_no_event_told_of(label_studio, new_project, new_installation, running):
    consensus = new_installation(CONSENSUS_CATCH_UP_SECONDS="3600")
    backend = running(consensus.backend())
    anna, ben = label_studio.annotators(2)
    project, (task_id,) = text_project(new_project, [(anna, FOX), (ben, FOX)])
    connect(consensus, project, backend)
    synced = f'last_sync_timestamp_seconds{{project="{project.id}"}}'
    wait_until(lambda: synced in httpx.get(f"{backend.url}/metrics").text, "the first sync")
    (prediction,) = ours(project.task(task_id))
    label_studio.call("PATCH", f"/api/predictions/{prediction['id']}/", {"result": [transcript("garbled")]})

    label_studio.call("POST", f"/api/ml/{project.backends()[0]['id']}/train", {})

    wait_for(project, task_id, lambda task: gold(task) == FOX)
