"""The backend's speed beside a real Label Studio, on Linux: python -m benchmarks.service.speed"""

import argparse
import json
import random
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Event

import httpx
import numpy as np
from label_studio_sdk import LabelStudio
from playwright.sync_api import expect

from benchmarks.service.big_project import SPARE, fresh_copy, line
from examples.logbook import CONFIG, TYPISTS
from examples.server.backend import Installation
from examples.server.client import LiveProject
from examples.server.processes import ServerProcess, end_cleanly_on_signals, wait_until
from tests.support.browser import chromium, visit
from tests.support.rig import read_metric

PATIENCE = 1800
PASS_SECONDS = 20  # the backend's default
IDLE_PASSES = 3
TIMED_SUBMITS = 21
RELOADING_SECONDS = 120


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, nargs="+", default=[1_000, 10_000])
    parser.add_argument("--only", choices=["sync", "service"])
    arguments = parser.parse_args()
    end_cleanly_on_signals()
    for size in arguments.tasks:
        print(f"\n{size:,} tasks with five annotations each", flush=True)
        for name, measure in (("sync", first_sync), ("service", service)):
            if arguments.only in (None, name):
                with fresh_copy(size) as (server, project), TemporaryDirectory() as folder:
                    measure(
                        size, server, project, Installation(Path(folder), server.url, project.admin.token)
                    )


def tell(what: str, figure: str, target: str = "") -> None:
    print(f"  {what:<50}{figure:<44}{target and f'target: {target}'}", flush=True)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def first_sync(size: int, server: ServerProcess, project: LiveProject, consensus: Installation) -> None:
    sdk = LabelStudio(base_url=server.url, api_key=project.admin.token)
    listing = seconds(lambda: sum(1 for _ in sdk.tasks.list(project=project.id)))
    consensus.run("connect", "--project", project.id, "--no-backend")
    sync = seconds(lambda: consensus.run("sync", "--project", project.id, timeout=PATIENCE))
    assert project.settings()["total_predictions_number"] == size
    tell(
        "First sync, against the SDK's tasks.list",
        f"{sync:.1f} s / {listing:.1f} s = {sync / listing:.2f}x",
        "2x",
    )


def service(size: int, server: ServerProcess, project: LiveProject, consensus: Installation) -> None:
    with consensus.backend() as backend, repeating(partial(megabytes, backend), 0.2) as memory:
        bench = Bench(size, server, project, backend)
        with repeating(bench.submit, 1) as waits:
            consensus.run("connect", "--project", project.id, "--backend-url", backend.url)
            took = seconds(lambda: wait_until(bench.all_written, "the first sync", PATIENCE, every=2))
        tell(
            "Longest submit behind the first sync",
            f"{max(waits):.2f} s of {len(waits)} in {took:.0f} s",
            "2 s",
        )

        bench.settle()
        delays = [bench.time_to_show(size + spare) for spare in range(TIMED_SUBMITS)]
        tell("Submit to prediction and flag", spread(delays), "0.5 s")

        bench.settle()
        bench.time_routes("at rest", lambda: time.sleep(30))
        bench.settle()
        bench.time_routes("during a full resync", bench.resync)

        bench.settle()
        tell("Requests a pass when idle", f"{bench.idle_requests():.1f}", "constant")
        tell("Peak memory, all processes", peak(memory), "400 MB")

        bench.time_dashboard()
        with repeating(bench.submit, 1):
            bench.time_routes("with the dashboard in use", bench.keep_reloading)
        tell("Peak memory, with the dashboard in use", peak(memory), "400 MB")


class Bench:
    def __init__(
        self, size: int, server: ServerProcess, project: LiveProject, backend: ServerProcess
    ) -> None:
        self.size, self.server, self.project, self.backend = size, server, project, backend
        self.person = project.admin.annotator("simulated-latecomer")
        # A new connection for each request, as Label Studio makes.
        limits = httpx.Limits(max_keepalive_connections=0)
        self.http = httpx.Client(base_url=backend.url, timeout=300, limits=limits, trust_env=False)
        self._numbers = count()

    def submit(self, number: int | None = None) -> float:
        """Task ids count from 1 in the order of import."""
        number = next(self._numbers) % self.size if number is None else number
        return seconds(lambda: self.person.submit(number + 1, **TYPISTS[0].annotation(line(number))))

    def all_written(self) -> bool:
        writes = read_metric(self.backend, "writes_total", self.project.id, what="column_values_set")
        return (writes or 0) >= 3 * self.size

    def open_dashboard(self) -> None:
        self.http.get(f"/projects/{self.project.id}").raise_for_status()

    def time_dashboard(self) -> None:
        """In Chromium: the first page that anybody opens, and from a submit until the list counts it."""
        url = f"{self.backend.url}/projects/{self.project.id}"
        with chromium() as browser, visit(browser, url) as seen:
            page, delays = seen.page, []
            first = seconds(lambda: (page.goto(url), page.wait_for_selector("[data-ready]")))
            tell("The dashboard's first page", f"{first:.2f} s", "1 s")
            for number in range(self.size + TIMED_SUBMITS, self.size + SPARE):
                page.goto(f"{url}#/tasks?q=%23{number + 1}")
                answers = page.locator(f"tr:has([data-task='{number + 1}']) td.number")
                expect(answers).to_have_text(re.compile(r"^1\b"))
                started = time.perf_counter()
                self.submit(number)
                wait_until(lambda cell=answers: cell.inner_text().startswith("2"), "the row", every=0.05)
                delays.append(time.perf_counter() - started)
                time.sleep(random.Random(number).random())  # out of step with the page's polling
        tell("Submit to the open dashboard", spread(delays), "3 s")

    def keep_reloading(self) -> None:
        """While submits come in, reloads have the pages built again, beside the refits."""
        with repeating(self.open_dashboard, 2):
            time.sleep(RELOADING_SECONDS)

    def settle(self) -> None:
        """Until the backend has had nothing to do for five seconds."""

        def idle() -> bool:
            metric = partial(read_metric, self.backend, project=self.project.id)
            return all(time.sleep(1) or metric("queue_depth") == metric("lag_seconds") == 0 for _ in range(5))

        wait_until(idle, "the backend to settle", PATIENCE)

    def time_to_show(self, number: int) -> float:
        """From the start of a task's second submit until it reads back with a prediction and an agreement."""
        query = json.dumps({"selectedItems": {"all": False, "included": [number + 1]}})
        read = partial(self.project.admin.call, "GET", "/api/tasks/", project=self.project.id, query=query)

        def shown() -> bool:
            [task] = read(fields="all", include="id,data,predictions", resolve_uri="false", review="true")[
                "tasks"
            ]
            return bool(task["predictions"]) and "consensus_agreement" in task["data"]

        assert not shown()
        time.sleep(1.5)
        return seconds(lambda: (self.submit(number), wait_until(shown, "the prediction", every=0.1)))

    def resync(self) -> None:
        [backend] = self.project.backends()
        self.project.admin.call("POST", f"/api/ml/{backend['id']}/train", {})
        depth = partial(read_metric, self.backend, "queue_depth", self.project.id)
        wait_until(lambda: depth() > self.size / 10, "the resync to start")
        wait_until(lambda: depth() < 10, "the resync to end", PATIENCE)

    def time_routes(self, when: str, meanwhile: Callable[[], None]) -> None:
        id = self.project.id
        bodies = {
            "/setup": {"project": f"{id}.1", "schema": CONFIG},
            "/webhook": {"action": "ANNOTATION_UPDATED", "project": {"id": id}, "task": {"id": 1}},
        }

        def post(path: str) -> float:
            return 1000 * seconds(lambda: self.http.post(path, json=bodies[path]).raise_for_status())

        with repeating(lambda: [post(path) for path in bodies], 0.1) as rounds:
            meanwhile()
        for path, times in zip(bodies, np.transpose(rounds), strict=True):
            figure = f"p99 {np.percentile(times, 99):.0f} ms, median {median(times):.0f} ms of {len(times)}"
            tell(f"{path} {when}", figure, "50 ms")

    def idle_requests(self) -> float:
        """Counted in Label Studio's own log, which has each line twice."""
        before = len(self.server.output())
        time.sleep(IDLE_PASSES * PASS_SECONDS)
        lines = set(self.server.output()[before:].splitlines())
        return sum("django.server" in line for line in lines) / IDLE_PASSES


@contextmanager
def repeating(measure: Callable[[], object], pause: float) -> Iterator[list]:
    """Collects measurements in another thread for as long as the block runs."""
    values, finished = [], Event()

    def loop() -> None:
        for _ in range(int(2 * PATIENCE / pause)):
            values.append(measure())
            if finished.wait(pause):
                return

    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(loop)
        try:
            yield values
        finally:
            finished.set()
        job.result()


def megabytes(backend: ServerProcess) -> np.ndarray:
    """Over all its processes: RSS, in which a shared page counts once for each, and PSS, which splits it."""
    totals = np.zeros(2)
    for pid in backend.pids():
        with suppress(OSError, ValueError):  # it has just ended
            sizes = Path(f"/proc/{pid}/smaps_rollup").read_text()
            totals += list(map(int, re.findall(r"(?m)^[RP]ss:\s+(\d+)", sizes)))
    return totals * 1024 / 1e6


def spread(times: list[float]) -> str:
    return f"median {median(times):.2f} s, most {max(times):.2f} s"


def peak(memory: list[np.ndarray]) -> str:
    return "{:.0f} MB of RSS, {:.0f} MB of PSS".format(*np.max(memory, axis=0))


if __name__ == "__main__":
    main()
