"""Several sources as one project."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, takewhile
from pathlib import PurePath

from ls_consensus import marks
from ls_consensus.errors import InputError
from ls_consensus.readers.copies import with_copies_joined
from ls_consensus.readers.duplicates import joined, renumbered
from ls_consensus.readers.file_roles import FILES_ARE, FileRoles, assign_roles
from ls_consensus.readers.fingerprint import comparable
from ls_consensus.readers.infer import answered_controls
from ls_consensus.readers.matching import TaskIndex, TaskMatching, match, person
from ls_consensus.readers.results import first_few
from ls_consensus.readers.task_records import ParsedInput
from ls_consensus.records import Annotation, Control, Json, Problem, Project, RecordId, Task

Group = dict[int, int]  # one task: its position in each source that has it

_ABOUT_ALL_SOURCES = ("inferred_columns", "flat_export")


def merge_projects(
    projects: Mapping[str, Project], key: str | None = None, files_are: str = "auto"
) -> Project:
    """Live projects, by the names to call them, as one. Each brings its own controls."""
    sources = [ParsedInput(PurePath(name), project) for name, project in projects.items()]
    controls: dict[str, Control] = {}
    for control in (control for project in projects.values() for control in project.controls):
        controls.setdefault(control.name, control)
    return replace(merge(sources, None, key, files_are), controls=tuple(controls.values()))


def merge(
    sources: Sequence[ParsedInput], controls: Sequence[Control] | None, key: str | None, files_are: str
) -> Project:
    """One project, as yet without controls, in which each task has the annotations of all sources."""
    if files_are not in FILES_ARE:
        raise InputError(f"--files-are takes one of {', '.join(FILES_ARE)}, not {files_are!r}.")
    if len(sources) == 1:
        return with_copies_joined(sources[0], controls, key).project
    indexes = [TaskIndex(source, controls) for source in _with_short_paths(_with_distinct_users(sources))]
    grouping = _TaskGroups(indexes, key)
    roles = assign_roles(indexes, grouping.origin, grouping.conflicts(), files_are)
    joint = [
        joined(
            [
                _under_owners_name(indexes[number].tasks[position], number, roles)
                for number, position in group.items()
            ]
        )
        for group in grouping.groups
    ]
    tasks = renumbered(joint)
    problems = [
        *roles.problems,
        *_other_controls(indexes),
        *grouping.problems(tasks, bool(roles.owners)),
    ]
    names, emails = _people(indexes, roles)
    first = sources[0].project
    on_server = {(source.project.url, source.project.id) for source in sources}
    linked = len(on_server) == 1 and not roles.renamed and all(map(lambda a, b: a is b, joint, tasks))
    title = " + ".join(dict.fromkeys(filter(None, (source.project.title for source in sources))))
    return Project(tasks, (), names, emails, tuple(problems), title, first.id if linked else None, first.url)


class _TaskGroups:
    """The tasks of all sources, grouped by content."""

    def __init__(self, indexes: Sequence[TaskIndex], key: str | None) -> None:
        self.groups: list[Group] = []
        self.origin = list(range(len(indexes)))
        self._indexes = indexes
        self._key = key
        self._group_at: list[dict[int, int]] = [{} for _ in indexes]  # by source and position
        self._ambiguous: dict[tuple[int, int], None] = {}
        self._notes: dict[str, None] = {}
        for number, index in enumerate(indexes):
            for earlier in range(number):
                self._join(earlier, number, match(indexes[earlier], index, key))
            for position in range(len(index.tasks)):
                if position not in self._group_at[number]:
                    self._group_at[number][position] = len(self.groups)
                    self.groups.append({number: position})

    def _join(self, earlier: int, number: int, found: TaskMatching) -> None:
        if found.same_project:
            self.origin[number] = min(self.origin[number], self.origin[earlier])
        if found.note and found.pairs:
            self._notes[found.note] = None
        for theirs, position in found.pairs:
            group = self._group_at[earlier][theirs]
            if position not in self._group_at[number] and number not in self.groups[group]:
                self._group_at[number][position] = group
                self.groups[group][number] = position
        for theirs_all, positions in found.ambiguous:
            self._ambiguous.update(dict.fromkeys((earlier, position) for position in theirs_all))
            self._ambiguous.update(dict.fromkeys((number, position) for position in positions))

    def conflicts(self) -> set[tuple[int, int]]:
        conflicts: set[tuple[int, int]] = set()
        for group in self.groups:
            sources_of: dict[str, list[int]] = {}
            for number, position in group.items():
                annotations = self._indexes[number].tasks[position].annotations
                for who in {person(a.annotator) for a in annotations if not a.skipped}:
                    sources_of.setdefault(who, []).append(number)
            for numbers in sources_of.values():
                conflicts.update(combinations(numbers, 2))
        return conflicts

    def problems(self, tasks: Sequence[Task], one_each: bool) -> Iterator[Problem]:
        """What did not match, and the sources' own problems under the tasks' new ids."""
        for note in self._notes:
            yield Problem("matched_by_field", f"Tasks were matched by {note}. Use --key FIELD to choose.")
        for group, task in zip(self.groups, tasks, strict=True):
            if len(group) > 1 and self._texts_differ(group):
                message = "Its text is not the same in every source, so its spans' offsets may not compare."
                yield Problem("different_text", message, task.id)
        if self._ambiguous:
            number, position = next(iter(self._ambiguous))
            message = (
                f"{len(self._ambiguous)} tasks share their {self._key or 'content'} with another task of the "
                f"same file, as {self._name(number, position)} does, so they were not matched. "
                "Name a field that tells them apart with --key FIELD."
            )
            yield Problem("ambiguous_tasks", message)
        for number, index in enumerate(self._indexes):
            new_id = {task.id: tasks[self._group_at[number][at]].id for at, task in enumerate(index.tasks)}
            others = (other for other in self._indexes if other is not index)
            expects_partners = one_each or not any(
                index.people.keys() & other.people.keys() for other in others
            )
            yield from self._unmatched(number, new_id, expects_partners)
            for problem in index.source.project.problems:
                where = "" if problem.code in _ABOUT_ALL_SOURCES else f"{index.source.path}: "
                id = None if problem.task is None else new_id.get(problem.task)
                yield Problem(problem.code, where + problem.message, id)

    def _texts_differ(self, group: Group) -> bool:
        """Matching forgives line ends, spaces around a text and, with a key, anything. Offsets do not."""
        texts = set()
        for number, position in group.items():
            index = self._indexes[number]
            task = index.tasks[position]
            if any(
                item.type == "labels" and "text" in item.value for a in task.annotations for item in a.items
            ):
                texts.add(tuple(str(task.data.get(name)).rstrip() for name in index.shown))
        return len(texts) > 1

    def _unmatched(self, number: int, new_id: Mapping[RecordId, RecordId], listed: bool) -> Iterator[Problem]:
        index = self._indexes[number]
        alone = []
        for position, task in enumerate(index.tasks):
            if (number, position) in self._ambiguous:
                message = f"The match for {self._name(number, position)} is ambiguous; use --key FIELD."
                yield Problem("ambiguous_task", message, new_id[task.id])
            elif listed and len(self.groups[self._group_at[number][position]]) == 1:
                alone.append(str(task.id))
                message = f"No other source has {self._name(number, position)}."
                yield Problem("unmatched_task", message, new_id[task.id])
        if alone:
            message = (
                f"{len(alone)} of the {len(index.tasks)} tasks in {index.source.path} match no task "
                f"elsewhere (ids {first_few(alone)}). If they should, name the field that identifies a task "
                "with --key FIELD."
            )
            yield Problem("unmatched_tasks", message)

    def _name(self, number: int, position: int) -> str:
        index = self._indexes[number]
        task = index.tasks[position]
        shown = comparable(task.data.get(self._key or (index.shown[0] if index.shown else "")))
        return f"task {task.id} of {index.source.path}" + (f" ({shown[:60]!r})" if shown else "")


def _other_controls(indexes: Sequence[TaskIndex]) -> Iterator[Problem]:
    answered = [answered_controls(index.tasks) for index in indexes]
    sources_with = Counter(name for names in answered for name in names)
    for index, names in zip(indexes, answered, strict=True):
        if names and all(sources_with[name] == 1 for name in names):
            message = (
                f"No other source answers {', '.join(sorted(names))}, as {index.source.path} does. "
                "Answers are compared only where their controls have the same name."
            )
            yield Problem("different_controls", message)


def _with_short_paths(sources: Sequence[ParsedInput]) -> list[ParsedInput]:
    """Without the folders that all have in common."""
    steps = zip(*(source.path.parent.parts for source in sources), strict=False)
    common = len(list(takewhile(lambda names: len(set(names)) == 1, steps)))
    return [replace(source, path=PurePath(*source.path.parts[common:])) for source in sources]


def _with_distinct_users(sources: Sequence[ParsedInput]) -> list[ParsedInput]:
    """Where one id has different addresses, as on separate installations, the address becomes the id."""
    addresses: dict[str, set[str]] = {}
    for source in sources:
        if len({a.annotator for task in source.project.tasks for a in task.annotations}) > 1:
            for who, email in source.project.emails.items():
                addresses.setdefault(who, set()).add(email)
    distinct = []
    for source in sources:
        project = source.project
        ids = {who: email for who, email in project.emails.items() if len(addresses.get(who, ())) > 1}
        if ids:
            project = replace(
                project,
                tasks=tuple(
                    task._replace(annotations=tuple(_renamed(a, ids) for a in task.annotations))
                    for task in project.tasks
                ),
                names={ids.get(who, who): name for who, name in project.names.items()},
                emails={ids.get(who, who): email for who, email in project.emails.items()},
            )
        distinct.append(replace(source, project=project))
    return distinct


def _renamed(annotation: Annotation, ids: Mapping[str, str]) -> Annotation:
    editor = annotation.updated_by
    return annotation._replace(
        annotator=ids.get(person(annotation.annotator), annotation.annotator),
        updated_by=None if editor is None else ids.get(editor, editor),
    )


def _under_owners_name(task: Task, number: int, roles: FileRoles) -> Task:
    """Annotation ids coincide between installations, so they and what points at them get the owner's name."""
    if number not in roles.renamed:
        return task

    def own(id: RecordId | None) -> str | None:
        return None if id is None else f"{roles.owners[number]}:{id}"

    annotations = tuple(
        _renamed(a, roles.renamed[number])._replace(id=own(a.id), parent_annotation=own(a.parent_annotation))
        for a in task.annotations
    )
    meta = task.meta
    if mark := marks.task_mark(task):
        pointers: Json = {name: own(mark[name]) for name in (marks.RESOLVED, marks.ACCEPTED) if name in mark}
        if isinstance(approval := mark.get(marks.APPROVED), dict):
            pointers[marks.APPROVED] = {**approval, "annotation": own(approval.get("annotation"))}
        if isinstance(picked := mark.get(marks.PICKED), dict):
            pointers[marks.PICKED] = {own(id): digest for id, digest in picked.items()}
        meta = {**meta, marks.META_KEY: {**mark, **pointers}}
    return task._replace(annotations=annotations, meta=meta)


def _people(indexes: Sequence[TaskIndex], roles: FileRoles) -> tuple[dict[str, str], dict[str, str]]:
    names: dict[str, str] = {}
    emails: dict[str, str] = {}
    for number, index in enumerate(indexes):
        project, ids = index.source.project, roles.renamed.get(number)
        emails.update({(ids or {}).get(who, who): email for who, email in project.emails.items()})
        if ids is None:
            names.update(project.names)
            # A table names its people itself, and a live project's number is nobody's name.
            if number in roles.owners and not index.source.is_table and project.url is None:
                names.update(dict.fromkeys(index.people, roles.owners[number]))
    return names, emails
