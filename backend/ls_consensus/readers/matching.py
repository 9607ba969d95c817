"""Which tasks of two sources are the same task."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ls_consensus.errors import InputError
from ls_consensus.readers.annotator_directory import UNNAMED, is_unnamed
from ls_consensus.readers.answer_column import TASK_FIELD
from ls_consensus.readers.fingerprint import comparable, fields_of, fingerprint
from ls_consensus.readers.infer import main_field
from ls_consensus.readers.task_records import ParsedInput
from ls_consensus.records import Annotation, Control, Task

Fields = tuple[str, ...]
Index = dict[tuple[str, ...], list[int]]
Shared = Sequence[tuple[object, list[int], list[int]]]  # a content, and its positions on either side

TASK_ID = "\0id"  # stands for the task's own id among fields
_SAMPLE = 200


class TaskIndex:
    """A source, indexed by whichever fields a comparison asks for."""

    def __init__(self, source: ParsedInput, controls: Sequence[Control] | None) -> None:
        self.source = source
        self.tasks = source.project.tasks
        self.fields = {name for task in self.tasks for name in fields_of(task.data)}
        keys = {control.data_key for control in controls or source.project.controls}
        main = main_field([task.data for task in self.tasks[:_SAMPLE]])
        self.shown: Fields = tuple(sorted(name for name in self.fields if name in keys)) or (
            () if main is None else (main,)
        )
        self._indexes: dict[Fields, Index] = {}

    @cached_property
    def people(self) -> Counter[str]:
        annotations = (a for task in self.tasks for a in task.annotations if not a.skipped)
        return Counter(person(annotation.annotator) for annotation in annotations)

    def index(self, fields: Fields) -> Index:
        if fields not in self._indexes:
            index = self._indexes[fields] = {}
            for position, task in enumerate(self.tasks):
                values = (task.id if name == TASK_ID else task.data.get(name) for name in fields)
                index.setdefault(tuple(map(comparable, values)), []).append(position)
        return self._indexes[fields]

    def key_field(self, key: str) -> Fields:
        found = [name for name in self.fields if str(name).casefold() == key.removeprefix("data.").casefold()]
        if found:
            return (key if key in found else min(found),)
        if key == "id" or self.source.is_table:
            return (TASK_ID,)
        fields = ", ".join(sorted(map(str, self.fields))) or "none"
        raise InputError(f"--key names {key!r}, but the fields in {self.source.path} are: {fields}.")

    def is_bookkeeping(self, name: str) -> bool:
        """A row number, a batch or an assignee: one word that is no file, or the same on every task."""
        values = {comparable(task.data.get(name)) for task in self.tasks[:_SAMPLE]}
        wordless = all(value.isascii() and " " not in value and "/" not in value for value in values)
        return name not in self.shown and (wordless or len(values) == 1)


def person(annotator: str) -> str:
    """A file that names no user is taken to be one person's, however many annotations a task has."""
    return UNNAMED if is_unnamed(annotator) else annotator


@dataclass
class TaskMatching:
    """The tasks of two sources that are the same, and those that cannot be told apart."""

    pairs: list[tuple[int, int]] = field(default_factory=list)  # positions on either side
    ambiguous: list[tuple[list[int], list[int]]] = field(default_factory=list)
    same_project: bool = False  # successive exports
    note: str | None = None  # on the fields, if they were not simply all that both have


def match(
    one: TaskIndex, other: TaskIndex, key: str | None = None, ids_break_ties: bool = False
) -> TaskMatching:
    """Pair tasks by the field `key`, or else by the data fields that both sources have."""
    own, theirs, note = _fields(one, other, key)
    left, right = one.index(own), other.index(theirs)
    shared = [(content, left[content], positions) for content, positions in right.items() if content in left]
    result = TaskMatching(same_project=_is_same_project(one, other, shared), note=note)
    # Two uploads with one name differ in their prefixes, so the data as it stands may still tell.
    tie_breaks: list[Callable[[Task], Hashable]] = [lambda t: fingerprint(t.data), lambda t: repr(t.data)]
    if result.same_project or ids_break_ties:
        tie_breaks.append(lambda task: task.id)
    for content, ours, others in shared:
        if any(content) and len(ours) == len(others) == 1:
            result.pairs.append((ours[0], others[0]))
            continue
        for tie_break in tie_breaks if any(content) else tie_breaks[2:]:
            a, b = _unique_by(one, ours, tie_break), _unique_by(other, others, tie_break)
            pairs = {a[value]: b[value] for value in a if value in b}
            result.pairs += pairs.items()
            taken = set(pairs.values())
            ours, others = [i for i in ours if i not in pairs], [i for i in others if i not in taken]
        if ours and others and any(content) and not result.same_project:
            result.ambiguous.append((ours, others))
    return result


def _unique_by(
    index: TaskIndex, positions: Sequence[int], key_of: Callable[[Task], Hashable]
) -> dict[Hashable, int]:
    keys = [key_of(index.tasks[position]) for position in positions]
    counts = Counter(keys)
    return {value: position for value, position in zip(keys, positions, strict=True) if counts[value] == 1}


def _fields(one: TaskIndex, other: TaskIndex, key: str | None) -> tuple[Fields, Fields, str | None]:
    """The fields to compare on either side."""
    if key:
        return one.key_field(key), other.key_field(key), None
    if one.source.is_table and other.source.is_table:
        return (TASK_FIELD,), (TASK_FIELD,), None
    if one.source.is_table or other.source.is_table:
        table, export = (one, other) if one.source.is_table else (other, one)
        names = (*sorted(export.fields, key=str), TASK_ID)
        best = max(names, key=lambda name: (_overlap(table, (TASK_FIELD,), export, (name,)), name == TASK_ID))
        note = "the task's id" if best == TASK_ID else repr(best)
        return ((TASK_FIELD,), (best,), note) if table is one else ((best,), (TASK_FIELD,), note)
    common = tuple(sorted(one.fields & other.fields, key=str))
    if not set(common) & {*one.shown, *other.shown}:
        if not one.shown or not other.shown:
            return (), (), None
        return one.shown, other.shown, f"{_listed(one.shown)} and {_listed(other.shown)}"
    found, smaller = _overlap(one, common, other, common), min(len(one.tasks), len(other.tasks))
    if 2 * found < smaller:
        content = tuple(n for n in common if not (one.is_bookkeeping(n) and other.is_bookkeeping(n)))
        more = _overlap(one, content, other, content)
        if more > 2 * found and 2 * more >= smaller:
            return content, content, f"{_listed(content)} alone, as the other fields differ"
    return common, common, None


def _listed(fields: Fields) -> str:
    return ", ".join(map(repr, fields))


def _overlap(one: TaskIndex, own: Fields, other: TaskIndex, theirs: Fields) -> int:
    return len(one.index(own).keys() & other.index(theirs).keys())


def _is_same_project(one: TaskIndex, other: TaskIndex, shared: Shared) -> bool:
    """Whether they hold the very same annotations. On separate installations all the ids may coincide."""
    if len({one.source.project.id, other.source.project.id} - {None}) > 1:
        return False
    times = set()
    for first, second in _shared_annotations(one, other, shared):
        unedited = first.updated_at == second.updated_at
        if first.created_at != second.created_at or (unedited and _differ(first, second)):
            return False
        times.add(first.created_at)
    if len(times) != 1 or len(one.people) > 1 or len(other.people) > 1:
        return bool(times)
    # Two people may agree on everything. One round time, or none, is then a script's doing and no proof.
    [time] = times
    return time is not None and (not time.is_integer() or one.people.total() != other.people.total())


def _shared_annotations(
    one: TaskIndex, other: TaskIndex, shared: Shared
) -> Iterator[tuple[Annotation, Annotation]]:
    """Annotations with the same id and user, on tasks with the same id and content."""
    for _, ours, others in shared:
        by_id = {one.tasks[position].id: one.tasks[position] for position in ours}
        for task in (other.tasks[position] for position in others):
            if task.id in by_id:
                earlier = _by_id(by_id[task.id])
                yield from (
                    (earlier[value], later) for value, later in _by_id(task).items() if value in earlier
                )


def _by_id(task: Task) -> Mapping[Hashable, Annotation]:
    return {(a.annotator, a.id): a for a in task.annotations if a.id is not None}


def _differ(first: Annotation, second: Annotation) -> bool:
    """Whatever the order and the ids of their items, which a flat export does not keep."""
    return first.items != second.items and _comparable_items(first) != _comparable_items(second)


def _comparable_items(annotation: Annotation) -> list[str]:
    return sorted(comparable([item.control, item.value]) for item in annotation.items if item.control)
