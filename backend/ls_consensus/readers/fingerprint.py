"""A task's data in a form that is the same in every project and file format that holds it."""

import base64
import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import parse_qsl, unquote

from ls_consensus import marks

_ADDRESS = re.compile(r"(?:[a-z][a-z0-9+.-]*://|/|upload/)[^\n]*", re.IGNORECASE)
# The server files an upload under the project's id, behind eight random digits (earlier, a whole UUID).
_UPLOAD = re.compile(
    r"(?:^|/data/|filepath=)upload/(?:\d+/)?(?:[0-9a-f]{8}(?:(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})?-)?([^?&]+)"
)
_PROXIED = re.compile(r"/(?:tasks|projects)/\d+/(?:presign|resolve)/?\?fileuri=([^&]+)")
_LOCAL_FILE = re.compile(r"/data/local-files/?\?d=([^&]+)")
_SIGNING = re.compile(
    r"x-(amz|goog|oss)-.*|(aws|oss)accesskeyid|googleaccessid|signature|expires|policy|key-pair-id|token",
    re.IGNORECASE,
)
_AZURE_SIGNING = re.compile(r"s[a-z]{1,4}|rsc[a-z]")


def fields_of(data: Mapping[str, Any]) -> list[str]:
    """The task's own fields, without the columns that we write."""
    return [field for field in data if field not in marks.COLUMNS]


def fingerprint(data: Mapping[str, Any], fields: Iterable[str] | None = None) -> tuple[tuple[str, str], ...]:
    """Equal for the same content. Empty fields are left out, as a CSV file cannot tell them from absent."""
    names = sorted(fields_of(data), key=str) if fields is None else fields
    return tuple((name, text) for name in names if (text := comparable(data.get(name))))


def comparable(value: Any) -> str:
    """A value as text, without what differs between projects: upload prefixes, signatures, spacing."""
    if isinstance(value, str):
        text = unicodedata.normalize("NFC", value.strip()).replace("\r\n", "\n")
        return _address(text) if _ADDRESS.fullmatch(text) else text
    if isinstance(value, dict):
        return json.dumps(fingerprint(value)) if value else ""
    if isinstance(value, list | tuple):
        return json.dumps([comparable(entry) for entry in value]) if value else ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _address(url: str) -> str:
    if proxied := _PROXIED.search(url):
        try:
            return base64.urlsafe_b64decode(unquote(proxied[1])).decode()
        except ValueError:
            return unquote(proxied[1])
    if stored := _UPLOAD.search(url) or _LOCAL_FILE.search(url):
        return unquote(stored[1])
    path, _, query = url.partition("?")
    parameters = sorted(parse_qsl(query, keep_blank_values=True))
    azure = any(name == "sig" for name, _ in parameters)
    kept = [
        f"{name}={value}"
        for name, value in parameters
        if not _SIGNING.fullmatch(name) and not (azure and _AZURE_SIGNING.fullmatch(name))
    ]
    return f"{path}?{'&'.join(kept)}" if kept else path
