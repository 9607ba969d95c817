"""What the dashboard shows and does, from the store, in whichever web process it runs."""

import time
from contextlib import closing, suppress

from ls_consensus import marks
from ls_consensus.analysis.pipeline import analyze
from ls_consensus.analysis.result import Result
from ls_consensus.errors import InputError, ServerError
from ls_consensus.labelstudio.ours import our_mark
from ls_consensus.options import Options
from ls_consensus.service.dashboard import ProjectStatus
from ls_consensus.service.database import StoreError
from ls_consensus.service.settings import Settings
from ls_consensus.service.store import Status, Store, Work

_MIRRORED_WITHIN_SECONDS = 15.0


class StoreSource:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._store = Store(settings.folder)

    def statuses(self) -> list[ProjectStatus]:
        now = time.time()
        return [
            ProjectStatus(
                id,
                s.title,
                s.revision,
                s.waiting,
                s.lag(now),
                s.last_sync,
                s.last_error,
                s.last_error_at,
                s.failing,
                s.warnings,
            )
            for id, s in self._statuses().items()
        ]

    def result(self, project_id: int) -> Result | None:
        status = self._statuses().get(project_id)
        if status is None or not status.revision:
            return None
        if status.options is None:
            raise InputError(status.last_error or "The project's options cannot be used.")
        try:
            heading = self._store.heading(project_id)
            project = heading.project(self._store.tasks(project_id)) if heading else None
        except StoreError:
            return None
        return analyze(project, Options().updated(status.options)) if project else None

    def resolve(self, project_id: int, task_id: int, annotation_id: int) -> None:
        # Only this action needs the SDK in a web process.
        from ls_consensus.labelstudio.client import Server
        from ls_consensus.labelstudio.resolve import resolve
        from ls_consensus.labelstudio.state import read_state
        from ls_consensus.service.worker.attachment import Attachment

        if project_id not in self._statuses():
            raise InputError(f"Project {project_id} is not connected to this backend.")
        with closing(Server(self._settings.url, self._settings.api_key)) as server:
            state = read_state(server, project_id)
            Attachment(server, self._settings.instance).check(state.backends)
            resolve(server, state, task_id, annotation_id)
        self._await_mirror(project_id, task_id, annotation_id)

    def _await_mirror(self, project: int, task_id: int, annotation_id: int) -> None:
        deadline = time.monotonic() + _MIRRORED_WITHIN_SECONDS
        with suppress(StoreError):
            self._store.enqueue(Work(project, "task", task_id))
            while time.monotonic() < deadline:
                time.sleep(0.1)
                task = self._store.task(project, task_id)
                marked = [a["id"] for a in task["annotations"] if a["ground_truth"]] if task else []
                if task and our_mark(task).get(marks.RESOLVED) == annotation_id and annotation_id in marked:
                    time.sleep(0.1)  # the new revision is saved just after the task
                    return
        raise ServerError("The decision is saved in Label Studio, but this page has yet to catch up with it.")

    def _statuses(self) -> dict[int, Status]:
        try:
            return self._store.statuses() if self._settings.has_server else {}
        except StoreError:
            return {}
