"""An admin changes or deletes things while the backend is at work on them."""

from examples.logbook import CONFIG
from tests.support import proxy
from tests.support.build import item
from tests.support.convergence import ours
from tests.support.live import run_here
from tests.support.proxy import Proxy
from tests.support.server import wait_until


def test_tasks_are_deleted_between_the_pages_of_a_pull(rig):
    project = rig.connect(rig.project(size=14))

    def delete_from_both_ends():
        """One that was read already, which shifts every later page, and one that is still to be read."""
        project.delete_task(min(project.data))
        project.delete_task(max(project.data))

    rule = rig.to_server.inject(proxy.then(delete_from_both_ends), "GET /api/tasks/.*fields=all", times=2)
    run_here(rig.service, "sync", "--project", project.id)

    assert rule.hits == 2
    run_here(
        rig.service, "sync", "--project", project.id
    )  # abilities are learnt again, without the deleted tasks
    project.assert_converged()
    rig.assert_nothing_left_to_sync(project)


def test_a_project_is_deleted_in_mid_write(rig, project):
    doomed = rig.project(size=3)
    rule = rig.to_server.inject(
        proxy.then(rig.once_connected(doomed.live.delete)), proxy.BULK_IMPORT, times=1
    )
    rig.connect(doomed)

    wait_until(lambda: rule.hits and rig.metric("tasks", doomed) is None, "the project to be dropped")
    project.churn()
    rig.recovers(project)
    assert rig.get(f"/projects/{doomed.id}").status_code == 404
    assert rig.service.run("sync", "--project", doomed.id, check=False).returncode == 3


def test_the_config_is_edited(rig, project):
    rating = '<Rating name="legibility" toName="scan"/></View>'
    project.live.update(label_config=CONFIG.replace("</View>", rating))
    task = min(project.data)
    for annotation in project.annotations_of(task):
        project.extend(annotation, item("rating", {"rating": 4}, "legibility", to_name="scan"))

    rig.recovers(project)
    [prediction] = ours(project.live.task(task))
    assert {"rating": 4} in [each["value"] for each in prediction["result"]]


def test_storage_links_stay_as_they_are(rig):
    """With a storage set up, the server hands out links of its own in place of s3://."""
    project = rig.connect(rig.project(size=3), "--requeue")
    with Proxy(rig.to_backend.target) as bucket:
        bucket.inject(proxy.status(200))
        login = {"aws_access_key_id": "none", "aws_secret_access_key": "none", "region_name": "us-east-1"}
        storage = {"project": project.id, "bucket": "scans", "s3_endpoint": bucket.url, **login}
        rig.admin.call("POST", "/api/storages/s3/", storage)
        resolved = rig.admin.call("GET", "/api/tasks/", project=project.id)["tasks"]
        assert not any(task["data"]["original"].startswith("s3://") for task in resolved)

        run_here(rig.service, "sync", "--project", project.id)
        project.churn()  # one task loses its agreement, and only a write of all its data removes a column
        run_here(rig.service, "sync", "--project", project.id)
        project.assert_converged()
        run_here(rig.service, "disconnect", "--project", project.id)

    assert {task["id"]: task["data"] for task in project.live.tasks()} == project.data
