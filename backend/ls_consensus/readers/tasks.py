"""Label Studio's task JSON, from an export, a request or the API, as records."""

import math
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from ls_consensus import marks
from ls_consensus.errors import BadAnswerError, InputError
from ls_consensus.readers.annotator_directory import UNNAMED, AnnotatorDirectory
from ls_consensus.readers.config import parse_config
from ls_consensus.readers.duplicates import with_unique_ids
from ls_consensus.readers.infer import with_controls
from ls_consensus.readers.results import ResultParser, describe
from ls_consensus.records import NOTHING, Annotation, Prediction, Problem, Project, RecordId, Task

_ID_TYPES = (int, str)
_new = tuple.__new__


def parse_project(tasks: Iterable[Mapping[str, Any]], config: str | None = None) -> Project:
    """Raises InputError for a wrong overall shape. A bad annotation is left out and listed in `problems`."""
    controls = None if config is None else parse_config(config)
    if isinstance(tasks, str | bytes | Mapping) or not isinstance(tasks, Iterable):
        raise InputError(f"The tasks must be a list, but are {describe(tasks)}.")
    parser = TaskParser()
    for task in tasks:
        parser.add(task)
    return with_controls(parser.project(), controls)


class TaskParser:
    """Takes tasks one at a time, so that a large file's JSON objects never exist all at once."""

    def __init__(self) -> None:
        self._tasks: list[Task] = []
        self._problems: list[Problem] = []
        self._people = AnnotatorDirectory()
        self._results = ResultParser()
        self._unnamed = 0  # on the current task
        self._most_unnamed = 0
        self._bare_predictions = 0  # tasks with the id of another model's prediction and nothing more

    def add(self, task: Any) -> None:
        if not isinstance(task, dict | Mapping):
            raise InputError(f"Task number {len(self._tasks) + 1} is {describe(task)}, not an object.")
        get = task.get
        id = _id(get("id"))
        if id is None:
            id = len(self._tasks) + 1
        data, meta, overlap, labeled = get("data"), get("meta"), get("overlap"), get("is_labeled")
        if data is not None and not isinstance(data, dict):
            self._problems.append(Problem("bad_task", f"Its data is {describe(data)}, not an object.", id))
        predictions = self._predictions(get("predictions")) if get("predictions") else ()
        if isinstance(listed := get("predictions"), list) and listed:
            ours = isinstance(data, dict) and data.get(marks.STATUS) is not None
            self._bare_predictions += sum(type(entry) is int for entry in listed) > ours
        self._tasks.append(
            Task(
                id,
                data if isinstance(data, dict) else NOTHING,
                self._annotations(get("annotations") or get("completions") or (), id, predictions),
                predictions,
                meta if meta and isinstance(meta, dict) else NOTHING,
                overlap if type(overlap) is int else None,
                labeled if type(labeled) is bool else None,
            )
        )

    def project(self) -> Project:
        """What was added, as yet without controls."""
        problems = list(self._problems)
        if self._most_unnamed > 1:
            message = (
                "Some annotations name no user. Those on one task are taken for different people and "
                "numbered by position, so figures for each annotator mean little."
            )
            problems.append(Problem("unnamed_annotators", message))
        if self._bare_predictions:
            message = (
                f"{self._bare_predictions:,} tasks have only the ids of their predictions, as the Export "
                "button writes them, so no model is scored, votes or is known as a draft there. Read the "
                "project with `--project ID` instead, or take a snapshot by `POST /api/projects/ID/exports/`"
                ' and `{"serialization_options": {"predictions": {"only_id": false}}}`.'
            )
            problems.append(Problem("predictions_as_ids", message))
        tasks = with_unique_ids(self._tasks, problems)
        return Project(tasks, (), self._people.names, self._people.emails, tuple(problems))

    def _annotations(
        self, entries: Any, task: RecordId, predictions: tuple[Prediction, ...]
    ) -> tuple[Annotation, ...]:
        if not isinstance(entries, list | tuple):
            message = f"Its annotations are {describe(entries)}, not a list, and are left out."
            self._problems.append(Problem("bad_task", message, task))
            return ()
        self._unnamed = 0
        annotations = []
        for entry in entries:
            try:
                annotations.append(self._annotation(entry, predictions))
            except BadAnswerError as error:
                id = _id(entry.get("id")) if isinstance(entry, dict) else None
                name = "An annotation" if id is None else f"Annotation {id}"
                self._problems.append(Problem("bad_annotation", f"{name} is left out: {error}.", task))
        return tuple(annotations)

    def _annotation(self, entry: Any, predictions: tuple[Prediction, ...]) -> Annotation:
        """This runs for every annotation, so the usual case makes as few calls as it can."""
        if not isinstance(entry, dict):
            raise BadAnswerError(f"it is {describe(entry)}, not an object")
        get, ids = entry.get, self._people.ids
        skipped = bool(get("was_cancelled") or get("skipped"))
        if "result" not in entry and not skipped:
            raise BadAnswerError("it has no result")
        items = self._results.items(get("result"))
        id, user, editor = get("id"), get("completed_by"), get("updated_by")
        who = (type(user) is int and ids.get(user)) or self._annotator(user, get("created_username"))
        if editor is not None:
            editor = who if editor == user else self._editor(editor)
        created, updated, lead_time = get("created_at"), get("updated_at"), get("lead_time")
        prediction, parent, model = get("parent_prediction"), get("parent_annotation"), None
        if prediction is not None:
            prediction, model = _parent_prediction(entry, predictions)
        fields = (
            id if type(id) is int else _id(id),
            who,
            items,
            skipped,
            bool(get("ground_truth")),
            None if created is None else _time(created),
            None if updated is None else _time(updated),
            None if lead_time is None else _number(lead_time),
            editor,
            prediction,
            model,
            None if parent is None else _id(parent),
            bool(predictions) and _has_predicted_items(get("result")),
            ("last_action" in entry or "reviews" in entry) and _is_rejected(entry),
        )
        return _new(Annotation, fields)

    def _annotator(self, user: Any, username: Any) -> str:
        who = self._people.identify(user, username)
        if who is None:
            self._unnamed += 1
            self._most_unnamed = max(self._most_unnamed, self._unnamed)
            return f"{UNNAMED} {self._unnamed}"
        return who

    def _editor(self, user: Any) -> str | None:
        id = _id(user.get("id") if isinstance(user, dict) else user)
        return None if id is None else str(id)

    def _predictions(self, entries: Any) -> tuple[Prediction, ...]:
        """Exports list bare ids, which tell nothing. A prediction is no vote, so a bad one is kept empty."""
        predictions = []
        for entry in entries if isinstance(entries, list | tuple) else ():
            if not isinstance(entry, dict):
                continue
            try:
                items = self._results.items(entry.get("result"))
            except BadAnswerError:
                items = ()
            version = str(entry.get("model_version") or "")
            predictions.append(Prediction(_id(entry.get("id")), version, items, _number(entry.get("score"))))
        return tuple(predictions)


def _is_rejected(annotation: Mapping[str, Any]) -> bool:
    """The last action tells. An author's correction after a rejection leaves the old review in place."""
    if action := annotation.get("last_action"):
        return bool(action == "rejected")
    given = annotation.get("reviews")
    reviews = [review for review in given if isinstance(review, dict)] if isinstance(given, list) else []
    reviews.sort(key=lambda review: review["id"] if type(review.get("id")) is int else 0)
    return bool(reviews) and reviews[-1].get("accepted") is False


def _has_predicted_items(result: Any) -> bool:
    origins = (entry.get("origin") for entry in result or () if isinstance(entry, dict))
    return any(origin in ("prediction", "prediction-changed") for origin in origins)


def _parent_prediction(
    annotation: Mapping[str, Any], predictions: tuple[Prediction, ...]
) -> tuple[RecordId | None, str | None]:
    """The id and model version of the prediction that an annotation began as.

    The server copies the task's current prediction into `prediction` whether or not the annotator saw
    it, so that field can name a parent's model but never shows that there was a parent.
    """
    id = _id(annotation.get("parent_prediction"))
    version = next((p.model_version for p in predictions if p.id == id), None)
    current = annotation.get("prediction")
    if not version and isinstance(current, dict) and _id(current.get("id", id)) == id:
        version = current.get("model_version")
    return id, version if isinstance(version, str) else None


def _id(value: Any) -> RecordId | None:
    if type(value) is float and value.is_integer():  # as pandas writes a column that has gaps
        return int(value)
    return value if type(value) in _ID_TYPES else None


def _number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def _time(value: Any) -> float | None:
    """Seconds since the epoch, as versions before 1.0 store them. A time with no zone is in UTC."""
    try:
        moment = value if isinstance(value, datetime) else datetime.fromisoformat(value)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (TypeError, ValueError, OverflowError):
        return _number(value)
