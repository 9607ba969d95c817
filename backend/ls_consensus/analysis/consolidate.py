"""Each control's consensuses, from its sources: people, the drafts that they started from, and models."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import repeat
from typing import Any

from ls_consensus.analysis.conditions import asked, hide_unasked, parents_first
from ls_consensus.analysis.drafts import UNNAMED
from ls_consensus.analysis.witnesses import Witness, witness_votes
from ls_consensus.kinds.base import AnyKind, Parent
from ls_consensus.kinds.decoding import Decoder
from ls_consensus.kinds.registry import parents_of
from ls_consensus.kinds.repeats import split_votes
from ls_consensus.records import Problem
from ls_consensus.results import ControlResult
from ls_consensus.review.choices import attach_choices
from ls_consensus.slots import AnswerSet, Draft, ModelSource, TaskVotes

Progress = Callable[[str], None]  # told the name of each step as it begins


def consolidate(
    kinds: Sequence[AnyKind],
    project_votes: Sequence[TaskVotes],
    models: Mapping[str, Any] | None,
    problems: list[Problem],
    names: Mapping[str, str],
    witnesses: Sequence[Witness] = (),
    progress: Progress | None = None,
) -> dict[str, ControlResult]:
    """By the fitted `models` of each control, or else by fitting them."""
    controls: dict[str, ControlResult] = {}
    for kind in parents_first(kinds):
        control = kind.control
        if progress:
            progress(f"Consolidating {control.name}")
        decoder = Decoder(kind, problems, names)
        answer_sets = [
            answer_set
            for votes, parents in _places(kind, project_votes, controls)
            for answer_set in _collect(kind, votes, witnesses, parents, decoder)
        ]
        attach_choices(answer_sets, control.name)
        if models is None:
            model, consensuses = kind.learn(answer_sets)
        else:
            model, consensuses = models[control.name], kind.consolidate(answer_sets, models[control.name])
        hide_unasked(control, consensuses, controls)
        controls[control.name] = ControlResult(kind, model, consensuses, project_votes, decoder.unread)
    return controls


def _places(
    kind: AnyKind, project_votes: Sequence[TaskVotes], done: Mapping[str, ControlResult]
) -> Iterable[tuple[TaskVotes, Sequence[Parent | None]]]:
    """Where a control may be answered: on each task, or on what each parent control drew there."""
    if not kind.control.per_region:
        return zip(project_votes, repeat([None]))
    votes = {task_votes.task.id: task_votes for task_votes in project_votes}
    parents = (
        done[c.name] for c in parents_of(kind.control, [other.kind.control for other in done.values()])
    )
    return (
        (votes[task], [Parent(parent.kind, consensus) for consensus in drawn])
        for parent in parents
        for task, drawn in parent.by_task().items()
    )


def _collect(
    kind: AnyKind,
    votes: TaskVotes,
    witnesses: Sequence[Witness],
    parents: Sequence[Parent | None],
    decoder: Decoder,
) -> list[AnswerSet[Any]]:
    """One task's answer sets, over every copy of the control, with the models that vote."""
    if witnesses:
        votes = votes._replace(votes=(*votes.votes, *witness_votes(witnesses, kind.control, votes)))
    if not kind.control.is_repeated:
        return _collect_once(kind, votes, parents[0], decoder)
    found = []
    by_repeat = {parent.consensus.answer_set.repeat: parent for parent in parents if parent}
    for place, own in split_votes(kind.control, votes).items():
        if place in by_repeat or not kind.control.per_region:
            for answer_set in _collect_once(kind, own, by_repeat.get(place), decoder):
                answer_set.repeat = place
                found.append(answer_set)
    return found


def _collect_once(
    kind: AnyKind, votes: TaskVotes, parent: Parent | None, decoder: Decoder
) -> list[AnswerSet[Any]]:
    """`Kind.collect`, among those who were asked, with each person's draft."""
    if kind.control.conditions or kind.control.needs_field:
        votes = asked(kind.control, votes)
    answer_sets = kind.collect(votes, parent, decoder)
    for answer_set in answer_sets if votes.drafts else ():
        drafts = (
            (who, _draft(kind, votes, who, answer_set)) for who in answer_set.answers if who in votes.drafts
        )
        answer_set.drafts = {who: draft for who, draft in drafts if draft}
    # A model alone settles nothing.
    has_models = votes.votes and isinstance(votes.votes[-1].annotator, ModelSource)
    return (
        []
        if has_models and all(len(each.models) == len(each.answers) for each in answer_sets)
        else answer_sets
    )


def _draft(kind: AnyKind, votes: TaskVotes, who: str, answer_set: AnswerSet[Any]) -> Draft | None:
    """In a region, the draft is what was tied to the person's own regions, whose ids the editor keeps."""
    prediction, region = votes.drafts[who], answer_set.region
    items = [item for item in prediction.items if not region or item.id in region.members.get(who, ())]
    if not any(item.control in kind.control.names for item in items):
        return None
    model = ModelSource.of(prediction.model_version or UNNAMED)
    answer = Decoder(kind, []).answer(items, votes.task, model)
    return None if answer is None else Draft(model, answer)
