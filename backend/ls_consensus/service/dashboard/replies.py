"""What every route of the dashboard shares: JSON replies, their headers, and the guard on writes."""

from typing import Any

from flask import Response, request
from werkzeug.exceptions import Forbidden

from ls_consensus.report.packing import as_json

RETRY_SECONDS = 3


def json_reply(code: int = 200, /, **body: Any) -> Response:
    return Response(as_json(body).encode(errors="replace"), code, mimetype="application/json")


def refuse_other_sites() -> None:
    """A browser sends the password along with any site's request, so that proves nothing.

    Another site cannot add a header without a preflight, which we never grant. No token is needed, so
    any worker can answer.
    """
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    hosts = (request.host, request.headers.get("X-Forwarded-Host"))
    ours = (
        site == "same-origin" if site is not None else origin is None or origin.partition("://")[2] in hosts
    )
    if not ours or request.headers.get("X-Requested-With") != "ls-consensus":
        raise Forbidden("Only the dashboard's own pages may change a task.")


def with_safe_headers(response: Response) -> Response:
    # The rest of the policy is in the page, which works offline too. Only a header can forbid framing.
    response.headers.setdefault("Content-Security-Policy", "frame-ancestors 'none'")
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers["X-Frame-Options"] = "DENY"
    response.headers["X-Content-Type-Options"] = "nosniff"
    if response.status_code == 503:
        response.headers["Retry-After"] = str(RETRY_SECONDS)
    return response
