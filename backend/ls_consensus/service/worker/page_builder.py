"""Building the dashboard's pages on request, from the store, so that they need no server."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from ls_consensus.analysis.isolation import fit_around_faults
from ls_consensus.errors import ConsensusError, InputError
from ls_consensus.labelstudio.mirror import ProjectInfo
from ls_consensus.labelstudio.writeback.planner import ProjectFit
from ls_consensus.options import Options
from ls_consensus.records import Json
from ls_consensus.report.html import Pages, build_pages
from ls_consensus.results import Result
from ls_consensus.service.database import ROWS_AT_ONCE, StoreError
from ls_consensus.service.logs import describe
from ls_consensus.service.settings import Settings
from ls_consensus.service.snapshots import Snapshot, Snapshots
from ls_consensus.service.status import Status
from ls_consensus.service.store import Store
from ls_consensus.service.worker.memory import one_large_at_a_time
from ls_consensus.service.worker.result_rows import page_row, result_tables

log = logging.getLogger(__name__)

# However often a large project's dashboard is reloaded, builds leave time for fits.
_REST_PER_BUILD_SECOND = 2


class PageBuilder:
    """Builds one project's pages at a time. `fit_of` gives the latest fit of a project's worker, if any."""

    def __init__(self, settings: Settings, fit_of: Callable[[int], ProjectFit | None]) -> None:
        self._settings, self._fit_of = settings, fit_of
        self._store, self._snapshots = Store(settings.folder), Snapshots(settings.folder)
        self._asked: dict[int, float] = {}  # by project, when last
        self._resting_until: dict[int, float] = {}

    def ask(self, project: int) -> None:
        self._asked[project] = time.time()

    def run(self, stop: threading.Event) -> None:
        while not stop.wait(0.05):
            for project in [
                id for id in list(self._asked) if self._resting_until.get(id, 0) < time.monotonic()
            ]:
                try:
                    self._refresh(project, self._asked.pop(project))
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
            if not (new := self._snapshots.latest(project)).is_quick:
                self._resting_until[project] = time.monotonic() + _REST_PER_BUILD_SECOND * new.seconds

    def _build(self, project: int, status: Status, started: float) -> Pages:
        info, cpu_before = self._store.info(project), time.thread_time()
        if info is None:
            raise StoreError("The store is being rebuilt.")
        if status.options is None:
            raise InputError(status.last_error or "The project's options cannot be used.")
        result = self._analyze(info, Options().updated(status.options))
        add = partial(self._snapshots.add_rows, project=project, built=started)
        buffer = _StorePageBuffer(
            lambda pages: add("task_pages", rows=(page_row(result, page) for page in pages))
        )
        pages = build_pages(result, buffer)
        buffer.flush()
        for table, rows in result_tables(result).items():
            add(table, rows=rows)
        document = result.to_json(with_tasks=False)
        add("documents", rows=[(time.thread_time() - cpu_before, document)])
        return pages

    def _analyze(self, info: ProjectInfo, options: Options) -> Result:
        """With the model behind the server's predictions. Only without one is the project fitted here."""
        records, fit = info.project(self._store.tasks(info.id)), self._fit_of(info.id)
        if fit is not None and (fit.info.config, fit.model.options) == (info.config, options):
            with suppress(Exception):  # the fit below finds the task at fault
                return fit.model.analyze(records)
        return fit_around_faults(records, options)[1]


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
