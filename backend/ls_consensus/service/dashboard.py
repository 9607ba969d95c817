"""The report's pages, live, under /projects/."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from flask import Blueprint, Response, request, url_for

from ls_consensus.errors import ConsensusError, ServerError
from ls_consensus.report.packing import as_json
from ls_consensus.service.snapshots import MOST_WAITING, Snapshot, Snapshots

if TYPE_CHECKING:
    from ls_consensus.analysis.result import Result

_RETRY_SECONDS = 3


@dataclass(frozen=True, slots=True)
class ProjectStatus:
    id: int
    title: str
    revision: object  # compared with ==; changes whenever the project's tasks, config or options do
    queue_depth: int = 0  # tasks waiting to be looked at
    lag: float = 0.0  # seconds that the oldest of them has waited
    last_sync: float | None = None  # seconds since the epoch
    last_error: str | None = None  # without secrets
    last_error_at: float | None = None
    failing: bool = True  # False once the last error is over
    warnings: Sequence[str] = ()  # why the service holds back, such as a budget that is used up


class Source(Protocol):
    """What the dashboard needs from the service, in whichever worker process it runs."""

    def statuses(self) -> Sequence[ProjectStatus]:
        """Every connected project. Called on each request, so it must be quick."""

    def result(self, project_id: int) -> "Result | None":
        """The analysis of the project as it now stands, or None before its first sync.

        May be slow: it is called from one background thread, and only for a new revision.
        """

    def resolve(self, project_id: int, task_id: int, annotation_id: int) -> None:
        """Make the annotation the task's gold, and return once `result` would show it.

        Raises InputError or ServerError with a message for the reviewer.
        """


def blueprint(source: Source) -> Blueprint:
    """The dashboard's routes. The app that registers them checks the password."""
    routes = Blueprint("dashboard", __name__, url_prefix="/projects")
    dashboard = _Dashboard(source)
    routes.add_url_rule("/", "index", dashboard.index)
    for rule in ("/<int:project_id>", "/<int:project_id>/"):
        routes.add_url_rule(rule, "project", dashboard.project)
    task = "/<int:project_id>/tasks/<int:task_id>"
    routes.add_url_rule(task, "task", dashboard.task)
    routes.add_url_rule(f"{task}/resolve", "resolve", dashboard.resolve, methods=["POST"])
    routes.after_request(_guarded)
    return routes


class _Dashboard:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._snapshots = Snapshots(source.result)
        self._resolving = threading.Semaphore(MOST_WAITING)

    def index(self) -> Response:
        return _page("projects.html", statuses=sorted(self._source.statuses(), key=lambda status: status.id))

    def project(self, project_id: int) -> Response:
        status = self._status(project_id)
        if status is None:
            return _notice(404, None, "No such project", _not_connected(project_id))
        snapshot = self._snapshots.current(project_id, status.revision)
        if snapshot is None:
            return _notice(
                503, status, "Preparing the pages", "This page will reload in a moment.", retry=True
            )
        if snapshot.pages is not None:
            live = _live(status, snapshot)
            return Response(snapshot.pages.render(live=live, chunks=()), mimetype="text/html")
        if snapshot.failure:
            return _notice(200, status, "Nothing to show", snapshot.failure)
        return _notice(200, status, "Waiting for the first sync", "This page will reload.", retry=True)

    def task(self, project_id: int, task_id: int) -> Response:
        status = self._status(project_id)
        if status is None:
            return _json(404, error=_not_connected(project_id))
        snapshot = self._snapshots.kept(project_id)
        # Reading tasks rebuilds nothing, unless the page came from another worker with a newer snapshot.
        if (
            not snapshot
            or not snapshot.pages
            or snapshot.built < request.args.get("built", time.time(), float)
        ):
            snapshot = self._snapshots.current(project_id, status.revision)
        if snapshot is None or snapshot.pages is None:
            return _json(503, error="The project is still being read. Try again in a moment.")
        task = snapshot.pages.task(str(task_id))
        return _json(404, error=f"The project has no task {task_id}.") if task is None else _json(200, **task)

    def resolve(self, project_id: int, task_id: int) -> Response:
        if not _is_from_our_page():
            return _json(403, error="Only the dashboard's own pages may resolve a task.")
        body = request.get_json(silent=True)
        annotation = body.get("annotation") if isinstance(body, dict) else None
        if type(annotation) is not int or annotation < 0:
            return _json(400, error='The body must be JSON such as {"annotation": 12}.')
        if self._status(project_id) is None:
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

    def _status(self, project_id: int) -> ProjectStatus | None:
        return next((status for status in self._source.statuses() if status.id == project_id), None)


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


def _live(status: ProjectStatus | None, snapshot: Snapshot | None = None) -> dict[str, Any]:
    home = url_for("dashboard.index")
    return {
        "home": home,
        "now": time.time(),
        "status": status,
        "tasks": status and f"{home}{status.id}/tasks/",
        "built": snapshot and snapshot.built,
        "failure": snapshot and snapshot.failure,
        "stale": snapshot and status and snapshot.revision != status.revision,
    }


def _page(template: str, code: int = 200, status: ProjectStatus | None = None, **context: Any) -> Response:
    from ls_consensus.report.templating import render

    return Response(render(template, live=_live(status), **context), code, mimetype="text/html")


def _notice(
    code: int, status: ProjectStatus | None, heading: str, message: str, retry: bool = False
) -> Response:
    return _page("notice.html", code, status, heading=heading, message=message, retry=retry * _RETRY_SECONDS)


def _json(code: int, /, **body: Any) -> Response:
    return Response(as_json(body).encode(errors="replace"), code, mimetype="application/json")


def _not_connected(project_id: int) -> str:
    return f"Project {project_id} is not connected to this backend."
