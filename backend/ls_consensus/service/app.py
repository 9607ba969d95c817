"""The WSGI application."""

import logging
from http import HTTPStatus
from typing import Any

from flask import Flask, jsonify, request
from werkzeug.exceptions import HTTPException

from ls_consensus.errors import InputError, ServerError
from ls_consensus.service import routes
from ls_consensus.service.access import AccessControl
from ls_consensus.service.dashboard import routes as dashboard
from ls_consensus.service.database import StoreError, check_store
from ls_consensus.service.logs import describe, start_logging
from ls_consensus.service.settings import Settings, load_settings
from ls_consensus.service.worker.supervisor import Supervisor

log = logging.getLogger(__name__)


def create_app(settings: Settings | None = None, *, with_worker: bool = True) -> Flask:
    """Settings default to the environment. Raises InputError if they or the store cannot be used."""
    settings = settings or load_settings()
    start_logging(settings)
    check_store(settings.folder, needed=settings.has_server)
    app = Flask(__name__, static_folder=None)
    access = AccessControl(settings)
    app.config["MAX_CONTENT_LENGTH"] = 2 * access.limit  # for bodies that `access` does not read itself
    app.before_request(access.admit)
    app.register_blueprint(routes.blueprint(settings, access))
    app.register_blueprint(dashboard.blueprint(settings, access))
    app.register_error_handler(Exception, lambda error: error_reply(error, settings))
    if not settings.has_server:
        log.warning("LABEL_STUDIO_URL and LABEL_STUDIO_API_KEY are not both set, so only /predict will work.")
    elif with_worker:
        Supervisor(settings).start()
    return app


def error_reply(error: Exception, settings: Settings) -> Any:
    if isinstance(error, HTTPException):
        status, message = error.code or HTTPStatus.BAD_REQUEST, error.description
    elif isinstance(error, ServerError | StoreError):
        status = HTTPStatus.BAD_GATEWAY if isinstance(error, ServerError) else HTTPStatus.SERVICE_UNAVAILABLE
        message = describe(error, settings)
    elif isinstance(error, InputError):
        status, message = HTTPStatus.BAD_REQUEST, describe(error, settings)
        log.warning("%s refused: %s", request.path, message)
    else:
        status, message = (
            HTTPStatus.INTERNAL_SERVER_ERROR,
            "Something went wrong. The backend's log has more.",
        )
        log.error(
            "%s failed: %s", request.path, describe(error, settings), exc_info=log.isEnabledFor(logging.DEBUG)
        )
    reply = jsonify(error=message)
    if status == HTTPStatus.UNAUTHORIZED:
        reply.headers["WWW-Authenticate"] = 'Basic realm="ls-consensus", charset="UTF-8"'
    return reply, int(status)
