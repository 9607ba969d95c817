"""The dashboard's addresses."""

from flask import Blueprint

from ls_consensus.service.access import AccessControl
from ls_consensus.service.dashboard.api import Api
from ls_consensus.service.dashboard.data import DashboardData
from ls_consensus.service.dashboard.download import Download
from ls_consensus.service.dashboard.media import Media
from ls_consensus.service.dashboard.pages import LivePages
from ls_consensus.service.dashboard.replies import refuse_other_sites, with_safe_headers
from ls_consensus.service.dashboard.review import Review
from ls_consensus.service.settings import Settings

_PROJECT = "/projects/<int:project_id>"
_TASK = f"{_PROJECT}/tasks/<int:task_id>"


def blueprint(settings: Settings, access: AccessControl) -> Blueprint:
    data = DashboardData(settings)
    pages, review, api, download = LivePages(data), Review(data, access), Api(data), Download(data)
    routes = Blueprint("dashboard", __name__)
    for method, rule, view in (
        ("GET", "/projects/", pages.index),
        ("GET", _PROJECT, pages.project),
        ("GET", f"{_PROJECT}/", pages.project),
        ("GET", f"{_PROJECT}/health", pages.health),
        ("GET", f"{_PROJECT}/updates", pages.updates),
        ("GET", f"{_PROJECT}/disputes", review.disputes),
        ("GET", f"{_PROJECT}/formats", download.formats),
        ("GET", f"{_PROJECT}/download", download.download),
        ("GET", _TASK, pages.task),
        ("GET", f"{_TASK}/media", Media(data).media),
        ("GET", f"{_TASK}/choices", review.choices),
        ("POST", f"{_TASK}/choices", review.choose),
        ("POST", f"{_TASK}/resolve", review.resolve),
        ("DELETE", f"{_TASK}/resolve", review.unresolve),
        ("GET", f"/api{_PROJECT}", api.document),
        ("GET", f"/api{_PROJECT}/tasks", api.tasks),
    ):
        routes.add_url_rule(rule, view.__name__, view, methods=[method])
    routes.before_request(refuse_other_sites)
    routes.after_request(with_safe_headers)
    return routes
