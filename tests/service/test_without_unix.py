"""`serve` with what Windows lacks taken away, and the limits that its server enforces by itself."""

import os
import socket
from http.client import HTTPResponse

import httpx

from ls_consensus.service.worker.lock import WriterLock
from tests.support.build import transcript
from tests.support.live import FOX, connect, gold, text_project, wait_for
from tests.support.server import Installation, wait_until

# Python runs this at the start of every process that has it on its path.
WITHOUT_UNIX = """
import os, select, signal, socket, sys

for name in "fcntl grp pwd pty resource termios tty gunicorn".split():
    sys.modules[name] = None
for module, names in {
    os: "fork getuid geteuid getpgid killpg setsid nice chown mkfifo getloadavg sched_getaffinity",
    select: "poll epoll",
    signal: "SIGHUP SIGKILL SIGQUIT SIGUSR1 SIGCHLD SIGPIPE SIGALRM alarm",
    socket: "AF_UNIX",
}.items():
    for name in names.split():
        vars(module).pop(name, None)
"""


def test_serve_writes_exports_and_stops_without_unix(label_studio, new_project, consensus, running, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WITHOUT_UNIX)
    consensus.env["PYTHONPATH"] += f"{os.pathsep}{tmp_path}"
    anna, ben = label_studio.annotators(2)
    project, (task_id,) = text_project(new_project, [(anna, FOX)])
    backend = running(consensus.backend("--workers", "2"))
    connect(consensus, project, backend)

    ben.submit(task_id, [transcript(FOX)])

    wait_for(project, task_id, lambda task: gold(task) == FOX)
    download = f"{backend.url}/projects/{project.id}/download?only=all"
    wait_until(lambda: FOX in httpx.get(download, timeout=60).text, "the download")
    assert backend.stop() == 0
    assert "Using one." in backend.output() and "The worker has stopped." in backend.output()
    assert "Traceback" not in backend.output()


def test_a_large_body_is_refused_unread_and_the_worker_ends_with_a_killed_server(tmp_path, running):
    with socket.socket() as down:  # a Label Studio that never answers
        down.bind(("127.0.0.1", 0))
        consensus = Installation(tmp_path, f"http://127.0.0.1:{down.getsockname()[1]}", "a0test0token")
        backend = running(consensus.backend())
        with socket.create_connection(("127.0.0.1", backend.port), timeout=30) as client:
            client.sendall(b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: 20000000\r\n\r\n")
            reply = HTTPResponse(client)
            reply.begin()
            assert reply.status == 413 and reply.read().startswith(b'{"error": "The body is over 16 MB')

        wait_until(lambda: "The worker (process" in backend.output(), "the worker")
        assert not WriterLock(consensus.store).is_free()
        backend.process.kill()
        wait_until(WriterLock(consensus.store).is_free, "the worker to end", timeout=20)
