"""What label-studio-ml's own server lacks, added to its Flask app.

Version 1 checks no password. Version 2 refuses the webhook's key, drops most events before a model sees
them, and has no /versions. Neither keeps a worker. So our app hears a request first, and theirs then calls
the model.
"""

import io
import json
import logging
import sys
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from ls_consensus import marks
from ls_consensus.errors import InputError
from ls_consensus.service.access import DASHBOARD_PATHS, AccessControl
from ls_consensus.service.app import create_app, error_reply
from ls_consensus.service.embedded import QUEUED
from ls_consensus.service.settings import Settings, load_settings

_EXTENSION = "ls_consensus"


class _Service(NamedTuple):
    settings: Settings
    app: Flask
    access: AccessControl


class ExtendedServer:
    """Our service starts with their `run`, or under another WSGI server with the first request."""

    def __init__(self, api: Any, theirs: Any, model: Any) -> None:
        self._api, self._model = api, model
        self._service: _Service | None = None
        self._starting = threading.Lock()
        self._their_run, theirs.run = theirs.run, self._run
        self._their_wsgi_app, theirs.wsgi_app = theirs.wsgi_app, self._wsgi_app
        theirs.before_request_funcs.setdefault(None, []).insert(0, self._hear_first)
        theirs.after_request_funcs.setdefault(None, []).append(_name_our_version)
        # At DEBUG it would log each request's password and token.
        logging.getLogger(api.__name__).setLevel(logging.INFO)

    def settings(self, port: int | None = None) -> Settings:
        if self._service:
            return self._service.settings
        # Version 2 also takes its password from flags, and from variables of its own.
        user, password = getattr(self._api, "BASIC_AUTH", None) or (None, None)
        return load_settings(port=port, basic_auth_user=user, basic_auth_pass=password)

    def _started(self, port: int | None = None) -> _Service:
        with self._starting:
            if self._service is None:
                settings = self.settings(port)
                self._service = _Service(settings, create_app(settings), AccessControl(settings))
            return self._service

    def _run(self, host: str | None = None, port: int | None = None, *more: Any, **options: Any) -> None:
        try:
            self._started(port or None)
        except InputError as error:
            sys.exit(f"Error: {error}")
        self._their_run(host, port, *more, **options)

    def _wsgi_app(self, environ: dict[str, Any], start_response: Callable[..., Any]) -> Any:
        ours, path = self._started().app, environ.get("PATH_INFO", "")
        return (ours if path.startswith(DASHBOARD_PATHS) else self._their_wsgi_app)(environ, start_response)

    def _hear_first(self) -> Any:
        """A reply that ends the request, or None to let their routes answer."""
        settings, ours, access = self._started()
        if login := settings.login:
            try:
                access.admit()
            except HTTPException as refusal:
                return error_reply(refusal, settings)
            # Their check comes next, and knows neither the webhook's key nor that /health is open.
            request.environ["HTTP_AUTHORIZATION"] = login.header()
        if request.path in ("/setup", "/webhook", "/versions"):
            reply = Response.from_app(ours, _copy_of_request(), buffered=True)
            if reply.status_code != 200 or request.path == "/versions":
                return reply
        if request.path == "/webhook":
            if not self._model_handles_events():
                return reply  # version 1 would start a process and keep a folder for each event
            request.get_json()[QUEUED] = True
        return None

    def _model_handles_events(self) -> bool:
        """Whether the class that is served does more with an event than ours does."""
        served = getattr(self._api, "MODEL_CLASS", None) or self._api.LabelStudioMLManager.model_class
        return (served.fit, served.process_event) != (self._model.fit, self._model.process_event)


def extend(api: Any, model: type) -> ExtendedServer:
    """Extend the server of the module `label_studio_ml.api` for our model's class, once."""
    theirs: Flask = api._server  # what `init_app` returns, later than a model is imported
    if _EXTENSION not in theirs.extensions:
        theirs.extensions[_EXTENSION] = ExtendedServer(api, theirs, model)
    extended: ExtendedServer = theirs.extensions[_EXTENSION]
    return extended


def _copy_of_request() -> dict[str, Any]:
    """Without the caller's address: their server serves other machines, with or without a password."""
    body = request.get_data()
    copy = {**request.environ, "wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(len(body))}
    return {name: value for name, value in copy.items() if name != "REMOTE_ADDR"}


def _name_our_version(reply: Response) -> Response:
    """Version 1 names its last job, by which we would not know a backend that was added by hand."""
    if request.path == "/setup" and reply.status_code == 200:
        reply.set_data(json.dumps({"model_version": marks.MODEL_VERSION}))
    return reply
