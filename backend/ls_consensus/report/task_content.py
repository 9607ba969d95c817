"""What a task shows its annotators: text, and media that the page loads only on request."""

import base64
import json
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from ls_consensus import marks
from ls_consensus.records import Json, Project, RecordId, Task

_MEDIA_TAGS = {"image": "image", "audio": "audio", "audioplus": "audio", "video": "video"}
# What browsers show or play.
_ENDINGS = {
    "image": "png|jpe?g|gif|webp|bmp|svg|avif",
    "audio": "mp3|wav|ogg|flac|m4a|opus",
    "video": "mp4|webm|mov",
}
_MEDIA_NAME = re.compile(
    "|".join(rf"(?P<{kind}>^data:{kind}/|\.(?:{ends})(?:$|[?#]))" for kind, ends in _ENDINGS.items()), re.I
)
_CLOUD = ("s3://", "gs://", "azure-blob://")
_EMPTY: tuple[object, ...] = None, "", [], {}
MOST_TEXT = 20_000
_MOST_FIELDS, _MOST_INLINE_MEDIA = 12, 300_000


class TaskContent:
    def __init__(self, project: Project) -> None:
        url = (project.url or "").rstrip("/")
        self._server = url if url.lower().startswith(("http://", "https://")) else None
        self._project = project.id
        self._shown = {c.data_key: c.target_tag for c in project.controls if c.data_key}

    @property
    def task_link(self) -> str | None:
        """A task's id completes it."""
        if self._server is None or self._project is None:
            return None
        return f"{self._server}/projects/{self._project}/data?task="

    def texts(self, task: Task) -> list[str]:
        return [
            text if name in self._shown else f"{name}: {text}"
            for name, value in self._values(task)
            if (text := _text(value))[:5] != "data:"
        ]

    def fields(self, task: Task, without: Sequence[str | None]) -> list[Json]:
        fields: list[Json] = []
        for name, value in self._values(task):
            if value in without:
                continue
            entries = value if isinstance(value, list) and value else [value]
            kind = self._media_kind(name, entries[0])
            if kind is None:
                text = _text(value)
                fields.append({"name": name, "text": text[:MOST_TEXT] + "…" * (len(text) > MOST_TEXT)})
            else:
                urls = [self._url(entry, task) for entry in entries]
                text = ", ".join(map(_caption, entries, urls))
                fields.append({"name": name, "text": text, "media": kind, "urls": urls})
        return fields

    def _values(self, task: Task) -> list[tuple[str, Any]]:
        """Those that the labeling config shows come first."""
        values = [
            (name, value)
            for name, value in task.data.items()
            if name not in marks.COLUMNS and value not in _EMPTY
        ]
        if len(values) > 1:
            values.sort(key=lambda field: field[0] not in self._shown)
        return values[:_MOST_FIELDS]

    def _media_kind(self, name: str, value: Any) -> str | None:
        if not isinstance(value, str):
            return None
        if self._shown.get(name) in _MEDIA_TAGS:
            return _MEDIA_TAGS[self._shown[name]]
        found = (
            _MEDIA_NAME.search(value[:2000]) if value.startswith(("http", "/", "data:", *_CLOUD)) else None
        )
        return found.lastgroup if found else None

    def _url(self, value: Any, task: Task) -> str | None:
        """None where a browser cannot fetch it, as with s3:// when the server is unknown."""
        text = str(value)
        if text.lower().startswith(("http://", "https://")):
            return text
        if text.startswith(("data:image/", "data:audio/", "data:video/")):
            return text if len(text) <= _MOST_INLINE_MEDIA else None
        path = path_on_server(text, task.id)
        return self._server + path if self._server and path else None


def path_on_server(address: str, task: RecordId, servers: Sequence[str] = ()) -> str | None:
    """The path under which Label Studio serves a file that a task names, or None if it is elsewhere."""
    if address.startswith(_CLOUD):
        uri = base64.urlsafe_b64encode(address.encode(errors="replace")).decode()
        # Newer releases call it /resolve/, and keep this name. 1.16 has only this one.
        return f"/tasks/{quote(str(task), safe='')}/presign/?fileuri={uri}"
    if address.startswith("upload/"):  # on a server that keeps its files in a bucket
        return f"/storage-data/uploaded/?filepath={quote(address)}"
    path = next((address[len(server) :] for server in servers if address.startswith(f"{server}/")), address)
    return path if path.startswith("/") else None


def _caption(source: Any, url: str | None) -> str:
    if not str(source).startswith("data:"):
        return str(source)[:300]
    return "" if url else "(embedded, and too large to copy here)"


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
