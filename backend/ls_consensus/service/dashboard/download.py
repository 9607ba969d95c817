"""The gold as a file to download. A process of its own analyses the store, so that no webhook waits."""

import json
import subprocess
import sys
import threading
from urllib.parse import quote

from flask import Response, request
from werkzeug.exceptions import ServiceUnavailable

from ls_consensus.errors import InputError
from ls_consensus.options import Options
from ls_consensus.readers.config import parse_config
from ls_consensus.report.export.formats import offered_formats
from ls_consensus.service.dashboard.data import DashboardData
from ls_consensus.service.dashboard.replies import json_reply
from ls_consensus.service.worker.supervisor import child_environment


class Download:
    def __init__(self, data: DashboardData) -> None:
        self._data = data
        self._exporting = threading.Lock()

    def formats(self, project_id: int) -> Response:
        status, info = self._data.status(project_id), self._data.store.info(project_id)
        if info is None or status.options is None:
            raise ServiceUnavailable(status.last_error or "The project is still being read.")
        offers = offered_formats(parse_config(info.config), Options().updated(status.options))
        return json_reply(formats=[offer._asdict() for offer in offers])

    def download(self, project_id: int) -> Response:
        status, given = self._data.status(project_id), request.args
        if not status.revision or status.options is None:
            raise ServiceUnavailable(status.last_error or "The project is still being read.")
        wanted = {"format": given.get("format", "jsonl"), "only": given.get("only", "done")}
        orders = {
            "folder": str(self._data.settings.folder),
            "project": project_id,
            "options": status.options,
            "export": {
                **wanted,
                "control": given.get("control"),
                "soft_labels": given.get("soft_labels") == "true",
            },
        }
        if not self._exporting.acquire(blocking=False):
            raise ServiceUnavailable("Another download is being made. Try again in a moment.")
        try:
            command = [sys.executable, "-P", "-m", "ls_consensus.service.dashboard.exporter"]
            child = subprocess.run(
                command,
                input=json.dumps(orders).encode(),
                stdout=subprocess.PIPE,
                env=child_environment(),
                check=True,
            )
        finally:
            self._exporting.release()
        head, _, content = child.stdout.partition(b"\n")
        made = json.loads(head)
        if "error" in made:
            raise InputError(made["error"])
        headers = {
            "Content-Disposition": f'attachment; filename="project-{project_id}-{made["name"]}"',
            "X-Export-Summary": quote(made["summary"][:2000], safe=" ,.:;()'", errors="replace"),
        }
        return Response(content, headers=headers, mimetype="application/octet-stream")
