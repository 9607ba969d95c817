"""A result that names nobody.

People's ids, on which no figure depends, are swapped before the analysis, so that no entry of the result
can be missed. Task data, which the analysis reads, is changed only after it.
"""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ls_consensus import marks
from ls_consensus.analysis.consolidate import Progress
from ls_consensus.analysis.pipeline import analyze
from ls_consensus.analysis.scrubbing import Scrubber
from ls_consensus.options import Options
from ls_consensus.records import Annotation, Json, Project, Task
from ls_consensus.results import Result


def analyze_with_pseudonyms(
    project: Project,
    options: Options,
    *,
    reference: Project | None = None,
    progress: Progress | None = None,
) -> Result:
    """As `analyze`, with ids such as "A07", and no names, addresses, file names or title."""
    projects = [each for each in (project, reference, project.audit) if each is not None]
    aliases = _aliases(projects)
    scrubber = Scrubber(projects, aliases)
    hidden = replace(
        _renamed(project, aliases, scrubber),
        audit=project.audit and _renamed(project.audit, aliases, scrubber),
    )
    options = replace(
        options,
        exclude_annotator=scrubber.people(options.exclude_annotator),
        reviewers=scrubber.people(options.reviewers),
    )
    result = analyze(
        hidden, options, reference=reference and _renamed(reference, aliases, scrubber), progress=progress
    )
    _ = result.models  # their predictions are read against the data as it was
    tasks = {task.id: task._replace(data=scrubber.data(task.data)) for task in hidden.tasks}
    for task in result.tasks:
        task.task_votes = task.task_votes._replace(task=tasks[task.id])
    result.project = replace(hidden, tasks=tuple(tasks.values()))
    return result


def with_pseudonyms(result: Result) -> Result:
    """The result analysed afresh."""
    return analyze_with_pseudonyms(result.project, result.options, reference=result.reference)


def _renamed(project: Project, aliases: Mapping[str, str], scrubber: Scrubber) -> Project:
    def annotation(given: Annotation) -> Annotation:
        editor = None if given.updated_by is None else aliases[given.updated_by]
        return given._replace(annotator=aliases[given.annotator], updated_by=editor)

    def choice(given: Json) -> Json:
        region = given.get("region")
        if isinstance(region, str):  # a person's id, a slash, and their own id for the region
            owners = (who for who in aliases if region.startswith(f"{who}/"))
            if owner := max(owners, key=len, default=None):
                region = aliases[owner] + region.removeprefix(owner)
        return {**given, "region": region, "by": aliases[str(given.get("by"))]}

    def meta(task: Task) -> Mapping[str, Any]:
        if not (choices := _choices(task)):
            return task.meta
        mark = {**marks.task_mark(task), marks.CHOICES: list(map(choice, choices))}
        return {**task.meta, marks.META_KEY: mark}

    return replace(
        project,
        tasks=tuple(
            task._replace(annotations=tuple(map(annotation, task.annotations)), meta=meta(task))
            for task in project.tasks
        ),
        names={alias: f"Annotator {alias}" for alias in aliases.values()},
        emails={},
        problems=tuple(replace(each, message=scrubber.message(each.message)) for each in project.problems),
        title="",
        paths=(),
    )


def _choices(task: Task) -> list[Json]:
    return marks.choices_in(marks.task_mark(task)) if task.meta else []


def _aliases(projects: list[Project]) -> dict[str, str]:
    """Numbered in an order that follows from people's work, so a staff list does not reveal it."""
    work: dict[str, list[object]] = {who: [] for project in projects for who in _everybody(project)}
    for task in projects[0].tasks:
        for annotation in task.annotations:
            work[annotation.annotator].append((task.id, annotation.id, annotation.created_at))

    def rank(who: str) -> tuple[bool, bytes]:
        return not work[who], hashlib.sha256(ascii((who, sorted(map(ascii, work[who])))).encode()).digest()

    digits = len(str(len(work)))
    return {who: f"A{number:0{digits}}" for number, who in enumerate(sorted(work, key=rank), 1)}


def _everybody(project: Project) -> Iterator[str]:
    yield from (*project.names, *project.emails)
    for task in project.tasks:
        yield from (who for a in task.annotations for who in (a.annotator, a.updated_by) if who is not None)
        yield from (str(choice.get("by")) for choice in _choices(task))
