"""Building the dashboard's pages on request, from the store, so that they need no server."""

import logging
import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice

from ls_consensus.analysis.isolation import fit_around_faults
from ls_consensus.errors import ConsensusError, InputError
from ls_consensus.labelstudio.mirror import ProjectInfo
from ls_consensus.labelstudio.writeback.planner import ProjectFit
from ls_consensus.options import Options
from ls_consensus.records import Json
from ls_consensus.report.html import Pages, build_pages
from ls_consensus.results import Result, TaskResult
from ls_consensus.review.queue import review_queue
from ls_consensus.service.database import ROWS_AT_ONCE, StoreError
from ls_consensus.service.logs import describe
from ls_consensus.service.settings import Settings
from ls_consensus.service.snapshots import Row, Snapshot, Snapshots
from ls_consensus.service.status import Status
from ls_consensus.service.store import Store
from ls_consensus.service.worker.memory import one_large_at_a_time

log = logging.getLogger(__name__)

# More than anyone reviews at a sitting. The next build brings the rest forward.
MOST_DISPUTES = 5000


class PageBuilder:
    """Builds one project's pages at a time. `fit_of` gives the latest fit of a project's worker, if any."""

    def __init__(self, settings: Settings, fit_of: Callable[[int], ProjectFit | None]) -> None:
        self._settings, self._fit_of = settings, fit_of
        self._store, self._snapshots = Store(settings.folder), Snapshots(settings.folder)
        self._asked: queue.SimpleQueue[tuple[int, float]] = queue.SimpleQueue()

    def ask(self, project: int) -> None:
        self._asked.put((project, time.time()))

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            with suppress(queue.Empty):
                project, at = self._asked.get(timeout=0.25)
                try:
                    self._refresh(project, at)
                except ConsensusError as error:
                    log.warning("project %d: no new pages for the dashboard: %s", project, error)

    def _refresh(self, project: int, asked_at: float) -> None:
        started, last = time.time(), self._snapshots.latest(project)
        status = self._store.statuses().get(project)
        if not status or not status.revision or last.shows(status.revision) or last.tried > asked_at:
            return
        try:
            with one_large_at_a_time(status.tasks):
                pages = self._build(project, status, started)
        except StoreError:
            raise
        except Exception as error:
            failure = describe(error, self._settings)
            if failure != last.failure:
                log.error("project %d: the dashboard could not be built: %s", project, failure)
            failed = last._replace(tried=started, failure=failure)
            self._snapshots.save(project, failed, self._snapshots.pages(project))
        else:
            self._snapshots.save(project, Snapshot(status.revision, started, started), pages)

    def _build(self, project: int, status: Status, started: float) -> Pages:
        info = self._store.info(project)
        if info is None:
            raise StoreError("The store is being rebuilt.")
        if status.options is None:
            raise InputError(status.last_error or "The project's options cannot be used.")
        result = self._analyze(info, Options().updated(status.options))
        add = partial(self._snapshots.add_rows, project=project, built=started)
        buffer = _StorePageBuffer(
            lambda pages: add("task_pages", rows=((page["id"], page) for page in pages))
        )
        pages = build_pages(result, buffer)
        buffer.flush()
        add("documents", rows=[(result.to_json(with_tasks=False),)])
        add("task_results", rows=map(_result_row, result.tasks))
        add("disputes", rows=enumerate(islice(review_queue(result), MOST_DISPUTES)))
        return pages

    def _analyze(self, info: ProjectInfo, options: Options) -> Result:
        """With the model behind the server's predictions. Only without one is the project fitted here."""
        records, fit = info.project(self._store.tasks(info.id)), self._fit_of(info.id)
        if fit is not None and (fit.info.config, fit.model.options) == (info.config, options):
            with suppress(Exception):  # the fit below finds the task at fault
                return fit.model.analyze(records)
        return fit_around_faults(records, options)[1]


def _result_row(task: TaskResult) -> Row:
    return task.id, task.decision, task.source, task.confidence, task.agreement, task.to_json()


class _StorePageBuffer:
    """Passes tasks' pages on to the store, a few at a time."""

    full = False

    def __init__(self, save: Callable[[list[Json]], None]) -> None:
        self._save = save
        self._waiting: list[Json] = []

    def add(self, page: Json) -> None:
        self._waiting.append(page)
        if len(self._waiting) == ROWS_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        self._save(self._waiting)
        self._waiting = []
