"""The report's pages, live, under /projects/."""

import threading
import time
from typing import Any

from flask import Blueprint, Response, request, url_for

from ls_consensus.errors import ConsensusError, ServerError
from ls_consensus.report.packing import as_json
from ls_consensus.report.templating import render
from ls_consensus.service.dashboard_data import MOST_WAITING, DashboardData
from ls_consensus.service.database import StoreError
from ls_consensus.service.snapshots import Snapshot
from ls_consensus.service.status import Status

_RETRY_SECONDS = 3


def blueprint(source: DashboardData) -> Blueprint:
    """The dashboard's routes. The app that registers them checks the password."""
    routes = Blueprint("dashboard", __name__, url_prefix="/projects")
    dashboard = _Dashboard(source)
    routes.add_url_rule("/", "index", dashboard.index)
    for rule in ("/<int:project_id>", "/<int:project_id>/"):
        routes.add_url_rule(rule, "project", dashboard.project)
    routes.add_url_rule("/<int:project_id>/health", "health", dashboard.health)
    task = "/<int:project_id>/tasks/<int:task_id>"
    routes.add_url_rule(task, "task", dashboard.task)
    routes.add_url_rule(f"{task}/resolve", "resolve", dashboard.resolve, methods=["POST"])
    routes.after_request(_guarded)
    return routes


class _Dashboard:
    def __init__(self, source: DashboardData) -> None:
        self._source = source
        self._resolving = threading.Semaphore(MOST_WAITING)

    def index(self) -> Response:
        statuses, trouble = self._source.statuses(), self._source.trouble()
        page = render("projects.html", live=_live(), statuses=statuses, trouble=trouble)
        return Response(page, mimetype="text/html")

    def project(self, project_id: int) -> Response:
        status = self._source.statuses().get(project_id)
        if status is None:
            return _notice(404, None, "No such project", _not_connected(project_id))
        if not status.revision:
            return _notice(200, status, "Waiting for the first sync", "This page will reload.", retry=True)
        try:
            snapshot = self._source.snapshot(project_id, status.revision)
            pages = self._source.snapshots.pages(project_id) if snapshot.revision else None
        except StoreError as error:
            return _notice(503, status, "Nothing to show", str(error), retry=True)
        if pages is not None:
            live = _live(status, snapshot) | {"tasks": f"{url_for('dashboard.index')}{project_id}/tasks/"}
            return Response(pages.render(live=live, chunks=()), mimetype="text/html")
        if snapshot.failure:
            return _notice(200, status, "Nothing to show", snapshot.failure)
        return _notice(503, status, "Preparing the pages", "This page will reload in a moment.", retry=True)

    def health(self, project_id: int) -> Response:
        """What a project's open pages ask for, to keep their first lines up to date. It builds nothing."""
        status = self._source.statuses().get(project_id)
        page = render("project_health.html", live=_live(status), message=_not_connected(project_id))
        return Response(page, 200 if status else 404, mimetype="text/html")

    def task(self, project_id: int, task_id: int) -> Response:
        status, snapshots = self._source.statuses().get(project_id), self._source.snapshots
        if status is None:
            return _json(404, error=_not_connected(project_id))
        try:
            # Going from task to task rebuilds nothing, unless the store has lost the pages.
            if not snapshots.latest(project_id).revision and not (
                status.revision and self._source.snapshot(project_id, status.revision).revision
            ):
                return _json(503, error="The project is still being read. Try again in a moment.")
            page = snapshots.task_page(project_id, task_id)
        except StoreError as error:
            return _json(503, error=str(error))
        if page is None:
            return _json(404, error=f"The project has no task {task_id}.")
        return Response(page, mimetype="application/json")

    def resolve(self, project_id: int, task_id: int) -> Response:
        if not _is_from_our_page():
            return _json(403, error="Only the dashboard's own pages may resolve a task.")
        body = request.get_json(silent=True)
        annotation = body.get("annotation") if isinstance(body, dict) else None
        if type(annotation) is not int or annotation < 0:
            return _json(400, error='The body must be JSON such as {"annotation": 12}.')
        if project_id not in self._source.statuses():
            return _json(404, error=_not_connected(project_id))
        if not self._resolving.acquire(blocking=False):
            return _json(503, error="Other tasks are being resolved. Try again in a moment.")
        try:
            self._source.resolve(project_id, task_id, annotation)
        except ConsensusError as error:
            return _json(502 if isinstance(error, ServerError) else 400, error=str(error))
        finally:
            self._resolving.release()
        return _json(200, resolved=annotation)


def _is_from_our_page() -> bool:
    """A browser sends the password along with any site's request, so that proves nothing.

    Another site cannot add a header without a preflight, which we never grant. No token is needed, so
    any worker can answer.
    """
    if request.headers.get("X-Requested-With") != "ls-consensus":
        return False
    if (site := request.headers.get("Sec-Fetch-Site")) is not None:
        return site == "same-origin"
    origin = request.headers.get("Origin")
    hosts = (request.host, request.headers.get("X-Forwarded-Host"))
    return origin is None or origin.partition("://")[2] in hosts


def _guarded(response: Response) -> Response:
    # The rest of the policy is in the page, which works offline too. Only a header can forbid framing.
    response.headers["Content-Security-Policy"] = "frame-ancestors 'none'"
    response.headers["X-Frame-Options"] = "DENY"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Cache-Control"] = "no-store"
    if response.status_code == 503:
        response.headers["Retry-After"] = str(_RETRY_SECONDS)
    return response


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
        "notice.html", live=_live(status), heading=heading, message=message, retry=retry * _RETRY_SECONDS
    )
    return Response(page, code, mimetype="text/html")


def _json(code: int, /, **body: Any) -> Response:
    return Response(as_json(body).encode(errors="replace"), code, mimetype="application/json")


def _not_connected(project_id: int) -> str:
    return f"Project {project_id} is not connected to this backend."
