"""Label Studio's task JSON, from an export, a request or the API, as records."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from ls_consensus.readers.config import parse_config
from ls_consensus.records import NOTHING, Annotation, Item, Prediction, Project, Task

_ITEM_KEYS = {"from_name", "to_name", "type", "value", "id", "origin"}


def parse_project(tasks: Iterable[Mapping[str, Any]], config: str) -> Project:
    return Project(tuple(map(_task, tasks)), parse_config(config))


def _task(task: Mapping[str, Any]) -> Task:
    predictions = tuple(
        Prediction(p.get("id"), p.get("model_version") or "", _items(p.get("result")), p.get("score"))
        for p in task.get("predictions") or ()
        if isinstance(p, dict)
    )
    versions = {prediction.id: prediction.model_version for prediction in predictions}
    annotations = tuple(
        Annotation(
            a.get("id"),
            str(a.get("completed_by")),
            _items(a.get("result")),
            bool(a.get("was_cancelled")),
            bool(a.get("ground_truth")),
            _time(a.get("created_at")),
            _time(a.get("updated_at")),
            a.get("lead_time"),
            None if a.get("updated_by") is None else str(a["updated_by"]),
            a.get("parent_prediction"),
            versions.get(a.get("parent_prediction") or ""),
            a.get("parent_annotation"),
        )
        for a in task.get("annotations") or ()
    )
    data, meta = task.get("data") or NOTHING, task.get("meta") or NOTHING
    return Task(task["id"], data, annotations, predictions, meta, task.get("overlap"), task.get("is_labeled"))


def _items(result: Any) -> tuple[Item, ...]:
    return tuple(
        Item(
            item.get("from_name", ""),
            item.get("to_name", ""),
            item["type"],
            item.get("value", NOTHING),
            item.get("id"),
            {key: value for key, value in item.items() if key not in _ITEM_KEYS} or NOTHING,
        )
        for item in result or ()
    )


def _time(text: str | None) -> float | None:
    return datetime.fromisoformat(text).timestamp() if text else None
