"""The report's pages, live, under /projects/."""

import math
import time
from typing import Any

from flask import Response, request, url_for
from werkzeug.exceptions import NotFound

from ls_consensus.report.templating import render
from ls_consensus.service.dashboard.data import DashboardData, not_connected
from ls_consensus.service.dashboard.replies import RETRY_SECONDS, json_reply
from ls_consensus.service.database import StoreError
from ls_consensus.service.snapshots import Snapshot
from ls_consensus.service.status import Status


class LivePages:
    def __init__(self, data: DashboardData) -> None:
        self._data = data

    def index(self) -> Response:
        statuses, trouble = self._data.statuses(), self._data.trouble()
        page = render("projects.html", live=_live(), statuses=statuses, trouble=trouble)
        return Response(page, mimetype="text/html")

    def project(self, project_id: int) -> Response:
        status = self._data.statuses().get(project_id)
        if status is None:
            return _notice(404, None, "No such project", not_connected(project_id))
        if not status.revision:
            return _notice(200, status, "Waiting for the first sync", "This page will reload.", retry=True)
        try:
            snapshot = self._data.snapshot(project_id, status.revision)
            pages = self._data.snapshots.pages(project_id) if snapshot.revision else None
        except StoreError as error:
            return _notice(503, status, "Nothing to show", str(error), retry=True)
        if pages is not None:
            live = _live(status, snapshot) | {"project": f"{url_for('dashboard.index')}{project_id}"}
            return Response(pages.render(live=live, chunks=()), mimetype="text/html")
        if snapshot.failure:
            return _notice(200, status, "Nothing to show", snapshot.failure)
        return _notice(503, status, "Preparing the pages", "This page will reload in a moment.", retry=True)

    def health(self, project_id: int) -> Response:
        """What a project's open pages ask for, to keep their first lines up to date. It builds nothing."""
        status = self._data.statuses().get(project_id)
        page = render("project_health.html", live=_live(status), message=not_connected(project_id))
        return Response(page, 200 if status else 404, mimetype="text/html")

    def updates(self, project_id: int) -> Response:
        """The task list's entries for the tasks that changed after `since`. It builds nothing."""
        self._data.status(project_id)
        since = request.args.get("since", 0.0, type=float)
        tasks, until = self._data.snapshots.updates(project_id, since if math.isfinite(since) else 0.0)
        return json_reply(tasks=tasks, until=until)

    def task(self, project_id: int, task_id: int) -> Response:
        self._data.any_snapshot(project_id)
        page = self._data.snapshots.task_page(project_id, task_id)
        if page is None:
            raise NotFound(f"The project has no task {task_id}.")
        return Response(page, mimetype="application/json")


def _live(status: Status | None = None, snapshot: Snapshot | None = None) -> dict[str, Any]:
    return {
        "home": url_for("dashboard.index"),
        "health": request.view_args and url_for("dashboard.health", **request.view_args),
        "now": time.time(),
        "status": status,
        "built": snapshot and snapshot.built,
        "failure": snapshot and snapshot.failure,
        "stale": snapshot and status and snapshot.revision < status.revision,
    }


def _notice(code: int, status: Status | None, heading: str, message: str, retry: bool = False) -> Response:
    page = render(
        "notice.html", live=_live(status), heading=heading, message=message, retry=retry * RETRY_SECONDS
    )
    return Response(page, code, mimetype="text/html")
