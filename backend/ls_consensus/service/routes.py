"""The routes of a Label Studio ML backend. Each answers at once, and leaves work to the worker."""

import logging
from functools import lru_cache
from typing import Any

from flask import Blueprint, Response, jsonify, redirect
from prometheus_client import CONTENT_TYPE_LATEST

from ls_consensus import marks
from ls_consensus.analysis.controls import supported_controls
from ls_consensus.errors import InputError
from ls_consensus.labelstudio.addresses import NO_SERVER
from ls_consensus.labelstudio.sync_options import parse_extra_params
from ls_consensus.options import Options
from ls_consensus.readers.config import parse_config
from ls_consensus.service.access import AccessControl
from ls_consensus.service.database import StoreError
from ls_consensus.service.events import named_job, project_id
from ls_consensus.service.metrics import render_metrics
from ls_consensus.service.predict import Predictor
from ls_consensus.service.settings import Settings
from ls_consensus.service.store import Job, Store
from ls_consensus.version import __version__

log = logging.getLogger(__name__)

# The server waits one second for a webhook, inside the annotator's submit.
_PATIENCE_SECONDS = 0.4


def blueprint(settings: Settings, access: AccessControl) -> Blueprint:
    routes = Blueprint("backend", __name__)
    store = Store(settings.folder, _PATIENCE_SECONDS)
    predictor = Predictor(settings, store)

    def enqueue(job: Job | None, doubt_settings: bool = False) -> bool:
        if job is None or not settings.has_server:
            return False
        try:
            store.enqueue(job, doubt_settings)
        except StoreError as error:
            log.warning("project %d: %s The next catch-up makes up for it.", job.project, error)
            return False
        return True

    @routes.route("/")
    def home() -> Any:
        return redirect("projects/")

    @routes.route("/health")
    def health() -> Response:
        return jsonify(status="UP", model_class=marks.MODEL_VERSION, version=__version__)

    @routes.route("/versions", methods=["GET", "POST"])
    def versions() -> Response:
        return jsonify(
            versions=[marks.MODEL_VERSION, settings.instance if settings.has_server else NO_SERVER]
        )

    @routes.route("/setup", methods=["POST"])
    def setup() -> Response:
        """Its body also holds a token and a host name, which are neither used nor kept."""
        body = access.json_body()
        project, config = project_id(body.get("project")), body.get("schema")
        if project is None or not isinstance(config, str):
            raise InputError("/setup needs a `project`, and the labeling config as `schema`.")
        # First, so that the worker hears of an edit that has made the project unusable.
        enqueue(Job(project, "settings"))
        values = parse_extra_params(body.get("extra_params"))
        _check_config(config, predictor.options(values))
        try:
            if store.setup_options(project) != values:
                store.note_setup(project, values)
        except StoreError as error:
            log.warning("project %d: %s", project, error)
        return jsonify(model_version=marks.MODEL_VERSION)

    @routes.route("/predict", methods=["POST"])
    def predict() -> Response:
        body = access.json_body()
        results, problems = predictor.predict(
            body.get("tasks"), body.get("label_config"), body.get("project")
        )
        listed = [{"code": p.code, "task": p.task, "message": p.message} for p in problems]
        return jsonify(results=results, model_version=marks.MODEL_VERSION, problems=listed)

    @routes.route("/webhook", methods=["POST"])
    def webhook() -> Response:
        job = named_job(access.json_body())
        return jsonify(status="ok", queued=enqueue(job, job is not None and job.kind == "settings"))

    @routes.route("/metrics")
    def metrics() -> Response:
        return Response(render_metrics(store), content_type=CONTENT_TYPE_LATEST)

    return routes


@lru_cache(maxsize=32)
def _check_config(config: str, options: Options) -> None:
    """/setup comes before every lookup of a prediction."""
    supported_controls(parse_config(config), options)
