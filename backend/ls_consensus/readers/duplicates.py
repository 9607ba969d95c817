"""Tasks and annotations that were met more than once."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import count

from ls_consensus.readers.fingerprint import fingerprint
from ls_consensus.records import Annotation, Problem, RecordId, Task


def identity(annotation: Annotation) -> Hashable | None:
    """What stays the same about an annotation from one export to the next, edited or not."""
    if annotation.id is None:
        return None
    return annotation.annotator, annotation.id, annotation.created_at


def joined(copies: Sequence[Task]) -> Task:
    """One task from its copies, with each annotation once, in its latest state."""
    if len(copies) == 1:
        return copies[0]
    annotations: dict[Hashable, Annotation] = {}
    for annotation in (annotation for copy in copies for annotation in copy.annotations):
        key = identity(annotation) or len(annotations)
        earlier = annotations.get(key)
        if earlier is None or (annotation.updated_at or 0) >= (earlier.updated_at or 0):
            annotations[key] = annotation
    predictions = {(p.id, p.model_version): p for copy in copies for p in copy.predictions}
    return copies[0]._replace(
        annotations=tuple(annotations.values()),
        predictions=tuple(predictions.values()),
        meta={key: value for copy in copies for key, value in copy.meta.items()},
    )


def with_unique_ids(tasks: Sequence[Task], problems: list[Problem]) -> tuple[Task, ...]:
    """Tasks with one id and the same data are one task; with other data, the later gets a new id."""
    if len({task.id for task in tasks}) == len(tasks):
        return tuple(tasks)
    copies: dict[Hashable, list[Task]] = {}
    for task in tasks:
        copies.setdefault((task.id, fingerprint(task.data)), []).append(task)
    distinct = [joined(group) for group in copies.values()]
    unique = renumbered(distinct)
    if changed := sum(old.id != new.id for old, new in zip(distinct, unique, strict=True)):
        message = f"Different tasks share an id, so {changed} of them got new ids."
        problems.append(Problem("renumbered_tasks", message))
    return unique


def renumbered(tasks: Sequence[Task]) -> tuple[Task, ...]:
    """The first task with each id keeps it."""
    fresh = _unused_ids(task.id for task in tasks)
    seen: set[RecordId] = set()
    unique = []
    for task in tasks:
        unique.append(task._replace(id=next(fresh)) if task.id in seen else task)
        seen.add(task.id)
    return tuple(unique)


def _unused_ids(used: Iterable[RecordId]) -> Iterator[int]:
    return count(max((id for id in used if isinstance(id, int)), default=0) + 1)
