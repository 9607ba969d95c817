"""The backend and Label Studio with a fault-injecting proxy in each direction."""

import os
import random
import resource
import shutil
from contextlib import ExitStack, suppress
from threading import Lock

import httpx
from prometheus_client.parser import text_string_to_metric_families

from examples.server.backend import Installation
from examples.server.processes import LOOPBACK, free_port, wait_until
from tests.support.convergence import WatchedProject
from tests.support.live import run_here
from tests.support.proxy import Proxy

# Short waits and small pages, so that a few tasks meet what a large project meets in hours.
BRISK = {"CONSENSUS_CATCH_UP_SECONDS": "2", "CONSENSUS_MAX_BACKOFF_SECONDS": "1", "CONSENSUS_PAGE_SIZE": "4"}

_HTTP = httpx.Client(timeout=60, limits=httpx.Limits(max_keepalive_connections=0), trust_env=False)


class Rig:
    http = _HTTP

    def __init__(self, admin, api_key, folder):
        self.admin = admin
        self.api_key = api_key
        self.folder = folder
        self.port = free_port()
        self.to_server = Proxy(admin.url)
        self.to_backend = Proxy(f"http://{LOOPBACK}:{self.port}")
        self.backend = None
        self._stack = ExitStack()
        self._connecting = Lock()

    def __enter__(self):
        self._stack.enter_context(self.to_server)
        self._stack.enter_context(self.to_backend)
        self.service = self.installation("service")
        return self

    def __exit__(self, *exception):
        self._stack.close()

    def installation(self, name):
        return Installation(self.folder / name, self.to_server.url, self.api_key, **BRISK)

    def serve(self, *arguments, **how):
        self.backend = self._stack.enter_context(self.service.backend(*arguments, port=self.port, **how))
        return self.backend

    def project(self, size=6, answers=2):
        project = WatchedProject(self.admin, size, answers)
        self._stack.callback(_discard, project.live)
        return project

    def connect(self, project, *options):
        where = ["--backend-url", self.to_backend.url] if self.backend else ["--no-backend"]
        with self._connecting:
            run_here(self.service, "connect", "--project", project.id, *where, *options)
        return project

    def once_connected(self, action):
        """The backend starts writing before `connect` has ended, and a fault meant for it must spare that."""

        def spare_connect():
            with self._connecting:
                action()

        return spare_connect

    def heal(self):
        self.to_server.heal()
        self.to_backend.heal()

    def get(self, path):
        return _HTTP.get(self.backend.url + path)

    def metric(self, name, project):
        return read_metric(self.backend, name, project.id)

    def fill_disk(self, full=True):
        """No process of the backend can write to any file, its log included. Linux only."""
        for pid in self.backend.pids():
            with suppress(ProcessLookupError):
                _, most = resource.prlimit(pid, resource.RLIMIT_FSIZE)
                resource.prlimit(pid, resource.RLIMIT_FSIZE, (0 if full else most, most))

    def delete_store(self):
        shutil.rmtree(self.service.store, ignore_errors=True)

    def corrupt_store(self, start=0):
        """Overwrite the database from that byte on."""
        with suppress(FileNotFoundError), (self.service.store / "store.sqlite3").open("r+b") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(start)
            file.write(random.Random(0).randbytes(max(size - start, 0)))

    def converges(self, project, timeout=90):
        wait_until(project.assert_converged, f"project {project.id} to converge", timeout, every=0.7)

    def recovers(self, project):
        """Once the faults end, the project becomes what a clean sync would make it."""
        self.heal()
        self.converges(project)
        # Stricter, and a refit may still be under way. A dry run cannot do the backend's work for it.
        wait_until(lambda: self.assert_nothing_left_to_sync(project), "a clean sync to agree", timeout=120)
        self.assert_secrets_kept()

    def assert_nothing_left_to_sync(self, project):
        clean = Installation(self.folder / "clean", self.admin.url, self.api_key)
        told = run_here(clean, "sync", "--project", project.id, "--dry-run")
        assert "Nothing to change" in told, told
        return True

    def assert_secrets_kept(self):
        """Neither our token nor the one that Label Studio sends to /setup is in a log or a store."""
        secrets = {self.api_key, self.admin.token}
        secrets |= {
            request.headers.get("Authorization", "").partition(" ")[2] for request in self.to_server.requests
        }
        for path in filter(lambda path: path.is_file(), self.service.folder.rglob("*")):
            with suppress(FileNotFoundError):
                content = path.read_bytes()
                assert not any(secret.encode() in content for secret in secrets if secret), path


def read_metric(backend, name, project, **labels):
    page = _HTTP.get(f"{backend.url}/metrics").text
    samples = (sample for family in text_string_to_metric_families(page) for sample in family.samples)
    wanted = f"ls_consensus_{name}", {"project": str(project), **labels}
    return next((sample.value for sample in samples if (sample.name, sample.labels) == wanted), None)


def _discard(project):
    with suppress(httpx.HTTPError):
        project.delete()
