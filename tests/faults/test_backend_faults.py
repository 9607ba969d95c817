"""The backend dies, loses its store, or shares the work with copies of itself."""

import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest

from tests.support import proxy
from tests.support.proxy import BULK_IMPORT, TASK_WRITES
from tests.support.server import wait_until

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and prlimit")


def test_killed_in_mid_write_again_and_again(rig):
    backend = rig.serve()
    project = rig.project()
    for lives in range(3):
        rig.to_server.inject(proxy.then(rig.once_connected(backend.kill)), TASK_WRITES, times=1)
        if lives == 0:
            rig.connect(project)
        else:
            backend.start()
        wait_until(lambda: backend.process is None, "the next write")
    project.churn()

    backend.start()
    rig.recovers(project)


@linux_only
def test_the_store_is_deleted_corrupted_and_on_a_full_disk(rig, project):
    for damage in (rig.delete_store, rig.corrupt_store, lambda: rig.corrupt_store(start=4096), rig.fill_disk):
        damage()
        project.add_tasks(1, answers=2)
        project.submit(max(project.data))
        rig.converges(project)
        assert rig.get("/health").is_success
    rig.fill_disk(False)
    rig.recovers(project)


def test_the_store_is_deleted_or_corrupted_while_the_backend_is_stopped(rig, project):
    for damage in (rig.delete_store, lambda: rig.corrupt_store(start=4096)):
        assert rig.backend.stop() == 0
        damage()
        project.churn()
        rig.backend.start()
        rig.converges(project)
    rig.recovers(project)


@linux_only
def test_several_gunicorn_workers_make_one_writer(rig):
    backend = rig.serve(command=[sys.executable, "-m", "gunicorn", "-w3", "-b127.0.0.1:{port}", "_wsgi:app"])
    project = rig.connect(rig.project())
    rig.converges(project)
    assert len(rig.to_server.seen(BULK_IMPORT)) == 1

    [writer] = [
        pid for pid in backend.pids() if b"service.worker" in Path(f"/proc/{pid}/cmdline").read_bytes()
    ]
    os.kill(writer, signal.SIGKILL)
    project.churn()
    rig.recovers(project)


def test_a_cron_sync_beside_the_service(rig):
    """Both find no predictions, and both are made to add theirs at the same moment."""
    rig.serve()
    project = rig.project()
    together = Barrier(2)

    def meet(request, forward):
        together.wait(timeout=50)
        return forward(request)

    rule = rig.to_server.inject(meet, BULK_IMPORT, times=2)
    rig.connect(project)
    with ThreadPoolExecutor() as pool:
        cron = pool.submit(rig.installation("cron").run, "sync", "--project", project.id)
        wait_until(lambda: rule.hits == 2 or cron.done(), "both imports")
        project.churn()
        cron.result()

    assert rule.hits == 2
    rig.recovers(project)
