"""A copy of a project's tasks, small enough to hold in memory and to save as it is."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ls_consensus import marks
from ls_consensus.labelstudio.own_items import our_mark, overlap_mark, own_data
from ls_consensus.readers.tasks import parse_project
from ls_consensus.records import Json, Project

STAMP_FIELDS = ("id", "updated_at", "overlap", "is_labeled", "total_predictions")
_ANALYZED_MARKS = (marks.RESOLVED, marks.APPROVED, marks.PICKED, marks.ACCEPTED, marks.CHOICES, marks.AUDIT)


class TaskOverlap(NamedTuple):
    """How many people a task is meant for, and who has taken it."""

    overlap: int
    is_labeled: bool
    submitted: tuple[int, ...]  # the annotator of each annotation
    skipped: tuple[int, ...]
    mark: Json | None  # what we noted when we changed the overlap


class CachedTask(NamedTuple):
    """A task's compressed JSON, beside the parts that are needed without unpacking it."""

    packed: bytes
    stamp: tuple[Any, ...]  # what a scan can compare
    digest: bytes  # of everything that the analysis reads
    predictions: int
    task_overlap: TaskOverlap

    @property
    def task(self) -> Json:
        return unpack(self.packed)


@dataclass(frozen=True)
class ProjectInfo:
    """What it takes, beside its tasks, to make a project's records."""

    id: int
    title: str
    config: str
    url: str
    names: Mapping[str, str] = field(default_factory=dict)
    emails: Mapping[str, str] = field(default_factory=dict)

    def project(self, tasks: Iterable[Json]) -> Project:
        project = parse_project(map(_for_analysis, tasks), self.config)
        return replace(
            project, names=self.names, emails=self.emails, title=self.title, id=self.id, url=self.url
        )


class Mirror:
    """A project's tasks as last read from the server, by id."""

    def __init__(self) -> None:
        self.cached: dict[int, CachedTask] = {}
        self.revision = 0  # moves when the analysis might
        self.due: set[int] = set()  # not yet compared with what we want there
        self.unsaved: set[int] = set()

    def put(self, task: Json) -> None:
        id, entry = task["id"], _cached(task)
        old = self.cached.get(id)
        if old is None or old.packed != entry.packed:
            self.cached[id] = entry
            self.revision += old is None or old.digest != entry.digest
            self.due.add(id)
            self.unsaved.add(id)

    def drop(self, id: int) -> None:
        if self.cached.pop(id, None) is not None:
            self.revision += 1
            self.unsaved.add(id)
        self.due.discard(id)


def stamp(task: Json) -> tuple[Any, ...]:
    return tuple(task[name] for name in STAMP_FIELDS)


def pack(value: Json) -> bytes:
    return zlib.compress(json.dumps(value).encode(), 1)


def unpack(packed: bytes) -> Json:
    task: Json = json.loads(zlib.decompress(packed))
    return task


def _for_analysis(task: Json) -> Json:
    """Of our own prediction, the votes need only the id and version, which saves memory."""
    predictions = [
        p if p["model_version"] != marks.MODEL_VERSION else {**p, "result": []} for p in task["predictions"]
    ]
    return {**task, "data": own_data(task), "predictions": predictions}


def _cached(task: Json) -> CachedTask:
    mark, annotations = our_mark(task), task["annotations"]
    others = [p for p in task["predictions"] if p["model_version"] != marks.MODEL_VERSION]
    analyzed = [annotations, own_data(task), others, *map(mark.get, _ANALYZED_MARKS)]
    task_overlap = TaskOverlap(
        task["overlap"],
        task["is_labeled"],
        tuple(annotation["completed_by"] for annotation in annotations if not annotation["was_cancelled"]),
        tuple(annotation["completed_by"] for annotation in annotations if annotation["was_cancelled"]),
        overlap_mark(task),
    )
    return CachedTask(
        pack(task),
        stamp(task),
        hashlib.blake2b(json.dumps(analyzed).encode(), digest_size=8).digest(),
        len(task["predictions"]),
        task_overlap,
    )
