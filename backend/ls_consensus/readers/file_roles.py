"""Whether several sources are parts of one project or one annotator each, and who is who."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from ls_consensus.readers.annotator_directory import UNNAMED
from ls_consensus.readers.matching import TaskIndex, person
from ls_consensus.readers.results import first_few
from ls_consensus.records import Problem

FILES_ARE = ("auto", "parts", "annotators")

Conflicts = Collection[tuple[int, int]]  # pairs of sources in which one user id did the same task anew

_SUFFIXES = (".gz", ".zip", ".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".tab", ".txt", ".xlsx")
# A file is one person's even if an admin tried a few of its tasks.
_OWNER_SHARE = 2 / 3


@dataclass
class FileRoles:
    """Which sources are one person's each, and the annotator ids that they take for it."""

    problems: list[Problem]
    owners: dict[int, str] = field(default_factory=dict)  # the name of each source that is one person's
    renamed: dict[int, dict[str, str]] = field(default_factory=dict)  # by source, then by `person`


def assign_roles(
    indexes: Sequence[TaskIndex], origin: Sequence[int], conflicts: Conflicts, files_are: str
) -> FileRoles:
    """`origin` has, for each source, the first one that is an export of the same project."""
    if files_are == "annotators":
        origin = range(len(indexes))
    people: dict[int, Counter[str]] = {}
    for number, index in enumerate(indexes):
        people.setdefault(origin[number], Counter()).update(index.people)
    conflicts = {(origin[a], origin[b]) for a, b in conflicts if origin[a] != origin[b]}
    main = {first: who for first, counts in people.items() if (who := _main_person(counts))}
    paths = {first: indexes[first].source.path for first in people}
    if files_are == "annotators":
        names = _names(paths, None)
        renamed = {n: dict.fromkeys(_everybody(index), names[n]) for n, index in enumerate(indexes)}
        return FileRoles([_as_annotators(indexes, names, "as asked")], names, renamed)
    if (
        files_are == "auto"
        and conflicts
        and all(first in main for conflict in conflicts for first in conflict)
    ):
        names = _names({first: paths[first] for first in main}, conflicts)
        owners = {number: names[first] for number, first in enumerate(origin) if first in main}
        renamed = {
            n: {who: name if who == main[origin[n]] else f"{name}/{who}" for who in _everybody(indexes[n])}
            for n, name in owners.items()
        }
        why = (
            "they name no user"
            if set(main.values()) == {UNNAMED}
            else "one user id did the same tasks in each"
        )
        return FileRoles([_as_annotators(indexes, owners, f"since {why}")], owners, renamed)
    if (
        files_are == "auto"
        and all(len(c) == 1 for c in people.values())
        and len(set(main.values())) == len(people) > 1
    ):
        names = _names(paths, None)
        owners = {number: names[first] for number, first in enumerate(origin)}
        return FileRoles([_as_annotators(indexes, owners, "since each holds one user's work")], owners)
    message = (
        f"{_listed(indexes)} were read as parts of one project, in which a repeated annotation counts once."
    )
    if conflicts:
        message += " Some user ids did the same task in several of them, and only their latest counts."
    if files_are == "auto":
        message += " If each is one annotator, use --files-are annotators."
    return FileRoles([Problem("files_as_parts", message)])


def short_name(name: str) -> str:
    """A file's name without the suffixes of its format and packing."""
    while name.lower().endswith(_SUFFIXES) and name.rfind(".") > 0:
        name = name.rpartition(".")[0]
    return name


def _main_person(counts: Counter[str]) -> str | None:
    return next((who for who, count in counts.items() if count > _OWNER_SHARE * counts.total()), None)


def _everybody(index: TaskIndex) -> set[str]:
    return {person(annotation.annotator) for task in index.tasks for annotation in task.annotations}


def _names(paths: Mapping[int, PurePath], conflicts: Conflicts | None) -> dict[int, str]:
    """The file's name, or the nearest folder's that tells people apart. With no conflicts, all differ."""
    parts = {number: [short_name(part) for part in path.parts] or ["."] for number, path in paths.items()}
    files, folders = ({number: steps[-min(n, len(steps))] for number, steps in parts.items()} for n in (1, 2))
    # A folder for each person, with their batches under names that are all different.
    by_folder = len(set(files.values())) == len(files) > len(set(folders.values()))
    if by_folder and conflicts and all(folders[a] != folders[b] for a, b in conflicts):
        return folders
    for level in range(1, max(map(len, parts.values())) + 1):
        names = {number: steps[-min(level, len(steps))] for number, steps in parts.items()}
        distinct = len(set(names.values())) == len(names)
        if distinct or (conflicts is not None and all(names[a] != names[b] for a, b in conflicts)):
            return names
    names = {number: path.name for number, path in paths.items()}
    return (
        names if len(set(names.values())) == len(names) else {n: path.as_posix() for n, path in paths.items()}
    )


def _as_annotators(indexes: Sequence[TaskIndex], owners: Mapping[int, str], why: str) -> Problem:
    names = list(dict.fromkeys(owners.values()))
    files = _listed([indexes[number] for number in owners])
    message = f"{files} were read as one annotator each ({', '.join(names)}), {why}."
    if len(names) < len(owners):
        message += " Successive exports and batches of one person were joined."
    if why != "as asked":
        message += " If they are parts of one project, use --files-are parts."
    return Problem("files_as_annotators", message)


def _listed(indexes: Sequence[TaskIndex]) -> str:
    return first_few([index.source.path for index in indexes], 6)
