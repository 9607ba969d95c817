"""What the dashboard shows and does, from the store, in whichever web process it runs."""

import threading
import time
from contextlib import closing, suppress

from ls_consensus import marks
from ls_consensus.errors import ServerError
from ls_consensus.labelstudio.own_items import our_mark
from ls_consensus.records import Json
from ls_consensus.service.database import StoreError
from ls_consensus.service.settings import Settings
from ls_consensus.service.snapshots import Snapshot, Snapshots
from ls_consensus.service.status import Status
from ls_consensus.service.store import Job, Store

# A waiting request holds one of the server's threads, so few may wait, and not for long.
MOST_WAITING = 2
FIRST_WAIT_SECONDS, REFRESH_WAIT_SECONDS = 10, 5
_MIRRORED_WITHIN_SECONDS = 15.0


class DashboardData:
    def __init__(self, settings: Settings) -> None:
        self.snapshots = Snapshots(settings.folder)
        self._settings = settings
        self._store = Store(settings.folder)
        self._waiting = threading.Semaphore(MOST_WAITING)

    def statuses(self) -> dict[int, Status]:
        """Of every connected project."""
        try:
            return self._store.statuses() if self._settings.has_server else {}
        except StoreError:
            return {}

    def trouble(self) -> str | None:
        """What keeps the service from all projects."""
        if not self._settings.has_server:
            return (
                "LABEL_STUDIO_URL and LABEL_STUDIO_API_KEY are not both set, so no project can be followed."
            )
        try:
            return self._store.server_error()
        except StoreError as error:
            return str(error)

    def snapshot(self, project: int, revision: int) -> Snapshot:
        """That of this revision if the worker builds it in time, or else the last one."""
        latest, asked = self.snapshots.latest(project), time.time()
        if latest.shows(revision):
            return latest
        try:
            self._store.enqueue(Job(project, "pages"))
        except StoreError as error:
            return latest._replace(failure=str(error))
        if not self._waiting.acquire(blocking=False):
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

    def resolve(self, project_id: int, task_id: int, annotation_id: int) -> None:
        """Make the annotation the task's gold, and return once the store has it."""
        # Only this action needs the SDK in a web process.
        from ls_consensus.labelstudio.client import Client
        from ls_consensus.labelstudio.resolve import resolve
        from ls_consensus.labelstudio.state import read_state
        from ls_consensus.service.worker.connection_check import ConnectionCheck

        with closing(Client(self._settings.url, self._settings.api_key)) as client:
            state = read_state(client, project_id)
            ConnectionCheck(client, self._settings.instance).check(state.backends)
            approval = resolve(client, state, task_id, annotation_id)
        self._await_mirror(project_id, task_id, approval)

    def _await_mirror(self, project: int, task_id: int, approval: Json) -> None:
        deadline = time.monotonic() + _MIRRORED_WITHIN_SECONDS
        with suppress(StoreError):
            self._store.enqueue(Job(project, "task", task_id))
            while time.monotonic() < deadline:
                time.sleep(0.1)
                task = self._store.task(project, task_id)
                marked = [a["id"] for a in task["annotations"] if a["ground_truth"]] if task else []
                if (
                    task
                    and our_mark(task).get(marks.APPROVED) == approval
                    and approval["annotation"] in marked
                ):
                    time.sleep(0.1)  # the new revision is saved just after the task
                    return
        raise ServerError("The decision is saved in Label Studio, but this page has yet to catch up with it.")
