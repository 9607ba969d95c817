"""Predictions from the annotations in a request, with no server involved."""

import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ls_consensus import marks
from ls_consensus.analysis.pipeline import analyze
from ls_consensus.errors import InputError
from ls_consensus.labelstudio.sync_options import parse_extra_params, parse_sync_options
from ls_consensus.labelstudio.writeback.desired_state import desired_state
from ls_consensus.options import Options
from ls_consensus.readers.tasks import parse_project
from ls_consensus.records import Json, Problem
from ls_consensus.service.database import StoreError
from ls_consensus.service.events import project_id
from ls_consensus.service.settings import Settings
from ls_consensus.service.status import Status
from ls_consensus.service.store import Store

# What the worker saw of pre-fill holds for this many of its passes.
_TRUSTED_PASSES = 3


class Predictor:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store = settings, store

    def options(self, values: Mapping[str, Any]) -> Options:
        return parse_sync_options({**self._settings.consensus_defaults, **values}).options

    def predict(
        self, tasks: Any, config: Any, project: Any = None, extra_params: Any = None
    ) -> tuple[list[Any], list[Problem]]:
        """For each task a prediction, or an empty list, which Label Studio takes for none."""
        if not isinstance(tasks, list) or not all(isinstance(task, dict) for task in tasks):
            raise InputError("`tasks` must be a list of task objects.")
        if not isinstance(config, str | None):
            raise InputError("`label_config` must be the labeling config as text.")
        if config is None and not any(task.get("annotations") for task in tasks):
            return [[] for _ in tasks], []
        status, options = self._known(
            project_id(project) or project_id(tasks[0].get("project") if tasks else None), extra_params
        )
        records = parse_project(_with_distinct_ids(tasks), config)
        result, controls = analyze(records, options), records.controls
        may_show = self._prefill_is_off(status)
        predictions = [
            (
                task.get("is_labeled") is not False
                or (may_show and not marks.audit_mark(found.task_votes.task))
            )
            and desired_state(found, options, controls).prediction
            for task, found in zip(tasks, result.tasks, strict=True)
        ]
        return [prediction or [] for prediction in predictions], result.problems

    def _known(self, project: int | None, extra_params: Any) -> tuple[Status | None, Options]:
        """The options as the worker read them from the server, or else as /setup gave them."""
        status = values = None
        if project is not None:
            with suppress(StoreError):
                status = self._store.statuses().get(project) if self._settings.has_server else None
                values = (status and status.options) or self._store.setup_options(project)
        return status, self.options(values or parse_extra_params(extra_params))

    def _prefill_is_off(self, status: Status | None) -> bool:
        trusted_for = _TRUSTED_PASSES * max(self._settings.consensus_catch_up_seconds, 5)
        return status is not None and status.prefill_off and time.time() - status.checked_at < trusted_for


def _with_distinct_ids(tasks: list[Json]) -> list[Json]:
    ids = {task["id"] for task in tasks if type(task.get("id")) is int}
    return tasks if len(ids) == len(tasks) else [{**task, "id": n} for n, task in enumerate(tasks, 1)]
