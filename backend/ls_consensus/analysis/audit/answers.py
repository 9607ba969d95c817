"""Finds the expert's answers: in a file of their own, or as a reviewer's annotations on the sampled tasks."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ls_consensus import marks
from ls_consensus.records import Annotation, Problem, Project, RecordId, Task

EXPERT = "(audit)"  # the annotator of the answers in a file


@dataclass
class AuditAnswers:
    """A sample, as far as the expert has answered it."""

    project: Project  # as it stood without those answers
    answers: dict[RecordId, Annotation] = field(default_factory=dict)
    from_file: set[RecordId] = field(default_factory=set)
    drawn: int = 0
    population: int = 0  # at the time of the draw; 0 if the draw is not recorded
    problems: list[Problem] = field(default_factory=list)


def audit_answers(project: Project, reviewers: Collection[str]) -> AuditAnswers | None:
    """None if no sample was drawn and no file of answers given."""
    own = [task for task in project.tasks if task.meta and marks.audit_mark(task)]
    if not own and project.audit is None:
        return None
    found = AuditAnswers(project)
    given = _sampled(project.audit, found.problems) if project.audit else []
    without: dict[RecordId, Task] = {}
    for task in own:
        since, picked = _number(marks.audit_mark(task), "at"), marks.task_mark(task).get(marks.RESOLVED)
        theirs = [
            annotation
            for annotation in task.annotations
            if annotation.annotator in reviewers
            and (picked is None or annotation.id != picked)
            and (annotation.created_at is None or annotation.created_at >= since)
        ]
        if answer := _independent(theirs, task, found.problems):
            found.answers[task.id] = answer
            rest = tuple(annotation for annotation in task.annotations if annotation not in theirs)
            without[task.id] = task._replace(annotations=rest)
    for task in given:
        if answer := _independent(task.annotations, task, found.problems):
            found.answers[task.id] = answer._replace(annotator=EXPERT, id=None)
            found.from_file.add(task.id)
    draws = list(map(marks.audit_mark, (*own, *given)))
    sizes = (int(_number(draw, "size")) for draw in draws)
    found.drawn = max(len({task.id for task in (*own, *given)}), *sizes, 0)
    found.population = int(min((_number(draw, "of") for draw in draws), default=0))
    found.project = replace(project, tasks=tuple(without.get(t.id, t) for t in project.tasks), audit=None)
    return found


def _sampled(audit: Project, problems: list[Problem]) -> Sequence[Task]:
    """The tasks of a file that count. Beside drawn tasks, any others were somebody's choice."""
    problems += audit.problems
    drawn = [task for task in audit.tasks if marks.audit_mark(task)]
    if added := drawn and len(audit.tasks) - len(drawn):
        message = f"{added} of the audit's tasks were not drawn by `ls-consensus audit`, and are left out."
        problems.append(Problem("audit_not_drawn", message))
    return drawn or audit.tasks


def _independent(annotations: Iterable[Annotation], task: Task, problems: list[Problem]) -> Annotation | None:
    """The ground-truth one or else the last, unless it began as our gold or as an annotator's answer."""
    given = [annotation for annotation in annotations if not annotation.skipped]
    ids = {annotation.id for annotation in given}
    own = [
        annotation
        for annotation in given
        if annotation.parent_model != marks.MODEL_VERSION
        and not marks.role_of(annotation.items)
        and (annotation.parent_annotation is None or annotation.parent_annotation in ids)
    ]
    if len(own) < len(given):
        message = "The expert's answer is a copy of our gold or of an annotation, so it is no audit of them."
        problems.append(Problem("audit_answer_copied", message, task.id))
        return None
    return max(reversed(own), key=lambda a: (a.ground_truth, a.updated_at or a.created_at or 0), default=None)


def _number(mark: Mapping[str, Any], key: str) -> float:
    value = mark.get(key)
    return value if isinstance(value, int | float) and 0 <= value < 1e15 else 0
