"""What the dashboard shows, from the store, in whichever web process it runs."""

import threading
import time
from functools import cached_property
from typing import TYPE_CHECKING

from werkzeug.exceptions import NotFound, ServiceUnavailable

from ls_consensus.limits import LARGEST_ID
from ls_consensus.records import Json
from ls_consensus.service.database import StoreError
from ls_consensus.service.outbox import Outbox
from ls_consensus.service.settings import Settings
from ls_consensus.service.snapshots import Snapshot, Snapshots
from ls_consensus.service.status import Status
from ls_consensus.service.store import Job, Store

if TYPE_CHECKING:
    from ls_consensus.labelstudio.client import Client

# A waiting request holds one of the server's threads, so few may wait, and not for long.
MOST_WAITING = 2
FIRST_WAIT_SECONDS, REFRESH_WAIT_SECONDS = 10, 5


class DashboardData:
    def __init__(self, settings: Settings) -> None:
        self.snapshots = Snapshots(settings.folder)
        self.settings = settings
        self.store, self.outbox = Store(settings.folder), Outbox(settings.folder)
        self._waiting = threading.Semaphore(MOST_WAITING)

    def statuses(self) -> dict[int, Status]:
        """Of every connected project."""
        try:
            return self.store.statuses() if self.settings.has_server else {}
        except StoreError:
            return {}

    def trouble(self) -> str | None:
        """What keeps the service from all projects."""
        if not self.settings.has_server:
            return (
                "LABEL_STUDIO_URL and LABEL_STUDIO_API_KEY are not both set, so no project can be followed."
            )
        try:
            return self.store.server_error()
        except StoreError as error:
            return str(error)

    def snapshot(self, project: int, revision: int) -> Snapshot:
        """That of this revision if the worker builds it quickly, or else the last one."""
        latest, asked = self.snapshots.latest(project), time.time()
        if latest.shows(revision):
            return latest
        try:
            self.store.enqueue(Job(project, "pages"))
        except StoreError as error:
            return latest._replace(failure=str(error))
        if not (latest.is_quick and self._waiting.acquire(blocking=False)):
            return latest
        try:
            deadline = time.monotonic() + (REFRESH_WAIT_SECONDS if latest.revision else FIRST_WAIT_SECONDS)
            # A build that was already under way may have read the project before its last change.
            while not latest.shows(revision) and latest.tried < asked and time.monotonic() < deadline:
                time.sleep(0.05)
                latest = self.snapshots.latest(project)
        finally:
            self._waiting.release()
        return latest

    def status(self, project: int) -> Status:
        status = self.statuses().get(project)
        if status is None:
            raise NotFound(not_connected(project))
        return status

    def task(self, project: int, id: int) -> Json:
        """As the worker last read it from the server."""
        self.status(project)
        task = self.store.task(project, id) if id <= LARGEST_ID else None
        if task is None:
            raise NotFound(f"The project has no task {id}.")
        return task

    def any_snapshot(self, project: int, fresh: bool = False) -> Snapshot:
        """The last one, so that going from task to task rebuilds nothing. `fresh` asks for a newer one."""
        status, snapshot = self.status(project), self.snapshots.latest(project)
        if status.revision and (fresh or not snapshot.revision):
            snapshot = self.snapshot(project, status.revision)
        if not snapshot.revision:
            raise ServiceUnavailable(
                snapshot.failure or "The project is still being read. Try again in a moment."
            )
        return snapshot

    @cached_property
    def client(self) -> "Client":
        """Made on first use, since the SDK is slow to load and most pages need no server."""
        from ls_consensus.labelstudio.client import Client

        return Client(self.settings.url, self.settings.api_key, patience=5)  # a person is waiting


def not_connected(project: int) -> str:
    return f"Project {project} is not connected to this backend."
