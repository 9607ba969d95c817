"""A task's audio, images and video, fetched with our token, which never reaches the browser.

A request names a task's field, never an address, and only Label Studio's own routes for files are asked.
"""

import re
import threading
from urllib.parse import unquote

from flask import Response, redirect, request
from werkzeug.exceptions import BadGateway, NotFound, ServiceUnavailable
from werkzeug.wrappers import Response as Reply

from ls_consensus.report.task_content import path_on_server
from ls_consensus.service.dashboard.data import DashboardData

_FILE_ROUTES = re.compile(
    r"/data/upload/.+|/data/local-files/|/storage-data/uploaded/|/tasks/\d+/(presign|resolve)/"
)
# A browser stops reading a long recording once it has enough, which would hold one of our threads.
_PART_BYTES = 1 << 21
_MOST_AT_ONCE, _WAIT_SECONDS = 6, 2
_PASSED_ON = ("Content-Length", "Content-Range", "Accept-Ranges", "Content-Encoding")


class Media:
    def __init__(self, data: DashboardData) -> None:
        self._data = data
        self._sending = threading.Semaphore(_MOST_AT_ONCE)

    def media(self, project_id: int, task_id: int) -> Reply:
        path = self._path(project_id, task_id)
        if not self._sending.acquire(timeout=_WAIT_SECONDS):
            raise ServiceUnavailable("Other files are being sent. Try again in a moment.")
        try:
            response = self._fetch(path)
        except BaseException:
            self._sending.release()
            raise
        response.call_on_close(self._sending.release)
        return response

    def _path(self, project: int, task_id: int) -> str:
        data, item = self._data.task(project, task_id)["data"], request.args.get("item", 0, type=int)
        value = data.get(request.args.get("field")) if isinstance(data, dict) else None
        if isinstance(value, list):
            value = value[item] if 0 <= item < len(value) else None
        info = self._data.store.info(project)
        servers = self._data.settings.shown_url, *([info.url] if info else [])
        path = path_on_server(value, task_id, servers) if isinstance(value, str) else None
        if path is None or not _is_file_route(path, task_id):
            raise NotFound("That field holds no file that Label Studio serves.")
        return path

    def _fetch(self, path: str) -> Reply:
        reply = self._data.client.open_file(path, _bounded_range())
        if not reply.is_success:
            reply.close()
            target = reply.headers.get("Location", "")
            if reply.is_redirect and target.startswith(("http://", "https://")):
                return redirect(target, 303)  # a signed address, for the browser to fetch from the bucket
            raise BadGateway(f"Label Studio answered {reply.status_code} for this file.")
        sort = reply.headers.get("Content-Type", "")
        headers = {name: reply.headers[name] for name in _PASSED_ON if name in reply.headers}
        # Opened by itself, an uploaded page or drawing must not run with the dashboard's rights.
        headers |= {
            "Content-Security-Policy": "sandbox; default-src 'none'",
            "Cache-Control": "private, max-age=600",
        }
        sort = sort if sort.startswith(("audio/", "video/", "image/")) else "application/octet-stream"
        response = Response(reply.iter_raw(), reply.status_code, headers, content_type=sort)
        response.call_on_close(reply.close)
        return response


def _is_file_route(path: str, task_id: int) -> bool:
    route = unquote(path.partition("?")[0])
    plain = route.isprintable() and "\\" not in route and not {"..", "."} & set(route.split("/"))
    own = not route.startswith("/tasks/") or route.startswith(f"/tasks/{task_id}/")
    return plain and own and path.isprintable() and _FILE_ROUTES.fullmatch(route) is not None


def _bounded_range() -> str | None:
    if request.range is None or request.range.units != "bytes" or (start := request.range.ranges[0][0]) < 0:
        return None
    return f"bytes={start}-{min(request.range.ranges[0][1] or start + _PART_BYTES, start + _PART_BYTES) - 1}"
