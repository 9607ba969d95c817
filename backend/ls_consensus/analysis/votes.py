"""What each annotation counts as: a vote, the task's gold, or nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ls_consensus import marks
from ls_consensus.analysis.approvals import as_approved, same_answer, was_only_marked
from ls_consensus.analysis.vote_messages import OUR_CONSENSUS, VoteMessages
from ls_consensus.options import Options, flag
from ls_consensus.records import Annotation, Problem, Project, Task
from ls_consensus.slots import GoldOrigin, TaskVotes

# With fewer marked tasks than this, a mark on most of them may well be an expert's work.
_WIDESPREAD_FROM = 10


@dataclass(frozen=True)
class VoteRules:
    """Sorts a task's annotations by the table in docs/votes.md, and reports whatever does not count."""

    excluded: frozenset[str]  # ids, as are the reviewers
    reviewers: frozenset[str]
    trust_marks: bool
    messages: VoteMessages

    def task_votes(self, task: Task, problems: list[Problem]) -> TaskVotes:
        if not (task.meta or self.excluded or self.reviewers) and _all_are_votes(task.annotations):
            return TaskVotes(task, _by_arrival(task.annotations))

        def report(code: str, message: str) -> None:
            problems.append(Problem(code, message, task.id))

        words, resolved = self.messages, marks.task_mark(task).get(marks.RESOLVED)
        theirs = _by_people(task)
        standing = [a for a in theirs if not a.skipped and a.annotator not in self.excluded]
        for rejected in [annotation for annotation in standing if annotation.rejected]:
            standing.remove(rejected)
            report("rejected_annotation", words.rejected(rejected))
        edits = _edits_of_accepted(task, theirs) if len(theirs) < len(task.annotations) else []
        edits = [edit for edit in edits if edit.annotator not in self.excluded]
        # A pick made with `resolve` holds even where ground-truth marks as such are distrusted.
        pick = None
        if resolved is not None:
            pick = next((a for a in standing + edits if a.id == resolved and a.ground_truth), None)
        approved = pick and as_approved(pick, task)
        truth, source = self._truth(standing, edits, approved)
        if resolved is not None and truth is None:
            report("approval_withdrawn", words.approval_withdrawn(resolved))
        if pick and approved and truth is approved and not same_answer(pick, approved):
            report("edited_after_approval", words.edited_after_approval(pick))

        uncounted = [e for e in edits if e.annotator not in self.reviewers and e is not pick]
        for edit in uncounted:
            report("edited_accepted_annotation", words.edited_accepted(edit))
        # A picked answer was given independently. Without it, resolving disputes would raise agreement.
        expert = truth.annotator if truth is not None and source == "ground_truth" else None
        latest: dict[str, Annotation] = {}
        for annotation in standing:
            who = annotation.annotator
            if who in self.reviewers or who == expert:
                continue
            if copied := _copied_from(annotation, task):
                if annotation is not pick:
                    uncounted.append(annotation)
                    report("copied_annotation", words.copy(annotation, copied))
                continue
            if who in latest:
                report("duplicate_annotation", words.duplicate(who))
                annotation = _latest((latest[who], annotation))
            latest[who] = annotation
        for annotation in latest.values():
            by_another = annotation.updated_by not in (None, annotation.annotator)
            if by_another and annotation is not pick and not was_only_marked(annotation, task):
                report("edited_annotation", words.edited(annotation))

        votes = _by_arrival(tuple(latest.values()))
        passed = 0
        if len(votes) < len(theirs):
            seen = {annotation.annotator for annotation in theirs}
            passed = len(seen - latest.keys() - self.excluded - self.reviewers)
        return TaskVotes(task, votes, truth, source, passed, tuple(uncounted))

    def _truth(
        self, standing: list[Annotation], edits: list[Annotation], approved: Annotation | None
    ) -> tuple[Annotation | None, GoldOrigin]:
        reviews = [a for a in standing + edits if a.annotator in self.reviewers] if self.reviewers else []
        if approved is not None:
            reviews.append(approved)
        if reviews:
            return _latest(reviews), "reviewer"
        marked = [annotation for annotation in standing if annotation.ground_truth]
        if self.trust_marks and len(marked) == 1:
            return marked[0], "ground_truth"
        return None, "votes"


def _all_are_votes(annotations: Sequence[Annotation]) -> bool:
    """Whether no row of the table but the last can apply, as on most tasks. It only saves time."""
    people = set()
    for a in annotations:
        if a.skipped or a.rejected or a.ground_truth or a.parent_model or a.parent_annotation is not None:
            return False
        if a.updated_by not in (None, a.annotator) or marks.role_of(a.items):
            return False
        people.add(a.annotator)
    return len(people) == len(annotations)


def _by_arrival(votes: tuple[Annotation, ...]) -> tuple[Annotation, ...]:
    if None in [vote.created_at for vote in votes]:
        return votes
    return tuple(sorted(votes, key=lambda vote: (vote.created_at, _serial(vote))))


def _by_people(task: Task) -> list[Annotation]:
    """The annotations that `sync --accept` did not write."""
    # An accepted gold with no items has nowhere to carry the marker, so task.meta names it too.
    noted = marks.task_mark(task).get(marks.ACCEPTED)
    return [
        annotation
        for annotation in task.annotations
        # A person's duplicate of an accepted one carries the marker too.
        if (annotation.parent_annotation is not None or marks.role_of(annotation.items) != "accepted")
        and (noted is None or annotation.id != noted)
    ]


def _edits_of_accepted(task: Task, by_people: Sequence[Annotation]) -> list[Annotation]:
    """The accepted annotations that a person has changed, each as that person's work."""
    return [
        annotation._replace(annotator=annotation.updated_by or annotation.annotator)
        for annotation in task.annotations
        if annotation not in by_people and marks.was_edited([item.to_json() for item in annotation.items])
    ]


def vote_rules(project: Project, options: Options, problems: list[Problem]) -> VoteRules:
    trust = options.ground_truth == "trust"
    if options.ground_truth == "auto":
        trust = not _marks_are_widespread(project.tasks)
        if not trust:
            message = (
                "Ground-truth marks are widespread, as after an import, so marked annotations count as "
                "votes. Use --ground-truth trust if they are an expert's."
            )
            problems.append(Problem("ground_truth_distrusted", message))
    return VoteRules(
        people_named(project, options.exclude_annotator, "exclude_annotator", problems),
        people_named(project, options.reviewers, "reviewers", problems),
        trust,
        VoteMessages(project.names, project.emails, project.id, options.reviewers),
    )


def prefill_warning(project_votes: Iterable[TaskVotes]) -> list[Problem]:
    started = [
        vote.parent_prediction is not None or vote.prefilled or vote.annotator in task_votes.drafts
        for task_votes in project_votes
        for vote in task_votes.votes
    ]
    if not any(started):
        return []
    message = (
        f"{sum(started)} of {len(started)} votes began as a model's prediction, "
        "so agreement partly measures that model."
    )
    return [Problem("started_from_prediction", message)]


def _marks_are_widespread(tasks: Sequence[Task]) -> bool:
    annotated = singled_out = lone = several = 0
    for task in tasks:
        annotated += bool(task.annotations)
        if not any(annotation.ground_truth for annotation in task.annotations):
            continue
        given = [annotation.ground_truth for annotation in _by_people(task) if not annotation.skipped]
        marked = sum(given)
        if marked > 1:
            several += 1
        elif marked and marks.RESOLVED not in marks.task_mark(task):
            singled_out += len(given) > 1
            lone += len(given) == 1
    # The server clears the other marks when one is set, so only an import leaves several on a task.
    marked_tasks = singled_out + lone + several
    return several > singled_out or (marked_tasks >= _WIDESPREAD_FROM and marked_tasks > annotated / 2)


def people_named(
    project: Project, wanted: Sequence[str], option: str, problems: list[Problem]
) -> frozenset[str]:
    """The ids of the people named by id, name or address."""
    if not wanted:
        return frozenset()
    ids = {annotation.annotator for task in project.tasks for annotation in task.annotations}
    known = [*((who, who) for who in ids), *project.names.items(), *project.emails.items()]
    people = set(wanted)
    for name in wanted:
        found = {who for who, called in known if called.casefold() == name.casefold()}
        if not found:
            message = f"{flag(option)} names {name!r}, but no annotator has that id, name or address."
            problems.append(Problem("unknown_annotator", message))
        people |= found
    return frozenset(people)


def _copied_from(annotation: Annotation, task: Task) -> str | None:
    if annotation.parent_model == marks.MODEL_VERSION or marks.role_of(annotation.items):
        return OUR_CONSENSUS
    if annotation.parent_annotation is None:
        return None
    seen = {annotation.id}
    by_id = {other.id: other for other in task.annotations}
    # Duplicating one's own annotation is revising it, unless that one was itself a copy.
    while (parent_id := annotation.parent_annotation) is not None and parent_id not in seen:
        seen.add(parent_id)
        parent = by_id.get(parent_id)
        if parent is None or parent.annotator != annotation.annotator:
            return f"annotation {parent_id}"
        annotation = parent
    return None


def _latest(annotations: Sequence[Annotation]) -> Annotation:
    """By last change, then by id, then by position."""
    return max(
        annotations[::-1],
        key=lambda a: (a.updated_at or a.created_at or 0, _serial(a)),
    )


def _serial(annotation: Annotation) -> int:
    return annotation.id if isinstance(annotation.id, int) else 0
