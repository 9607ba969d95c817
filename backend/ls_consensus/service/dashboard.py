"""The report's pages, live, under /projects/."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from flask import Blueprint, abort

if TYPE_CHECKING:
    from ls_consensus.analysis.result import Result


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

    @routes.route("/<int:project_id>")
    def project(project_id: int) -> str:
        from ls_consensus.report.html import render_report

        result = source.result(project_id)
        if result is None:
            abort(404)
        return render_report(result)

    return routes
