"""Who may ask, and how much they may send."""

import hmac
import json
from typing import Any
from urllib.parse import urlsplit

from flask import request
from werkzeug.exceptions import Forbidden, RequestEntityTooLarge, Unauthorized

from ls_consensus.errors import InputError
from ls_consensus.records import Json
from ls_consensus.service.settings import Settings, is_loopback

DASHBOARD_PATHS = ("/projects", "/api", "/metrics")

_OPEN_REMEDY = "Set BASIC_AUTH_USER and BASIC_AUTH_PASS, or CONSENSUS_ALLOW_NO_PASSWORD=true."
_CHUNK = 1 << 12


class AccessControl:
    def __init__(self, settings: Settings) -> None:
        self._open = settings.consensus_allow_no_password
        self.limit = settings.max_body_bytes
        self._too_large = settings.too_large
        login = settings.login
        # Label Studio sends a password in Latin-1, and browsers in UTF-8.
        self._keys = [_key(login.header(encoding)) for encoding in ("utf-8", "latin-1")] if login else []
        self._webhook_keys = [_key(login.for_webhooks().header())] if login else []

    def admit(self) -> None:
        """Raises an HTTP error unless the current request may go on."""
        if request.path == "/health":
            return
        if self._keys:
            self._check_password()
        elif not self._open:
            _check_local()
        if (request.content_length or 0) > self.limit:
            raise RequestEntityTooLarge(self._too_large)

    def json_body(self) -> Json:
        # A chunked body declares no length, and Flask 1.1 limits forms only.
        content = bytearray()
        while chunk := request.stream.read(_CHUNK):
            content += chunk
            if len(content) > self.limit:
                raise RequestEntityTooLarge(self._too_large)
        try:
            body: Any = json.loads(content)
        except (ValueError, RecursionError):
            raise InputError("The request's body is not valid JSON.") from None
        if not isinstance(body, dict):
            raise InputError("The request's body must be a JSON object.")
        return body

    def _check_password(self) -> None:
        given = _key(request.headers.get("Authorization", ""))
        keys = self._keys + self._webhook_keys if request.path == "/webhook" else self._keys
        if not any(hmac.compare_digest(given, key) for key in keys):
            raise Unauthorized("This needs the backend's BASIC_AUTH_USER and BASIC_AUTH_PASS.")


def _check_local() -> None:
    """Under another WSGI server we do not choose the address, so the rule is applied to each request."""
    if request.remote_addr and not is_loopback(request.remote_addr):
        raise Forbidden(f"Without a password, only this machine is served. {_OPEN_REMEDY}")
    # A web page can point its own name at loopback, and would then read the dashboard.
    if request.path.startswith(DASHBOARD_PATHS) and not is_loopback(_host()):
        raise Forbidden(f"Without a password, open this page at localhost. {_OPEN_REMEDY}")


def _host() -> str:
    try:
        return urlsplit(f"//{request.headers.get('Host', 'localhost')}").hostname or ""
    except ValueError:
        return ""


def _key(header: str) -> bytes:
    scheme, _, credentials = header.strip().partition(" ")
    return f"{scheme.lower()} {credentials.strip()}".encode(errors="replace")
