"""A task's slots beside the answer that a reviewer chose for its gold."""

from collections.abc import Iterable, Iterator
from typing import Any

from ls_consensus.kinds.base import AnyKind
from ls_consensus.kinds.decoding import Decoder
from ls_consensus.results import ControlResult, TaskResult
from ls_consensus.slots import AnswerSet, Consensus, Slot


def final_slots(
    task: TaskResult, controls: Iterable[ControlResult]
) -> Iterator[tuple[AnyKind, Consensus[Any], list[Slot]]]:
    """Each consensus with its slots. Where a person chose the gold, the votes are aligned with that."""
    source, chosen = task.task_votes.task, task.task_votes.truth
    for control in controls:
        kind, voted, truth = control.kind, task.consensuses.get(control.kind, ()), None
        if chosen and kind.control.is_whole:
            truth = Decoder(kind, []).answer(chosen.items, source, chosen.annotator)
        if chosen is None or truth is None:
            yield from ((kind, consensus, kind.slots(consensus)) for consensus in voted)
            continue
        answers = {**(voted[0].answer_set.answers if voted else {}), chosen.annotator: truth}
        [beside] = kind.consolidate([AnswerSet(source, dict(sorted(answers.items())))], control.model)
        yield kind, beside, [_decided_by(chosen.annotator, slot) for slot in kind.slots(beside)]


def _decided_by(who: str, slot: Slot) -> Slot:
    gold = slot.votes.get(who)
    disputed = slot.disputed or any(vote != gold for vote in slot.votes.values())
    detail = {key: value for key, value in slot.detail.items() if key != "probabilities"}
    return slot._replace(gold=gold, probability=1, disputed=disputed, tied=False, detail=detail)
